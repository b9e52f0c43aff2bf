#include "runtime-validate/gpu/Statistics.h"
#include <algorithm>

namespace cudatidy::runtime {
namespace {

constexpr double ErrorRate = 0.01;
/// Below this, code placement alone can make the difference.
constexpr double SmallestChange = 1.02;
/// A wider interval says too little for the verdict "no gain".
constexpr double WidestUsefulInterval = 1.05;
/// Unless it is this narrow in time: events cannot tell launches further apart.
constexpr double TimerMicroseconds = 0.5;
constexpr double TargetInterval = 1.005;
constexpr size_t UsualPairs = 24;
/// A launch of a few microseconds never gets there, but the timer's own step is
/// then the limit.
constexpr double FairInterval = 1.015;
constexpr size_t MaximumPairs = 200;
constexpr double MaximumSeconds = 0.2;

/// How many of \p Count sorted samples to drop at each end: the median lies
/// below the k-th smallest as often as fewer than k coins of Count show heads.
size_t droppedAtEachEnd(size_t Count) {
  double Exactly = std::ldexp(1.0, -static_cast<int>(Count));
  double AtMost = Exactly;
  for (size_t Heads = 1;; ++Heads) {
    Exactly *= static_cast<double>(Count + 1 - Heads) / Heads;
    AtMost += Exactly;
    if (2 * AtMost > ErrorRate)
      return Heads - 1;
  }
}

} // namespace

double median(std::vector<double> Values) {
  std::sort(Values.begin(), Values.end());
  return (Values[(Values.size() - 1) / 2] + Values[Values.size() / 2]) / 2;
}

Speedup estimateSpeedup(const std::vector<TimedPair> &Pairs) {
  // An event's resolution keeps a time of zero from meaning infinitely fast.
  constexpr double Resolution = 0.001;
  std::vector<double> Before, After, Ratios;
  for (const TimedPair &Pair : Pairs) {
    Before.push_back(std::max(Pair.BeforeMicroseconds, Resolution));
    After.push_back(std::max(Pair.AfterMicroseconds, Resolution));
    Ratios.push_back(Before.back() / After.back());
  }
  std::sort(Ratios.begin(), Ratios.end());
  size_t Dropped = droppedAtEachEnd(Ratios.size());
  return {median(Ratios), Ratios[Dropped], Ratios[Ratios.size() - 1 - Dropped],
          median(Before), median(After),   static_cast<uint32_t>(Pairs.size())};
}

bool measuredEnough(const Speedup &SoFar, double Seconds) {
  if (SoFar.Pairs >= UsualPairs && SoFar.High <= SoFar.Low * TargetInterval)
    return true;
  if (SoFar.Pairs >= 2 * UsualPairs && SoFar.High <= SoFar.Low * FairInterval)
    return true;
  return SoFar.Pairs >= MaximumPairs ||
         (SoFar.Pairs >= MinimumPairs && Seconds >= MaximumSeconds);
}

bool isClearlyFaster(const Speedup &Challenger, const Speedup &Leader) {
  return Challenger.Low > Leader.High &&
         Challenger.Median > Leader.Median * SmallestChange;
}

Verdict judgeSpeedup(const Speedup &Measured) {
  if (Measured.Low > SmallestChange)
    return Verdict::Faster;
  if (Measured.High < 1 / SmallestChange)
    return Verdict::Slower;
  double Span = (Measured.High - Measured.Low) * Measured.AfterMicroseconds;
  return Measured.High <= Measured.Low * WidestUsefulInterval ||
                 Span <= TimerMicroseconds
             ? Verdict::NoGain
             : Verdict::Inconclusive;
}

} // namespace cudatidy::runtime
