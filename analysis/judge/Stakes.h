#ifndef CUDA_TIDY_ANALYSIS_JUDGE_STAKES_H
#define CUDA_TIDY_ANALYSIS_JUDGE_STAKES_H

#include "analysis/judge/Judge.h"
#include "analysis/model/Links.h"

namespace cudatidy {

/// What the unit of \p Verdicts offers the other files, and needs of them. Call
/// it after the checks.
Interface interfaceOf(Judge &Verdicts);

} // namespace cudatidy

#endif
