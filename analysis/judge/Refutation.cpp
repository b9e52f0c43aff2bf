#include "analysis/judge/Refutation.h"

#include "analysis/judge/Search.h"

namespace cudatidy {

constexpr uint64_t StepsPerStart = 200'000;
constexpr int64_t RoundSize = 1024;
constexpr int64_t OtherSize = 64;
/// Each power of two occurs as the largest factor of a large and a small size.
constexpr std::array<int64_t, 26> Sizes = {
    1001, 1002, 1004, 1000, 1008, 1056, 1088, 1152, 1280, 1024, 256, 128, 64,
    101,  102,  100,  33,   32,   16,   8,    6,    5,    4,    3,   2,   1};

/// For an unknown that may only be a limit, such as that of the grid.
constexpr std::array<int64_t, 4> Limits = {1 << 20, (1 << 20) + 1,
                                           (1 << 20) + 2, (1 << 24) + 3};

/// Shrinks \p Symbol to the first of \p Simpler that changes no answer.
static void simplify(Valuation &Values, llvm::ArrayRef<Term> Needed,
                     Term Symbol, llvm::ArrayRef<int64_t> Simpler) {
  const int64_t Old = Values(Symbol).value_or(0);
  for (const int64_t Value : Simpler) {
    Values.set(Symbol, Value);
    if (Value < Old && Value >= Symbol.lowest() && allHold(Values, Needed))
      return;
  }
  Values.set(Symbol, Old);
}

/// Whether the fault stays with a round value of \p Symbol, which it then
/// keeps.
static bool isBlameless(Valuation &Values, llvm::ArrayRef<Term> Needed,
                        Term Symbol) {
  const int64_t Old = Values(Symbol).value_or(0);
  for (const int64_t Round : {OtherSize, RoundSize}) {
    Values.set(Symbol, std::min(Round, Symbol.highest()));
    if (allHold(Values, Needed))
      return true;
  }
  Values.set(Symbol, Old);
  return false;
}

/// Data may be laid out to be aligned, so it can only be what picks a row.
static bool blamesData(LaunchContext &Run, Valuation Values, Term Residue) {
  bool ReadsData = false;
  for (Term Symbol : Residue.symbols()) {
    ReadsData |= Run.isUnknownOnDevice(Symbol);
    if (isKind(Symbol, SymbolKind::Input))
      Values.set(Symbol, RoundSize);
  }
  return ReadsData && Values(Residue) != 0;
}

/// Whether an unknown of the host may be what keeps the access aligned.
static bool restsOnUnknown(LaunchContext &Run, const Valuation &Found,
                           Term Residue) {
  Valuation Values = Found;
  const std::optional<int64_t> Excess = Values(Residue);
  for (Term Symbol : Residue.symbols()) {
    if (!Run.isHeld(Symbol))
      continue;
    const int64_t Own = Values(Symbol).value_or(0);
    const bool IsFlag = Symbol.highest() < Limits.back();
    for (const int64_t Other : IsFlag ? llvm::ArrayRef<int64_t>({0, 1}).vec()
                                      : llvm::ArrayRef(Limits).vec()) {
      Values.set(Symbol, Other);
      if (Values(Residue) != Excess)
        return true;
    }
    Values.set(Symbol, Own);
  }
  return false;
}

static std::optional<Valuation>
solve(LaunchContext &Run, llvm::ArrayRef<Term> Needed, Term Residue) {
  // A product is not moved off 0 by a change of one factor, so start with both.
  constexpr std::array<std::pair<int64_t, int64_t>, 4> Starts = {
      {{0, RoundSize}, {1, RoundSize}, {1, Sizes[0]}, {1, 1}}};
  for (const auto &[Index, Size] : Starts) {
    Valuation Values(StepsPerStart);
    for (Term Symbol : Residue.symbols())
      if (isIndex(Symbol) || Run.isUnknownOnDevice(Symbol))
        Values.set(Symbol, std::min(Index, Symbol.highest()));
    for (Term Symbol : Residue.symbols())
      if (Run.isHeld(Symbol))
        Values.set(Symbol, std::min(Limits.front(), Symbol.highest()));
    fillIn(Values, Residue, Size);
    fillIn(Values, Needed, OtherSize);
    if (satisfy(Values, Needed, Sizes))
      return Values;
  }
  return std::nullopt;
}

/// A loop with uneven steps is followed exactly only in its first iteration.
static Substitution firstIterations(const KernelModel &Kernel,
                                    const Access &Made) {
  Substitution First;
  const Term Zero = Made.Address.Value.pool().constant(0);
  for (const unsigned Index : Made.Loops) {
    const Loop &Around = Kernel.Loops[Index];
    if (llvm::none_of(Around.Drifts, [&](Term Drift) {
          return Made.Address.Value.mentions(Drift);
        }))
      continue;
    First.bind(Around.Counter, Zero);
    for (Term Drift : Around.Drifts)
      First.bind(Drift, Zero);
  }
  return First;
}

/// A third of a round size is not round, and the witness must still name it.
static void nameDecisiveSize(Refutation &Found, Term Residue) {
  auto IsInput = [](Term Symbol) { return isKind(Symbol, SymbolKind::Input); };
  if (llvm::any_of(Found.Chosen, IsInput))
    return;
  for (Term Size : llvm::make_filter_range(Residue.symbols(), IsInput)) {
    Valuation Other = Found.Values;
    for (const int64_t Value : Sizes) {
      Other.set(Size, Value);
      if (Other(Residue) == 0) {
        Found.Chosen.insert(Found.Chosen.begin(), Size);
        return;
      }
    }
  }
}

bool mayRefute(const LaunchContext &Run, const Access &Made, Term Residue) {
  Residue = firstIterations(Run.kernel(), Made)(Residue);
  // An unknown of the host can only be tolerated in a choice, as a limit is.
  llvm::SmallSetVector<Term, 16> Parts;
  Parts.insert(Residue);
  for (size_t Next = 0; Next < Parts.size(); ++Next) {
    const Term Part = Parts[Next];
    if (Part.symbol() && Run.isHeld(Part))
      return false;
    if (Part.kind() != TermKind::Select)
      Parts.insert_range(Part.operands());
  }
  return Run.allowsWitness() &&
         llvm::none_of(Residue.symbols(), [&](Term Symbol) {
           return !Run.isHeld(Symbol) && isKind(Symbol, SymbolKind::Opaque);
         });
}

/// Whether the fault comes with an index alone: with all data 0, the first
/// thread is aligned and another is not.
static std::optional<Valuation> solveWithoutData(LaunchContext &Run,
                                                 llvm::ArrayRef<Term> Needed,
                                                 Term Residue) {
  const Term Zero = Residue.pool().constant(0);
  Substitution NoData, FirstThread;
  for (Term Symbol : Residue.symbols())
    if (Run.isUnknownOnDevice(Symbol))
      NoData.bind(Symbol, Zero);
    else if (isIndex(Symbol))
      FirstThread.bind(Symbol, Zero);
  Conditions Left(Needed.begin(), Needed.end());
  rewrite(Left, NoData);
  std::optional<Valuation> Values = solve(Run, Left, NoData(Residue));
  if (!Values || valueOf(*Values, FirstThread(NoData(Residue))) != 0)
    return std::nullopt;
  fillIn(*Values, Residue, 0);
  return Values;
}

std::optional<Refutation> refute(LaunchContext &Run, const Access &Made,
                                 Term Residue) {
  assert(mayRefute(Run, Made, Residue));
  Substitution First = firstIterations(Run.kernel(), Made);
  Residue = First(Residue);
  const Term Address = First(Run.bind(Made.Address.Value));
  Conditions Needed = Run.reaching(Made);
  for (Term &Condition : Needed)
    Condition = First(Condition);
  Needed.push_back(nonZero(Residue));
  Conditions Seeds = Needed;
  Seeds.push_back(Address);
  llvm::append_range(Needed, Run.related(Run.accepted(), Seeds));
  // A limit that is far away ties no size to anything.
  Substitution FarLimits;
  for (Term Symbol : Residue.symbols())
    if (Run.isHeld(Symbol) && Symbol.highest() >= Limits.back())
      FarLimits.bind(Symbol, Symbol.pool().constant(Limits.front()));
  Conditions Tied = Needed;
  rewrite(Tied, FarLimits);
  auto IsObscured = [&](Term Symbol) { return Run.obscures(Tied, Symbol); };
  if (llvm::any_of(Residue.symbols(), IsObscured) ||
      (baseOf(Address) && IsObscured(baseOf(Address))))
    return std::nullopt;

  std::optional<Valuation> Values = solve(Run, Needed, Residue);
  const bool BlamesData = Values && blamesData(Run, *Values, Residue);
  if (BlamesData)
    Values = solveWithoutData(Run, Needed, Residue);
  if (!Values || restsOnUnknown(Run, *Values, Residue))
    return std::nullopt;
  Values->allow(StepsPerStart);
  Refutation Found{std::move(*Values)};
  for (Term Symbol : Residue.symbols()) {
    if (!isKind(Symbol, SymbolKind::Input))
      continue;
    if (isBlameless(Found.Values, Needed, Symbol))
      continue;
    // One large size is enough, and a product of several might overflow.
    if (!Found.Chosen.empty())
      simplify(Found.Values, Needed, Found.Chosen.back(), {3, 5, 2, 4, 1});
    Found.Chosen.push_back(Symbol);
  }
  for (Term Symbol : Residue.symbols()) {
    if (!isIndex(Symbol) && !Run.isUnknownOnDevice(Symbol))
      continue;
    simplify(Found.Values, Needed, Symbol, {0, 1});
    if (Found.Values(Symbol) != 0)
      Found.Chosen.push_back(Symbol);
  }
  if (!BlamesData && blamesData(Run, Found.Values, Residue))
    return std::nullopt;
  nameDecisiveSize(Found, Residue);

  return Found;
}

} // namespace cudatidy
