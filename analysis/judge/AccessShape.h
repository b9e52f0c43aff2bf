// How far one access is aligned and how it moves from thread to thread, whether
// or not anything is wrong with it.

#ifndef CUDA_TIDY_ANALYSIS_JUDGE_ACCESSSHAPE_H
#define CUDA_TIDY_ANALYSIS_JUDGE_ACCESSSHAPE_H

#include "analysis/judge/Alignment.h"

namespace cudatidy {

/// How an address changes with `threadIdx.x`.
enum class Stepping : uint8_t {
  Even,
  EvenInWarp, ///< Only up to each multiple of 32.
  Uneven,
  Unknown, ///< It has a value of the thread that is not followed.
  Private, ///< It is in a local variable.
};

struct AccessShape {
  size_t Launches = 0;

  /// The power of two that the address is proved to be a multiple of, under
  /// each launch. The members below are of the launch that gives the least.
  unsigned Alignment = 1;
  /// There is no cast, and the type promises more than is proved.
  bool RestsOnType = false;
  /// The region, if there is just one, with what is proved of its start and of
  /// the offset into it. That is 0 if there is no offset.
  Term Base;
  unsigned BaseAlignment = 1;
  unsigned OffsetAlignment = 1;
  /// The checks, guards and assumptions that those proofs need.
  Conditions Reasons;
  std::optional<Misalignment> Fault;

  Stepping Steps = Stepping::Unknown;
  /// In bytes, if the steps are even. A constant if all launches agree on one.
  Term Stride;
};

/// Under the launches of View::Program.
AccessShape shapeOf(Analysis &Unit, const KernelModel &Kernel,
                    const Access &Made);

} // namespace cudatidy

#endif
