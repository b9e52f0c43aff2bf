#ifndef CUDA_TIDY_TOOL_LINT_SYSTEMKERNELS_H
#define CUDA_TIDY_TOOL_LINT_SYSTEMKERNELS_H

#include "tool/compile/Toolkit.h"
#include <vector>

namespace clang {
class ASTContext;
} // namespace clang

namespace cudatidy {

/// A kernel in a system header, or a function there that may launch one.
struct SystemKernel {
  std::string Name;
  /// The real path.
  std::string File;
  bool IsLauncher = false;

  auto operator<=>(const SystemKernel &) const = default;
};

/// Those that the user's code names, other than the toolkit's.
std::vector<SystemKernel> findSystemKernels(clang::ASTContext &Context,
                                            const Toolkit &Cuda);

} // namespace cudatidy

#endif
