#include "fixits/vectorize/Vectorize.h"

#include "analysis/unit/Analysis.h"
#include "fixits/vectorize/Launches.h"
#include "fixits/vectorize/Legality.h"
#include "fixits/vectorize/Rounding.h"
#include "clang/AST/ASTContext.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/Support/Regex.h"

using namespace clang;
using llvm::Error;
using llvm::Expected;

namespace cudatidy {

/// Checks that the work may move between threads, and returns its reductions.
static Expected<Reductions> checkMove(const Plan &Rewrite,
                                      const FunctionSyntax &Syntax) {
  const Sweep &Work = *Rewrite.Work;
  if (Work.Threads.Scope == TeamScope::Thread)
    return Reductions();
  Expected<Reductions> Carried = findReductions(Work, Rewrite.Shape, Syntax);
  if (!Carried)
    return Carried;
  if (Error Failure = checkUniformity(Work, Rewrite.Shape, *Carried))
    return std::move(Failure);

  return Carried;
}

/// A kernel that only its grid bounds gains a length, so that a launch which
/// still has the old grid does not compile.
static Error addLength(Plan &Rewrite, FreshNames &Names) {
  const FunctionDecl &Kernel = *Rewrite.Work->Kernel->Function;
  if (!Rewrite.Work->Calls.empty())
    return refuse(Rewrite.Work->Calls.back(),
                  "nothing but the grid bounds the elements of this call");
  const SourceManager &Sources = Kernel.getASTContext().getSourceManager();
  for (const FunctionDecl *Declaration : patternOf(Kernel)->redecls())
    if (!Sources.isInMainFile(Declaration->getLocation()))
      return refuse(Declaration->getLocation(),
                    "the kernel needs a length parameter, and other files can "
                    "see this declaration");
  Rewrite.LengthParameter = Names.take({"count", "length"});
  return Error::success();
}

/// Only loops that are unrolled in full can index an array in registers.
static Error checkLocalArrays(const Plan &Rewrite) {
  const Sweep &Work = *Rewrite.Work;
  if (!Work.Iteration || Rewrite.hasNoRemainder())
    return Error::success();
  for (const Access *Operand : Work.Operands)
    if (storageOf(*Operand) == Storage::Local &&
        dependsOn(Operand->Address.Value, Work.Iteration->Counter))
      return refuse(Work.siteOf(*Operand), "this array would move from "
                                           "registers to local memory");
  return Error::success();
}

/// Removes the pointers that only served to name an array a second time, since
/// nvcc warns of a variable that is never used.
static Edits dropAliases(const Plan &Rewrite, const SourceEdit &NewCode,
                         const FunctionSyntax &Syntax, SourceText &Source) {
  Edits Removals;
  Span Whole = Source.span(Syntax.body());
  for (const StreamPlan &Array : Rewrite.Streams)
    for (const Expr *Use : Array.Uses) {
      const VarDecl *Alias =
          variableOf(findNode(Use, llvm::IsaPred<DeclRefExpr>));
      const DeclStmt *Declaration = Syntax.declaration(Alias);
      if (!Declaration || !Declaration->isSingleDecl() ||
          !isPureDeclaration(Declaration, Rewrite.Shape, Syntax) ||
          !Source.find(Declaration->getSourceRange()) ||
          !isa<CompoundStmt>(Syntax.parent(Declaration)) ||
          !isOnlyInBody(Alias, Rewrite.Shape, Syntax))
        continue;
      Span Old = Source.span(Declaration);
      if (Old.End > NewCode.Begin ||
          Source.countWord({Whole.Begin, NewCode.Begin}, Alias->getName()) +
                  Source.countWord({NewCode.End, Whole.End},
                                   Alias->getName()) !=
              1 ||
          llvm::Regex("(^|[^[:alnum:]_])" +
                      llvm::Regex::escape(Alias->getName()) + "[^[:alnum:]_]")
              .match(NewCode.Text))
        continue;
      StringRef Rest = Source.text({Old.End, NewCode.Begin});
      Removals.push_back(
          {Old.Begin,
           Old.End.getLocWithOffset(Rest.size() - Rest.ltrim().size()), ""});
    }
  return Removals;
}

static Error checkLanguage(const Plan &Rewrite) {
  const FunctionDecl &Kernel = *Rewrite.Work->Kernel->Function;
  const LangOptions &Language = Kernel.getASTContext().getLangOpts();
  bool OneType = llvm::all_of(Rewrite.Streams, [&](const StreamPlan &Array) {
    return Array.Type.Spelling == Rewrite.Streams.front().Type.Spelling;
  });
  if (OneType ? Language.CPlusPlus11 : Language.CPlusPlus14)
    return Error::success();
  return refuse(Kernel.getLocation(),
                Twine("the rewrite needs C++") + (OneType ? "11" : "14"));
}

namespace {

/// The edits for one kernel or instantiation.
struct Rewritten {
  Edits Kernel;
  Edits Launches;
};

} // namespace

static Expected<Plan> planSweep(const Sweep &Work,
                                const VectorizeOptions &Options,
                                const FunctionSyntax &Syntax,
                                SourceText &Source) {
  if (Work.largestElement() >= Options.Bytes)
    return refuse(Work.holder()->getLocation(),
                  "the option VectorBytes leaves room for only one element");
  if (Error Failure = checkEffects(Work))
    return std::move(Failure);
  Expected<SweepSyntax> Shape = readSweep(Work, Syntax);
  if (!Shape)
    return Shape.takeError();
  Plan Rewrite{&Work, Options, std::move(*Shape)};
  if (Error Failure = checkBody(Work, Rewrite.Shape, Syntax, Source))
    return std::move(Failure);
  if (Error Failure = planStreams(Rewrite, Syntax, Source))
    return std::move(Failure);
  if (Error Failure = checkLocalArrays(Rewrite))
    return std::move(Failure);
  if (Error Failure = checkLanguage(Rewrite))
    return std::move(Failure);
  return Rewrite;
}

static Expected<Rewritten> rewriteSweep(const Sweep &Work, Analysis &Unit,
                                        KernelUses &Uses,
                                        const VectorizeOptions &Options) {
  FunctionSyntax Syntax(*Work.holder());
  SourceText Source(Unit.context());
  Expected<Plan> Rewrite = planSweep(Work, Options, Syntax, Source);
  if (!Rewrite)
    return Rewrite.takeError();
  Expected<Reductions> Carried = checkMove(*Rewrite, Syntax);
  if (!Carried)
    return Carried.takeError();
  Expected<Edits> Barriers = Work.Kind == SweepKind::Strided
                                 ? orderOwners(Work, Syntax, Source)
                                 : Edits();
  if (!Barriers)
    return Barriers.takeError();
  Rewrite->TestsBlockWidth = !hasAssumedWidth(Work, Unit);
  Expected<std::vector<GridChange>> Launches =
      planLaunches(*Rewrite, *Carried, Unit, Uses);
  if (!Launches)
    return Launches.takeError();
  FreshNames Names(Syntax.function(), Source, Uses.text());
  if (Work.Kind == SweepKind::PerThread && !Rewrite->Shape.End)
    if (Error Failure = addLength(*Rewrite, Names))
      return std::move(Failure);

  Rewritten Result{(Rewrite->isRun() ? rewriteRun : rewriteKernel)(
      *Rewrite, Syntax, Source, Names)};
  llvm::append_range(Result.Kernel, dropAliases(*Rewrite, Result.Kernel.front(),
                                                Syntax, Source));
  llvm::append_range(Result.Kernel, *Barriers);
  for (const GridChange &Change : *Launches) {
    Expected<Edits> Changes = rewriteLaunch(Change, *Rewrite, Source);
    if (!Changes)
      return Changes.takeError();
    llvm::append_range(Result.Launches, *Changes);
  }
  if (Error Failure = Source.takeError())
    return std::move(Failure);
  // Last, so that the option is suggested only where it yields a fix.
  if (!Options.UnsafeFixes)
    if (Error Failure = checkRounding(*Rewrite, *Carried))
      return std::move(Failure);
  return Result;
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
       findSweeps(Unit.model(*Work.Kernel->Function, Work.Calls)))
    if (Again.Kind == Work.Kind && Again.Calls == Work.Calls &&
        FirstAccess(Again) == FirstAccess(Work))
      return std::move(Again);
  return refuse(
      Work.Kernel->Function->getLocation(),
      "code that this build leaves out changes what the accesses are");
}

Expected<Edits> vectorize(ArrayRef<const Sweep *> Sweeps, Analysis &Unit,
                          KernelUses &Uses, const VectorizeOptions &Options) {
  Edits All;
  for (const Sweep *Work : Sweeps) {
    if (Error Failure = checkHolder(*Work))
      return std::move(Failure);
    Expected<Sweep> Detailed = inDetail(*Work, Unit);
    if (!Detailed)
      return Detailed.takeError();
    Expected<Rewritten> One = rewriteSweep(*Detailed, Unit, Uses, Options);
    if (!One)
      return One.takeError();
    for (const SourceEdit &Change :
         llvm::concat<SourceEdit>(One->Kernel, One->Launches))
      if (Error Failure = merge(Change, All))
        return std::move(Failure);
  }
  if (Error Failure = checkEveryUse(Sweeps, Unit))
    return std::move(Failure);
  return All;
}

} // namespace cudatidy
