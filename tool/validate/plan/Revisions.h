// The versions of the source tree that are held against each other.

#ifndef CUDA_TIDY_TOOL_VALIDATE_PLAN_REVISIONS_H
#define CUDA_TIDY_TOOL_VALIDATE_PLAN_REVISIONS_H

#include "tool/fix/FixPlan.h"
#include <set>

namespace cudatidy::validate {

struct Revision {
  std::string Label;
  /// The files that differ from those on disk.
  FileTexts Texts;
};

struct Revisions {
  /// The original, the new version, and the variants of that.
  std::vector<Revision> All;
  /// What the checks find in the original.
  std::vector<Finding> Findings;
  /// Those among them whose fix may change how results round.
  std::vector<Finding> Unsafe;
  /// What they find in the new version.
  std::vector<Finding> Remaining;
  /// The new version is the user's, not made of the findings' fixes.
  bool IsGiven = false;
  /// Headers that the original reads, and the files on disk no longer do.
  std::set<std::string> OnceRead;

  /// The files in which \p Index differs from the original.
  FixPlan changes(size_t Index) const;
};

/// The files as they are, for `--resources`.
Revisions currentRevision();
/// The files as they are, and with all fixes; with \p Tune, in each variant.
Revisions fixedRevisions(Linter &Source, bool Tune);
/// The files as they were in the git revision \p Name, and as they are.
llvm::Expected<Revisions> revisionsSince(Linter &Source, llvm::StringRef Name);

/// The labels of the variants of a fix, that of `--fix` first.
std::vector<std::string> variantLabels();
/// A linter whose fixes are the variant \p Label, for the units of \p Source
/// that read \p Files.
std::unique_ptr<Linter> variantLinter(Linter &Source, llvm::StringRef Label,
                                      const FileTexts &Files);

} // namespace cudatidy::validate

#endif
