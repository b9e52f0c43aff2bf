// The bytes of one buffer that a launch touches, found by running its index
// arithmetic for every thread at concrete sizes.

#ifndef CUDA_TIDY_ANALYSIS_JUDGE_FOOTPRINT_H
#define CUDA_TIDY_ANALYSIS_JUDGE_FOOTPRINT_H

#include "analysis/judge/Scenario.h"

namespace cudatidy {

class Footprint {
public:
  void add(int64_t Begin, int64_t End);
  void add(const Footprint &Other);

  int64_t bytes() const;
  /// One past the last byte; 0 if there is none.
  int64_t end() const;
  bool hasGaps() const { return merged().size() > 1; }
  bool empty() const { return Spans.empty(); }

private:
  using Span = std::pair<int64_t, int64_t>;
  llvm::ArrayRef<Span> merged() const;

  mutable std::vector<Span> Spans;
  mutable bool IsMerged = true;
};

/// One access under one launch, ready to be run.
struct Toucher {
  /// Nothing if its address depends on something that the kernel computes in a
  /// way that is not followed.
  static std::optional<Toucher> of(Scenario &Run, const Access &Made,
                                   Term Base);

  /// Every term that it evaluates.
  std::vector<Term> terms() const;
  /// Adds its bytes to \p Touched. False if \p Values runs out of steps first,
  /// or some term has no value.
  bool run(Valuation &Values, Footprint &Touched) const;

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
