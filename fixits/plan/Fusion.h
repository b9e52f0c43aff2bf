#ifndef CUDA_TIDY_FIXITS_PLAN_FUSION_H
#define CUDA_TIDY_FIXITS_PLAN_FUSION_H

#include "analysis/idiom/FmaContraction.h"
#include "fixits/edit/Fix.h"

namespace cudatidy {

/// nvcc fuses the same products with the same sums, wherever \p Code stands.
llvm::Error checkFusion(const MovedCode &Code);

} // namespace cudatidy

#endif
