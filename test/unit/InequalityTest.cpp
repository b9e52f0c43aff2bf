#include "analysis/domain/Inequality.h"
#include "analysis/domain/Valuation.h"
#include <gtest/gtest.h>

namespace cudatidy {
namespace {

/// Holds the reasoning on a size `n` and an index `q` to plain arithmetic.
class Inequality : public testing::Test {
protected:
  Inequality() {
    const Term Two = Pool.constant(2);
    const Term Four = Pool.constant(4);
    const Term Quads = floorDiv(N, Four);
    for (Term Limit : {N, Quads, floorDiv(N + 3, Four), Quads * 4,
                       floorDiv(Quads + 1, Two), N - floorMod(N, Four)})
      for (Term Index : {Q, Q * 4 + 3, Pool.constant(0), Pool.constant(3)})
        for (Term Test : {less(Index, Limit), lessEqual(Limit, Index)})
          Tests.push_back(Test);
  }

  template <typename Action> void forEachInput(Action Visit) {
    for (int64_t Size = 0; Size < 20; ++Size)
      for (int64_t Index = 0; Index < 6; ++Index) {
        Valuation Values;
        Values.set(N, Size);
        Values.set(Q, Index);
        Visit(Values);
      }
  }

  TermPool Pool;
  Term N = Pool.symbol({.Kind = SymbolKind::Input, .Name = "n", .Lowest = 0});
  Term Q = Pool.builtin(SymbolKind::ThreadIdx, 0);
  std::vector<Term> Tests;
};

TEST_F(Inequality, KeepsItsMeaningWithoutDivision) {
  for (Term Test : Tests)
    forEachInput([&, Plain = withoutDivision(Test)](Valuation &Values) {
      EXPECT_EQ(Values(Plain), Values(Test)) << Test.str();
    });
  EXPECT_EQ(withoutDivision(less(Q, floorDiv(N, Pool.constant(4)))),
            less(Q * 4 + 3, N));
}

TEST_F(Inequality, DerivesOnlyWhatIsTrue) {
  for (Term Bound : Tests)
    for (Term Fact : Tests)
      for (Term Follows : consequencesOf(Bound, Fact))
        forEachInput([&](Valuation &Values) {
          EXPECT_TRUE(!Values.holds(Bound) || !Values.holds(Fact) ||
                      Values.holds(Follows))
              << Bound.str() << " and " << Fact.str();
        });
  const Term Runs = less(Q, floorDiv(N, Pool.constant(4)));
  EXPECT_TRUE(provablyHolds(less(Pool.constant(3), N), Runs));
  EXPECT_FALSE(provablyHolds(less(Pool.constant(4), N), Runs));
}

} // namespace
} // namespace cudatidy
