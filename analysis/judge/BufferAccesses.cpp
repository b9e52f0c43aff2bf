#include "analysis/judge/BufferAccesses.h"

#include "analysis/domain/Logic.h"

namespace cudatidy {

static bool counts(const Access &Made, bool Writes) {
  return Made.Kind == AccessKind::Atomic ||
         Made.Kind == (Writes ? AccessKind::Store : AccessKind::Load);
}

/// The cast that makes \p Made part of a vector, or null.
static const Widening *wideningOf(const LaunchContext &Run,
                                  const Access &Made) {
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

std::optional<BufferAccesses> BufferAccesses::of(LaunchContext &Run, Term Base,
                                                 bool Writes) {
  const KernelModel &Kernel = Run.kernel();
  if (!Kernel.Incomplete.empty() ||
      llvm::any_of(Kernel.Escapes, [&](Term Address) {
        return Address && Run.bind(Address).mentions(Base);
      }))
    return std::nullopt;
  BufferAccesses Found{Base, Writes};
  for (const Access &Made : Kernel.Accesses) {
    const Term Address = Run.bind(Made.Address.Value);
    if (!counts(Made, Writes) || !Run.origins(Address).contains(Base))
      continue;
    std::optional<LaunchedAccess> Ready =
        baseOf(Address) == Base ? LaunchedAccess::of(Run, Made, Base)
                                : std::nullopt;
    const Widening *Cast = wideningOf(Run, Made);
    if (!Ready &&
        (Cast || Writes || Made.Bytes == 0 || baseOf(Address) != Base))
      return std::nullopt;
    if (!Ready) {
      Found.HasGathers = true;
      continue;
    }
    if (!Cast) {
      Found.Accesses.push_back(std::move(*Ready));
      continue;
    }
    Found.Accesses.insert(Found.Accesses.begin() + Found.WideCount++,
                          std::move(*Ready));
    const unsigned Vector = std::max(Cast->ToAlignment, Made.Bytes);
    Found.VectorBytes = std::max(Found.VectorBytes, Vector);
    Found.ElementBytes =
        std::max(Found.ElementBytes, elementBytes(*Cast, Base, Vector));
  }
  return Found;
}

std::vector<BufferAccesses> BufferAccesses::wideIn(LaunchContext &Run) {
  std::vector<BufferAccesses> All;
  for (const bool Writes : {true, false}) {
    SymbolSet Bases;
    for (const Access &Made : Run.kernel().Accesses)
      if (counts(Made, Writes) && wideningOf(Run, Made))
        if (const Term Base = baseOf(Run.bind(Made.Address.Value));
            Base && Base.symbol()->Memory.Where <= Storage::Global)
          Bases.insert(Base);
    for (Term Base : Bases)
      if (std::optional<BufferAccesses> Found = of(Run, Base, Writes))
        All.push_back(std::move(*Found));
  }
  return All;
}

std::optional<BufferAccesses::Measure>
BufferAccesses::measure(Valuation &Values) const {
  Measure Result;
  for (const auto &[Number, Each] : llvm::enumerate(Accesses)) {
    ByteSet Touched;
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

std::vector<Term> BufferAccesses::terms() const {
  llvm::SetVector<Term> All;
  for (const LaunchedAccess &Each : Accesses)
    All.insert_range(Each.terms());
  return {All.begin(), All.end()};
}

} // namespace cudatidy
