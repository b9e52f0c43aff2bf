#include "fixits/vectorize/Vectorize.h"

#include "analysis/Analysis.h"
#include "analysis/shape/Contraction.h"
#include "fixits/vectorize/Launches.h"
#include "fixits/vectorize/Legality.h"
#include "clang/AST/ASTContext.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;
using llvm::Error;
using llvm::Expected;

namespace cudatidy {

static Error checkKind(const Sweep &Work) {
  const Access &First = *Work.Streams.front().Accesses.front();
  if (Work.Kind == SweepKind::WrittenOut)
    return refuse(outermostSite(First), "the accesses are written out; as a "
                                        "loop they could be rewritten");
  if (Work.Iteration && !Work.Iteration->Calls.empty())
    return refuse(Work.Iteration->Calls.front(),
                  "the loop is in a function that is called here");
  if (!Work.Iteration && !First.Calls.empty())
    return refuse(First.Calls.front(),
                  "the array is accessed inside this call");
  if (!Work.Iteration && Work.Threads.Scope != TeamScope::Grid)
    return refuse(Work.Kernel->Function->getLocation(),
                  "a block has one thread for each element of its row; as a "
                  "loop over the row it could be rewritten");
  return Error::success();
}

/// Checks that the work may move between threads, and returns its reductions.
static Expected<Reductions> checkMove(const Plan &Rewrite,
                                      const FunctionSyntax &Syntax) {
  const Sweep &Work = *Rewrite.Work;
  if (Work.Kind == SweepKind::Serial)
    return Reductions();
  Expected<Reductions> Carried = findReductions(Work, Rewrite.Shape, Syntax);
  if (!Carried)
    return Carried;
  if (Error Failure = checkAgreement(Work, Rewrite.Shape, Syntax, *Carried))
    return std::move(Failure);
  if (Error Failure = checkOwnership(Work, Syntax))
    return std::move(Failure);
  return Carried;
}

static Error checkRounding(const Plan &Rewrite, const Reductions &Carried) {
  StringRef Advice = ", so the result may round differently; --unsafe-fixes "
                     "allows that";
  for (const Reduction &Part : Carried)
    if (Part.Rounds)
      return refuse(Part.Update, "'" + Part.Variable->getName() +
                                     "' would take its elements in another "
                                     "order" +
                                     Advice);
  // A loop that strides has had such a product moved out of it all along.
  if (Rewrite.Work->Kind == SweepKind::Strided)
    return Error::success();
  if (const Expr *Product = findSharedProduct(*Rewrite.Work->Kernel->Function,
                                              Rewrite.Shape.Index))
    return refuse(Product, "nvcc would no longer fuse this product with the "
                           "sum that it is part of" +
                               Advice);
  return Error::success();
}

/// A kernel that only its grid bounds gains a length, so that a launch which
/// still has the old grid does not compile.
static Error addLength(Plan &Rewrite, FreshNames &Names) {
  const FunctionDecl &Kernel = *Rewrite.Work->Kernel->Function;
  const SourceManager &Sources = Kernel.getASTContext().getSourceManager();
  for (const FunctionDecl *Declaration : patternOf(Kernel)->redecls())
    if (!Sources.isInMainFile(Declaration->getLocation()))
      return refuse(Declaration->getLocation(),
                    "the kernel needs a length parameter, and other files can "
                    "see this declaration");
  Rewrite.LengthParameter = Names.take({"count", "length"});
  return Error::success();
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

static Expected<Plan> planSweep(const Sweep &Work, const FunctionSyntax &Syntax,
                                SourceText &Source) {
  if (Error Failure = checkKind(Work))
    return std::move(Failure);
  if (Error Failure = checkEffects(Work, Syntax))
    return std::move(Failure);
  Expected<Outline> Shape = outlineSweep(Work, Syntax);
  if (!Shape)
    return Shape.takeError();
  Plan Rewrite{&Work, std::move(*Shape)};
  if (Error Failure = checkBody(Work, Rewrite.Shape, Syntax, Source))
    return std::move(Failure);
  if (Error Failure = planStreams(Rewrite, Syntax, Source))
    return std::move(Failure);
  if (Error Failure = checkLanguage(Rewrite))
    return std::move(Failure);
  return Rewrite;
}

static Expected<Rewritten> rewriteSweep(const Sweep &Work, Analysis &Unit,
                                        const VectorizeOptions &Options) {
  FunctionSyntax Syntax(*Work.Kernel->Function);
  SourceText Source(Unit.context());
  Expected<Plan> Rewrite = planSweep(Work, Syntax, Source);
  if (!Rewrite)
    return Rewrite.takeError();
  Expected<Reductions> Carried = checkMove(*Rewrite, Syntax);
  if (!Carried)
    return Carried.takeError();
  Expected<std::vector<Shrink>> Launches = planLaunches(*Rewrite, Unit);
  if (!Launches)
    return Launches.takeError();
  FreshNames Names(Syntax.function(), Source);
  if (!Rewrite->Shape.End)
    if (Error Failure = addLength(*Rewrite, Names))
      return std::move(Failure);

  Rewritten Result{rewriteKernel(*Rewrite, Syntax, Source, Names)};
  for (const Shrink &Change : *Launches) {
    Expected<Edits> Changes =
        rewriteLaunch(Change, *Rewrite, Options.VectorsPerThread, Source);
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

/// The edit of a template changes the instantiations without the sweep too.
static Error checkEveryInstantiation(ArrayRef<const Sweep *> Sweeps,
                                     Analysis &Unit) {
  const FunctionDecl *Pattern = patternOf(*Sweeps.front()->Kernel->Function);
  for (const FunctionDecl *Kernel : Unit.kernels())
    if (patternOf(*Kernel) == Pattern &&
        llvm::none_of(Sweeps, [&](const Sweep *Work) {
          return Work->Kernel == &Unit.facts(*Kernel);
        }))
      return refuse(Kernel->getPointOfInstantiation(),
                    "the rewrite does not suit this instantiation");
  return Error::success();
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

Expected<Edits> vectorize(ArrayRef<const Sweep *> Sweeps, Analysis &Unit,
                          const VectorizeOptions &Options) {
  Edits All;
  for (const Sweep *Work : Sweeps) {
    Expected<Rewritten> One = rewriteSweep(*Work, Unit, Options);
    if (!One)
      return One.takeError();
    for (const SourceEdit &Change :
         llvm::concat<SourceEdit>(One->Kernel, One->Launches))
      if (Error Failure = merge(Change, All))
        return std::move(Failure);
  }
  if (Error Failure = checkEveryInstantiation(Sweeps, Unit))
    return std::move(Failure);
  return All;
}

} // namespace cudatidy
