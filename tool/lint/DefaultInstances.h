#ifndef CUDA_TIDY_TOOL_LINT_DEFAULTINSTANCES_H
#define CUDA_TIDY_TOOL_LINT_DEFAULTINSTANCES_H

namespace clang {
class Sema;
} // namespace clang

namespace cudatidy {

/// Instantiates each kernel template in the traversal scope that nothing else
/// does, if all of its parameters have defaults. Other arguments are
/// left to instantiateByGuess().
void instantiateDefaultKernels(clang::Sema &Semantics);

} // namespace cudatidy

#endif
