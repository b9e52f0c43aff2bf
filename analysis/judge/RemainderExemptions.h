// The reasons why a launch that misses elements, or runs past them, can be
// right.

#ifndef CUDA_TIDY_ANALYSIS_JUDGE_REMAINDEREXEMPTIONS_H
#define CUDA_TIDY_ANALYSIS_JUDGE_REMAINDEREXEMPTIONS_H

#include "analysis/judge/BufferAccesses.h"

namespace cudatidy {

/// One trial: a buffer's traffic at a size that is not round.
struct SizeTrial {
  LaunchContext &Run;
  const BufferAccesses &Buffer;
  /// The size that is varied; no term if all sizes are constants.
  Term Size;
  Valuation &Values;
  const BufferAccesses::Measure &Measured;
  /// What it should touch, and where that should end.
  int64_t Bytes;
  int64_t End;
};

/// The length of the buffer in this trial, if its allocation is seen.
std::optional<int64_t> allocatedBytes(const SizeTrial &Odd);

/// Whether the host rounds the length down for a kernel that has a remainder,
/// so that what is left out is not lost to the vectors.
bool isGivenShorterLength(const SizeTrial &Odd, Valuation &Round);

/// Whether another launch, a copy or a host loop takes the missing elements.
bool restIsTakenElsewhere(Analysis &Unit, const SizeTrial &Odd,
                          Valuation &Round);

/// Whether the bytes past the end are padding, as far as can be told.
bool runsIntoPadding(const SizeTrial &Odd, bool RowsHaveGaps);

} // namespace cudatidy

#endif
