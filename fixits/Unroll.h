#ifndef CUDA_TIDY_FIXITS_UNROLL_H
#define CUDA_TIDY_FIXITS_UNROLL_H

#include "analysis/shape/LocalArray.h"
#include "fixits/Fix.h"

namespace cudatidy {

/// The edits that unroll every loop that keeps \p Array in local memory, or a
/// Refusal.
llvm::Expected<Edits> unrollLoops(const SpilledArray &Array);

} // namespace cudatidy

#endif
