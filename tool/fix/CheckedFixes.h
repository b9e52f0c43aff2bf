#ifndef CUDA_TIDY_TOOL_FIX_CHECKEDFIXES_H
#define CUDA_TIDY_TOOL_FIX_CHECKEDFIXES_H

#include "tool/fix/FixPlan.h"

namespace cudatidy {

struct FixSettings {
  bool UseNvcc = true;
  bool UseHeader = true;
  /// The real path of the helper header; empty to choose one.
  std::string Header;
};

struct CheckedFixes {
  FixPlan Plan;
  /// What could not be checked, or moved to the header.
  std::vector<std::string> Notes;
};

/// What `--fix` writes: planFixes(), with the helper in a header, and less what
/// breaks some build.
CheckedFixes planCheckedFixes(Linter &Source, const FixSettings &Given,
                              llvm::function_ref<bool(const Finding &)> Wanted);

} // namespace cudatidy

#endif
