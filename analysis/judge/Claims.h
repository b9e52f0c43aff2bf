#ifndef CUDA_TIDY_ANALYSIS_JUDGE_CLAIMS_H
#define CUDA_TIDY_ANALYSIS_JUDGE_CLAIMS_H

#include "analysis/judge/Witness.h"
#include "analysis/unit/Analysis.h"

namespace cudatidy {

/// An assumption that the program's own code makes untrue.
struct BrokenClaim {
  const Assumption *Assumed = nullptr;
  clang::SourceLocation Location;
  /// The value, if that is one number, and else what it leaves over.
  std::optional<int64_t> Value;
  int64_t Remainder = 0;
};

/// Those of the host code that leads to launches, and of the kernels under
/// them.
std::vector<BrokenClaim> findBrokenClaims(Analysis &Unit);

} // namespace cudatidy

#endif
