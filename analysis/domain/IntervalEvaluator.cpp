#include "analysis/domain/IntervalEvaluator.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Support/MathExtras.h"
#include <queue>

using namespace llvm;

namespace cudatidy {
namespace {

constexpr int64_t Limit = Interval::Limit;
constexpr int64_t WidestShift = 61;
constexpr unsigned MaxSplits = 600;

int64_t saturate(__int128 Value) {
  return static_cast<int64_t>(std::clamp<__int128>(Value, -Limit, Limit));
}

Interval add(Interval A, Interval B) {
  return {saturate(A.Low + B.Low), saturate(A.High + B.High)};
}

/// For an operation that is monotonic in each operand.
template <typename Operation>
Interval atCorners(Interval A, Interval B, Operation Apply) {
  auto [Low, High] = std::minmax({Apply(A.Low, B.Low), Apply(A.Low, B.High),
                                  Apply(A.High, B.Low), Apply(A.High, B.High)});
  return {Low, High};
}

Interval multiply(Interval A, Interval B) {
  return atCorners(
      A, B, [](int64_t X, int64_t Y) { return saturate(__int128{X} * Y); });
}

Interval divide(Interval A, Interval B) {
  if (B.Low <= 0 && B.High >= 0)
    return {};
  return atCorners(
      A, B, [](int64_t X, int64_t Y) { return divideFloorSigned(X, Y); });
}

Interval remainder(Interval A, Interval B) {
  if (B.Low <= 0)
    return {};
  Interval Quotient = divide(A, B);
  if (B.width() == 0 && Quotient.width() == 0)
    return add(A, Interval::point(-Quotient.Low * B.Low));
  return {0, A.Low >= 0 ? std::min(A.High, B.High - 1) : B.High - 1};
}

Interval powerOfTwo(Interval Bits) {
  auto Raise = [](int64_t Count) {
    return int64_t{1} << std::clamp<int64_t>(Count, 0, WidestShift);
  };
  return {Raise(Bits.Low), Raise(Bits.High)};
}

Interval bitwise(TermKind Kind, Interval A, Interval B) {
  bool IsAnd = Kind == TermKind::BitAnd;
  if (A.width() == 0 && B.width() == 0)
    return Interval::point(IsAnd                     ? A.Low & B.Low
                           : Kind == TermKind::BitOr ? A.Low | B.Low
                                                     : A.Low ^ B.Low);
  if (IsAnd && (A.Low >= 0 || B.Low >= 0))
    return {0,
            std::min(A.Low >= 0 ? A.High : Limit, B.Low >= 0 ? B.High : Limit)};
  if (A.Low < 0 || B.Low < 0)
    return {};
  return {0, saturate(A.High + B.High)};
}

Interval truth(bool Always, bool Possibly) { return {Always, Possibly}; }

/// Branch and bound. The most promising box is split first, and of two that
/// promise the same, the newer, which leads down to a single point.
class Search {
public:
  Search(Term Objective, ArrayRef<Term> Guard, ArrayRef<Term> Indices,
         IntervalEvaluator Within, int64_t Floor)
      : Objective(Objective), Guard(Guard), Indices(Indices),
        Values(std::move(Within)), Best(Floor) {}

  int64_t run() {
    offer(map_to_vector<6>(Indices, std::ref(Values)));
    for (unsigned Splits = 0; !Open.empty() && Open.top().Bound > Best;
         ++Splits) {
      if (Splits == MaxSplits)
        return Open.top().Bound;
      Candidate Next = Open.top();
      Open.pop();
      tryCorner(Next.Ranges, &Interval::High);
      tryCorner(Next.Ranges, &Interval::Low);
      if (Next.Bound > Best)
        split(Next.Ranges);
    }
    return Best;
  }

private:
  using RangeList = SmallVector<Interval, 6>;

  struct Candidate {
    int64_t Bound;
    unsigned Age;
    RangeList Ranges;

    bool operator<(const Candidate &Other) const {
      return std::tie(Bound, Age) < std::tie(Other.Bound, Other.Age);
    }
  };

  void enter(const RangeList &Ranges) {
    for (auto [Index, Range] : zip_equal(Indices, Ranges))
      Values.set(Index, Range);
  }

  void offer(const RangeList &Ranges) {
    enter(Ranges);
    if (int64_t Bound = Values(Objective).High;
        Bound > Best && Values.mayHold(Guard))
      Open.push({Bound, ++Offered, Ranges});
  }

  void tryCorner(const RangeList &Ranges, int64_t Interval::*End) {
    for (auto [Index, Range] : zip_equal(Indices, Ranges))
      Values.set(Index, Interval::point(Range.*End));
    if (Values.mayHold(Guard))
      Best = std::max(Best, Values(Objective).High);
  }

  /// Halves the index that leaves the objective least to vary once it is fixed.
  void split(RangeList &Ranges) {
    enter(Ranges);
    Interval *Chosen = nullptr;
    std::pair<int64_t, int64_t> Least;
    for (auto [Index, Range] : zip_equal(Indices, Ranges)) {
      if (Range.width() == 0)
        continue;
      Values.set(Index, Interval::point(Range.Low));
      std::pair Left(Values(Objective).width(), -Range.width());
      Values.set(Index, Range);
      if (!Chosen || Left < Least) {
        Chosen = &Range;
        Least = Left;
      }
    }
    if (!Chosen)
      return;
    Interval Whole = *Chosen;
    int64_t Middle = Whole.Low + Whole.width() / 2;
    *Chosen = {Middle + 1, Whole.High};
    offer(Ranges);
    *Chosen = {Whole.Low, Middle};
    offer(Ranges);
  }

  Term Objective;
  ArrayRef<Term> Guard;
  ArrayRef<Term> Indices;
  IntervalEvaluator Values;
  int64_t Best;
  unsigned Offered = 0;
  std::priority_queue<Candidate> Open;
};

} // namespace

/// Assumes that a loop whose condition has failed would not go on later.
Interval IntervalEvaluator::trips(Term Counter, Term Continues) {
  Interval Outer = (*this)(Counter);
  auto FirstFailure = [&](int64_t Interval::*End) {
    auto Holds = [&](int64_t Count) {
      set(Counter, Interval::point(Count));
      return (*this)(Continues).*End != 0;
    };
    int64_t Held = -1;
    int64_t Failed = 0;
    for (; Holds(Failed); Failed = 2 * Failed + 1) {
      if (Failed > UINT32_MAX)
        return Limit;
      Held = Failed;
    }
    while (Failed - Held > 1) {
      int64_t Middle = (Held + Failed) / 2;
      (Holds(Middle) ? Held : Failed) = Middle;
    }
    return Failed;
  };
  Interval Count{FirstFailure(&Interval::Low), FirstFailure(&Interval::High)};
  set(Counter, Outer);
  return Count;
}

Interval IntervalEvaluator::operator()(Term Value) {
  auto Operand = [&](size_t Index) { return (*this)(Value.operands()[Index]); };
  switch (Value.kind()) {
  case TermKind::Symbol:
    if (auto Known = Symbols.find(Value); Known != Symbols.end())
      return Known->second;
    return {saturate(Value.lowest()), saturate(Value.highest())};
  case TermKind::Constant:
  case TermKind::Sum: {
    Interval Sum = Interval::point(saturate(Value.constantPart()));
    for (auto [Coefficient, Monomial] : Value.summands())
      Sum = add(Sum, multiply(Interval::point(Coefficient), (*this)(Monomial)));
    return Sum;
  }
  case TermKind::Product: {
    Interval Product = Interval::point(1);
    for (Term Factor : Value.operands())
      Product = multiply(Product, (*this)(Factor));
    return Product;
  }
  case TermKind::Div:
    return divide(Operand(0), Operand(1));
  case TermKind::Mod:
    return remainder(Operand(0), Operand(1));
  case TermKind::BitAnd:
  case TermKind::BitOr:
  case TermKind::BitXor:
    return bitwise(Value.kind(), Operand(0), Operand(1));
  case TermKind::ShiftLeft:
    return multiply(Operand(0), powerOfTwo(Operand(1)));
  case TermKind::ShiftRight:
    return divide(Operand(0), powerOfTwo(Operand(1)));
  case TermKind::Select: {
    if (Interval Test = Operand(0); Test.width() == 0)
      return Operand(Test.Low != 0 ? 1 : 2);
    Interval A = Operand(1);
    Interval B = Operand(2);
    return {std::min(A.Low, B.Low), std::max(A.High, B.High)};
  }
  case TermKind::Trips:
    return trips(Value.operands()[0], Value.operands()[1]);
  case TermKind::IsNegative: {
    Interval Tested = Operand(0);
    return truth(Tested.High < 0, Tested.Low < 0);
  }
  case TermKind::IsZero:
  case TermKind::Not: {
    Interval Tested = Operand(0);
    return truth(Tested.Low == 0 && Tested.High == 0,
                 Tested.Low <= 0 && Tested.High >= 0);
  }
  case TermKind::And:
  case TermKind::Or: {
    bool IsAnd = Value.kind() == TermKind::And;
    Interval Joined = Interval::point(IsAnd);
    for (Term Part : Value.operands()) {
      Interval Holds = (*this)(Part);
      Joined = IsAnd
                   ? truth(Joined.Low && Holds.Low, Joined.High && Holds.High)
                   : truth(Joined.Low || Holds.Low, Joined.High || Holds.High);
    }
    return Joined;
  }
  }
  return {};
}

std::optional<int64_t> IntervalEvaluator::exactly(Term Value) {
  Interval Found = (*this)(Value);
  if (Found.width() != 0 || std::abs(Found.Low) == Limit)
    return std::nullopt;
  return Found.Low;
}

bool IntervalEvaluator::mayHold(ArrayRef<Term> Conditions) {
  return all_of(Conditions,
                [&](Term Condition) { return (*this)(Condition).High != 0; });
}

int64_t maximise(Term Objective, ArrayRef<Term> Guard, ArrayRef<Term> Indices,
                 IntervalEvaluator Within, int64_t Floor) {
  return Search(Objective, Guard, Indices, std::move(Within), Floor).run();
}

} // namespace cudatidy
