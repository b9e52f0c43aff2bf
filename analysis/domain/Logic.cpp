// Conditions, and the terms that choose by one.

#include "analysis/domain/Logic.h"

#include "analysis/domain/TermNode.h"
#include "analysis/domain/Valuation.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"
#include <numeric>

namespace cudatidy {

/// Applies \p Test to each arm of `k * (c ? 4 : x) + d`, which decides one.
static Term testArms(Term Value, llvm::function_ref<Term(Term)> Test) {
  const llvm::SmallVector<Summand, 4> Parts = Value.summands();
  if (Parts.size() != 1 || Parts[0].Monomial.kind() != TermKind::Select)
    return {};
  llvm::ArrayRef<Term> Arms = Parts[0].Monomial.operands();
  if (!Arms[1].constant() && !Arms[2].constant())
    return {};
  auto TestArm = [&](Term Arm) {
    return Test(Arm * Parts[0].Coefficient + Value.constantPart());
  };
  return logicalOr(logicalAnd(Arms[0], TestArm(Arms[1])),
                   logicalAnd(logicalNot(Arms[0]), TestArm(Arms[2])));
}

static Term isZero(Term Value);

/// `(a | b) % 16 == 0` tests each of the two.
static Term testEachOfBitOr(Term Value) {
  const bool IsLowBits =
      Value.kind() == TermKind::Mod && Value.operands()[1].constant() &&
      llvm::isPowerOf2_64(Value.operands()[1].constantPart());
  const Term Combined = IsLowBits ? Value.operands()[0] : Value;
  if (Combined.kind() != TermKind::BitOr)
    return {};
  auto Test = [&](Term Part) {
    return isZero(IsLowBits ? floorMod(Part, Value.operands()[1]) : Part);
  };
  return logicalAnd(Test(Combined.operands()[0]), Test(Combined.operands()[1]));
}

static Term isZero(Term Value) {
  TermPool &Pool = Value.pool();
  if (Value.constant() || Value.lowest() > 0 || Value.highest() < 0)
    return Pool.truth(Value.is(0));
  const int64_t Divisor = coefficientDivisor(Value);
  if (Value.constantPart() % Divisor != 0)
    return Pool.truth(false);
  Value = divideCoefficients(Value, Divisor);
  if (Value.summands().front().Coefficient < 0)
    Value = -Value;
  if (isCondition(Value))
    return logicalNot(Value);
  if (Value.constantPart() == -1 && isCondition(Value + 1))
    return Value + 1;
  if (Term Each = testEachOfBitOr(Value))
    return Each;
  if (Term ByArm = testArms(Value, isZero))
    return ByArm;
  return Pool.intern(TermKind::IsZero, 0, Value);
}

static bool isRemainder(Term Value) {
  return Value.kind() == TermKind::Mod && Value.lowest() == 0;
}

static Term isNegative(Term Value) {
  TermPool &Pool = Value.pool();
  if (Value.highest() < 0 || Value.lowest() >= 0)
    return Pool.truth(Value.highest() < 0);
  Value = divideCoefficients(Value, coefficientDivisor(Value));
  if (Value.summands().size() == 1) {
    // `n % 4 < 1` and `n % 4 > 0` are equations, which proofs can use.
    if (isRemainder(Value + 1))
      return isZero(Value + 1);
    if (isRemainder(-Value))
      return nonZero(Value);
  }
  if (Term ByArm = testArms(Value, isNegative))
    return ByArm;
  return Pool.intern(TermKind::IsNegative, 0, Value);
}

Term less(Term Left, Term Right) {
  if (Left.highest() < Right.lowest())
    return Left.pool().truth(true);
  return isNegative(Left - Right);
}

Term lessEqual(Term Left, Term Right) { return logicalNot(less(Right, Left)); }
Term equal(Term Left, Term Right) { return isZero(Left - Right); }

Term nonZero(Term Value) {
  return isCondition(Value) ? Value : logicalNot(isZero(Value));
}

static llvm::SmallVector<Term, 4> partsOf(TermKind Kind, Term Condition) {
  if (Condition.kind() == Kind)
    return llvm::SmallVector<Term, 4>(Condition.operands());
  return {Condition};
}

/// The And or Or of \p Conditions, none of which is of that kind itself.
static Term connect(TermKind Kind, TermPool &Pool,
                    llvm::SmallVector<Term, 4> Conditions) {
  const Term Neutral = Pool.truth(Kind == TermKind::And);
  const Term Decisive = Pool.truth(Kind != TermKind::And);
  llvm::erase(Conditions, Neutral);
  llvm::sort(Conditions, ById());
  Conditions.erase(llvm::unique(Conditions), Conditions.end());
  if (Conditions.size() <= 1)
    return Conditions.empty() ? Neutral : Conditions[0];
  for (Term Part : Conditions) {
    const bool IsSimple = Part.kind() < TermKind::And;
    if (Part == Decisive ||
        (IsSimple && llvm::is_contained(Conditions, logicalNot(Part))))
      return Decisive;
  }
  return Pool.intern(Kind, 0, Conditions);
}

static Term negate(Term Condition) {
  TermPool &Pool = Condition.pool();
  switch (Condition.kind()) {
  case TermKind::IsZero:
    return Pool.intern(TermKind::Not, 0, Condition);
  case TermKind::Not:
    return Condition.operands()[0];
  case TermKind::IsNegative:
    return isNegative(-Condition.operands()[0] - 1);
  case TermKind::And:
  case TermKind::Or:
    // Left folded, since De Morgan's laws would walk shared parts many times.
    return Pool.intern(TermKind::Not, 0, Condition);
  default:
    return isZero(Condition);
  }
}

Term logicalNot(Term Condition) {
  Term &Negation = Condition.node()->Negation;
  if (!Negation)
    Negation = negate(Condition);
  return Negation;
}

llvm::SmallVector<Term, 4> conjuncts(Term Condition) {
  if (Condition.is(1))
    return {};
  if (Condition.kind() != TermKind::Not ||
      Condition.operands()[0].kind() != TermKind::Or)
    return partsOf(TermKind::And, Condition);
  llvm::SmallVector<Term, 4> Result;
  for (Term Excluded : Condition.operands()[0].operands())
    Result.append(conjuncts(logicalNot(Excluded)));
  return Result;
}

Term allOf(TermPool &Pool, llvm::ArrayRef<Term> Conditions) {
  llvm::SmallVector<Term, 4> Parts;
  for (Term Condition : Conditions)
    Parts.append(conjuncts(nonZero(Condition)));
  return connect(TermKind::And, Pool, std::move(Parts));
}

Term logicalAnd(Term Left, Term Right) {
  return allOf(Left.pool(), {Left, Right});
}

Term logicalOr(Term Left, Term Right) {
  TermPool &Pool = Left.pool();
  Left = nonZero(Left);
  Right = nonZero(Right);
  if (Left.constant() || Right.constant())
    return Left.is(0) || Right.is(1) ? Right : Left;
  if (Left == logicalNot(Right))
    return Pool.truth(true);

  // What both sides hold is a fact either way.
  llvm::SmallVector<Term, 4> OnlyLeft, Both, OnlyRight = conjuncts(Right);
  for (Term Part : conjuncts(Left))
    (llvm::is_contained(OnlyRight, Part) ? Both : OnlyLeft).push_back(Part);
  if (!Both.empty()) {
    llvm::erase_if(OnlyRight,
                   [&](Term Part) { return llvm::is_contained(Both, Part); });
    Both.push_back(logicalOr(allOf(Pool, OnlyLeft), allOf(Pool, OnlyRight)));
    return allOf(Pool, Both);
  }
  llvm::SmallVector<Term, 4> Parts = partsOf(TermKind::Or, Left);
  Parts.append(partsOf(TermKind::Or, Right));
  return connect(TermKind::Or, Pool, std::move(Parts));
}

static bool isTruthValue(Term Value) {
  return isCondition(Value) || Value.is(0) || Value.is(1);
}

/// The summands that both terms have, with the same coefficient.
static Term sharedSummands(Term Left, Term Right) {
  llvm::SmallVector<Summand, 4> Shared = Left.summands();
  const llvm::SmallVector<Summand, 4> Others = Right.summands();
  llvm::erase_if(Shared, [&](const Summand &Part) {
    return llvm::none_of(Others, [&](const Summand &Other) {
      return Part.Monomial == Other.Monomial &&
             Part.Coefficient == Other.Coefficient;
    });
  });
  return makeSum(Left.pool(), 0, std::move(Shared));
}

Term select(Term Condition, Term IfTrue, Term IfFalse) {
  Condition = nonZero(Condition);
  if (Condition.constant() || IfTrue == IfFalse)
    return Condition.is(0) ? IfFalse : IfTrue;
  if (Condition.kind() == TermKind::Not)
    return select(Condition.operands()[0], IfFalse, IfTrue);
  if (isTruthValue(IfTrue) && isTruthValue(IfFalse))
    return logicalOr(logicalAnd(Condition, IfTrue),
                     logicalAnd(logicalNot(Condition), IfFalse));

  // Taking out what the arms share keeps a base, and a common factor, in view.
  const Term Shared = sharedSummands(IfTrue, IfFalse);
  IfTrue = IfTrue - Shared;
  IfFalse = IfFalse - Shared;
  const int64_t Scale = std::max<int64_t>(
      1, std::gcd(commonDivisor(IfTrue), commonDivisor(IfFalse)));
  return Shared +
         Condition.pool().intern(TermKind::Select, 0,
                                 {Condition, divideCoefficients(IfTrue, Scale),
                                  divideCoefficients(IfFalse, Scale)}) *
             Scale;
}

Term trips(Term Counter, Term Continues) {
  TermPool &Pool = Counter.pool();
  if (Continues.is(0))
    return Continues;
  if (Continues.kind() == TermKind::IsNegative) {
    std::optional<Linear> Line = linearIn(Continues.operands()[0], Counter);
    if (Line && Line->Slope.lowest() > 0)
      return select(isNegative(Line->Rest),
                    floorDiv(Line->Slope - Line->Rest - 1, Line->Slope),
                    Pool.constant(0));
  }
  const Term Count = Pool.intern(TermKind::Trips, 0, {Counter, Continues});
  if (!Count.symbols().empty())
    return Count;
  constexpr uint64_t MaxSteps = 4096;
  if (std::optional<int64_t> Known = Valuation(MaxSteps)(Count))
    return Pool.constant(*Known);
  return Pool.opaque();
}

Term findPart(Term Value, llvm::function_ref<bool(Term)> Matches) {
  llvm::SmallVector<Term, 16> Queue{Value};
  llvm::SmallDenseSet<Term, 16> Seen;
  for (size_t I = 0; I < Queue.size(); ++I) {
    const Term Part = Queue[I];
    if (Matches(Part))
      return Part;
    for (Term Operand : Part.operands())
      if (Seen.insert(Operand).second)
        Queue.push_back(Operand);
  }
  return {};
}

bool dependsOn(Term Value, Term Symbol) {
  llvm::SmallVector<Term, 16> Pending(Value.symbols());
  llvm::SmallDenseSet<Term, 16> Seen;
  while (!Pending.empty()) {
    const Term Next = Pending.pop_back_val();
    if (Next == Symbol)
      return true;
    if (Seen.insert(Next).second)
      llvm::append_range(Pending, Next.symbol()->Sources);
  }
  return false;
}

bool mentionsKind(Term Value, SymbolKind Kind) {
  return llvm::any_of(Value.symbols(), [&](Term Symbol) {
    return Symbol.symbol()->Kind == Kind;
  });
}

bool isIndex(Term Symbol) {
  return isKind(Symbol, SymbolKind::ThreadIdx) ||
         isKind(Symbol, SymbolKind::BlockIdx) ||
         isKind(Symbol, SymbolKind::Counter);
}

bool mentionsIndex(Term Value) {
  return llvm::any_of(Value.symbols(), isIndex);
}

/// \p Left counts down the constants that it may still have.
static bool hasFewConstants(Term Value, int &Left) {
  if (Value.constant())
    return --Left >= 0;
  const llvm::SmallVector<Summand, 4> Parts = Value.summands();
  return Parts.size() == 1 && Parts[0].Monomial.kind() == TermKind::Select &&
         hasFewConstants(Parts[0].Monomial.operands()[1], Left) &&
         hasFewConstants(Parts[0].Monomial.operands()[2], Left);
}

bool isChoiceOfConstants(Term Value) {
  int Left = 24;
  return hasFewConstants(Value, Left);
}

Term forEachConstant(Term Choice, llvm::function_ref<Term(int64_t)> Change) {
  if (Choice.constant())
    return Change(Choice.constantPart());
  const Summand Only = Choice.summands().front();
  const llvm::ArrayRef<Term> Arms = Only.Monomial.operands();
  auto On = [&](Term Arm) {
    return forEachConstant(Arm * Only.Coefficient + Choice.constantPart(),
                           Change);
  };
  const Term IfTrue = On(Arms[1]);
  return select(Arms[0], IfTrue, On(Arms[2]));
}

bool mentionsAll(Term Value, Term Part) {
  return Value && llvm::all_of(Part.symbols(), [&](Term Symbol) {
           return Value.mentions(Symbol);
         });
}

} // namespace cudatidy
