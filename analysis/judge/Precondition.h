// What must hold for a fault to be gone.

#ifndef CUDA_TIDY_ANALYSIS_JUDGE_PRECONDITION_H
#define CUDA_TIDY_ANALYSIS_JUDGE_PRECONDITION_H

#include "analysis/judge/Alignment.h"
#include "analysis/judge/Remainder.h"

namespace cudatidy {

/// Whether the witness needs a value that the program's own code does not make.
bool needsOutsideValue(const Witness &Failing);

/// What the entry point of the launch must require of its caller to rule the
/// fault out. Nothing if round sizes would not, so that the code is at fault.
std::optional<std::vector<Requirement>>
preconditionOf(const Misalignment &Fault);
std::optional<std::vector<Requirement>>
preconditionOf(const RemainderFault &Fault, Analysis &Unit);

/// Ways to meet \p Needed by making one of its symbols a multiple of something.
/// If there is none, \p Together are some that meet it all at once, if any do.
std::vector<Requirement> curesOf(const Requirement &Needed,
                                 std::vector<Requirement> &Together);

} // namespace cudatidy

#endif
