// The search for an input that is large enough to overflow.

#ifndef CUDA_TIDY_ANALYSIS_JUDGE_SIZESEARCH_H
#define CUDA_TIDY_ANALYSIS_JUDGE_SIZESEARCH_H

#include "analysis/judge/LaunchContext.h"

namespace cudatidy {

/// What is to grow past a limit, and where.
struct Growth {
  Term Value;
  int64_t Limit = 0;
  /// What the program and the hardware demand of the sizes.
  Conditions Accepted;
  /// What must hold of a thread and an iteration for the value to be used.
  Conditions Reached;
  /// The symbols that may be made large, the most promising first.
  SymbolSet Sizes;
};

/// Round sizes at which the value is just past its limit, with the thread and
/// the iteration in which it is. That there are none proves nothing.
std::optional<Valuation> growPastLimit(const LaunchContext &Run,
                                       const Growth &Wanted);

/// Whether \p Values, but for the indices, are accepted and take the value past
/// its limit. It sets the indices.
bool passesLimit(const LaunchContext &Run, const Growth &Wanted,
                 Valuation &Values);

} // namespace cudatidy

#endif
