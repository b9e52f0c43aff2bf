// Proves that a term is a multiple of a power of two.
//
// A *goal* is the term together with the facts. A fact such as `n % 4 == 0` is
// used by rewriting `n` as `4 * t` everywhere; the normal form then shows
// whether the remainder is 0. Where that is not enough the goal is split into
// cases, each of which must be proved or contradict the facts.

#include "analysis/domain/Congruence.h"

#include "analysis/domain/Division.h"
#include "analysis/domain/Inequality.h"
#include "analysis/domain/Logic.h"
#include "analysis/domain/Substitution.h"
#include "analysis/domain/TermNode.h"
#include "llvm/ADT/APInt.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"
#include <cassert>

namespace cudatidy {
namespace {

constexpr int MaxCases = 96;
constexpr unsigned MaxParitySplits = 4;
constexpr unsigned MaxEquations = 32;

struct Goal {
  Term Value;
  llvm::SmallVector<Term, 8> Facts;
  unsigned ParitySplits = 0;

  void assume(Term Fact) { Facts.append(conjuncts(Fact)); }

  void rewrite(llvm::function_ref<Term(Term)> Change) {
    Value = Change(Value);
    for (Term Fact : std::exchange(Facts, {}))
      assume(Change(Fact));
  }

  bool isContradictory() const {
    return llvm::any_of(Facts, [&](Term Fact) {
      return Fact.is(0) || llvm::is_contained(Facts, logicalNot(Fact));
    });
  }
};

class Prover {
public:
  explicit Prover(Term Modulus) : Modulus(Modulus) {}
  bool prove(Goal Current);

private:
  Term residue(Term Value) const;
  bool splitOnCondition(const Goal &Current, Term Condition);
  bool splitOnAlternatives(Goal Current, Term Fact);
  bool splitOnParity(const Goal &Current, Term Symbol);
  bool splitOnPhase(const Goal &Current, Term Remainder);

  Term Modulus;
  int CasesLeft = MaxCases;
};

} // namespace

/// A new symbol for `(Value - Offset) / Scale`, with its sign where known.
static Term freshQuotient(Term Value) {
  Symbol Description;
  if (Value.lowest() >= 0)
    Description.Lowest = 0;
  return Value.pool().symbol(std::move(Description));
}

/// The inverse of the odd \p Value modulo the power of two \p Modulus.
static int64_t inverse(int64_t Value, int64_t Modulus) {
  assert(Value % 2 != 0 && llvm::isPowerOf2_64(Modulus) && "no inverse");
  const llvm::APInt Odd(64, Value, /*isSigned=*/true);
  return static_cast<int64_t>(Odd.multiplicativeInverse().getZExtValue() &
                              (Modulus - 1));
}

/// A polynomial that \p Fact makes 0, or no term.
static Term equationOf(Term Fact) {
  if (Fact.kind() == TermKind::IsNegative) {
    const Term Bounded = Fact.operands()[0] + 1;
    return Bounded.lowest() == 0 ? Bounded : Term();
  }
  if (Fact.kind() != TermKind::IsZero)
    return {};
  const Term Zero = Fact.operands()[0];
  const Term Remainder = Zero - Zero.constantPart();
  if (Remainder.kind() != TermKind::Mod)
    return Zero;
  const Term Divisor = Remainder.operands()[1];
  Term Multiple = Remainder.operands()[0] + Zero.constantPart();
  const int64_t By = Divisor.constant().value_or(0);
  const int64_t Odd = coefficientDivisor(Multiple);
  if (llvm::isPowerOf2_64(By) && Odd % 2 == 1 && Odd > 1) {
    const Term Scaled = floorMod(Multiple * inverse(Odd, By), Divisor);
    if (Scaled.kind() == TermKind::Mod)
      Multiple = Scaled.operands()[0];
  }
  return Multiple - Divisor * freshQuotient(Remainder.operands()[0]);
}

/// The summand to solve \p Zero for: a symbol before anything else, and a
/// thread's index last, so that what is learnt holds for the other threads.
static std::optional<Summand> chooseUnknown(Term Zero) {
  auto Rank = [](Term Monomial) {
    if (const Symbol *Alone = Monomial.symbol())
      return Alone->PerThread ? 1 : 0;
    return 2;
  };
  std::optional<Summand> Best;
  for (const Summand &Part : Zero.summands()) {
    if (std::abs(Part.Coefficient) != 1)
      continue;
    const Term Rest = Zero - Part.Monomial * Part.Coefficient;
    if (findPart(Rest, [&](Term Inner) { return Inner == Part.Monomial; }))
      continue;
    if (!Best || Rank(Part.Monomial) < Rank(Best->Monomial))
      Best = Part;
  }
  return Best;
}

/// Uses up one fact that is an equation. False if there is none.
static bool applyEquation(Goal &Current) {
  for (Term &Fact : Current.Facts) {
    const Term Zero = equationOf(Fact);
    const std::optional<Summand> Unknown =
        Zero ? chooseUnknown(Zero) : std::nullopt;
    if (!Unknown)
      continue;
    const Term Solution = Unknown->Monomial - Zero * Unknown->Coefficient;
    Fact = Zero.pool().truth(true);
    Substitution Solved(Unknown->Monomial, Solution);
    Current.rewrite([&](Term Value) { return Solved(Value); });
    if (Unknown->Monomial.kind() == TermKind::Product) {
      auto [Times, Rest] = splitMultiples(Current.Value, Unknown->Monomial);
      Current.Value = Times * Solution + Rest;
    }
    return true;
  }
  return false;
}

static void dropUnrelatedFacts(Goal &Current, Term Residue) {
  llvm::SmallDenseSet<Term, 16> Related(llvm::from_range, Residue.symbols());
  llvm::SmallVector<Term, 8> Others = std::exchange(Current.Facts, {});
  for (size_t Before = SIZE_MAX; Before != Others.size();) {
    Before = Others.size();
    llvm::erase_if(Others, [&](Term Fact) {
      if (llvm::none_of(Fact.symbols(),
                        [&](Term Symbol) { return Related.contains(Symbol); }))
        return false;
      Related.insert_range(Fact.symbols());
      Current.Facts.push_back(Fact);
      return true;
    });
  }
}

/// `a % b` as `a - b * (a / b)`, wherever it is a factor of a summand.
static Term expandRemainders(Term Value) {
  Term Total = Value.pool().constant(Value.constantPart());
  for (const Summand &Part : Value.summands()) {
    Term Product = Value.pool().constant(Part.Coefficient);
    for (Term Atom : Part.Monomial.factors()) {
      llvm::ArrayRef<Term> Operands = Atom.operands();
      if (Atom.kind() == TermKind::Mod)
        Atom = expandRemainders(Operands[0]) -
               Operands[1] * floorDiv(Operands[0], Operands[1]);
      Product = Product * Atom;
    }
    Total = Total + Product;
  }
  return Total;
}

Term Prover::residue(Term Value) const {
  const Term Direct = floorMod(Value, Modulus);
  if (Direct.constant())
    return Direct;
  const Term Expanded = floorMod(expandRemainders(Value), Modulus);
  return Expanded.constant() ? Expanded : Direct;
}

static bool containsEquation(Term Fact) {
  return static_cast<bool>(findPart(
      Fact, [](Term Part) { return Part.kind() == TermKind::IsZero; }));
}

/// The alternatives of a fact that is a disjunction; otherwise none.
static llvm::SmallVector<Term, 4> alternativesOf(Term Fact) {
  if (Fact.kind() == TermKind::Or)
    return llvm::SmallVector<Term, 4>(Fact.operands());
  if (Fact.kind() != TermKind::Not ||
      Fact.operands()[0].kind() != TermKind::And)
    return {};
  return llvm::to_vector<4>(
      llvm::map_range(Fact.operands()[0].operands(), logicalNot));
}

bool Prover::splitOnCondition(const Goal &Current, Term Condition) {
  TermPool &Pool = Condition.pool();
  for (const bool Holds : {true, false}) {
    Goal Case = Current;
    Substitution Decided(Condition, Pool.truth(Holds));
    Decided.bind(logicalNot(Condition), Pool.truth(!Holds));
    Case.rewrite([&](Term Value) { return Decided(Value); });
    Case.assume(Holds ? Condition : logicalNot(Condition));
    if (!prove(std::move(Case)))
      return false;
  }
  return true;
}

bool Prover::splitOnAlternatives(Goal Current, Term Fact) {
  llvm::erase(Current.Facts, Fact);
  return llvm::all_of(alternativesOf(Fact), [&](Term Alternative) {
    Goal Case = Current;
    for (Term Follows : consequencesOf(Alternative, Current.Facts))
      Case.assume(Follows);
    Case.assume(Alternative);
    return prove(std::move(Case));
  });
}

bool Prover::splitOnParity(const Goal &Current, Term Symbol) {
  for (const int64_t Parity : {1, 0}) {
    Goal Case = Current;
    ++Case.ParitySplits;
    Substitution Halved(Symbol, freshQuotient(Symbol) * 2 + Parity);
    Case.rewrite([&](Term Value) { return Halved(Value); });
    if (!prove(std::move(Case)))
      return false;
  }
  return true;
}

bool Prover::splitOnPhase(const Goal &Current, Term Remainder) {
  for (int64_t Phase = 0; Phase <= Remainder.highest(); ++Phase) {
    const Term Value = Remainder.pool().constant(Phase);
    Goal Case = Current;
    Substitution Fixed(Remainder, Value);
    Case.rewrite([&](Term Part) { return Fixed(Part); });
    Case.assume(equal(Remainder, Value));
    if (!prove(std::move(Case)))
      return false;
  }
  return true;
}

/// A small remainder that \p Value has and a fact equates with another, as when
/// two pointers are tested for the same phase. No term if there is none.
static Term sharedPhase(Term Value, llvm::ArrayRef<Term> Facts) {
  constexpr int64_t MaxPhases = 32;
  for (Term Fact : Facts) {
    const llvm::ArrayRef<Term> Sides = Fact.kind() == TermKind::IsZero
                                           ? Fact.operands()[0].operands()
                                           : llvm::ArrayRef<Term>();
    if (Sides.size() != 2 || !llvm::all_of(Sides, [](Term Side) {
          return Side.kind() == TermKind::Mod && Side.lowest() == 0 &&
                 Side.highest() < MaxPhases;
        }))
      continue;
    if (const Term Phase = findPart(
            Value, [&](Term Part) { return llvm::is_contained(Sides, Part); }))
      return Phase;
  }
  return {};
}

/// The condition of some choice inside \p Value, or no term.
static Term choiceIn(Term Value) {
  const Term Choice = findPart(
      Value, [](Term Part) { return Part.kind() == TermKind::Select; });
  return Choice ? Choice.operands()[0] : Term();
}

bool Prover::prove(Goal Current) {
  if (--CasesLeft < 0)
    return false;
  if (const Term Phase = sharedPhase(Current.Value, Current.Facts))
    return splitOnPhase(Current, Phase);
  Term Residue;
  for (unsigned Used = 0; Used < MaxEquations; ++Used) {
    Residue = residue(Current.Value);
    if (Residue.is(0) || Current.isContradictory() ||
        llvm::is_contained(Current.Facts, logicalNot(Residue)))
      return true;
    if (!applyEquation(Current))
      break;
  }

  if (Term Condition = choiceIn(Residue))
    return splitOnCondition(Current, Condition);
  if (Term Flag = findPart(Residue, isCondition))
    return splitOnCondition(Current, Flag);
  if (!Residue.constant())
    dropUnrelatedFacts(Current, Residue);
  for (Term Fact : Current.Facts)
    if (!alternativesOf(Fact).empty() && containsEquation(Fact))
      return splitOnAlternatives(Current, Fact);
  for (Term Fact : Current.Facts)
    if (Term Condition = choiceIn(Fact); Condition && containsEquation(Fact))
      return splitOnCondition(Current, Condition);
  if (Residue.symbols().size() == 1 && Current.ParitySplits < MaxParitySplits)
    return splitOnParity(Current, Residue.symbols()[0]);
  return false;
}

/// Rewrites each base as its alignment times a new symbol.
static void exposeAlignedBases(Goal &Current) {
  Substitution Scaled;
  auto Expose = [&](Term Value) {
    for (Term Base : Value.symbols())
      if (Base.symbol()->Memory.Alignment > 1 && Scaled(Base) == Base)
        Scaled.bind(Base,
                    freshQuotient(Base) * Base.symbol()->Memory.Alignment);
  };
  Expose(Current.Value);
  llvm::for_each(Current.Facts, Expose);
  Current.rewrite([&](Term Value) { return Scaled(Value); });
}

/// The common case, without rewriting: every summand is a multiple by itself.
static bool evidentlyMultiple(Term Value, int64_t Modulus) {
  return Value.constantPart() % Modulus == 0 &&
         llvm::all_of(Value.summands(), [&](const Summand &Part) {
           const Symbol *Alone = Part.Monomial.symbol();
           const int64_t Alignment = Alone ? Alone->Memory.Alignment : 1;
           return Part.Coefficient % Modulus * Alignment % Modulus == 0;
         });
}

bool provablyMultiple(Term Value, unsigned Modulus,
                      llvm::ArrayRef<Term> Facts) {
  assert(llvm::isPowerOf2_32(Modulus) && "the modulus is not a power of two");
  if (evidentlyMultiple(Value, Modulus))
    return true;
  Goal Initial{Value};
  for (Term Fact : Facts)
    Initial.assume(Fact);
  if (Initial.isContradictory())
    return true;
  dropUnrelatedFacts(Initial, Value);
  exposeAlignedBases(Initial);
  return Prover(Value.pool().constant(Modulus)).prove(std::move(Initial));
}

std::optional<int64_t> provedRemainder(Term Value, int64_t Modulus,
                                       llvm::ArrayRef<Term> Facts) {
  const Term Direct = floorMod(Value, Value.pool().constant(Modulus));
  if (Direct.constant())
    return Direct.is(0) ? std::nullopt : Direct.constant();
  const int64_t Guess = llvm::mod(Value.constantPart(), Modulus);
  if (Guess == 0 || !llvm::isPowerOf2_64(Modulus) ||
      !provablyMultiple(Value - Guess, Modulus, Facts) ||
      provablyMultiple(Value, Modulus, Facts))
    return std::nullopt;
  return Guess;
}

} // namespace cudatidy
