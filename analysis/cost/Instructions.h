#ifndef CUDA_TIDY_ANALYSIS_COST_INSTRUCTIONS_H
#define CUDA_TIDY_ANALYSIS_COST_INSTRUCTIONS_H

#include "analysis/model/KernelModel.h"

namespace clang {
class LoopHintAttr;
} // namespace clang

namespace cudatidy {

/// The function that holds \p Iteration; null if it is called through a
/// pointer.
const clang::FunctionDecl *holderOf(const Loop &Iteration,
                                    const KernelModel &Kernel);
const clang::FunctionDecl *holderOf(const Access &Made,
                                    const KernelModel &Kernel);

/// The pragma in front of \p Iteration, or null.
const clang::LoopHintAttr *unrollPragmaOf(const Loop &Iteration,
                                          const KernelModel &Kernel);

/// How often \p Iteration runs, if that is a constant.
std::optional<int64_t> constantTrips(const Loop &Iteration);

/// How often the body of a loop counts.
using Repeats = llvm::function_ref<int64_t(const clang::Stmt *Loop)>;

/// Roughly how many instructions nvcc makes of \p Code and all that it calls.
int64_t estimateInstructions(const clang::Stmt *Code, Repeats CopiesOf);

/// Roughly how many of them run: of a choice, one side counts.
int64_t estimateExecuted(const clang::Stmt *Code, Repeats CopiesOf);

} // namespace cudatidy

#endif
