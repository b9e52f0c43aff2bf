#include "analysis/judge/LaunchedAccess.h"

#include "analysis/domain/Logic.h"
#include "llvm/Support/MathExtras.h"

namespace cudatidy {

/// Data may pick a row, which is then as good as row 0.
static std::optional<Term> withFirstRow(LaunchContext &Run, Term Offset) {
  for (Term Symbol : llvm::to_vector(Offset.symbols())) {
    if (!Run.isUnknownOnDevice(Symbol))
      continue;
    const std::optional<Linear> Row = linearIn(Offset, Symbol);
    if (!isKind(Symbol, SymbolKind::Data) || !Row || Row->Slope.constant())
      return std::nullopt;
    Offset = Row->Rest;
  }
  return Offset;
}

std::optional<LaunchedAccess>
LaunchedAccess::of(LaunchContext &Run, const Access &Made, Term Base) {
  assert(isKind(Base, SymbolKind::Base));
  const std::optional<Term> Offset =
      withFirstRow(Run, Run.bind(Made.Address.Value) - Base);
  if (!Offset || Made.Bytes == 0)
    return std::nullopt;
  LaunchedAccess Ready{&Made, *Offset};
  auto KnownParts = [&](Conditions Parts) {
    llvm::erase_if(Parts, [&](Term Part) {
      if (llvm::none_of(Part.symbols(), [&](Term Symbol) {
            return Run.isUnknownOnDevice(Symbol);
          }))
        return false;
      Ready.MayBeBounded |= llvm::any_of(Run.origins(Part), isIndex);
      return true;
    });
    return Parts;
  };
  Ready.Guard = KnownParts(Run.bind(Made.Guard));

  TermPool &Pool = Base.pool();
  auto IsUsed = [&](Term Index) {
    return llvm::any_of(Ready.terms(),
                        [&](Term Value) { return Value.mentions(Index); });
  };
  for (const unsigned Index : llvm::reverse(Made.Loops)) {
    const Loop &Around = Run.kernel().Loops[Index];
    const Conditions Continues =
        KnownParts(Run.bind(llvm::ArrayRef(Around.Continues)));
    // A loop that only repeats the access is run once.
    LaunchedAccess Inner = Ready;
    llvm::erase_if(Inner.Guard, [&](Term Part) {
      return llvm::is_contained(Continues, Part);
    });
    const bool Moves = llvm::any_of(Inner.terms(), [&](Term Value) {
      return Value.mentions(Around.Counter);
    });
    Ready.Levels.push_back(
        {Around.Counter, Moves ? allOf(Pool, Continues) : Pool.truth(false)});
  }
  for (const SymbolKind Kind : {SymbolKind::ThreadIdx, SymbolKind::BlockIdx})
    for (unsigned Axis = 0; Axis < 3; ++Axis)
      if (const Term Index = Pool.builtin(Kind, Axis); IsUsed(Index))
        Ready.Levels.push_back({Index, Run.extentOf(Index)});
  std::ranges::reverse(Ready.Levels);
  return Ready;
}

std::vector<Term> LaunchedAccess::terms() const {
  std::vector<Term> All = Guard;
  All.push_back(Offset);
  for (const Level &Nested : Levels)
    All.push_back(Nested.Limit);
  return All;
}

namespace {

/// A sum, or the test that one is negative, which keeps the value of each
/// summand until the innermost index in it moves. Most do not change from one
/// iteration to the next.
struct StagedTerm {
  struct Part {
    Summand Written;
    /// How many levels must be entered to evaluate it.
    size_t Depth = 0;
    uint64_t Visit = 0;
    int64_t Value = 0;
  };
  bool IsTest = false;
  int64_t Constant = 0;
  llvm::SmallVector<Part, 4> Parts;
};

/// Nested loops over the levels of a launched access.
class Nest {
public:
  Nest(const LaunchedAccess &Source, Valuation &Values, ByteSet &Touched);
  bool enter(size_t Depth);

private:
  size_t depthOf(Term Value) const;
  StagedTerm stage(Term Value) const;
  std::optional<int64_t> evaluate(StagedTerm &Staged);
  bool isPastTheEnd(size_t Depth);

  const LaunchedAccess &Source;
  Valuation &Values;
  ByteSet &Touched;
  StagedTerm Offset;
  std::vector<StagedTerm> Limits;
  /// For each depth, how often it was reached.
  std::vector<uint64_t> Visits;
  /// The conditions that can be tested once that many levels are entered.
  std::vector<std::vector<StagedTerm>> Tests;
  /// For each level, the bounds that no larger index meets once they fail, with
  /// the inner indices at 0.
  std::vector<std::vector<StagedTerm>> Ends;
};

} // namespace

/// Whether \p Value never falls when one of its symbols, all indices, rises.
static bool rises(Term Value) {
  return llvm::all_of(Value.summands(), [](const Summand &Part) {
    if (Part.Coefficient < 0)
      return false;
    if (Part.Monomial.kind() == TermKind::Div)
      return Part.Monomial.operands()[1].constant() > 0 &&
             rises(Part.Monomial.operands()[0]);
    return llvm::all_of(Part.Monomial.factors(), isIndex);
  });
}

size_t Nest::depthOf(Term Value) const {
  size_t Depth = Source.Levels.size();
  while (Depth > 0 && !Value.mentions(Source.Levels[Depth - 1].Index))
    --Depth;
  return Depth;
}

StagedTerm Nest::stage(Term Value) const {
  const bool IsTest = Value.kind() == TermKind::IsNegative;
  const Term Sum = IsTest ? Value.operands()[0] : Value;
  StagedTerm Staged{IsTest, Sum.constantPart()};
  for (const Summand &Part : Sum.summands())
    Staged.Parts.push_back({Part, depthOf(Part.Monomial)});
  return Staged;
}

std::optional<int64_t> Nest::evaluate(StagedTerm &Staged) {
  int64_t Sum = Staged.Constant;
  for (StagedTerm::Part &Each : Staged.Parts) {
    if (Each.Visit != Visits[Each.Depth]) {
      const std::optional<int64_t> Value = Values(Each.Written.Monomial);
      if (!Value ||
          llvm::MulOverflow(*Value, Each.Written.Coefficient, Each.Value))
        return std::nullopt;
      Each.Visit = Visits[Each.Depth];
    }
    if (llvm::AddOverflow(Sum, Each.Value, Sum))
      return std::nullopt;
  }
  return Staged.IsTest ? Sum < 0 : Sum;
}

Nest::Nest(const LaunchedAccess &Source, Valuation &Values, ByteSet &Touched)
    : Source(Source), Values(Values), Touched(Touched),
      Visits(Source.Levels.size() + 1, 1), Tests(Source.Levels.size() + 1),
      Ends(Source.Levels.size()) {
  // Putting the sizes in first leaves far less to evaluate for each thread.
  Substitution Sizes;
  for (Term Value : Source.terms())
    for (Term Symbol : Value.symbols())
      if (depthOf(Symbol) == 0 && Values.has(Symbol))
        Sizes.bind(Symbol, Symbol.pool().constant(Values(Symbol).value_or(0)));
  Offset = stage(Sizes(Source.Offset));
  for (const LaunchedAccess::Level &Nested : Source.Levels)
    Limits.push_back(stage(Sizes(Nested.Limit)));
  for (Term Written : Source.Guard) {
    Term Condition = Sizes(Written);
    size_t Depth = depthOf(Condition);
    Tests[Depth].push_back(stage(Condition));
    if (Condition.kind() != TermKind::IsNegative ||
        !rises(Condition.operands()[0]))
      continue;
    // Most threads of a large grid have nothing to do at the sizes tried.
    for (; Depth > 0; Depth = depthOf(Condition)) {
      const Term Index = Source.Levels[Depth - 1].Index;
      if (!isKind(Index, SymbolKind::Counter))
        Ends[Depth - 1].push_back(stage(Condition));
      Condition = Substitution(Index, Index.pool().constant(0))(Condition);
    }
  }
}

bool Nest::isPastTheEnd(size_t Depth) {
  return llvm::any_of(Ends[Depth],
                      [&](StagedTerm &Bound) { return evaluate(Bound) == 0; });
}

bool Nest::enter(size_t Depth) {
  for (StagedTerm &Condition : Tests[Depth])
    if (const std::optional<int64_t> Holds = evaluate(Condition); Holds != 1)
      return Holds.has_value();
  if (Depth == Limits.size()) {
    constexpr int64_t Farthest = int64_t{1} << 48;
    const std::optional<int64_t> Begin = evaluate(Offset);
    if (!Begin || *Begin < -Farthest || *Begin > Farthest)
      return false;
    Touched.add(*Begin, *Begin + Source.Made->Bytes);
    return true;
  }
  const Term Index = Source.Levels[Depth].Index;
  const bool IsLoop = isKind(Index, SymbolKind::Counter);
  for (int64_t Value = 0;; ++Value) {
    // An iteration costs a step even if it evaluates nothing anew.
    if (Values.stepsLeft() == 0)
      return false;
    Values.allow(Values.stepsLeft() - 1);
    Values.set(Index, Value);
    ++Visits[Depth + 1];
    const std::optional<int64_t> Limit = evaluate(Limits[Depth]);
    if (!Limit)
      return false;
    if (!IsLoop && (Value >= *Limit || isPastTheEnd(Depth)))
      return true;
    if (!enter(Depth + 1))
      return false;
    if (IsLoop && *Limit == 0)
      return true;
    // Only data ends this loop, so no number of steps would.
    if (IsLoop && !Source.Levels[Depth].Limit.mentions(Index))
      return false;
  }
}

bool LaunchedAccess::run(Valuation &Values, ByteSet &Touched) const {
  return Nest(*this, Values, Touched).enter(0);
}

} // namespace cudatidy
