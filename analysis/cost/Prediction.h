// How much a kernel gains from wide accesses.

#ifndef CUDA_TIDY_ANALYSIS_COST_PREDICTION_H
#define CUDA_TIDY_ANALYSIS_COST_PREDICTION_H

#include "analysis/idiom/Sweep.h"

namespace cudatidy {

class Analysis;

/// How many times as fast the kernel of \p Work runs on large arrays, once that
/// one of its sweeps takes vectors of \p Bytes.
double predictSpeedUp(const Sweep &Work, unsigned Bytes, Analysis &Unit);

} // namespace cudatidy

#endif
