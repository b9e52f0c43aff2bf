#include "analysis/judge/Search.h"

#include "analysis/domain/Logic.h"
#include "llvm/ADT/SmallVectorExtras.h"

namespace cudatidy {

constexpr unsigned SpareMoves = 12;
constexpr size_t MaxHints = 32;
constexpr int64_t LargestHint = 1 << 28;
constexpr std::array<int64_t, 9> Indices = {0, 1, 2, 3, 4, 8, 16, 32, 64};

void fillIn(Valuation &Values, llvm::ArrayRef<Term> Terms, int64_t Size) {
  constexpr unsigned RegionBits = 36;
  for (Term Value : Terms) {
    for (Term Symbol : Value.symbols()) {
      if (Values.has(Symbol))
        continue;
      if (isKind(Symbol, SymbolKind::Base))
        Values.set(Symbol, (int64_t{Symbol.id()} % (1 << 20) + 1)
                               << RegionBits);
      else
        Values.set(Symbol, std::clamp(isIndex(Symbol) ? 0 : Size,
                                      Symbol.lowest(), Symbol.highest()));
    }
  }
}

std::optional<int64_t> valueOf(Valuation &Values, Term Value) {
  fillIn(Values, Value, AnySize);
  return Values(Value);
}

bool allHold(Valuation &Values, llvm::ArrayRef<Term> Conditions) {
  return llvm::all_of(Conditions,
                      [&](Term Holds) { return Values.holds(Holds); });
}

/// Values of \p Symbol near which a comparison in \p Condition changes its
/// answer, or a remainder in it is 0.
static llvm::SmallVector<int64_t, 16> hintsFrom(Term Condition, Term Symbol,
                                                Valuation &Values) {
  const int64_t Now = Values(Symbol).value_or(0);
  llvm::SmallVector<int64_t, 16> Hints;
  findPart(Condition, [&](Term Part) {
    if (!Part.mentions(Symbol))
      return false;
    if (Part.kind() == TermKind::Mod) {
      const int64_t Divisor = Values(Part.operands()[1]).value_or(0);
      if (Divisor > 0 && Divisor < LargestHint)
        Hints.append({Divisor, 2 * Divisor, 3 * Divisor});
    } else if (Part.kind() == TermKind::IsZero ||
               Part.kind() == TermKind::IsNegative) {
      constexpr int64_t Span = 1024;
      const std::optional<int64_t> Here = Values(Part.operands()[0]);
      Values.set(Symbol, Now + Span);
      const std::optional<int64_t> There = Values(Part.operands()[0]);
      Values.set(Symbol, Now);
      if (!Here || !There || *Here == *There)
        return false;
      const double Rise =
          static_cast<double>(*There) - static_cast<double>(*Here);
      const double Root = Now - static_cast<double>(*Here) * Span / Rise;
      if (Root >= 0 && Root < LargestHint) {
        const auto Whole = static_cast<int64_t>(Root);
        const auto Above = static_cast<int64_t>(llvm::NextPowerOf2(Whole));
        Hints.append(
            {Whole, Whole + 1, Whole - 1, Above, Above + 1, Above + 2});
      }
    }
    return Hints.size() >= MaxHints;
  });
  return Hints;
}

namespace {

struct Move {
  Term Symbol;
  int64_t Value = 0;
  /// How many more conditions fail after it than before.
  int Cost = 1;
};

} // namespace

/// The cheapest change of \p Symbol that makes \p Failing hold.
static Move bestMove(Valuation &Values, llvm::ArrayRef<Term> Conditions,
                     Term Failing, Term Symbol, llvm::ArrayRef<int64_t> Sizes) {
  const auto Affected = llvm::filter_to_vector<8>(
      Conditions, [&](Term Holds) { return Holds.mentions(Symbol); });
  auto Failures = [&] {
    return static_cast<int>(llvm::count_if(
        Affected, [&](Term Holds) { return !Values.holds(Holds); }));
  };
  const int64_t Old = Values(Symbol).value_or(0);
  const int Before = Failures();
  llvm::SmallVector<int64_t, 64> Candidates(
      isIndex(Symbol) ? llvm::ArrayRef<int64_t>(Indices) : Sizes);
  Candidates.append(hintsFrom(Failing, Symbol, Values));
  Move Best;
  for (const int64_t Value : Candidates) {
    if (Value < std::max<int64_t>(Symbol.lowest(), 0) ||
        Value > Symbol.highest())
      continue;
    Values.set(Symbol, Value);
    if (!Values.holds(Failing))
      continue;
    const int After = Failures();
    if (After - Before < Best.Cost)
      Best = {Symbol, Value, After - Before};
    if (After == 0)
      break;
  }
  Values.set(Symbol, Old);
  return Best;
}

bool satisfy(Valuation &Values, llvm::ArrayRef<Term> Conditions,
             llvm::ArrayRef<int64_t> Sizes) {
  // A move that trades one failure for another is made once for a symbol.
  llvm::DenseSet<Term> Traded;
  for (size_t Moves = Conditions.size() + SpareMoves; Moves > 0; --Moves) {
    Move Best;
    bool AnyFails = false;
    for (Term Failing : Conditions) {
      if (Values.holds(Failing))
        continue;
      AnyFails = true;
      for (Term Symbol : Failing.symbols()) {
        if (isKind(Symbol, SymbolKind::Base))
          continue;
        const Move Found = bestMove(Values, Conditions, Failing, Symbol, Sizes);
        if (Found.Cost < Best.Cost &&
            (Found.Cost < 0 || !Traded.contains(Symbol)))
          Best = Found;
      }
      if (Best.Cost < 0)
        break;
    }
    if (!AnyFails)
      return true;
    if (!Best.Symbol || Values.stepsLeft() == 0)
      return false;
    if (Best.Cost == 0)
      Traded.insert(Best.Symbol);
    Values.set(Best.Symbol, Best.Value);
  }
  return false;
}

} // namespace cudatidy
