#include "analysis/judge/Precondition.h"

#include "analysis/domain/Congruence.h"
#include "analysis/domain/Logic.h"
#include "analysis/judge/LaunchContext.h"

namespace cudatidy {

constexpr int64_t LargestMultiple = 1024;
/// Sizes that must be rounder than this to be aligned only hide the fault.
constexpr int64_t LargestPlausible = 64;

static bool isFromOutside(Term Symbol) {
  return Symbol.symbol()->IsFromOutside;
}

bool needsOutsideValue(const Witness &Failing) {
  return llvm::any_of(llvm::make_first_range(Failing.Choices), isFromOutside);
}

/// \p Symbols, each with the least power of two that meets \p Needed; or none.
static std::vector<Requirement> leastMultiples(const Requirement &Needed,
                                               llvm::ArrayRef<Term> Symbols) {
  auto Meets = [&](int64_t Multiple) {
    Conditions Given;
    for (Term Symbol : Symbols)
      Given.push_back(Requirement{Symbol, Multiple}.condition());
    return provablyMultiple(Needed.Value, Needed.Modulus, Given);
  };
  std::vector<Requirement> Found;
  if (Symbols.empty() || !Meets(LargestMultiple))
    return Found;
  int64_t Multiple = 2;
  while (!Meets(Multiple))
    Multiple *= 2;
  for (Term Symbol : Symbols)
    Found.push_back({Symbol, Multiple});
  return Found;
}

std::vector<Requirement> curesOf(const Requirement &Needed,
                                 std::vector<Requirement> &Together) {
  constexpr size_t MaxSymbols = 8;
  if (Needed.Value.symbol() && !isIndex(Needed.Value))
    return {Needed};
  const auto Symbols =
      llvm::filter_to_vector<4>(Needed.Value.symbols(), [](Term Symbol) {
        return Symbol.symbol()->Kind >= SymbolKind::Input &&
               !Symbol.symbol()->Name.empty();
      });
  std::vector<Requirement> Alone;
  if (Symbols.size() > MaxSymbols)
    return Alone;
  for (Term Symbol : Symbols)
    llvm::append_range(Alone, leastMultiples(Needed, Symbol));
  if (Alone.empty() && Symbols.size() > 1)
    Together = leastMultiples(Needed, Symbols);
  return Alone;
}

std::optional<std::vector<Requirement>>
preconditionOf(const Misalignment &Fault) {
  if (!Fault.Where.Start || !needsOutsideValue(Fault.Failing))
    return std::nullopt;
  std::vector<Requirement> All;
  for (const Requirement &Needed : withoutImplied(Fault.Needs)) {
    if (isKind(Needed.Value, SymbolKind::Base)) {
      if (isFromOutside(Needed.Value))
        All.push_back(Needed);
      continue;
    }
    std::vector<Requirement> Together;
    std::vector<Requirement> Alone = curesOf(Needed, Together);
    llvm::erase_if(Alone, [](const Requirement &Each) {
      return !isFromOutside(Each.Value) || Each.Modulus > LargestPlausible;
    });
    const bool IsPlain =
        llvm::all_of(Needed.Value.symbols(), isFromOutside) &&
        llvm::all_of(Needed.Value.summands(), [](const Summand &Part) {
          return llvm::all_of(Part.Monomial.factors(),
                              std::mem_fn(&Term::symbol));
        });
    if (Alone.size() + Together.size() > 1 && IsPlain)
      All.push_back(Needed);
    else if (!Alone.empty())
      All.push_back(Alone.back());
    else if (!Together.empty() &&
             llvm::all_of(Together, [](const Requirement &Each) {
               return isFromOutside(Each.Value);
             }))
      llvm::append_range(All, Together);
    else
      return std::nullopt;
  }
  return All.empty() ? std::nullopt : std::optional(All);
}

std::optional<std::vector<Requirement>>
preconditionOf(const RemainderFault &Fault, Analysis &Unit) {
  constexpr size_t MaxSizes = 4;
  if (!Fault.Where.Start)
    return std::nullopt;
  std::vector<LaunchContext> Runs =
      LaunchContext::ofEvery(Unit, *Fault.Where.Kernel, View::Program);
  llvm::erase_if(Runs, [&](const LaunchContext &Run) {
    return Run.launch() != Fault.Where.Start;
  });
  // One size hides the others, so each is ruled out in turn until none is left.
  std::vector<Requirement> All;
  for (std::vector<RemainderFault> Left{Fault}; !Left.empty();
       Left = judgeRemaindersUnder(Unit, Runs).Refuted) {
    const RemainderFault &Next = Left.front();
    if (Next.Multiple == 0 || All.size() == MaxSizes)
      return std::nullopt;
    const Term Size = Next.Failing.Choices.front().first;
    if (!isFromOutside(Size) || Next.IsOfStoredLength)
      return std::nullopt;
    All.push_back({Size, Next.Multiple});
    Runs.front().assume(All.back().condition());
  }
  return All;
}

} // namespace cudatidy
