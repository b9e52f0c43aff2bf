#ifndef CUDA_TIDY_ANALYSIS_DOMAIN_VALUATION_H
#define CUDA_TIDY_ANALYSIS_DOMAIN_VALUATION_H

#include "analysis/domain/Term.h"

namespace cudatidy {

/// Concrete values for symbols, under which terms evaluate to integers.
class Valuation {
public:
  /// \p Steps bounds the work of all evaluations together.
  explicit Valuation(uint64_t Steps = 1'000'000) : StepsLeft(Steps) {}

  void set(Term Symbol, int64_t Value) { Values[Symbol] = Value; }
  bool has(Term Symbol) const { return Values.contains(Symbol); }

  /// Nothing if a symbol has no value, an operation is undefined or overflows,
  /// or the steps are used up.
  std::optional<int64_t> operator()(Term Value);
  bool holds(Term Condition) { return (*this)(Condition).value_or(0) != 0; }

  uint64_t stepsLeft() const { return StepsLeft; }
  void allow(uint64_t Steps) { StepsLeft = Steps; }

private:
  int64_t evaluate(const TermNode &Node);
  int64_t evaluateBinary(TermKind Kind, int64_t Left, int64_t Right);
  int64_t countTrips(Term Counter, Term Continues);
  int64_t fail();

  llvm::SmallDenseMap<Term, int64_t, 32> Values;
  uint64_t StepsLeft;
  bool Failed = false;
};

} // namespace cudatidy

#endif
