// Holds the terms to plain integer arithmetic, at every value of 4 bits.

#include "analysis/domain/Congruence.h"
#include "analysis/domain/Logic.h"
#include "analysis/domain/Substitution.h"
#include "analysis/domain/Valuation.h"
#include "llvm/Support/MathExtras.h"
#include "gtest/gtest.h"
#include <random>

namespace cudatidy {
namespace {

constexpr int64_t ValuesPerSymbol = 16;
constexpr int64_t Points = ValuesPerSymbol * ValuesPerSymbol;
constexpr int64_t LowestSigned = -8;

int64_t naturalAt(int64_t Point) { return Point % ValuesPerSymbol; }
int64_t signedAt(int64_t Point) {
  return Point / ValuesPerSymbol + LowestSigned;
}

/// Nothing where C++ leaves the result undefined.
using Concrete = std::optional<int64_t>;

/// A term, and what it must be at each point, computed without terms.
struct Tabulated {
  Term Value;
  std::array<Concrete, Points> Table;
};

struct Operation {
  const char *Name;
  Term (*OnTerms)(Term, Term);
  Concrete (*OnIntegers)(int64_t, int64_t);
};

bool isShift(int64_t Bits) { return Bits >= 0 && Bits < 8; }

constexpr std::array<Operation, 13> Operations = {{
    {"+", [](Term A, Term B) { return A + B; },
     [](int64_t A, int64_t B) { return Concrete(A + B); }},
    {"-", [](Term A, Term B) { return A - B; },
     [](int64_t A, int64_t B) { return Concrete(A - B); }},
    {"*", [](Term A, Term B) { return A * B; },
     [](int64_t A, int64_t B) { return Concrete(A * B); }},
    {"/", floorDiv,
     [](int64_t A, int64_t B) {
       return B > 0 ? Concrete(llvm::divideFloorSigned(A, B)) : Concrete();
     }},
    {"%", floorMod,
     [](int64_t A, int64_t B) {
       return B > 0 ? Concrete((A % B + B) % B) : Concrete();
     }},
    {"&", bitAnd, [](int64_t A, int64_t B) { return Concrete(A & B); }},
    {"|", bitOr, [](int64_t A, int64_t B) { return Concrete(A | B); }},
    {"^", bitXor, [](int64_t A, int64_t B) { return Concrete(A ^ B); }},
    {"<<", shiftLeft,
     [](int64_t A, int64_t B) {
       return isShift(B) ? Concrete(A << B) : Concrete();
     }},
    {">>", shiftRight,
     [](int64_t A, int64_t B) {
       return isShift(B) ? Concrete(A >> B) : Concrete();
     }},
    {"min", [](Term A, Term B) { return select(less(A, B), A, B); },
     [](int64_t A, int64_t B) { return Concrete(std::min(A, B)); }},
    {"<", less, [](int64_t A, int64_t B) { return Concrete(A < B); }},
    {"==", equal, [](int64_t A, int64_t B) { return Concrete(A == B); }},
}};

class Domain : public testing::Test {
protected:
  Domain() {
    Leaves.push_back(tabulate(Natural, naturalAt));
    Leaves.push_back(tabulate(Signed, signedAt));
    for (const int64_t Value : {-4, 1, 3, 4})
      Leaves.push_back(constant(Value));
  }

  static Tabulated tabulate(Term Value,
                            llvm::function_ref<Concrete(int64_t)> At) {
    Tabulated Result{Value};
    for (int64_t Point = 0; Point < Points; ++Point)
      Result.Table[Point] = At(Point);
    return Result;
  }

  Tabulated constant(int64_t Value) {
    return tabulate(Pool.constant(Value), [&](int64_t) { return Value; });
  }

  static Tabulated combine(const Operation &Applied, const Tabulated &Left,
                           const Tabulated &Right) {
    return tabulate(
        Applied.OnTerms(Left.Value, Right.Value), [&](int64_t Point) {
          const Concrete A = Left.Table[Point], B = Right.Table[Point];
          return A && B ? Applied.OnIntegers(*A, *B) : Concrete();
        });
  }

  static Tabulated combine(llvm::StringRef Name, const Tabulated &Left,
                           const Tabulated &Right) {
    return combine(*llvm::find_if(Operations,
                                  [&](const Operation &Each) {
                                    return Name == Each.Name;
                                  }),
                   Left, Right);
  }

  Tabulated random(unsigned Depth) {
    if (Depth == 0)
      return Leaves[Engine() % 2 ? Engine() % 2 : Engine() % Leaves.size()];
    const Operation &Applied = Operations[Engine() % Operations.size()];
    const Tabulated Left = random(Depth - 1);
    return combine(Applied, Left, random(Engine() % Depth));
  }

  /// Its value, its bounds and its provable factors, at every point.
  testing::AssertionResult isFaithful(const Tabulated &Checked) {
    const Term Value = Checked.Value;
    if (mentionsKind(Value, SymbolKind::Opaque))
      return testing::AssertionSuccess();
    int64_t Factor = 1;
    while (Factor < 16 && provablyMultiple(Value, 2 * Factor))
      Factor *= 2;
    Valuation Values;
    for (int64_t Point = 0; Point < Points; ++Point) {
      const Concrete Wanted = Checked.Table[Point];
      Values.set(Natural, naturalAt(Point));
      Values.set(Signed, signedAt(Point));
      if (Wanted && (Values(Value) != Wanted || *Wanted < Value.lowest() ||
                     *Wanted > Value.highest() || *Wanted % Factor != 0))
        return testing::AssertionFailure()
               << Value.str() << ", a multiple of " << Factor << " in ["
               << Value.lowest() << ", " << Value.highest() << "], must be "
               << *Wanted << " at n = " << naturalAt(Point)
               << ", s = " << signedAt(Point);
    }
    ++Compared;
    return testing::AssertionSuccess();
  }

  TermPool Pool;
  const Term Natural = Pool.symbol({.Kind = SymbolKind::Input,
                                    .Name = "n",
                                    .Lowest = 0,
                                    .Highest = ValuesPerSymbol - 1});
  const Term Signed = Pool.symbol({.Kind = SymbolKind::Input, .Name = "s"});
  std::vector<Tabulated> Leaves;
  unsigned Compared = 0;
  // NOLINTNEXTLINE(bugprone-random-generator-seed): a failure must repeat.
  std::mt19937 Engine{1};
};

TEST_F(Domain, EveryPairOfOperationsKeepsItsValue) {
  for (const Operation &Inner : Operations)
    for (const Tabulated &First : llvm::ArrayRef(Leaves).take_front(2))
      for (const Tabulated &Second : Leaves) {
        const Tabulated Part = combine(Inner, First, Second);
        for (const Operation &Outer : Operations)
          for (const Tabulated &Third : Leaves)
            ASSERT_TRUE(isFaithful(combine(Outer, Part, Third)))
                << "(" << First.Value.str() << Inner.Name << Second.Value.str()
                << ")" << Outer.Name << Third.Value.str();
      }
  EXPECT_GT(Compared, 10'000U);
}

TEST_F(Domain, DeepTermsKeepTheirValue) {
  for (int Round = 0; Round < 2000; ++Round)
    ASSERT_TRUE(isFaithful(random(4))) << "round " << Round;
  EXPECT_GT(Compared, 1000U);
}

TEST_F(Domain, SubstitutionKeepsValues) {
  for (int Round = 0; Round < 500; ++Round) {
    const Tabulated Whole = random(3);
    const int64_t Row = Engine() % ValuesPerSymbol * ValuesPerSymbol;
    Substitution Bound(Signed, Pool.constant(signedAt(Row)));
    ASSERT_TRUE(isFaithful(tabulate(Bound(Whole.Value), [&](int64_t Point) {
      return Whole.Table[Row + naturalAt(Point)];
    }))) << Whole.Value.str();
  }
  EXPECT_GT(Compared, 300U);
}

TEST_F(Domain, SimplifiedConditionsAreEquivalent) {
  auto Condition = [&] {
    const Tabulated Left = random(1);
    return combine(Engine() % 2 ? "<" : "==", Left, random(0));
  };
  for (int Round = 0; Round < 500; ++Round) {
    const Tabulated A = Condition(), B = Condition(), C = Condition();
    const Term Either =
        logicalOr(logicalAnd(A.Value, B.Value),
                  logicalAnd(logicalNot(A.Value), logicalOr(B.Value, C.Value)));
    ASSERT_TRUE(isFaithful(tabulate(simplified(Either), [&](int64_t Point) {
      if (!A.Table[Point] || !B.Table[Point] || !C.Table[Point])
        return Concrete();
      return Concrete(*B.Table[Point] || (!*A.Table[Point] && *C.Table[Point]));
    }))) << Either.str();
  }
  EXPECT_GT(Compared, 300U);
}

TEST_F(Domain, WhatIsProvedUnderAFactHoldsWhereTheFactDoes) {
  unsigned NeededFact = 0;
  for (int Round = 0; Round < 3000; ++Round) {
    const Tabulated Tested = random(Engine() % 3);
    const int64_t Modulus = int64_t{2} << (Engine() % 3);
    const Tabulated Rest = combine("%", Tested, constant(Modulus));
    const Tabulated Fact = combine("==", Rest, constant(Engine() % 4 == 0));
    const Operation &Applied = Operations[Engine() % Operations.size()];
    const Tabulated Goal = combine(Applied, Tested, random(Engine() % 2));
    if (!provablyMultiple(Goal.Value, 4, Fact.Value))
      continue;
    NeededFact += !provablyMultiple(Goal.Value, 4);
    for (int64_t Point = 0; Point < Points; ++Point)
      ASSERT_FALSE(Fact.Table[Point] == 1 &&
                   Goal.Table[Point].value_or(0) % 4 != 0)
          << Goal.Value.str() << " given " << Fact.Value.str()
          << " at n = " << naturalAt(Point) << ", s = " << signedAt(Point);
  }
  EXPECT_GT(NeededFact, 300U);
}

TEST_F(Domain, SpellingsOfOneValueAreOneTerm) {
  const Term Four = Pool.constant(4);
  EXPECT_EQ(shiftRight(Signed, Pool.constant(2)), floorDiv(Signed, Four));
  EXPECT_EQ(bitAnd(Signed, Pool.constant(3)), floorMod(Signed, Four));
  EXPECT_EQ(bitAnd(Signed, Pool.constant(~3)), floorDiv(Signed, Four) * 4);
  EXPECT_EQ(lessEqual(Signed + 4, Natural), less(Signed + 3, Natural));
}

} // namespace
} // namespace cudatidy
