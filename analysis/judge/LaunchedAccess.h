// The bytes of one buffer that a launch touches, found by running its index
// arithmetic for every thread at concrete sizes.

#ifndef CUDA_TIDY_ANALYSIS_JUDGE_LAUNCHEDACCESS_H
#define CUDA_TIDY_ANALYSIS_JUDGE_LAUNCHEDACCESS_H

#include "analysis/judge/ByteSet.h"
#include "analysis/judge/LaunchContext.h"

namespace cudatidy {

/// One access under one launch, ready to be run.
struct LaunchedAccess {
  /// Nothing if its address depends on something that the kernel computes in a
  /// way that is not followed.
  static std::optional<LaunchedAccess> of(LaunchContext &Run,
                                          const Access &Made, Term Base);

  /// Every term that it evaluates.
  std::vector<Term> terms() const;
  /// Adds its bytes to \p Touched. False if \p Values runs out of steps first,
  /// some term has no value, or a loop has no known end.
  bool run(Valuation &Values, ByteSet &Touched) const;

  const Access *Made = nullptr;
  Term Offset;
  /// Without the conditions on data, which are taken to hold.
  Conditions Guard;
  /// A condition that was left out might be a bound on the index.
  bool MayBeBounded = false;

  /// An index, and the term that limits it: the extent of an axis of the
  /// launch, or the condition on which a loop continues.
  struct Level {
    Term Index;
    Term Limit;
  };
  /// Outermost first.
  std::vector<Level> Levels;
};

} // namespace cudatidy

#endif
