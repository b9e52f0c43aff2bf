#include "analysis/judge/Intent.h"

#include "analysis/judge/Search.h"
#include "analysis/syntax/Syntax.h"

using namespace clang;

namespace cudatidy {

static const ValueDecl *wideDeclarationOf(Term Symbol) {
  const ValueDecl *Named = Symbol.symbol()->Declaration;
  return Named && isWrittenWide(*Named) ? Named : nullptr;
}

static bool isWide(const Parameter &Formal) {
  return isKind(Formal.Symbol, SymbolKind::Input) &&
         Formal.Symbol.highest() == INT64_MAX;
}

const WidthEvent *lateCastOf(const WidthEvent &Use, ArrayRef<WidthEvent> All) {
  const WidthEvent *Next = &Use + 1;
  return Use.Role == WidthRole::Widened && Next != All.end() &&
                 Next->Role == WidthRole::Held && Next->Value == Use.Value &&
                 Next->Expression->IgnoreParenImpCasts() ==
                     Use.Expression->IgnoreParenImpCasts()
             ? Next
             : nullptr;
}

Term IntentFinder::allocatedBytes(Term Pointer) const {
  const Term Base = baseOf(Pointer);
  return Base && Base.symbol()->Memory.Where == Storage::Allocated &&
                 Start.Trace->Root && Start.Trace->Callers.empty()
             ? Base.symbol()->Memory.Bytes
             : Term();
}

bool IntentFinder::mayShowIntent() {
  auto IsHeld = [](const WidthEvent &Each) {
    return Each.Role == WidthRole::Held;
  };
  return llvm::any_of(Kernel.Widths, IsHeld) || llvm::any_of(OnHost, IsHeld) ||
         llvm::any_of(Start.Grid,
                      [](Term Extent) {
                        return llvm::any_of(Extent.symbols(),
                                            wideDeclarationOf);
                      }) ||
         llvm::any_of(Kernel.Parameters, [&](const Parameter &Formal) {
           const Term Passed = Run.bind(Formal.Symbol);
           return isWide(Formal) || allocatedBytes(Passed) ||
                  llvm::any_of(Passed.symbols(), wideDeclarationOf);
         });
}

std::optional<Intent> IntentFinder::findWideValue(const Growth &Wanted,
                                                  Valuation &Values,
                                                  bool OnlyOnHost) {
  const int64_t Needed =
      std::min(Values(Wanted.Value).value_or(0), Wanted.Limit);
  auto Suffices = [&](Term Value) {
    return Values(Value) >= Needed &&
           Values(Value) <= Kernel.Arch->LargestAllocation &&
           (OnlyOnHost ? mentionsAll(Value, Wanted.Value)
                       : Value.constant() || mentionsIndex(Value) ||
                             mentionsKind(Value, SymbolKind::Input));
  };
  auto Shown = [&](const ValueDecl &Named, Term Value) {
    return Intent{Intent::Sign::WideValue, Named.getLocation(),
                  Named.getNameAsString(), Values(Value).value_or(0)};
  };
  for (const Parameter &Formal : Kernel.Parameters)
    if (const Term Passed = Run.bind(Formal.Symbol);
        isWide(Formal) && Suffices(Passed))
      return Shown(*Formal.Declaration, Passed);
  for (const WidthEvent &Noted : llvm::concat<const WidthEvent>(
           OnlyOnHost ? ArrayRef<WidthEvent>() : ArrayRef(Kernel.Widths),
           OnHost))
    if (Noted.Variable && Suffices(Run.bind(Noted.Value)))
      return Shown(*Noted.Variable, Run.bind(Noted.Value));
  for (Term Size : Wanted.Sizes)
    if (wideDeclarationOf(Size) && Suffices(Size))
      return Shown(*wideDeclarationOf(Size), Size);
  return std::nullopt;
}

std::optional<Intent> IntentFinder::findAllocation(Term Pointer,
                                                   Valuation &Values) const {
  const Term Bytes = allocatedBytes(Pointer);
  if (!Bytes)
    return std::nullopt;
  const Symbol &Buffer = *baseOf(Pointer).symbol();
  return Intent{Intent::Sign::Allocation, Buffer.Location, Buffer.Name,
                valueOf(Values, Bytes).value_or(0)};
}

std::optional<Intent> IntentFinder::findWideFactor(const WidthEvent &Use,
                                                   const Access &Made,
                                                   Valuation &Values) {
  auto Shown = [&](const ValueDecl &Named, Term Value) {
    return Intent{Intent::Sign::WideFactor, Named.getLocation(),
                  Named.getNameAsString(), valueOf(Values, Value).value_or(0)};
  };
  auto Bounds = [&](Term Symbol) {
    return llvm::any_of(Made.Guard, [&](Term Test) {
      return Test.mentions(Symbol) &&
             llvm::any_of(Use.Value.symbols(), [&](Term Index) {
               return isIndex(Index) && Test.mentions(Index);
             });
    });
  };
  for (const Parameter &Formal : Kernel.Parameters) {
    const Term Passed = Run.bind(Formal.Symbol);
    if (isWide(Formal) && !Passed.constant() &&
        (Use.Value.mentions(Formal.Symbol) || Bounds(Formal.Symbol)))
      return Shown(*Formal.Declaration, Passed);
  }
  for (Term Index : Use.Value.symbols()) {
    const Term Factor =
        isKind(Index, SymbolKind::BlockIdx) ? Run.extentOf(Index) : Term();
    if (!Factor || Factor.constant())
      continue;
    if (Factor.symbol() && wideDeclarationOf(Factor))
      return Shown(*wideDeclarationOf(Factor), Factor);
    for (const WidthEvent &Noted : OnHost)
      if (Noted.Variable && Noted.Value == Factor)
        return Shown(*Noted.Variable, Factor);
  }
  return std::nullopt;
}

Intent IntentFinder::lateCast(const WidthEvent &Cast, int64_t Value) {
  return {Intent::Sign::LateCast, Cast.Expression->getBeginLoc(),
          Cast.Variable ? Cast.Variable->getNameAsString() : "", Value};
}

} // namespace cudatidy
