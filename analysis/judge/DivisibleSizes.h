#ifndef CUDA_TIDY_ANALYSIS_JUDGE_DIVISIBLESIZES_H
#define CUDA_TIDY_ANALYSIS_JUDGE_DIVISIBLESIZES_H

#include "analysis/judge/LaunchedAccess.h"

namespace cudatidy {

/// The conditions under which sizes are *round* for \p Accesses: no division
/// leaves a remainder, every bound is a whole number of steps, and every row is
/// a whole number of vectors. Such sizes show what a kernel is meant to touch.
Conditions divisibleSizesOf(llvm::ArrayRef<LaunchedAccess> Accesses);

} // namespace cudatidy

#endif
