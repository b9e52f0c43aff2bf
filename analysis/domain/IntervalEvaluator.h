// Interval arithmetic on terms, and the search that finds how far a launch of
// a billion threads reaches without visiting them.

#ifndef CUDA_TIDY_ANALYSIS_DOMAIN_INTERVALEVALUATOR_H
#define CUDA_TIDY_ANALYSIS_DOMAIN_INTERVALEVALUATOR_H

#include "analysis/domain/Term.h"

namespace cudatidy {

struct Interval {
  /// Stands for infinity; arithmetic saturates there.
  static constexpr int64_t Limit = (int64_t{1} << 62) - 1;

  int64_t Low = -Limit;
  int64_t High = Limit;

  static Interval point(int64_t Value) { return {Value, Value}; }
  int64_t width() const { return High - Low; }
};

/// An interval for each symbol. One that has none takes all its values.
class IntervalEvaluator {
public:
  void set(Term Symbol, Interval Values) { Symbols[Symbol] = Values; }
  /// Holds every value that \p Value takes in those intervals.
  Interval operator()(Term Value);
  /// Nothing unless \p Value is one number throughout them.
  std::optional<int64_t> exactly(Term Value);
  bool mayHold(llvm::ArrayRef<Term> Conditions);

private:
  Interval trips(Term Counter, Term Continues);

  llvm::SmallDenseMap<Term, Interval, 32> Symbols;
};

/// The largest \p Objective for which \p Guard may hold, as \p Indices range
/// over \p Within; or \p Floor, if that is larger. A search that runs out of
/// steps errs upwards.
int64_t maximise(Term Objective, llvm::ArrayRef<Term> Guard,
                 llvm::ArrayRef<Term> Indices, IntervalEvaluator Within,
                 int64_t Floor);

} // namespace cudatidy

#endif
