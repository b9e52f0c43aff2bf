#include "analysis/judge/Requirement.h"

#include "analysis/domain/Congruence.h"
#include "analysis/domain/Logic.h"
#include "analysis/model/KernelModel.h"
#include <numeric>

namespace cudatidy {

Term Requirement::condition() const {
  return logicalNot(floorMod(Value, Value.pool().constant(Modulus)));
}

static bool variesInLaunch(Term Value) {
  return llvm::any_of(Value.symbols(), [](Term Symbol) {
    return isIndex(Symbol) || Symbol.symbol()->PerThread;
  });
}

/// `4*a + 8` and 16 become `a + 2` and 4.
static Requirement inLowestTerms(Term Bytes, int64_t Alignment, bool IsStride) {
  int64_t Factor = std::gcd(Alignment, Bytes.constantPart() % Alignment);
  for (const Summand &Part : Bytes.summands())
    Factor = std::gcd(Factor, Part.Coefficient % Alignment);
  // An odd factor makes no difference to a power of two.
  if (Bytes.constantPart() == 0 && Bytes.summands().size() == 1)
    return {Bytes.summands()[0].Monomial, Alignment / Factor, IsStride};
  return {floorDiv(Bytes, Bytes.pool().constant(Factor)), Alignment / Factor,
          IsStride};
}

std::vector<Requirement> requirementsOf(Term Address, unsigned Alignment) {
  TermPool &Pool = Address.pool();
  const int64_t Modulus = Alignment;
  std::vector<Requirement> Strides;
  Term Rest = Pool.constant(Address.constantPart() % Modulus);
  for (const Summand &Part : Address.summands()) {
    if (Part.Coefficient % Modulus == 0 ||
        isKind(Part.Monomial, SymbolKind::Base))
      continue;
    Term Stride = Pool.constant(Part.Coefficient);
    for (Term Factor : Part.Monomial.factors())
      if (!variesInLaunch(Factor))
        Stride = Stride * Factor;
    if (Stride.constant() || !variesInLaunch(Part.Monomial)) {
      Rest = Rest + Part.Monomial * Part.Coefficient;
      continue;
    }
    const Requirement Needed = inLowestTerms(Stride, Modulus, true);
    if (!llvm::is_contained(Strides, Needed))
      Strides.push_back(Needed);
  }
  if (!Rest.is(0))
    Strides.push_back(inLowestTerms(Rest, Modulus, false));
  return Strides;
}

std::vector<Requirement> withoutImplied(std::vector<Requirement> All) {
  constexpr size_t MaxKept = 8;
  auto Rank = [](const Requirement &Needed) {
    return std::tuple(Needed.Value.symbols().size(), -Needed.Modulus,
                      Needed.Value.id());
  };
  llvm::sort(All, [&](const Requirement &Left, const Requirement &Right) {
    return Rank(Left) < Rank(Right);
  });
  All.erase(llvm::unique(All), All.end());
  std::vector<Requirement> Kept;
  Conditions Given;
  for (const Requirement &Needed : All) {
    if (Kept.size() < MaxKept &&
        provablyMultiple(Needed.Value, Needed.Modulus, Given))
      continue;
    Kept.push_back(Needed);
    Given.push_back(Needed.condition());
  }
  return Kept;
}

} // namespace cudatidy
