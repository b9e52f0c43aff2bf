// Whether widening a sweep is worth anyone's time, and by how much.

#ifndef CUDA_TIDY_ANALYSIS_COST_PAYOFF_H
#define CUDA_TIDY_ANALYSIS_COST_PAYOFF_H

#include "analysis/idiom/Sweep.h"

namespace cudatidy {

class Analysis;

/// The sweeps of \p Kernel, with the increments that its launches or its names
/// suggest.
std::vector<Sweep> likelySweeps(const KernelModel &Kernel, Analysis &Unit);

/// The sweep finishes what wide accesses leave over, or stands in for them when
/// they cannot be used: in its own kernel, or in one that is launched beside
/// it.
bool complementsWideCode(const Sweep &Work, Analysis &Unit);
/// Arithmetic, scattered stores or gathers take the time, not the streams.
bool isBoundByOtherWork(const Sweep &Work);
/// The sweep has too few elements to fill a vector for each member of its team.
bool isTooShort(const Sweep &Work);

/// The step of the loop only looks like the size of a team: every launch has
/// blocks of another size.
bool lacksTeam(const Sweep &Work, Analysis &Unit);

/// The number of elements, if every launch passes a constant too small to gain.
std::optional<int64_t> smallConstantLength(const Sweep &Work, Analysis &Unit);

} // namespace cudatidy

#endif
