#include "analysis/idiom/Spread.h"
#include "analysis/domain/Substitution.h"
#include "analysis/idiom/WarpCollectives.h"

using namespace clang;

namespace cudatidy {

/// The spread of what a warp makes of its lanes' values.
static Spread acrossWarp(Spread Found) {
  // One warp may hold threads of two teams, and the next of one.
  if (any(Found & Spread::Team))
    Found |= Spread::Warp;
  return Found & ~Spread::Lane;
}

Spreads::Spreads(const KernelModel &Kernel, const Team &Threads)
    : Kernel(Kernel), Flow(*Kernel.Flow), Threads(Threads),
      WithinTeam(Threads.isWithinWarp(*Kernel.Arch) ? Spread::Lane
                                                    : ~Spread::Team),
      LaneNumber(Threads.Rank.pool().opaque()),
      WarpNumber(Threads.Rank.pool().opaque()),
      Known(Flow.steps().size(), Spread::None) {
  for (const Effect &Done : Kernel.Effects)
    if (Done.Kind != EffectKind::LaunchOrder)
      HaveEffects.insert(Done.Node);
  for (const Loop &Repeated : Kernel.Loops)
    Butterflies.push_back(isButterfly(*Repeated.Statement, Kernel));
  // Spreads only grow, and a loop takes them back to earlier steps.
  for (bool Grew = true; Grew;) {
    Grew = false;
    for (auto [Taken, Found] : llvm::zip_equal(Flow.steps(), Known))
      if (const Spread More = Found | compute(Taken); More != Found) {
        Found = More;
        Grew = true;
      }
  }
}

Spread Spreads::ofFollowed(Term Value) const {
  if (!Threads.varies(Value))
    return dependsOnThread(Value) ? Spread::Team : Spread::None;
  const Term Width = Value.pool().constant(Kernel.Arch->WarpSize);
  Substitution Split;
  for (Term Thread : threadNumbers(Value.pool())) {
    Split.bind(floorMod(Thread, Width), LaneNumber);
    Split.bind(floorDiv(Thread, Width), WarpNumber);
  }
  Spread Found = Spread::None;
  for (Term Symbol : Split(Value).symbols()) {
    if (Symbol == LaneNumber || Symbol == WarpNumber)
      Found |= Symbol == LaneNumber ? Spread::Lane : Spread::Warp;
    else if (isKind(Symbol, SymbolKind::ThreadIdx))
      Found |=
          Threads.varies(Symbol) ? Spread::Lane | Spread::Warp : Spread::Team;
    else if (Threads.varies(Symbol))
      Found |= Spread::Block;
  }
  return Found;
}

const Spreads::TermParts &Spreads::partsOf(Term Value) {
  auto [Entry, IsNew] = Parts.try_emplace(Value);
  if (!IsNew)
    return Entry->second;
  auto IsFollowed = [&](Term Part) {
    if (!isKind(Part, SymbolKind::Base))
      return !isKind(Part, SymbolKind::Data) &&
             !isKind(Part, SymbolKind::Opaque);
    return Part.symbol()->Memory.Where != Storage::Unknown ||
           llvm::any_of(Kernel.Parameters, [&](const Parameter &Formal) {
             return Formal.Symbol == Part;
           });
  };
  Substitution Hidden;
  for (Term Part :
       llvm::make_filter_range(Value.symbols(), std::not_fn(IsFollowed))) {
    Hidden.bind(Part, Value.pool().opaque());
    // A pointer that the trace lost may be one into a thread's own memory.
    const bool IsLost = isKind(Part, SymbolKind::Base) &&
                        Part.symbol()->PerThread &&
                        Part.symbol()->Sources.empty();
    Entry->second.Origins.push_back(IsLost ? nullptr : Flow.originOf(Part));
  }
  Entry->second.Followed = ofFollowed(Hidden(Value));
  return Entry->second;
}

Spread Spreads::ofTerm(Term Value) {
  const TermParts &Made = partsOf(Value);
  Spread Found = Made.Followed;
  for (const Step *Origin : Made.Origins)
    Found |= Origin ? of(*Origin) : Spread::Everywhere;
  return Found;
}

/// Of whether \p Read finds what \p Writer stored.
Spread Spreads::ofChoice(const Step &Writer, const Step &Read) {
  const bool IsCarried = &Writer > &Read;
  Spread Found = Spread::None;
  for (Term Holds : Writer.Guard)
    if (!llvm::is_contained(Read.Guard, Holds) ||
        (IsCarried && (mentionsKind(Holds, SymbolKind::Counter) ||
                       !partsOf(Holds).Origins.empty())))
      Found |= ofTerm(Holds);
  for (unsigned Index : Writer.Loops)
    if (!llvm::is_contained(Read.Loops, Index))
      Found |= ofTerm(Kernel.Loops[Index].Continues);
  for (MemoryRange Place : Writer.Targets)
    Found |= ofTerm(Place.Address);
  return Found;
}

/// The butterfly that \p Writer is part of, if it ends before \p Read.
const Loop *Spreads::butterflyOf(const Step &Writer, const Step &Read) const {
  if (&Writer > &Read || Writer.Loops.empty() ||
      !Butterflies[Writer.Loops.back()] ||
      llvm::is_contained(Read.Loops, Writer.Loops.back()))
    return nullptr;
  return &Kernel.Loops[Writer.Loops.back()];
}

Spread Spreads::ofStored(const Step &Read,
                         llvm::function_ref<bool(StepId)> Counts) {
  Spread Found = Spread::None;
  // The tests that lead to the last butterfly. What was stored under them went
  // through it.
  std::optional<Conditions> Exchanged;
  for (StepId Id : llvm::make_filter_range(Read.Inputs, Counts)) {
    const Step &Writer = Flow[Id];
    if (const Loop *Butterfly =
            Exchanged ? nullptr : butterflyOf(Writer, Read)) {
      Exchanged = Writer.Guard;
      llvm::erase_if(*Exchanged, [&](Term Holds) {
        return dependsOn(Holds, Butterfly->Counter) ||
               llvm::is_contained(Read.Guard, Holds);
      });
      for (Term Holds : *Exchanged)
        Found |= ofTerm(Holds);
    }
    const Spread Stored = of(Writer) | ofChoice(Writer, Read);
    const bool IsExchanged =
        Exchanged && &Writer < &Read &&
        llvm::all_of(
            *Exchanged,
            [&](Term Holds) {
              return llvm::is_contained(Writer.Guard, Holds);
            });
    Found |= IsExchanged ? acrossWarp(Stored) : Stored;
  }
  return Found;
}

Spread Spreads::addedBy(const Step &Taken) {
  if (Taken.Kind == StepKind::Read)
    return ofTerm(Taken.Source.Address);
  if (Taken.Kind == StepKind::Copy || Taken.Kind == StepKind::Test)
    return Spread::None;
  if (Taken.Value && (isa<DeclRefExpr, CXXThisExpr>(Taken.Node) ||
                      (cast<Expr>(Taken.Node)->isPRValue() &&
                       partsOf(Taken.Value).Origins.empty())))
    return ofTerm(Taken.Value);
  if (libraryCallee(Taken.Node).starts_with("__shfl"))
    return Spread::Lane;
  // As when `threadIdx` is copied to a struct.
  const bool ReadsPlace = readsPlaceInGrid(Taken.Node);
  return ReadsPlace || HaveEffects.contains(Taken.Node) ? Spread::Everywhere
                                                        : Spread::None;
}

Spread Spreads::compute(const Step &Taken) {
  if (Taken.Kind == StepKind::Read)
    return addedBy(Taken) | ofStored(Taken, [](StepId) { return true; });
  // A term that is followed in full says more than its inputs do.
  if (Taken.Value && cast<Expr>(Taken.Node)->isPRValue() &&
      partsOf(Taken.Value).Origins.empty())
    return ofTerm(Taken.Value);
  Spread Found = Spread::None;
  const auto *Call = Taken.Kind == StepKind::Compute
                         ? dyn_cast<CallExpr>(Taken.Node)
                         : nullptr;
  if (const Expr *Shared = Call ? sharedAcrossWarp(*Call, Kernel) : nullptr) {
    for (const Step *Part : Flow.operandOf(Taken, Shared))
      Found |= of(*Part);
    return acrossWarp(Found);
  }
  for (StepId Input : Taken.Inputs)
    Found |= Known[Input];
  return Found | addedBy(Taken);
}

} // namespace cudatidy
