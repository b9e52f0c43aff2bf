#include "analysis/domain/IntervalEvaluator.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include <queue>

using namespace llvm;

namespace cudatidy {
namespace {

constexpr int64_t Limit = IntervalEvaluator::Limit;
constexpr Range AnyValue = {-Limit, Limit};
constexpr int64_t WidestShift = 61;
constexpr unsigned MaxSplits = 600;

Range saturate(Range Values) {
  return {std::clamp(Values.Lowest, -Limit, Limit),
          std::clamp(Values.Highest, -Limit, Limit)};
}

Range sum(Range A, Range B) { return saturate(range::add(A, B)); }
Range product(Range A, Range B) { return saturate(range::multiply(A, B)); }

// Unlike the bounds of a term, the operations below are exact on single values.

Range quotient(Range A, Range B) {
  if (B.Highest < 0)
    return quotient(product(A, range::point(-1)), product(B, range::point(-1)));
  return B.Lowest > 0 ? range::divide(A, B) : AnyValue;
}

Range remainder(Range A, Range B) {
  if (B.Lowest <= 0)
    return AnyValue;
  Range Times = quotient(A, B);
  if (widthOf(B) == 0 && widthOf(Times) == 0)
    return sum(A, range::point(-Times.Lowest * B.Lowest));
  return {0,
          A.Lowest >= 0 ? std::min(A.Highest, B.Highest - 1) : B.Highest - 1};
}

Range powerOfTwo(Range Bits) {
  auto Raise = [](int64_t Count) {
    return int64_t{1} << std::clamp<int64_t>(Count, 0, WidestShift);
  };
  return {Raise(Bits.Lowest), Raise(Bits.Highest)};
}

Range bitwise(TermKind Kind, Range A, Range B) {
  bool IsAnd = Kind == TermKind::BitAnd;
  if (widthOf(A) == 0 && widthOf(B) == 0)
    return range::point(IsAnd                     ? A.Lowest & B.Lowest
                        : Kind == TermKind::BitOr ? A.Lowest | B.Lowest
                                                  : A.Lowest ^ B.Lowest);
  if (IsAnd && (A.Lowest >= 0 || B.Lowest >= 0))
    return {0, std::min(A.Lowest >= 0 ? A.Highest : Limit,
                        B.Lowest >= 0 ? B.Highest : Limit)};
  if (A.Lowest < 0 || B.Lowest < 0)
    return AnyValue;
  return {0, sum(A, B).Highest};
}

Range truth(bool Always, bool Possibly) { return {Always, Possibly}; }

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
      tryCorner(Next.Ranges, &Range::Highest);
      tryCorner(Next.Ranges, &Range::Lowest);
      if (Next.Bound > Best)
        split(Next.Ranges);
    }
    return Best;
  }

private:
  using RangeList = SmallVector<Range, 6>;

  struct Candidate {
    int64_t Bound;
    unsigned Age;
    RangeList Ranges;

    bool operator<(const Candidate &Other) const {
      return std::tie(Bound, Age) < std::tie(Other.Bound, Other.Age);
    }
  };

  void enter(const RangeList &Ranges) {
    for (auto [Index, Span] : zip_equal(Indices, Ranges))
      Values.set(Index, Span);
  }

  void offer(const RangeList &Ranges) {
    enter(Ranges);
    if (int64_t Bound = Values(Objective).Highest;
        Bound > Best && Values.mayHold(Guard))
      Open.push({Bound, ++Offered, Ranges});
  }

  void tryCorner(const RangeList &Ranges, int64_t Range::*End) {
    for (auto [Index, Span] : zip_equal(Indices, Ranges))
      Values.set(Index, Span.*End);
    if (Values.mayHold(Guard))
      Best = std::max(Best, Values(Objective).Highest);
  }

  /// Halves the index that leaves the objective least to vary once it is fixed.
  void split(RangeList &Ranges) {
    enter(Ranges);
    Range *Chosen = nullptr;
    std::pair<int64_t, int64_t> Least;
    for (auto [Index, Span] : zip_equal(Indices, Ranges)) {
      if (widthOf(Span) == 0)
        continue;
      Values.set(Index, Span.Lowest);
      std::pair Left(widthOf(Values(Objective)), -widthOf(Span));
      Values.set(Index, Span);
      if (!Chosen || Left < Least) {
        Chosen = &Span;
        Least = Left;
      }
    }
    if (!Chosen)
      return;
    Range Whole = *Chosen;
    int64_t Middle = Whole.Lowest + widthOf(Whole) / 2;
    *Chosen = {Middle + 1, Whole.Highest};
    offer(Ranges);
    *Chosen = {Whole.Lowest, Middle};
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
Range IntervalEvaluator::trips(Term Counter, Term Continues) {
  Range Outer = (*this)(Counter);
  auto FirstFailure = [&](int64_t Range::*End) {
    auto Holds = [&](int64_t Count) {
      set(Counter, Count);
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
  Range Count{FirstFailure(&Range::Lowest), FirstFailure(&Range::Highest)};
  set(Counter, Outer);
  return Count;
}

Range IntervalEvaluator::operator()(Term Value) {
  auto Operand = [&](size_t Index) { return (*this)(Value.operands()[Index]); };
  switch (Value.kind()) {
  case TermKind::Symbol:
    if (auto Known = Symbols.find(Value); Known != Symbols.end())
      return Known->second;
    return saturate({Value.lowest(), Value.highest()});
  case TermKind::Constant:
  case TermKind::Sum: {
    Range Sum = saturate(range::point(Value.constantPart()));
    for (auto [Coefficient, Monomial] : Value.summands())
      Sum = sum(Sum, product(range::point(Coefficient), (*this)(Monomial)));
    return Sum;
  }
  case TermKind::Product: {
    Range Product = range::point(1);
    for (Term Factor : Value.operands())
      Product = product(Product, (*this)(Factor));
    return Product;
  }
  case TermKind::Div:
    return quotient(Operand(0), Operand(1));
  case TermKind::Mod:
    return remainder(Operand(0), Operand(1));
  case TermKind::BitAnd:
  case TermKind::BitOr:
  case TermKind::BitXor:
    return bitwise(Value.kind(), Operand(0), Operand(1));
  case TermKind::ShiftLeft:
    return product(Operand(0), powerOfTwo(Operand(1)));
  case TermKind::ShiftRight:
    return quotient(Operand(0), powerOfTwo(Operand(1)));
  case TermKind::Select: {
    if (Range Test = Operand(0); widthOf(Test) == 0)
      return Operand(Test.Lowest != 0 ? 1 : 2);
    return range::hull(Operand(1), Operand(2));
  }
  case TermKind::Trips:
    return trips(Value.operands()[0], Value.operands()[1]);
  case TermKind::IsNegative: {
    Range Tested = Operand(0);
    return truth(Tested.Highest < 0, Tested.Lowest < 0);
  }
  case TermKind::IsZero:
  case TermKind::Not: {
    Range Tested = Operand(0);
    return truth(Tested.Lowest == 0 && Tested.Highest == 0,
                 Tested.Lowest <= 0 && Tested.Highest >= 0);
  }
  case TermKind::And:
  case TermKind::Or: {
    bool IsAnd = Value.kind() == TermKind::And;
    Range Joined = range::point(IsAnd);
    for (Term Part : Value.operands()) {
      Range Holds = (*this)(Part);
      Joined = IsAnd ? truth(Joined.Lowest && Holds.Lowest,
                             Joined.Highest && Holds.Highest)
                     : truth(Joined.Lowest || Holds.Lowest,
                             Joined.Highest || Holds.Highest);
    }
    return Joined;
  }
  }
  llvm_unreachable("unknown kind of term");
}

std::optional<int64_t> IntervalEvaluator::exactly(Term Value) {
  Range Found = (*this)(Value);
  if (widthOf(Found) != 0 || std::abs(Found.Lowest) == Limit)
    return std::nullopt;
  return Found.Lowest;
}

bool IntervalEvaluator::mayHold(ArrayRef<Term> Conditions) {
  return all_of(Conditions, [&](Term Condition) {
    return (*this)(Condition).Highest != 0;
  });
}

int64_t maximise(Term Objective, ArrayRef<Term> Guard, ArrayRef<Term> Indices,
                 IntervalEvaluator Within, int64_t Floor) {
  assert(all_of(Indices, [](Term Index) { return Index.symbol(); }));
  return Search(Objective, Guard, Indices, std::move(Within), Floor).run();
}

} // namespace cudatidy
