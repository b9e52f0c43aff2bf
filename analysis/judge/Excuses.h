// The reasons why a launch that misses elements, or runs past them, can be
// right.

#ifndef CUDA_TIDY_ANALYSIS_JUDGE_EXCUSES_H
#define CUDA_TIDY_ANALYSIS_JUDGE_EXCUSES_H

#include "analysis/judge/Traffic.h"

namespace cudatidy {

/// One trial: a buffer's traffic at a size that is not round.
struct Trial {
  Scenario &Run;
  const Traffic &Buffer;
  /// The size that is varied; no term if all sizes are constants.
  Term Size;
  Valuation &Values;
  const Traffic::Measure &Measured;
  /// What it should touch, and where that should end.
  int64_t Bytes;
  int64_t End;
};

/// The length of the buffer in this trial, if its allocation is seen.
std::optional<int64_t> allocatedBytes(const Trial &Odd);

/// Whether the host rounds the length down for a kernel that has a remainder,
/// so that what is left out is not lost to the vectors.
bool isGivenShorterLength(const Trial &Odd, Valuation &Round);

/// Whether another launch, a copy or a host loop takes the missing elements.
bool restIsTakenElsewhere(Analysis &Unit, const Trial &Odd, Valuation &Round);

/// Whether the bytes past the end are padding, as far as can be told.
bool runsIntoPadding(const Trial &Odd, bool RowsHaveGaps);

} // namespace cudatidy

#endif
