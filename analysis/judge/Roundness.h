#ifndef CUDA_TIDY_ANALYSIS_JUDGE_ROUNDNESS_H
#define CUDA_TIDY_ANALYSIS_JUDGE_ROUNDNESS_H

#include "analysis/judge/Footprint.h"

namespace cudatidy {

/// The conditions under which sizes are *round* for \p Touchers: no division
/// leaves a remainder, every bound is a whole number of steps, and every row is
/// a whole number of vectors. Such sizes show what a kernel is meant to touch.
Conditions roundnessOf(llvm::ArrayRef<Toucher> Touchers);

} // namespace cudatidy

#endif
