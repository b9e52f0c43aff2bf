#include "analysis/domain/Inequality.h"

#include "analysis/domain/Logic.h"
#include "analysis/domain/Range.h"

namespace cudatidy {

/// The constant that \p Value, a quotient or a remainder, divides by; else 0.
static int64_t constantDivisor(Term Value, TermKind Kind) {
  return Value.kind() == Kind
             ? std::max<int64_t>(Value.operands()[1].constant().value_or(0), 0)
             : 0;
}

/// The greatest \p Value for which \p Negative is below 0.
static int64_t highestGiven(Term Value, Term Negative) {
  if (const std::optional<int64_t> Gap = (Value - Negative - 1).constant())
    return *Gap;
  const Term Quotient = Value - Value.constantPart();
  const int64_t Divisor = constantDivisor(Quotient, TermKind::Div);
  if (Divisor == 0)
    return Value.highest();
  const Range Dividend{INT64_MIN,
                       highestGiven(Quotient.operands()[0], Negative)};
  return range::add(range::divide(Dividend, range::point(Divisor)),
                    range::point(Value.constantPart()))
      .Highest;
}

llvm::SmallVector<Term, 4> consequencesOf(Term Bound,
                                          llvm::ArrayRef<Term> Facts) {
  llvm::SmallVector<Term, 4> Found;
  if (Bound.kind() != TermKind::IsNegative)
    return Found;
  const Term Negative = Bound.operands()[0];
  const Term Zero = Bound.pool().constant(0);
  auto IsShared = [&](Term Symbol) { return Bound.mentions(Symbol); };
  for (Term Fact : Facts) {
    if (Fact.kind() != TermKind::IsNegative ||
        llvm::none_of(Fact.symbols(), IsShared))
      continue;
    const Term Other = Fact.operands()[0];
    Found.push_back(less(Negative + Other + 1, Zero));
    for (const Summand &Part : Other.summands())
      if (const int64_t Highest = highestGiven(Part.Monomial, Negative);
          Part.Coefficient < 0 && Highest < Part.Monomial.highest())
        Found.push_back(
            less(Other - (Part.Monomial - Highest) * Part.Coefficient, Zero));
  }
  return Found;
}

bool provablyHolds(Term Condition, llvm::ArrayRef<Term> Facts) {
  if (Condition.is(1) || llvm::is_contained(Facts, Condition))
    return true;
  return llvm::any_of(
      consequencesOf(withoutDivision(logicalNot(Condition)), Facts),
      [](Term Follows) { return Follows.is(0); });
}

Term withoutDivision(Term Condition) {
  if (Condition.kind() != TermKind::IsNegative)
    return Condition;
  const Term Negative = Condition.operands()[0];
  const Term Zero = Condition.pool().constant(0);
  for (const auto &[Coefficient, Part] : Negative.summands()) {
    if (mentionsIndex(Part))
      continue;
    const Term Rest = Negative - Part * Coefficient;
    const llvm::ArrayRef<Term> Operands = Part.operands();
    if (const int64_t By = constantDivisor(Part, TermKind::Mod))
      return withoutDivision(
          less(Rest + (Operands[0] - floorDiv(Operands[0], Operands[1]) * By) *
                          Coefficient,
               Zero));
    const int64_t By = constantDivisor(Part, TermKind::Div);
    if (By != 0 && Coefficient == -1)
      return withoutDivision(lessEqual((Rest + 1) * By, Operands[0]));
    if (By != 0 && Coefficient == 1)
      return withoutDivision(less(Operands[0] + Rest * By, Zero));
  }
  return Condition;
}

} // namespace cudatidy
