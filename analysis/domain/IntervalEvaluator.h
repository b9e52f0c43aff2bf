// The values of a term for given ranges of its symbols, and the search that
// finds how far a launch of a billion threads reaches without visiting them.

#ifndef CUDA_TIDY_ANALYSIS_DOMAIN_INTERVALEVALUATOR_H
#define CUDA_TIDY_ANALYSIS_DOMAIN_INTERVALEVALUATOR_H

#include "analysis/domain/Range.h"

namespace cudatidy {

/// Of a range that an IntervalEvaluator gave, which cannot overflow.
inline int64_t widthOf(Range Values) { return Values.Highest - Values.Lowest; }

/// An interval for each symbol. One that has none takes all its values.
class IntervalEvaluator {
public:
  /// Results saturate here, so that a product that overflows still counts as
  /// large after something is added to it.
  static constexpr int64_t Limit = (int64_t{1} << 62) - 1;

  void set(Term Symbol, Range Values) {
    assert(Symbol.symbol() && "only a symbol takes values");
    Symbols[Symbol] = Values;
  }
  void set(Term Symbol, int64_t Value) { set(Symbol, range::point(Value)); }
  /// Holds every value that \p Value takes in those intervals.
  Range operator()(Term Value);
  /// Nothing unless \p Value is one number throughout them.
  std::optional<int64_t> exactly(Term Value);
  bool mayHold(llvm::ArrayRef<Term> Conditions);

private:
  Range trips(Term Counter, Term Continues);

  llvm::SmallDenseMap<Term, Range, 32> Symbols;
};

/// The largest \p Objective for which \p Guard may hold, as \p Indices range
/// over \p Within; or \p Floor, if that is larger. A search that runs out of
/// steps errs upwards.
int64_t maximise(Term Objective, llvm::ArrayRef<Term> Guard,
                 llvm::ArrayRef<Term> Indices, IntervalEvaluator Within,
                 int64_t Floor);

} // namespace cudatidy

#endif
