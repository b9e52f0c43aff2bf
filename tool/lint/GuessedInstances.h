#ifndef CUDA_TIDY_TOOL_LINT_GUESSEDINSTANCES_H
#define CUDA_TIDY_TOOL_LINT_GUESSEDINSTANCES_H

#include "clang/Basic/SourceLocation.h"
#include "llvm/ADT/ArrayRef.h"
#include <string>
#include <vector>

namespace clang {
class Sema;
} // namespace clang

namespace cudatidy {

struct GuessedInstance {
  /// Where the kernel template begins.
  clang::SourceLocation Kernel;
  /// The function that was instantiated to get to it, with its arguments.
  std::string Instance;
  /// The templates that lead to that one do not compile under the guess.
  bool SkipsCallers = false;
};

/// Instantiates the kernel templates called \p Names that nothing else does,
/// with plausible arguments. It starts from the outermost template that
/// launches each, which then chooses the other arguments as it would in a real
/// use.
std::vector<GuessedInstance>
instantiateByGuess(clang::Sema &Semantics, llvm::ArrayRef<std::string> Names);

} // namespace cudatidy

#endif
