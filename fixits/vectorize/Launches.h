#ifndef CUDA_TIDY_FIXITS_VECTORIZE_LAUNCHES_H
#define CUDA_TIDY_FIXITS_VECTORIZE_LAUNCHES_H

#include "fixits/plan/KernelUses.h"
#include "fixits/vectorize/BlockCount.h"
#include "fixits/vectorize/Legality.h"
#include "fixits/vectorize/Plan.h"

namespace cudatidy {

/// A launch that has a thread for each element, and needs fewer once a thread
/// takes a pack.
struct GridChange {
  const Launch *Form;
  /// The count to divide: the grid's axis, or the part of it that grows with
  /// the length. Where a block has a thread for each element, its width.
  Term Blocks;
  /// The expression that holds that count and serves nothing else, if any.
  BlockCount Written;
};

/// Whether every launch has the width of block, if any, that \p Work counts on.
bool hasAssumedWidth(const Sweep &Work, Analysis &Unit);

/// Whether no launch leaves a team that is part of a warp short of members.
bool hasWholeTeams(const Plan &Rewrite, Analysis &Unit);

/// Checks that every launch suits the rewrite, and finds those that change.
llvm::Expected<std::vector<GridChange>> planLaunches(Plan &Rewrite,
                                                     const Reductions &Carried,
                                                     Analysis &Unit,
                                                     KernelUses &Uses);

/// The extent of \p Form that the team of \p Work grows with.
Term extentOf(const Sweep &Work, const Launch &Form);

} // namespace cudatidy

#endif
