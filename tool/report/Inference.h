#ifndef CUDA_TIDY_TOOL_REPORT_INFERENCE_H
#define CUDA_TIDY_TOOL_REPORT_INFERENCE_H

#include "tool/lint/Report.h"
#include <set>

namespace cudatidy {

struct Proposal {
  Need Assumed;
  /// How many findings it settles, alone or with the others.
  size_t Findings = 0;
};

/// At most \p Limit assumptions, none of them \p Broken, that together settle
/// many of \p Findings. Those that settle the most come first.
std::vector<Proposal> proposeAssumptions(llvm::ArrayRef<Finding> Findings,
                                         size_t Limit,
                                         const std::set<Need> &Broken);

} // namespace cudatidy

#endif
