#ifndef CUDA_TIDY_TOOL_FIX_FIXPLAN_H
#define CUDA_TIDY_TOOL_FIX_FIXPLAN_H

#include "tool/fix/BuildCheck.h"

namespace cudatidy {

struct FixedFile {
  std::string File;
  std::string Before;
  std::string After;
  bool IsNew = false;
};

struct RefusedFix {
  Finding Found;
  std::string Reason;
};

/// Fixes applied in memory, and known to parse.
struct FixPlan {
  /// In the order of writing: a kernel's file before those that launch it.
  std::vector<FixedFile> Files;
  /// A fix that had to wait for one that it overlapped has the place that it
  /// had in the text of that moment.
  std::vector<Finding> Applied;
  std::vector<RefusedFix> Refused;
  /// What linting the fixed files gives.
  Report Remaining;
  /// The same, for each unit.
  std::vector<UnitResult> Results;
  /// The helper header, if Files include one in place of the helper's code.
  std::optional<FixedFile> Header;

  /// All that is to be written, in that order.
  std::vector<const FixedFile *> changed() const;
  /// The fixed files, for Linter::analyse().
  FileTexts texts() const;
};

using TextCheck = llvm::function_ref<std::vector<Breakage>(const FileTexts &)>;

/// Applies the fixes of the findings that \p Wanted accepts, or of all, and
/// lints again until none is left. Goes on from \p Earlier, and leaves out what
/// fails \p Builds. Writes nothing.
FixPlan planFixes(Linter &Source,
                  llvm::function_ref<bool(const Finding &)> Wanted = nullptr,
                  FixPlan Earlier = {}, TextCheck Builds = nullptr);

/// Names each fix that is left out, with the reason.
void printRefused(const FixPlan &Plan, llvm::raw_ostream &Out);

/// Replaces each file in one step, keeping its mode and links to it. Writes
/// nothing if one of them cannot be written or has changed since it was read.
llvm::Error writeFixes(const FixPlan &Plan);

/// Prints a unified diff that `patch -p1` and `git apply` accept.
void printDiff(const FixPlan &Plan, llvm::raw_ostream &Out);

} // namespace cudatidy

#endif
