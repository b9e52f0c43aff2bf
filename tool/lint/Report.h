// What linting yields. All paths are real paths.

#ifndef CUDA_TIDY_TOOL_LINT_REPORT_H
#define CUDA_TIDY_TOOL_LINT_REPORT_H

#include "checks/Advice.h"
#include "llvm/ADT/StringRef.h"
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

/// An access, under one launch, that a finding stands for.
struct Site {
  /// The last step on the way to it: a call, the launch, or the access.
  Place Where;
  /// A digest of the lines of code of all steps.
  std::string Print;

  auto operator<=>(const Site &) const = default;
};

/// \p Line without its blanks and comments.
std::string codeOf(llvm::StringRef Line);

/// What an entry point would have to require of its caller.
struct Precondition {
  std::string Entry;
  Place Where;
  std::vector<Need> Needs;
};

struct Finding {
  std::string Check;
  Remark Message;
  std::vector<Remark> Notes;
  /// The qualified name of the function around it, without template arguments.
  std::string Function;
  /// All of these edits or none. Empty if there is no fix.
  std::vector<Edit> Fix;
  /// Sorted. Empty if it is about its own line alone.
  std::vector<Site> Sites;
  /// Of a fault: no launch makes it with values from the program's own code.
  bool IsFromOutside = false;
  /// If it is no more than a missing precondition of these entry points.
  std::vector<Precondition> Preconditions;
  /// Assumptions that would settle it: one out of each. None if it is empty.
  std::vector<Alternatives> Settlers;
  /// Of a finding that was moved to an entry point: its first access, by which
  /// it is known.
  std::optional<Place> Access;
  /// Of an optimisation: its kernel's predicted speed, in percent of what it
  /// is.
  unsigned SpeedPercent = 0;

  /// What a report is sorted by.
  auto placeAndCheck() const {
    return std::tie(Message.Where.File, Message.Where.Offset, Check);
  }
};

/// A `NOLINT` comment that names a check which is on.
struct Suppression {
  Place Where;
  bool IsUsed = false;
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

enum class LackKind : uint8_t {
  Header, ///< It is missing.
  Kernel, ///< It is skipped or partly analysed.
  /// A function with errors, once for each launch that they may hide.
  Launcher,
  /// Errors of the parse, wherever they are. This has no name.
  Errors,
  Other, ///< The name is the cause.
};

/// One thing that keeps a file from being analysed in full, in a form that
/// outlasts edits.
struct Lack {
  LackKind Kind = LackKind::Other;
  std::string Name;

  auto operator<=>(const Lack &) const = default;
};

struct FileStatus {
  std::string File;
  Coverage Covered = Coverage::Analysed;
  std::vector<std::string> Causes;
  /// Sorted.
  std::vector<Lack> Lacks;
  /// A baseline or an option accepts that it is not analysed in full.
  bool Accepted = false;

  bool isGap() const { return Covered != Coverage::Analysed && !Accepted; }
};

/// A whole run, sorted by place, with each finding and kernel once.
struct Report {
  std::vector<Finding> Findings;
  std::vector<FileStatus> Files;
  std::vector<KernelStatus> Kernels;
  std::vector<Place> UnusedSuppressions;
  /// Those that are on for some file.
  std::vector<std::string> Checks;
  /// What a configuration has kept from being reported, in sentences.
  std::vector<std::string> Notes;
  /// The files that were not linted, but read for their calls or functions.
  std::vector<std::string> AlsoRead;
  /// Whole folders were linted, so all that is to be found in a header is here.
  bool IsWhole = true;

  /// Whether no file is a gap.
  bool isComplete() const;
};

/// \p Findings as they are shown: the missing preconditions of one check come
/// once for each entry point, and there. Baselines and fixes see them apart.
std::vector<Finding> atEntryPoints(std::vector<Finding> Findings);

} // namespace cudatidy

#endif
