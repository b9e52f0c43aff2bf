#include "analysis/cost/Latency.h"

#include "analysis/cost/Instructions.h"
#include "analysis/cost/Payoff.h"
#include "analysis/idiom/Effects.h"
#include "analysis/unit/Analysis.h"
#include "clang/AST/ASTContext.h"

using namespace clang;

namespace cudatidy {

/// Reads `for (int i = ...; i < end; i += step)` with an unsigned step.
static std::optional<StalledLoop>
readUnsignedStep(const Stmt *Statement, const FunctionSyntax &Syntax) {
  const auto *For = dyn_cast<ForStmt>(Statement);
  if (!For || isa<AttributedStmt>(Syntax.parent(For)))
    return std::nullopt;
  const auto *Advance = dyn_cast_or_null<CompoundAssignOperator>(For->getInc());
  const auto *Test = dyn_cast_or_null<BinaryOperator>(For->getCond());
  const VarDecl *Index = Advance ? variableOf(Advance->getLHS()) : nullptr;
  if (!Index || !Test || Advance->getOpcode() != BO_AddAssign ||
      Test->getOpcode() != BO_LT || variableOf(Test->getLHS()) != Index ||
      !Index->getType()->isSpecificBuiltinType(BuiltinType::Int) ||
      !Test->getLHS()->getType()->isSpecificBuiltinType(BuiltinType::Int) ||
      !Advance->getComputationResultType()->isUnsignedIntegerType() ||
      Advance->getRHS()->isEvaluatable(Index->getASTContext()))
    return std::nullopt;
  bool HeaderChanges = false;
  for (const Expr *Part : {Test->getLHS(), Test->getRHS(), Advance->getRHS()})
    forEachNode<DeclRefExpr>(Part, [&](const DeclRefExpr *Name) {
      HeaderChanges |= variableOf(Name) &&
                       Syntax.findChange(For->getBody(), variableOf(Name));
    });
  if (HeaderChanges)
    return std::nullopt;
  return StalledLoop{For, &Syntax.function(), Index,
                     Advance->getRHS()->IgnoreImpCasts()};
}

static bool isShortAndStraight(const KernelModel &Kernel, const Stmt *Body) {
  return !Effects(Kernel, Body).first() &&
         !findNode(Body, llvm::IsaPred<BreakStmt, ReturnStmt, GotoStmt>) &&
         !findCalledNode(Body, loopBody) &&
         estimateInstructions(Body, [](const Stmt *) { return 1; }) <=
             Kernel.Arch->Costs.LongestStalledBody;
}

/// Whether nvcc knows that later loads need not wait for \p Store.
static bool storesApart(const KernelModel &Kernel, const Access &Store) {
  const Term Base = baseOf(Store.Address.Value);
  return Base && llvm::all_of(Kernel.Accesses, [&](const Access &Load) {
    const Term Other = baseOf(Load.Address.Value);
    return Load.Kind != AccessKind::Load || Load.Loops != Store.Loops || !isInGlobalMemory(Load) ||
           (Other && Other != Base &&
            (!isInGlobalMemory(Store) || isRestrictedBase(Base) || isRestrictedBase(Other)));
  });
}

/// A narrow load that every iteration makes, if the loop stores nothing that
/// later loads would have to wait for.
static const Access *findIndependentLoad(const KernelModel &Kernel,
                                         unsigned Number) {
  const Loop &Iteration = Kernel.Loops[Number];
  const Access *Found = nullptr;
  for (const Access &Place : Kernel.Accesses) {
    if (!llvm::is_contained(Place.Loops, Number))
      continue;
    if (Place.Kind == AccessKind::Promise || (Place.Kind == AccessKind::Store && storesApart(Kernel, Place)))
      continue;
    if (Place.Kind != AccessKind::Load ||
        Place.Bytes > Kernel.Arch->MaxVectorBytes ||
        mentionsKind(Place.Address.Value, SymbolKind::Opaque))
      return nullptr;
    if (!isInGlobalMemory(Place) ||
        !dependsOn(Place.Address.Value, Iteration.Counter))
      continue;
    const Expr *Site = siteAt(Place, Iteration.Calls.size());
    if (!alwaysEvaluates(loopBody(Iteration.Statement),
                         [&](const Stmt *Node) { return Node == Site; }))
      return nullptr;
    Found = Found ? Found : &Place;
  }
  return Found;
}

/// Whether the kernel has been at the array of \p Load before its loop, so that
/// the loads hit the cache, or the loop only takes what another left over.
static bool revisits(const KernelModel &Kernel, const Access &Load) {
  return llvm::any_of(
      ArrayRef(Kernel.Accesses.data(), &Load), [&](const Access &Earlier) {
        return !Earlier.Loops.empty() && Earlier.Loops != Load.Loops &&
               baseOf(Earlier.Address.Value) == baseOf(Load.Address.Value);
      });
}

/// Whether neighbouring threads load from far apart. Such a loop is bound by
/// the sectors that it moves, and gains nothing from more loads in flight.
static bool isScattered(const KernelModel &Kernel, unsigned Number,
                        Analysis &Unit) {
  Term Thread = Unit.terms().builtin(SymbolKind::ThreadIdx, 0);
  auto IsNear = [&](Term Address) {
    std::optional<Linear> Lane = linearIn(Address, Thread);
    return !Lane ||
           (Lane->Slope.constant() &&
            std::abs(*Lane->Slope.constant()) <= Kernel.Arch->SectorBytes);
  };
  return llvm::any_of(Kernel.Accesses, [&](const Access &Place) {
    Term Address = Place.Address.Value;
    return llvm::is_contained(Place.Loops, Number) && isInGlobalMemory(Place) &&
           !IsNear(Address) &&
           llvm::none_of(Unit.launches(*Kernel.Function),
                         [&](const Launch *Start) {
                           return IsNear(bindLaunch(Kernel, *Start)(Address));
                         });
  });
}

static bool isKnownToBeShort(const KernelModel &Kernel, const Loop &Iteration,
                             Analysis &Unit) {
  ArrayRef<const Launch *> Starts = Unit.launches(*Kernel.Function);
  Substitution Late(
      Iteration.Counter,
      Unit.terms().constant(Kernel.Arch->Costs.FewestStalledTrips - 1));
  Term GoesOn = Late(Iteration.Continues);
  return GoesOn.is(0) ||
         (!Starts.empty() && llvm::all_of(Starts, [&](const Launch *Start) {
           return bindLaunch(Kernel, *Start)(GoesOn).is(0);
         }));
}

std::vector<StalledLoop> findStalledLoops(const KernelModel &Kernel,
                                          Analysis &Unit) {
  std::vector<StalledLoop> Found;
  for (auto [Number, Iteration] : llvm::enumerate(Kernel.Loops)) {
    const FunctionDecl *Holder = holderOf(Iteration, Kernel);
    const Access *Load = findIndependentLoad(Kernel, Number);
    if (!Load || !Holder || isLibrary(*Holder) || !Kernel.Incomplete.empty() ||
        !isShortAndStraight(Kernel, loopBody(Iteration.Statement)))
      continue;
    std::optional<StalledLoop> Stalled =
        readUnsignedStep(Iteration.Statement, FunctionSyntax(*Holder));
    if (!Stalled || revisits(Kernel, *Load) ||
        isScattered(Kernel, Number, Unit) ||
        isKnownToBeShort(Kernel, Iteration, Unit) ||
        llvm::any_of(findSweeps(Kernel), [&](const Sweep &Work) {
          return Work.Iteration == &Iteration && isTooShort(Work);
        }))
      continue;
    Stalled->Load = siteAt(*Load, Iteration.Calls.size());
    Found.push_back(*Stalled);
  }
  return Found;
}

} // namespace cudatidy
