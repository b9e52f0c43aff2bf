#ifndef CUDA_TIDY_FIXITS_UNROLL_UNROLL_H
#define CUDA_TIDY_FIXITS_UNROLL_UNROLL_H

#include "analysis/cost/Latency.h"
#include "analysis/cost/LocalArray.h"
#include "analysis/cost/Pressure.h"
#include "fixits/edit/Fix.h"

namespace cudatidy {

/// The edits that unroll every loop that keeps \p Array in local memory, or a
/// Refusal. With \p IsUnsafe, results may round differently.
llvm::Expected<Edits> unrollLoops(const SpilledArray &Array, Analysis &Unit,
                                  bool IsUnsafe);

/// How many iterations of a stalled loop are to overlap.
inline constexpr unsigned StalledLoopFactor = 4;

/// The edits that let nvcc count the iterations of \p Loop and unroll it.
llvm::Expected<Edits> unrollLoop(const StalledLoop &Loop, Analysis &Unit,
                                 bool IsUnsafe);

/// The edit after which \p Forced is unrolled by the smaller \p Factor.
llvm::Expected<Edits> unrollLess(const ForcedUnrolling &Forced,
                                 const KernelModel &Kernel, int64_t Factor,
                                 Analysis &Unit, bool IsUnsafe);

} // namespace cudatidy

#endif
