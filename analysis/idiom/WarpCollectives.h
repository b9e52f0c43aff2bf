// The ways in which the lanes of a warp come to agree on a value.

#ifndef CUDA_TIDY_ANALYSIS_IDIOM_WARPCOLLECTIVES_H
#define CUDA_TIDY_ANALYSIS_IDIOM_WARPCOLLECTIVES_H

#include "analysis/model/KernelModel.h"
#include "analysis/syntax/Syntax.h"

namespace cudatidy {

/// Whether \p Loop does only `v += __shfl_xor_sync(all, v, mask)` and its like,
/// for every power of two below the warp's size. After it, all lanes have the
/// same bits in each `v`.
bool isButterfly(const clang::Stmt &Loop, const KernelModel &Kernel);

/// The operand of \p Call, if that gives all lanes of a warp one value that is
/// made from it; otherwise null.
const clang::Expr *sharedAcrossWarp(const clang::CallExpr &Call,
                                    const KernelModel &Kernel);

} // namespace cudatidy

#endif
