#include "fixits/vectorize/Launches.h"

#include "analysis/judge/GridCoverage.h"
#include "analysis/unit/Analysis.h"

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

const CallExpr *launchSite(const Launch &Form) {
  return dyn_cast_or_null<CallExpr>(Form.Calls.empty() ? Form.Expression
                                                       : Form.Calls.front());
}

namespace {

Error checkAllAreSeen(const FunctionDecl &Kernel,
                      ArrayRef<const Launch *> Forms, KernelUses &Uses) {
  StringRef Advice = "; to gain, each launch needs a smaller grid";
  if (Kernel.isExternC())
    return refuse(Kernel.getLocation(),
                  "an extern \"C\" kernel can be launched by name" + Advice);
  if (Forms.empty())
    return refuse(Kernel.getLocation(),
                  "no launch of this kernel is seen" + Advice);
  if (SourceLocation Escape = Uses.escapeOf(Kernel); Escape.isValid())
    return refuse(Escape, "the kernel's address is taken here" + Advice);
  return Error::success();
}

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

bool startsNeutral(const Reduction &Part) {
  if (llvm::is_contained({"min", "max", "&", "|"}, Part.Operation))
    return true;
  const Expr *First = Part.Variable->getInit();
  bool IsNonZero = true;
  return First && Part.Operation != "*" &&
         First->EvaluateAsBooleanCondition(IsNonZero,
                                           Part.Variable->getASTContext()) &&
         !IsNonZero;
}

/// With fewer threads, work outside the loop would be done less often.
Error checkOnlyLoopMatters(const Sweep &Work, const Reductions &Carried) {
  // Each reduction may end in one atomic, if threads without elements add
  // nothing.
  size_t Atomics = llvm::count_if(Carried, startsNeutral);
  bool Reduces = Atomics != 0;
  for (const Access &Place : Work.Kernel->Accesses) {
    if (Place.Kind == AccessKind::Load || Work.contains(Place) ||
        storageOf(Place) == Storage::Local ||
        (Reduces && !isInGlobalMemory(Place)))
      continue;
    if (Place.Kind != AccessKind::Atomic || Atomics == 0)
      return refuse(outermostSite(Place), "the grid would have to shrink, and "
                                          "this may depend on its size");
    --Atomics;
  }
  return Error::success();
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

llvm::Expected<std::vector<GridChange>> planLaunches(const Plan &Rewrite,
                                                     const Reductions &Carried,
                                                     Analysis &Unit,
                                                     KernelUses &Uses) {
  const Sweep &Work = *Rewrite.Work;
  const FunctionDecl &Kernel = *Work.Kernel->Function;
  ArrayRef<const Launch *> Forms = Unit.launchForms(Kernel);
  if (Work.Kind == SweepKind::PerThread)
    if (Error Failure = checkAllAreSeen(Kernel, Forms, Uses))
      return std::move(Failure);
  // Only a loop can test the width as it runs.
  if (Rewrite.TestsBlockWidth && !Work.Iteration)
    return refuse(Kernel.getLocation(),
                  "the kernel counts on blocks of " +
                      Work.Threads.AssumedWidth.str() +
                      " threads, which its launches are not seen to have");
  std::vector<GridChange> Changes;
  if (Work.Threads.Scope != TeamScope::Grid &&
      Work.Kind != SweepKind::PerThread)
    return Changes;

  for (const Launch *Form : Forms) {
    Term Blocks = coveringBlocks(Work, *Form);
    if (!Blocks && holdsAt(*Form, Unit, [&](const Launch &Start) {
          return coveringBlocks(Work, Start) == extentOf(Work, Start);
        }))
      Blocks = extentOf(Work, *Form);
    if (Work.Iteration && (!Blocks || Blocks.is(1)))
      continue;

    if (!Blocks)
      return refuse(
          Form->Location,
          "this launch is not seen to have a thread for every element");
    if (Uses.isShared(*Form))
      return refuse(Form->Location, "other kernels share this launch; to gain, "
                                    "this one needs a smaller grid");
    Changes.push_back({Form, Blocks});
  }
  if (!Changes.empty())
    if (Error Failure = checkOnlyLoopMatters(Work, Carried))
      return std::move(Failure);
  return Changes;
}

} // namespace cudatidy
