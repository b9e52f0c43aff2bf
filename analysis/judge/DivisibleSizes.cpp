#include "analysis/judge/DivisibleSizes.h"

#include "analysis/domain/Logic.h"
#include "analysis/judge/Requirement.h"
#include <numeric>

namespace cudatidy {

/// A step beyond these, as that of a large grid, is never completed in a trial.
constexpr int64_t LargestStep = 16384;
constexpr int64_t LargestGridStep = 1024;

static Term isMultiple(Term Value, Term Divisor) {
  return logicalNot(floorMod(Value - Value.constantPart(), Divisor));
}

/// For `4*thread + 1024*k < n`, that n is a multiple of 1024.
static Term boundIsWhole(Term Difference) {
  TermPool &Pool = Difference.pool();
  Term Bound = Pool.constant(0);
  int64_t Step = 1;
  const bool SpansGrid = mentionsKind(Difference, SymbolKind::BlockIdx);

  for (const Summand &Part : Difference.summands()) {
    if (!mentionsIndex(Part.Monomial))
      Bound = Bound - Part.Monomial * Part.Coefficient;
    else if (SpansGrid && mentionsKind(Part.Monomial, SymbolKind::Counter) &&
             Part.Coefficient > LargestGridStep)
      continue;
    else if (Part.Coefficient >= -LargestStep &&
             Part.Coefficient <= LargestStep &&
             std::lcm(Step, Part.Coefficient) <= LargestStep)
      Step = std::lcm(Step, Part.Coefficient);
  }
  return isMultiple(Bound, Pool.constant(Step));
}

Conditions divisibleSizesOf(llvm::ArrayRef<LaunchedAccess> Accesses) {
  llvm::SetVector<Term> Round;
  llvm::DenseSet<Term> Seen;
  auto Visit = [&](Term Part) {
    if (!Seen.insert(Part).second)
      return false;
    const bool Divides =
        Part.kind() == TermKind::Div || Part.kind() == TermKind::Mod;
    if (Divides && !mentionsIndex(Part))
      Round.insert(isMultiple(Part.operands()[0], Part.operands()[1]));
    else if (Part.kind() == TermKind::IsNegative && mentionsIndex(Part))
      Round.insert(boundIsWhole(Part.operands()[0]));
    return false;
  };
  for (const LaunchedAccess &Each : Accesses) {
    for (Term Value : Each.terms())
      findPart(Value, Visit);
    for (const Requirement &Row :
         requirementsOf(Each.Offset, Each.Made->Alignment))
      if (Row.IsStride)
        Round.insert(Row.condition());
  }
  Round.remove_if([](Term Condition) {
    // Where a buffer starts is not a size.
    return Condition.constant() || mentionsKind(Condition, SymbolKind::Base);
  });
  return {Round.begin(), Round.end()};
}

} // namespace cudatidy
