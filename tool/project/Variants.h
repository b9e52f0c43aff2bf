#ifndef CUDA_TIDY_TOOL_PROJECT_VARIANTS_H
#define CUDA_TIDY_TOOL_PROJECT_VARIANTS_H

#include "tool/compile/CompileFlags.h"
#include "llvm/ADT/StringMap.h"
#include <set>

namespace cudatidy {

/// Finds the architectures of a build that may get different code.
class VariantFinder {
public:
  /// One of Architectures for each such code, other than the usual one, in a
  /// unit that reads \p Files.
  std::vector<std::string> of(const CompileFlags &Flags,
                              const std::set<std::string> &Files);

private:
  /// What some text asks of the architecture.
  struct Questions {
    /// The values of `__CUDA_ARCH__` at which a comparison changes its answer.
    std::set<unsigned> Limits;
    /// It uses the architecture in another way.
    bool IsOpen = false;
  };
  static Questions questionsIn(llvm::StringRef Text);

  llvm::StringMap<Questions> ByFile;
};

} // namespace cudatidy

#endif
