#include "analysis/judge/Traffic.h"

#include "analysis/domain/Logic.h"

namespace cudatidy {

static bool counts(const Access &Made, bool Writes) {
  return Made.Kind == AccessKind::Atomic ||
         Made.Kind == (Writes ? AccessKind::Store : AccessKind::Load);
}

/// The cast that makes \p Made part of a vector, or null.
static const Widening *wideningOf(const Scenario &Run, const Access &Made) {
  constexpr unsigned NarrowestVector = 4;
  CastList Casts = Run.hostCasts(Made);
  llvm::append_range(Casts, Made.Address.Casts);
  // Bytes that hold records, as quantised blocks, are not a run of elements.
  if (llvm::any_of(Casts, [](const Widening *Cast) {
        return Cast->ToRecord && Cast->GivesType;
      }))
    return nullptr;
  const auto *Found = llvm::find_if(Casts, [](const Widening *Cast) {
    return !Cast->GivesType && Cast->ToAlignment >= NarrowestVector;
  });
  return Found == Casts.end() ? nullptr : *Found;
}

/// The size of the elements that \p Cast packs; 1 for untyped bytes.
static unsigned elementBytes(const Widening &Cast, Term Base, unsigned Vector) {
  const unsigned Declared = Base.symbol()->Memory.ElementBytes;
  if (Declared > Cast.FromBytes && Declared < Vector && Cast.FromBytes <= 1)
    return Declared;
  return std::max(Cast.FromBytes, 1U);
}

std::optional<Traffic> Traffic::of(Scenario &Run, Term Base, bool Writes) {
  const KernelFacts &Kernel = Run.kernel();
  if (!Kernel.Incomplete.empty() ||
      llvm::any_of(Kernel.Escapes, [&](Term Address) {
        return Address && Run.bind(Address).mentions(Base);
      }))
    return std::nullopt;
  Traffic Found{Base, Writes};
  for (const Access &Made : Kernel.Accesses) {
    const Term Address = Run.bind(Made.Address.Value);
    if (!counts(Made, Writes) || !Run.origins(Address).contains(Base))
      continue;
    std::optional<Toucher> Ready =
        baseOf(Address) == Base ? Toucher::of(Run, Made, Base) : std::nullopt;
    if (!Ready)
      return std::nullopt;
    const Widening *Cast = wideningOf(Run, Made);
    if (!Cast) {
      Found.Touchers.push_back(std::move(*Ready));
      continue;
    }
    Found.Touchers.insert(Found.Touchers.begin() + Found.WideCount++,
                          std::move(*Ready));
    const unsigned Vector = std::max(Cast->ToAlignment, Made.Bytes);
    Found.VectorBytes = std::max(Found.VectorBytes, Vector);
    Found.ElementBytes =
        std::max(Found.ElementBytes, elementBytes(*Cast, Base, Vector));
  }
  return Found;
}

std::vector<Traffic> Traffic::wideIn(Scenario &Run) {
  std::vector<Traffic> All;
  for (const bool Writes : {true, false}) {
    SymbolSet Bases;
    for (const Access &Made : Run.kernel().Accesses)
      if (counts(Made, Writes) && wideningOf(Run, Made))
        if (const Term Base = baseOf(Run.bind(Made.Address.Value));
            Base && Base.symbol()->Memory.Where <= Storage::Global)
          Bases.insert(Base);
    for (Term Base : Bases)
      if (std::optional<Traffic> Found = of(Run, Base, Writes))
        All.push_back(std::move(*Found));
  }
  return All;
}

std::optional<Traffic::Measure> Traffic::measure(Valuation &Values) const {
  Measure Result;
  for (const auto &[Number, Each] : llvm::enumerate(Touchers)) {
    Footprint Touched;
    if (!Each.run(Values, Touched))
      return std::nullopt;
    if (Number < WideCount && Touched.end() > Result.WideEnd) {
      Result.WideEnd = Touched.end();
      Result.Farthest = &Each;
    }
    Result.All.add(Touched);
  }
  return Result;
}

std::vector<Term> Traffic::terms() const {
  llvm::SetVector<Term> All;
  for (const Toucher &Each : Touchers)
    All.insert_range(Each.terms());
  return {All.begin(), All.end()};
}

} // namespace cudatidy
