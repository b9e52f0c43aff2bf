#ifndef CUDA_TIDY_FIXITS_VECTORIZE_ROUNDING_H
#define CUDA_TIDY_FIXITS_VECTORIZE_ROUNDING_H

#include "fixits/vectorize/Legality.h"
#include "fixits/vectorize/Plan.h"

namespace cudatidy {

/// Every floating-point result keeps its bits.
llvm::Error checkRounding(const Plan &Rewrite, const Reductions &Carried);

} // namespace cudatidy

#endif
