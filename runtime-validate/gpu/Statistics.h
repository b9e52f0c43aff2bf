#ifndef CUDA_TIDY_RUNTIME_VALIDATE_GPU_STATISTICS_H
#define CUDA_TIDY_RUNTIME_VALIDATE_GPU_STATISTICS_H

#include "runtime-validate/format/Results.h"

namespace cudatidy::runtime {

/// Two launches timed back to back, so that a drifting clock affects both.
struct TimedPair {
  double BeforeMicroseconds;
  double AfterMicroseconds;
};

/// The fewest pairs that allow a 99% interval.
inline constexpr size_t MinimumPairs = 8;

double median(std::vector<double> Values);

/// The interval comes from order statistics, so it assumes no distribution.
Speedup estimateSpeedup(const std::vector<TimedPair> &Pairs);

/// The stopping rule, after \p Seconds of measuring.
bool measuredEnough(const Speedup &SoFar, double Seconds);

/// Faster or slower needs the whole interval to be more than 2% away from 1.
Verdict judgeSpeedup(const Speedup &Measured);

/// Whether one variant beats another by that same margin.
bool isClearlyFaster(const Speedup &Challenger, const Speedup &Leader);

} // namespace cudatidy::runtime

#endif
