#include "analysis/judge/SizeSearch.h"

#include "analysis/judge/Search.h"

namespace cudatidy {

namespace {

constexpr uint64_t StepsPerTrial = 400'000;
/// The sizes that are not grown, and those that a check may call for instead.
constexpr std::array<int64_t, 2> FirstSizes = {256, 16};
constexpr std::array<int64_t, 11> OtherSizes = {256, 128, 64, 32, 16,  8,
                                                4,   3,   2,  1,  1024};
/// A size is multiplied by 1, 2, ... 15, 16, 18, ..., so that it stays round.
constexpr int64_t FactorsPerOctave = 8, FactorCount = 34 * FactorsPerOctave;
constexpr int64_t MostIterations = int64_t{1} << 48;

int64_t factorNumber(int64_t Number) {
  const int64_t Octave = (Number + 1) / FactorsPerOctave - 1;
  return Octave < 1
             ? Number + 1
             : (FactorsPerOctave + (Number + 1) % FactorsPerOctave) << Octave;
}

/// The last number up to \p High that \p Holds, given that \p Low does.
int64_t lastHolding(int64_t Low, int64_t High,
                    llvm::function_ref<bool(int64_t)> Holds) {
  if (Low >= High || Holds(High))
    return std::max(Low, High);
  while (High - Low > 1) {
    const int64_t Middle = Low + (High - Low) / 2;
    (Holds(Middle) ? Low : High) = Middle;
  }
  return Low;
}

class SizeGrower {
public:
  SizeGrower(const LaunchContext &Run, const Growth &Wanted)
      : Run(Run), Wanted(Wanted) {
    llvm::copy_if(Wanted.Value.symbols(), std::back_inserter(Indices), isIndex);
    // The index with the longest stride goes first.
    auto Rank = [](Term Index) {
      const SymbolKind Kind = Index.symbol()->Kind;
      return Kind == SymbolKind::Counter
                 ? std::pair<int, int64_t>(1, Index.id())
                 : std::pair<int, int64_t>(Kind == SymbolKind::BlockIdx ? 0 : 2,
                                           -int64_t{Index.id()});
    };
    llvm::sort(Indices,
               [&](Term Left, Term Right) { return Rank(Left) < Rank(Right); });
  }

  /// The value in the last thread and iteration, which \p Values then name.
  std::optional<int64_t> farthest(Valuation &Values) const {
    Values.allow(StepsPerTrial);
    if (!allHold(Values, Wanted.Accepted) || !allHold(Values, Wanted.Reached))
      return std::nullopt;
    for (Term Index : Indices) {
      Conditions Tests;
      llvm::copy_if(Wanted.Reached, std::back_inserter(Tests),
                    [&](Term Test) { return Test.mentions(Index); });
      const Term Extent = Run.extentOf(Index);
      const int64_t First = Values(Index).value_or(0);
      const int64_t Before = Values(Wanted.Value).value_or(0);
      Values.set(Index, lastHolding(First,
                                    Extent ? Values(Extent).value_or(1) - 1
                                           : MostIterations,
                                    [&](int64_t Number) {
                                      Values.set(Index, Number);
                                      return allHold(Values, Tests);
                                    }));
      // Nothing that is seen ends such a loop.
      if (Values(Index) == MostIterations || Values(Wanted.Value) < Before)
        Values.set(Index, First);
    }
    return Values(Wanted.Value);
  }

  std::optional<Valuation> growFrom(int64_t FirstSize) const {
    Conditions All = Wanted.Accepted;
    llvm::append_range(All, Wanted.Reached);
    Valuation Values(StepsPerTrial);
    for (Term Part :
         llvm::concat<const Term>(All, llvm::ArrayRef(Wanted.Value)))
      for (Term Symbol : Part.symbols())
        if (Run.isUnknownOnDevice(Symbol))
          Values.set(Symbol, Wanted.Sizes.contains(Symbol) ? 1 : 0);
    fillIn(Values, Wanted.Value, FirstSize);
    fillIn(Values, All, FirstSize);
    if (!satisfy(Values, All, OtherSizes))
      return std::nullopt;
    Valuation Last = Values;
    std::optional<int64_t> Most = farthest(Last);
    if (Most > Wanted.Limit)
      return Last;
    for (Term Size : Wanted.Sizes) {
      const int64_t Largest = lastHolding(0, FactorCount, [&](int64_t Number) {
        std::optional<Valuation> Grown = scaled(Values, Size, Number);
        return Grown && allHold(*Grown, Wanted.Accepted);
      });
      auto ValueAt = [&](int64_t Number) -> std::optional<int64_t> {
        std::optional<Valuation> Grown = scaled(Values, Size, Number);
        return Grown ? farthest(Last = *Grown) : std::nullopt;
      };
      const std::optional<int64_t> AtLargest = ValueAt(Largest);
      if (AtLargest && *AtLargest <= Wanted.Limit) {
        if (AtLargest > Most) {
          Most = AtLargest;
          Values = scaled(Values, Size, Largest).value_or(Values);
        }
        continue;
      }
      const int64_t Fitting = lastHolding(0, Largest, [&](int64_t Number) {
        return ValueAt(Number).value_or(INT64_MAX) <= Wanted.Limit;
      });
      if (ValueAt(Fitting + 1) > Wanted.Limit)
        return Last;
    }
    return std::nullopt;
  }

private:
  /// \p Values with a larger \p Size, and with the inputs that must equal it.
  std::optional<Valuation> scaled(Valuation Values, Term Size,
                                  int64_t Number) const {
    Values.allow(StepsPerTrial);
    int64_t Grown = 0;
    if (llvm::MulOverflow(std::max<int64_t>(Values(Size).value_or(1), 1),
                          factorNumber(Number), Grown) ||
        Grown > Size.highest())
      return std::nullopt;
    Values.set(Size, Grown);
    SymbolSet Changed;
    Changed.insert(Size);
    for (size_t Known = 0; Known != Changed.size();) {
      Known = Changed.size();
      for (Term Test : Wanted.Accepted)
        if (Test.kind() == TermKind::IsZero && !Values.holds(Test))
          balance(Test.operands().front(), Values, Changed);
    }
    return Values;
  }

  /// Makes \p Difference 0 by way of an input that is not yet \p Changed.
  static void balance(Term Difference, Valuation &Values, SymbolSet &Changed) {
    for (const auto &[Coefficient, Input] : Difference.summands()) {
      if (!isKind(Input, SymbolKind::Input) || Changed.contains(Input))
        continue;
      const int64_t Needed = Values(Input).value_or(0) -
                             Values(Difference).value_or(0) / Coefficient;
      if (Needed < 0 || Needed > Input.highest())
        continue;
      Values.set(Input, Needed);
      Changed.insert(Input);
      return;
    }
  }

  const LaunchContext &Run;
  const Growth &Wanted;
  llvm::SmallVector<Term, 4> Indices;
};

} // namespace

std::optional<Valuation> growPastLimit(const LaunchContext &Run,
                                       const Growth &Wanted) {
  const SizeGrower Grower(Run, Wanted);
  // With many factors, the first sizes alone may be far too large.
  constexpr int64_t FarPast = 4;
  std::optional<Valuation> Found;
  for (const int64_t FirstSize : FirstSizes) {
    Found = Grower.growFrom(FirstSize);
    if (!Found || (*Found)(Wanted.Value) < FarPast * Wanted.Limit)
      break;
  }
  return Found;
}

bool passesLimit(const LaunchContext &Run, const Growth &Wanted,
                 Valuation &Values) {
  for (Term Symbol : Wanted.Value.symbols())
    if (isIndex(Symbol))
      Values.set(Symbol, 0);
  return SizeGrower(Run, Wanted).farthest(Values) > Wanted.Limit;
}

} // namespace cudatidy
