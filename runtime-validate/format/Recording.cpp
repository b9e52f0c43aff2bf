#include "runtime-validate/format/Recording.h"
#include "runtime-validate/format/Stamp.h"
#include "runtime-validate/support/Text.h"
#include <fcntl.h>
#include <fstream>
#include <sys/file.h>
#include <unistd.h>

namespace cudatidy::runtime {
namespace {

constexpr Stamp RecordingStamp{"cuda-tidy recording", 1};

/// Moves past the content of \p Launch, if the file holds all of it.
bool skipContent(std::ifstream &File, uint64_t Size, RecordedLaunch &Launch) {
  uint64_t End = Launch.ContentAt = File.tellg();
  for (uint64_t Bytes : Launch.Allocations) {
    if (Bytes > Size - End)
      return false;
    End += Bytes;
  }
  File.seekg(static_cast<std::streamoff>(End));
  return Launch.Call.fits(Launch.Allocations.size());
}

/// Reads the whole entries, and tells whether the last one is the end mark.
Result<bool> scanRecording(const std::string &Path, Recording &Read) {
  std::ifstream File(Path, std::ios::binary | std::ios::ate);
  if (!File)
    return systemFailure("read", Path);
  uint64_t Size = File.tellg();
  File.seekg(0);
  std::string Line;
  std::getline(File, Line);
  if (Result<Json> Header = RecordingStamp.open(Line); !Header)
    return RecordingStamp.reject(Path, Header.message());

  Read.Path = Path;
  while (true) {
    Read.Bytes = File.tellg();
    if (!std::getline(File, Line) || File.eof())
      return false;
    Result<RecordingEntry> Entry = fromJsonText<RecordingEntry>(Line);
    if (!Entry || (Entry->Launch && !skipContent(File, Size, *Entry->Launch)))
      return false;
    if (Entry->End)
      return true;
    if (Entry->Launch)
      Read.Launches.push_back(*Entry->Launch);
    if (Entry->Time)
      Read.Times.push_back(*Entry->Time);
    if (Entry->LeftOut)
      Read.Omissions.push_back(*Entry->LeftOut);
  }
}

Status appendLocked(int File, const std::string &Path, std::string_view Line,
                    std::string_view Content, uint64_t MaxBytes) {
  flock(File, LOCK_EX);
  off_t Size = lseek(File, 0, SEEK_END);
  if (Size + Line.size() + Content.size() > MaxBytes)
    return Failure{"the recording is full; raise --max-size"};
  if (writeAll(File, Line) && writeAll(File, Content))
    return Success;
  Failure Reason = systemFailure("write", Path);
  if (ftruncate(File, Size) != 0)
    return systemFailure("restore", Path);
  return Reason;
}

} // namespace

std::optional<double> Recording::timeShare(const std::string &Symbol) const {
  double Own = 0;
  double All = 0;
  for (const KernelTime &Time : Times) {
    All += static_cast<double>(Time.Nanoseconds);
    if (sameKernel(Time.Symbol, Symbol))
      Own += static_cast<double>(Time.Nanoseconds);
  }
  return Own > 0 ? std::optional(Own / All) : std::nullopt;
}

Status beginRecording(const std::string &Path) {
  return writeFile(Path, RecordingStamp.apply({}).str() + "\n");
}

Status appendToRecording(const std::string &Path, const RecordingEntry &Entry,
                         std::string_view Content, uint64_t MaxBytes) {
  int File = open(Path.c_str(), O_WRONLY | O_CLOEXEC);
  if (File < 0)
    return systemFailure("write", Path);
  Status Written =
      appendLocked(File, Path, toJson(Entry).str() + "\n", Content, MaxBytes);
  // A child forked meanwhile shares the lock, so closing would not release it.
  flock(File, LOCK_UN);
  close(File);
  return Written;
}

Status finishRecording(const std::string &Path) {
  Recording Read;
  if (Result<bool> Scanned = scanRecording(Path, Read); !Scanned)
    return Scanned.failure();
  if (truncate(Path.c_str(), static_cast<off_t>(Read.Bytes)) != 0)
    return systemFailure("write", Path);
  RecordingEntry Last;
  Last.End = true;
  return appendToRecording(Path, Last);
}

Result<Recording> readRecording(const std::string &Path) {
  Recording Read;
  Result<bool> Finished = scanRecording(Path, Read);
  if (!Finished)
    return Finished.failure();
  if (!*Finished)
    return RecordingStamp.reject(Path, "it is cut short or damaged");
  return Read;
}

Result<std::string> readRecordedContent(const std::string &Path,
                                        const Buffer &Memory) {
  std::ifstream File(Path, std::ios::binary);
  std::string Content(Memory.Bytes, '\0');
  File.seekg(static_cast<std::streamoff>(Memory.RecordedAt.value_or(0)));
  if (!File.read(Content.data(), static_cast<std::streamsize>(Memory.Bytes)))
    return RecordingStamp.reject(Path, "it changed during the run");
  return Content;
}

} // namespace cudatidy::runtime
