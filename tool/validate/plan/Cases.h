#ifndef CUDA_TIDY_TOOL_VALIDATE_PLAN_CASES_H
#define CUDA_TIDY_TOOL_VALIDATE_PLAN_CASES_H

#include "tool/validate/plan/Calls.h"
#include "tool/validate/plan/KnownFaults.h"

namespace cudatidy::validate {

struct CaseOptions {
  runtime::Purpose Goal = runtime::Purpose::Optimization;
  /// The elements of the longest array in the largest timed case.
  int64_t Largest = 0;
  KernelHints Hints;
  KnownFaults Faults;
  /// The checks find a fault in the new version as well.
  bool StillFaulty = false;
  /// The user made the new version, whose host code may pass other pointers.
  bool IsGiven = false;
  /// The fix holds only for pointers as aligned as the program's.
  bool KeepsAlignment = false;
};

/// The made-up cases for all \p Launches of one kernel: those to compare, then
/// the witnesses, then those to time. A failure says why there are none.
llvm::Expected<std::vector<runtime::Case>>
makeCases(std::vector<LaunchVersions> Launches, const CaseOptions &Options);

} // namespace cudatidy::validate

#endif
