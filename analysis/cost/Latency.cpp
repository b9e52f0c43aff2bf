#include "analysis/cost/Latency.h"

#include "analysis/cost/Instructions.h"
#include "analysis/cost/Payoff.h"
#include "analysis/idiom/Effects.h"
#include "analysis/judge/GridCoverage.h"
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

/// A narrow load that every iteration makes, if the loop stores nothing that
/// later loads would have to wait for.
static const Access *findIndependentLoad(const KernelModel &Kernel,
                                         unsigned Number) {
  const Loop &Iteration = Kernel.Loops[Number];
  const Access *Found = nullptr;
  for (const Access &Place : Kernel.Accesses) {
    if (!llvm::is_contained(Place.Loops, Number))
      continue;
    // No load from global memory has to wait for a store to shared memory.
    if (Place.Kind == AccessKind::Store && !isInGlobalMemory(Place) &&
        storageOf(Place) != Storage::Local)
      continue;
    if (Place.Kind != AccessKind::Load ||
        Place.Bytes >= Kernel.Arch->MaxVectorBytes ||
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

/// Whether, under \p Start, each thread may well go round often enough to earn
/// back the division that counts its rounds.
static bool mayBeLong(const KernelModel &Kernel, const Loop &Iteration,
                      const Launch &Start) {
  Substitution Bound = bindLaunch(Kernel, Start);
  const Term Goes = Bound(Iteration.Continues);
  TermPool &Pool = Goes.pool();
  if (Substitution(Iteration.Counter,
                   Pool.constant(Kernel.Arch->Costs.FewestStalledTrips - 1))(
          Goes)
          .is(0))
    return false;
  if (Iteration.Continues.kind() != TermKind::IsNegative)
    return true;
  Substitution First(Iteration.Counter, Pool.constant(0));
  for (const SymbolKind Kind : {SymbolKind::ThreadIdx, SymbolKind::BlockIdx})
    First.bind(Pool.builtin(Kind, 0), Pool.constant(0));
  const Term Length = -Bound(First(Iteration.Continues.operands().front()));
  return !Goes.mentions(Pool.builtin(SymbolKind::BlockIdx, 0)) ||
         !coversLength(Start.Grid[0], Start.Block[0], Length, Start.Guard);
}

static bool isLikelyLong(const KernelModel &Kernel, const Loop &Iteration,
                         Analysis &Unit) {
  // Lists whose lengths are data are mostly short.
  if (mentionsKind(Iteration.Continues, SymbolKind::Data) ||
      Substitution(Iteration.Counter,
                   Unit.terms().constant(Kernel.Arch->Costs.FewestStalledTrips -
                                         1))(Iteration.Continues)
          .is(0))
    return false;
  const ArrayRef<const Launch *> Starts = Unit.launches(*Kernel.Function);
  return Starts.empty() || llvm::any_of(Starts, [&](const Launch *Start) {
           return mayBeLong(Kernel, Iteration, *Start);
         });
}

/// Whether the kernel goes over its row in other loops too. The row then fits
/// a cache, and is seldom long.
static bool isOneOfSeveralPasses(const KernelModel &Kernel,
                                 const Access &Load) {
  return llvm::any_of(Kernel.Accesses, [&](const Access &Other) {
    return !Other.Loops.empty() && Other.Loops != Load.Loops &&
           baseOf(Other.Address.Value) == baseOf(Load.Address.Value);
  });
}

/// Vectors would add up in another order, which an unrolled loop does not.
static bool addsUpFractions(const Stmt *Body) {
  return findNode(Body, [](const Stmt *Node) {
    const auto *Sum = dyn_cast<CompoundAssignOperator>(Node);
    return Sum && Sum->getOpcode() == BO_AddAssign &&
           Sum->getType()->isRealFloatingType();
  });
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
        !isLikelyLong(Kernel, Iteration, Unit) ||
        llvm::any_of(findSweeps(Kernel), [&](const Sweep &Work) {
          return Work.Iteration == &Iteration &&
                 (complementsWideCode(Work, Unit) || isTooShort(Work) ||
                  (!isBoundByOtherWork(Work) &&
                   (!addsUpFractions(Work.code()) ||
                    isOneOfSeveralPasses(Kernel, *Load))));
        }))
      continue;
    Stalled->Load = siteAt(*Load, Iteration.Calls.size());
    Found.push_back(*Stalled);
  }
  return Found;
}

} // namespace cudatidy
