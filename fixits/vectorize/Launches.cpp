#include "fixits/vectorize/Launches.h"

#include "analysis/judge/GridCoverage.h"
#include "analysis/trace/machine/Types.h"
#include "analysis/unit/Analysis.h"
#include "fixits/vectorize/LaunchReach.h"
#include "fixits/vectorize/ReductionUses.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;
using llvm::Error;

namespace cudatidy {

Term extentOf(const Sweep &Work, const Launch &Form) {
  return Work.Threads.Scope == TeamScope::Grid ? Form.Grid[Work.Threads.Axis]
                                               : Form.Block[0];
}

namespace {

/// Holds if it does for the formula, or for each way in which the program gets
/// to that launch.
bool holdsAt(const Launch &Form, Analysis &Unit,
             llvm::function_ref<bool(const Launch &)> Holds) {
  auto Reached = llvm::make_filter_range(
      Unit.launches(*Form.Kernel),
      [&](const Launch *Start) { return Start->Location == Form.Location; });
  return Holds(Form) ||
         (!Reached.empty() && llvm::all_of(Reached, [&](const Launch *Start) {
           return Holds(*Start);
         }));
}

Term coveringBlocks(const Sweep &Work, const Launch &Start) {
  Term Blocks = extentOf(Work, Start);
  if (!Work.Length)
    return Work.Iteration ? Term() : Blocks;
  Term Length = bindLaunch(*Work.Kernel, Start)(Work.Length);
  if (Work.Iteration)
    return coveringPart(Blocks, Start.Block[0], Length, Start.Guard);
  Term Groups = Work.Threads.Scope == TeamScope::Grid
                    ? Blocks
                    : Blocks.pool().constant(1);
  return coversLength(Groups, Start.Block[0], Length, Start.Guard) ? Blocks
                                                                   : Term();
}

/// With fewer threads, work outside the loop would be done less often.
Error checkOnlyLoopMatters(const Sweep &Work, const Reductions &Carried) {
  const StringRef Reason =
      "the grid would have to shrink, and this may depend on its size";
  SmallVector<const Stmt *, 2> Atomics;
  for (const Reduction &Part : Carried) {
    const PartUses Uses = followParts(Part, Work);
    if (Uses.Seed)
      return refuse(Uses.Seed, "the grid would have to shrink, and each of its "
                               "threads adds this to '" +
                                   Part.Variable->getName() + "'");
    llvm::append_range(Atomics, Uses.Atomics);
  }
  for (const Access &Place : Work.Kernel->Accesses)
    if (Place.Kind != AccessKind::Load && Place.Kind != AccessKind::Promise &&
        isInGlobalMemory(Place) && !Work.contains(Place) &&
        !llvm::is_contained(Atomics, Place.Expression))
      return refuse(outermostSite(Place), Reason);
  // Such a test may decide nothing but whether the kernel aborts.
  const Term Blocks =
      Work.Threads.Rank.pool().builtin(SymbolKind::GridDim, Work.Threads.Axis);
  // That takes the size out of a folded index, and out of nothing else.
  const Term Block = Blocks.pool().builtin(SymbolKind::BlockIdx, 0);
  Substitution Unfolded;
  Term Folds = Blocks.pool().constant(0);
  for (unsigned Axis = Work.Threads.FoldedAxes - 1; Axis > 0; --Axis)
    Folds = (Folds + Blocks.pool().builtin(SymbolKind::BlockIdx, Axis)) *
            Blocks.pool().builtin(SymbolKind::GridDim, Axis - 1);
  Unfolded.bind(Block, Block - Folds);
  for (Term Test : Work.Kernel->Tests)
    if (Work.Threads.Scope == TeamScope::Grid &&
        (Unfolded(Test).mentions(Blocks) ||
         (Work.Threads.FoldedAxes > 1 &&
          mentionsKind(Unfolded(Test), SymbolKind::GridDim))) &&
        !mentionsKind(Test, SymbolKind::Counter))
      return refuse(
          Work.Kernel->Function->getLocation(),
          "the grid would have to shrink, and the kernel tests its size");
  for (const Effect &Done : Work.Kernel->Effects)
    if (!llvm::is_contained({EffectKind::Barrier, EffectKind::WarpOperation,
                             EffectKind::Volatile, EffectKind::ThreadIndex,
                             EffectKind::LaunchOrder},
                            Done.Kind) &&
        !llvm::is_contained(Atomics, Done.Node) &&
        libraryCallee(Done.Node) != "__assert_fail")
      return refuse(Done.Calls.empty() ? Done.Node : Done.Calls.front(),
                    Reason);
  return Error::success();
}

/// A use of \p Launcher that is no call in this parse, if there may be one.
SourceLocation findOtherCaller(const FunctionDecl &Launcher, KernelUses &Uses) {
  if (const auto Unseen = Uses.unseenPlacesOf(Launcher); !Unseen.empty())
    return Unseen.front();
  for (const KernelUses::Mention &Use : Uses.mentionsOf(Launcher))
    if (!Use.Call)
      return Use.Name->getExprLoc();
  const SourceManager &Sources = Launcher.getASTContext().getSourceManager();
  for (const FunctionDecl *Declaration : Launcher.redecls())
    if (Launcher.isExternallyVisible() &&
        Sources.isInMainFile(Launcher.getLocation()) &&
        !Sources.isInMainFile(Declaration->getLocation()))
      return Declaration->getLocation();
  return {};
}

/// A launch may have the shape that a rewrite counts on only for the arguments
/// that its callers are seen to pass.
Error checkCallersAreSeen(const Launch &Form, Analysis &Unit,
                          KernelUses &Uses) {
  for (const Launch *Start : Unit.launches(*Form.Kernel))
    if (Start->Location == Form.Location)
      for (const Expr *Site : Start->Calls)
        if (const FunctionDecl *Caller = calleeOf(Site))
          if (const SourceLocation Other = findOtherCaller(*Caller, Uses);
              Other.isValid())
            return refuse(Other, "a call that is not seen may come from here, "
                                 "and lead to a launch of another shape");
  return Error::success();
}

/// The part of the shape of \p Form that gives each element a thread in every
/// build and for every caller, or no term.
Term findCoveringBlocks(const Sweep &Work, const Launch &Form, Analysis &Unit,
                        KernelUses &Uses) {
  Term Blocks = coveringBlocks(Work, Form);
  if (!Blocks &&
      holdsAt(Form, Unit,
              [&](const Launch &Start) {
                return coveringBlocks(Work, Start) == extentOf(Work, Start);
              }) &&
      (Work.Iteration ||
       !llvm::errorToBool(checkCallersAreSeen(Form, Unit, Uses))))
    Blocks = extentOf(Work, Form);
  return Work.Iteration || !llvm::errorToBool(checkSizesAreSeen(Form, Uses))
             ? Blocks
             : Term();
}

/// Only a loop can test the width of its block as it runs.
Error checkWidth(const Sweep &Work, Analysis &Unit, KernelUses &Uses) {
  const FunctionDecl &Kernel = *Work.Kernel->Function;
  const Term Width = Work.Threads.AssumedWidth;
  if (!Width)
    return Error::success();
  const std::string Reason =
      "the kernel counts on blocks of " + Width.str() +
      " threads, which its launches are not seen to have";
  if (!hasAssumedWidth(Work, Unit))
    return Work.Iteration ? Error::success()
                          : refuse(Kernel.getLocation(), Reason);
  if (const SourceLocation Unseen = Uses.findUnseenUse(Kernel);
      Unseen.isValid())
    return refuse(Unseen, Reason);
  for (const Launch *Form : Unit.launchForms(Kernel))
    if (Form->Block[0] != Width)
      if (Error Failure = checkCallersAreSeen(*Form, Unit, Uses))
        return Failure;
  return Error::success();
}

/// The helper gets `limit + 1LL` for `i <= limit`. A launch that is seen to
/// cover the elements shows that this does not wrap around; the types must
/// otherwise.
bool mayWrapPastLimit(const Cutoff &End, const ASTContext &Context) {
  const QualType Limit = End.Limit->IgnoreParenImpCasts()->getType();
  return End.Inclusive &&
         (Context.getIntWidth(Limit) > Context.getIntWidth(Context.IntTy) ||
          (Limit->isSignedIntegerType() &&
           End.Test->getLHS()->getType()->isUnsignedIntegerType()));
}

} // namespace

bool hasAssumedWidth(const Sweep &Work, Analysis &Unit) {
  Term Width = Work.Threads.AssumedWidth;
  ArrayRef<const Launch *> Forms = Unit.launchForms(*Work.Kernel->Function);
  return !Width ||
         (!Forms.empty() && llvm::all_of(Forms, [&](const Launch *Form) {
           return holdsAt(*Form, Unit, [&](const Launch &Start) {
             return Start.Block[0] == Width;
           });
         }));
}

/// Cooperative groups only make tiles of a block that they divide evenly.
static bool isRankInTile(const Expr *First) {
  const auto *Call = dyn_cast_if_present<CallExpr>(
      First ? First->IgnoreParenImpCasts() : nullptr);
  return Call && Call->getDirectCallee() &&
         topNamespaceOf(*Call->getDirectCallee()) == "cooperative_groups";
}

bool hasWholeTeams(const Plan &Rewrite, Analysis &Unit) {
  const Sweep &Work = *Rewrite.Work;
  ArrayRef<const Launch *> Forms = Unit.launchForms(*Work.Kernel->Function);
  return Work.Threads.Scope != TeamScope::Warp ||
         isRankInTile(Rewrite.Shape.First) ||
         (!Forms.empty() && llvm::all_of(Forms, [&](const Launch *Form) {
           return floorMod(Form->Block[0], Work.Threads.Size).is(0);
         }));
}

llvm::Expected<std::vector<GridChange>> planLaunches(Plan &Rewrite,
                                                     const Reductions &Carried,
                                                     Analysis &Unit,
                                                     KernelUses &Uses) {
  const Sweep &Work = *Rewrite.Work;
  const FunctionDecl &Kernel = *Work.Kernel->Function;
  if (Error Failure = checkUsesAreSeen(Work, Uses))
    return Failure;
  if (Error Failure = checkWidth(Work, Unit, Uses))
    return Failure;
  std::vector<GridChange> Changes;
  if (Work.Threads.Scope != TeamScope::Grid &&
      Work.Kind != SweepKind::PerThread)
    return Changes;
  // The helper goes on to the bound, where the original stops with its grid. So
  // unless each launch reaches the bound, it is told how many threads that had.
  Rewrite.CountsThreads = !Work.Iteration && !Work.Length && Rewrite.Shape.End;
  for (const Launch *Form : Unit.launchForms(Kernel)) {
    Term Blocks = findCoveringBlocks(Work, *Form, Unit, Uses);
    if (Work.Iteration && (!Blocks || Blocks.is(1)))
      continue;
    if (!Blocks) {
      if (Work.Threads.AssumedWidth)
        if (Error Failure = checkSizesAreSeen(*Form, Uses))
          return Failure;
      Rewrite.CountsThreads = true;
      Blocks = extentOf(Work, *Form);
    }
    const BlockCount Written = findBlockCount(Work, *Form, Blocks, Uses);
    // A large array reaches the limit of a grid that has one, divided or not.
    if (!Written.Value && Blocks != extentOf(Work, *Form))
      continue;
    if (Error Failure = checkReach(Work, *Form, Uses))
      return Failure;
    Changes.push_back({Form, Blocks, Written});
  }
  if (Changes.empty())
    return Changes;
  if (Error Failure = checkAnyGridSuits(Work, Uses))
    return Failure;
  if (Error Failure = checkOnlyLoopMatters(Work, Carried))
    return Failure;
  if (Rewrite.CountsThreads && Rewrite.Shape.End &&
      mayWrapPastLimit(*Rewrite.Shape.End, Kernel.getASTContext()))
    return refuse(Rewrite.Shape.End->Test,
                  "this test may let every index pass; compare with '<'");
  return Changes;
}

} // namespace cudatidy
