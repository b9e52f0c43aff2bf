// The obligations of the vector fix, in the order in which they are discharged.

#include "fixits/vectorize/Vectorize.h"

#include "analysis/cost/Payoff.h"
#include "analysis/unit/Analysis.h"
#include "fixits/plan/Obligation.h"
#include "fixits/plan/OtherBuilds.h"
#include "fixits/vectorize/Draft.h"
#include "fixits/vectorize/Rounding.h"
#include "clang/AST/ASTContext.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;
using llvm::Error;
using llvm::Expected;

namespace cudatidy {

static Error checkOptions(Draft &Rewrite) {
  const FunctionDecl &Holder = *Rewrite.Work->holder();
  if (Rewrite.Work->largestElement() >= Rewrite.Options.Bytes)
    return refuse(Holder.getLocation(),
                  "the option VectorBytes leaves room for only one element");
  if (!Holder.getASTContext().getLangOpts().CPlusPlus11)
    return refuse(Holder.getLocation(), "the rewrite needs C++11");
  return Error::success();
}

static Error readShape(Draft &Rewrite) {
  if (Error Failure = checkEffects(*Rewrite.Work))
    return Failure;
  if (Error Failure =
          readSweep(*Rewrite.Work, Rewrite.Syntax).moveInto(Rewrite.Shape))
    return Failure;
  return checkBody(*Rewrite.Work, Rewrite.Shape, Rewrite.Syntax,
                   Rewrite.Source);
}

/// What the rewrite replaces, and all that the body does, is as this build
/// shows it.
static Error checkOtherBuilds(Draft &Rewrite) {
  const Sweep &Work = *Rewrite.Work;
  Statements Dropped{Rewrite.Shape.Loop, Rewrite.Shape.Guard};
  for (const StreamPlan &Array : Rewrite.Streams)
    if (Array.Packed)
      llvm::append_range(Dropped, Array.Uses);
  llvm::erase(Dropped, nullptr);
  for (const Stmt *Node : Dropped)
    if (const SourceLocation Twin =
            findMacroTwin(isa<ArraySubscriptExpr>(Node) ? Node->getEndLoc()
                                                        : Node->getBeginLoc(),
                          Rewrite.Unit.context(), Rewrite.Uses.text());
        Twin.isValid())
      return refuse(Twin, "the rewrite replaces a use of this macro, which "
                          "means something else in another build");
  return checkNoHiddenWork(Rewrite.Shape.Body, *Work.Kernel->Function, {});
}

/// Only loops that are unrolled in full can index an array in registers.
static Error checkLocalArrays(Draft &Rewrite) {
  const Sweep &Work = *Rewrite.Work;
  if (!Work.Iteration || Rewrite.hasNoRemainder())
    return Error::success();
  for (const Access *Operand : Work.Operands)
    if (storageOf(*Operand) == Storage::Local &&
        dependsOn(Operand->Address.Value, Work.Iteration->Counter))
      return refuse(
          Work.siteOf(*Operand),
          "with vectors, this array could not stay out of local memory");
  return Error::success();
}

/// The work may move between threads.
static Error planMove(Draft &Rewrite) {
  const Sweep &Work = *Rewrite.Work;
  if (Work.Threads.Scope == TeamScope::Thread)
    return Error::success();
  if (Error Failure = findReductions(Work, Rewrite.Shape, Rewrite.Syntax)
                          .moveInto(Rewrite.Carried))
    return Failure;
  // In a tile, the rank that is added to its start goes with it.
  Statements Gone(Rewrite.TileSums.begin(), Rewrite.TileSums.end());
  if (Rewrite.Shape.CountsTiles)
    llvm::append_range(Gone, removedBy(Rewrite));
  return checkUniformity(Work, Rewrite.Shape, Rewrite.Syntax, Rewrite.Carried,
                         Gone);
}

static Error planBarriers(Draft &Rewrite) {
  if (Rewrite.Work->Kind != SweepKind::Strided)
    return Error::success();
  return orderOwners(*Rewrite.Work, Rewrite.Syntax, Rewrite.Source)
      .moveInto(Rewrite.Barriers);
}

static Error planGrids(Draft &Rewrite) {
  Rewrite.TestsBlockWidth = !hasAssumedWidth(*Rewrite.Work, Rewrite.Unit);
  Rewrite.TestsWholeTeams = !hasWholeTeams(Rewrite, Rewrite.Unit);
  return planLaunches(Rewrite, Rewrite.Carried, Rewrite.Unit, Rewrite.Uses)
      .moveInto(Rewrite.Launches);
}

/// A kernel that its grid may bound gains a length, so that a launch which
/// still has the old grid does not compile.
static Error planLength(Draft &Rewrite) {
  const Sweep &Work = *Rewrite.Work;
  if (Work.Kind != SweepKind::PerThread ||
      (Rewrite.Shape.End && !Rewrite.CountsThreads))
    return Error::success();
  const FunctionDecl &Kernel = *Work.Kernel->Function;
  if (!Work.Calls.empty())
    return refuse(Work.Calls.back(),
                  "the grid may bound the elements of this call");
  if (Rewrite.Uses.hasNamesake(Kernel))
    return refuse(Kernel.getLocation(),
                  "the kernel needs a length parameter, with which it may take "
                  "the launches of another of its name");
  const SourceManager &Sources = Kernel.getASTContext().getSourceManager();
  for (const FunctionDecl *Declaration : patternOf(Kernel)->redecls())
    if (!Sources.isInMainFile(Declaration->getLocation()))
      return refuse(Declaration->getLocation(),
                    "the kernel needs a length parameter, and other files can "
                    "see this declaration");
  Rewrite.LengthParameter = Rewrite.Shape.End
                                ? Rewrite.Names.take({"threads", "launched"})
                                : Rewrite.Names.take({"count", "length"});
  return Error::success();
}

static Error checkBits(Draft &Rewrite) {
  return checkRounding(Rewrite, Rewrite.Carried);
}

static constexpr Obligation<Draft> VectorObligations[] = {
    {checkOptions},
    {readShape},
    {checkIndices},
    {planStreams},
    {checkOtherBuilds},
    {checkLoans},
    {dropUnneeded},
    {planTiles},
    {planSharedQuotient},
    {planOverlap},
    {planWholeRun},
    {checkLocalArrays},
    {planMove},
    {planBarriers},
    {checkUnrolled},
    {planGrids},
    {planLength},
    {checkBits, /*IsWaivable=*/true},
    {checkOverlapIsTested, /*IsWaivable=*/true},
};

static Expected<Edits> printAll(Draft &Rewrite) {
  HelperUse Shared(Rewrite, Rewrite.Uses.text());
  Edits Own = printKernel(Rewrite, Shared);
  llvm::append_range(Own, Rewrite.Barriers);
  for (const GridChange &Change : Rewrite.Launches) {
    Expected<Edits> Changes = rewriteLaunch(Change, Rewrite, Shared);
    if (!Changes)
      return Changes;
    llvm::append_range(Own, *Changes);
  }
  Expected<Edits> All = Shared.define();
  if (!All)
    return All;
  llvm::append_range(*All, Own);
  if (Error Failure = Rewrite.Source.takeError())
    return std::move(Failure);
  return All;
}

static Error merge(const SourceEdit &Change, Edits &All) {
  if (llvm::is_contained(All, Change))
    return Error::success();
  for (const SourceEdit &Other : All) {
    bool BothInsert = Other.Begin == Other.End && Change.Begin == Change.End;
    if (BothInsert ? Other.Begin == Change.Begin
                   : Other.Begin < Change.End && Change.Begin < Other.End)
      return refuse(Change.Begin,
                    "the instantiations need different edits here");
  }
  All.push_back(Change);
  return Error::success();
}

/// \p Work in a model that has a flow, and the values of the helpers around it.
static Expected<Sweep> inDetail(const Sweep &Work, Analysis &Unit) {
  auto FirstAccess = [](const Sweep &Any) {
    return Any.Streams.front().Accesses.front() - Any.Kernel->Accesses.data();
  };
  for (Sweep &Again :
       likelySweeps(Unit.model(*Work.Kernel->Function, Work.Calls), Unit))
    if (Again.Kind == Work.Kind && Again.Calls == Work.Calls &&
        FirstAccess(Again) == FirstAccess(Work))
      return std::move(Again);
  return refuse(
      Work.Kernel->Function->getLocation(),
      "code that this build leaves out changes what the accesses are");
}

unsigned vectorBytesOf(const Sweep &Work, unsigned Most) {
  // What only a whole number of vectors allows would hold less often.
  const unsigned Widest = Work.target().MaxGlobalBytes;
  const bool IsPlain =
      Work.Threads.Scope != TeamScope::Thread &&
      llvm::none_of(Work.Streams, [&](const Stream &Array) {
        return Array.Wraps || Array.Start.constantPart() % Widest != 0;
      });
  return std::min(Most, IsPlain ? Widest : Work.vectorBytes());
}

Expected<VectorFix> vectorize(ArrayRef<const Sweep *> Sweeps,
                              const Sweep &Reported, Analysis &Unit,
                              KernelUses &Uses,
                              const VectorizeOptions &Options) {
  VectorFix All;
  std::optional<Edits> Barriers;
  for (const Sweep *Work : Sweeps) {
    if (Error Failure = checkHolder(*Work))
      return std::move(Failure);
    Expected<Sweep> Detailed = inDetail(*Work, Unit);
    if (!Detailed)
      return Detailed.takeError();
    Draft Rewrite(*Detailed, Options, Unit, Uses);
    Rewrite.Options.Bytes = vectorBytesOf(Reported, Options.Bytes);
    Expected<Edits> Changes =
        rewrite(Rewrite, VectorObligations, printAll, Options.UnsafeFixes);
    if (!Changes)
      return Changes.takeError();
    // One that a caller has no need of may stand where only some threads come.
    if (std::exchange(Barriers, Rewrite.Barriers).value_or(Rewrite.Barriers) !=
        Rewrite.Barriers)
      return refuse(Work->holder()->getLocation(),
                    "the uses of this function need different barriers");
    for (const SourceEdit &Change : *Changes)
      if (Error Failure = merge(Change, All.Changes))
        return std::move(Failure);
    for (const StreamPlan &Array : Rewrite.Streams)
      if (Work == &Reported && Array.Packed)
        All.Widened.push_back(baseOf(Array.Facts->Start));
  }
  if (Error Failure = checkEveryUse(Sweeps, Unit, Uses))
    return std::move(Failure);
  return All;
}

} // namespace cudatidy
