// What linting yields. All paths are real paths.

#ifndef CUDA_TIDY_TOOL_LINT_REPORT_H
#define CUDA_TIDY_TOOL_LINT_REPORT_H

#include <cstdint>
#include <string>
#include <vector>

namespace cudatidy {

struct Place {
  std::string File;
  unsigned Offset = 0;
  /// From 1. The column counts bytes.
  unsigned Line = 0;
  unsigned Column = 0;
  std::string LineText;

  /// The column in characters, if the line is UTF-8.
  unsigned characterColumn() const;
  auto operator<=>(const Place &) const = default;
};

struct Remark {
  Place Where;
  std::string Text;

  auto operator<=>(const Remark &) const = default;
};

/// From 1, in characters. The end is the first that is not in the range.
struct TextRange {
  unsigned Line = 0;
  unsigned Column = 0;
  unsigned EndLine = 0;
  unsigned EndColumn = 0;

  auto operator<=>(const TextRange &) const = default;
};

/// Replaces `Length` bytes at `Offset`.
struct Edit {
  std::string File;
  unsigned Offset = 0;
  unsigned Length = 0;
  std::string Text;
  TextRange Replaced;

  auto operator<=>(const Edit &) const = default;
};

/// Whether the result would depend on which of the two is made first.
bool overlap(const Edit &First, const Edit &Second);

struct Finding {
  std::string Check;
  Remark Message;
  std::vector<Remark> Notes;
  /// The qualified name of the function around it, without template arguments.
  std::string Function;
  /// All of these edits or none. Empty if there is no fix.
  std::vector<Edit> Fix;
};

/// How much of a file or kernel was analysed, from best to worst.
enum class Coverage : uint8_t {
  Analysed,
  Partial,
  Skipped,
  /// A kernel template that nothing instantiates, so that there is no code.
  Unused,
  /// A kernel that the preprocessor leaves out. The directive is the cause.
  Inactive,
};

/// A kernel as it is written; a template counts once.
struct KernelStatus {
  std::string Name;
  Place Where;
  /// The offset at which its definition ends.
  unsigned End = 0;
  Coverage Covered = Coverage::Analysed;
  std::string Cause;
  bool Launched = false;

  bool isLost() const {
    return Covered == Coverage::Partial || Covered == Coverage::Skipped;
  }
};

struct FileStatus {
  std::string File;
  Coverage Covered = Coverage::Analysed;
  std::vector<std::string> Causes;
  /// The names of its kernels that are skipped or partly analysed.
  std::vector<std::string> LostKernels;
  /// A baseline accepts that it is not analysed in full.
  bool Accepted = false;

  bool isGap() const { return Covered != Coverage::Analysed && !Accepted; }
};

/// A whole run, sorted by place, with each finding and kernel once.
struct Report {
  std::vector<Finding> Findings;
  std::vector<FileStatus> Files;
  std::vector<KernelStatus> Kernels;

  /// Whether no file is a gap.
  bool isComplete() const;
};

} // namespace cudatidy

#endif
