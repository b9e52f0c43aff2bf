// A recording is a stamp and then entries, each one line of JSON. The raw
// content of a launch's allocations follows its line. Processes append whole
// entries under a lock, and a last entry marks the file as finished.

#ifndef CUDA_TIDY_RUNTIME_VALIDATE_FORMAT_RECORDING_H
#define CUDA_TIDY_RUNTIME_VALIDATE_FORMAT_RECORDING_H

#include "runtime-validate/format/Manifest.h"

namespace cudatidy::runtime {

struct RecordedLaunch {
  std::string Symbol;
  /// Its pointers index `Allocations`.
  KernelCall Call;
  /// Their sizes in bytes.
  std::vector<uint64_t> Allocations;
  /// Where in the file the first one's content starts. Not stored.
  uint64_t ContentAt = 0;

  template <typename Visitor> void fields(Visitor Field) {
    Field("symbol", Symbol);
    Field("call", Call);
    Field("allocations", Allocations);
  }
};

/// The time that one process spent in one kernel.
struct KernelTime {
  std::string Symbol;
  uint64_t Nanoseconds = 0;

  template <typename Visitor> void fields(Visitor Field) {
    Field("symbol", Symbol);
    Field("nanoseconds", Nanoseconds);
  }
};

/// What was left out. An empty symbol stands for all kernels.
struct Omission {
  std::string Symbol;
  std::string Reason;

  template <typename Visitor> void fields(Visitor Field) {
    Field("symbol", Symbol);
    Field("reason", Reason);
  }
};

struct RecordingEntry {
  std::optional<RecordedLaunch> Launch;
  std::optional<KernelTime> Time;
  std::optional<Omission> LeftOut;
  std::optional<bool> End;

  template <typename Visitor> void fields(Visitor Field) {
    Field("launch", Launch);
    Field("time", Time);
    Field("left_out", LeftOut);
    Field("end", End);
  }
};

struct Recording {
  std::string Path;
  std::vector<RecordedLaunch> Launches;
  std::vector<KernelTime> Times;
  std::vector<Omission> Omissions;
  /// The length of the file up to the end of its last whole entry.
  uint64_t Bytes = 0;

  /// The kernel's share of the time in all kernels, if it ran.
  std::optional<double> timeShare(const std::string &Symbol) const;
};

Status beginRecording(const std::string &Path);
/// Appends \p Entry and \p Content, or nothing if the file would then be longer
/// than \p MaxBytes.
Status appendToRecording(const std::string &Path, const RecordingEntry &Entry,
                         std::string_view Content = {},
                         uint64_t MaxBytes = UINT64_MAX);
/// Drops an entry that a dying process left half written, and marks the end.
Status finishRecording(const std::string &Path);
Result<Recording> readRecording(const std::string &Path);
Result<std::string> readRecordedContent(const std::string &Path,
                                        const Buffer &Memory);

} // namespace cudatidy::runtime

#endif
