#include "analysis/unit/HostTraces.h"

#include "analysis/syntax/Syntax.h"
#include "analysis/unit/LaunchCodec.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;

namespace cudatidy {

bool overrides(const FunctionDecl &Function, const CXXMethodDecl &Called) {
  const auto *Method = dyn_cast<CXXMethodDecl>(&Function);
  return Method && (declaresSameEntity(Method, &Called) ||
                    llvm::any_of(Method->overridden_methods(),
                                 [&](const CXXMethodDecl *Above) {
                                   return overrides(*Above, Called);
                                 }));
}

/// Any kernel that is named on some way from \p Root may have lost a launch.
void HostTraces::noteCutShort(const FunctionDecl &Root) {
  const std::string Why =
      "'" + Root.getNameAsString() +
      "' is too large or too deep to follow to all its launches";
  auto IsReached = [&](const FunctionDecl &Kernel) {
    CallIndex::Functions Seed;
    Seed.insert(Kernel.getCanonicalDecl());
    return Unit.Index.leadingTo(std::move(Seed))
        .contains(Root.getCanonicalDecl());
  };
  CallIndex::Functions Kernels(llvm::from_range, Unit.Index.kernels());
  // The index does not list the kernels that are only declared.
  for (const FunctionDecl *Host : Unit.Index.leadingToKernels())
    forEachNode<DeclRefExpr>(Host->getBody(), [&](const DeclRefExpr *Name) {
      if (const auto *Named = dyn_cast<FunctionDecl>(Name->getDecl());
          Named && isKernel(*Named) && !Named->getDefinition() &&
          !Unit.Layout.isLibrary(*Named))
        Kernels.insert(Named);
    });
  for (const FunctionDecl *Kernel : Kernels)
    if (IsReached(*Kernel))
      Unseen.push_back({Kernel, Why});
}

bool HostTraces::isListed(const FunctionDecl &Function,
                          ArrayRef<std::string> Symbols) const {
  if (Of != View::Program || Symbols.empty())
    return false;
  return llvm::is_contained(Symbols, Unit.Whole.symbolOf(Function)) ||
         (llvm::is_contained(Symbols, nameOf(Function)) &&
          !Unit.AST.getSourceManager().isInMainFile(
              Function.getDefinition()->getLocation()));
}

/// A function in a header is traced in the files that use it.
bool HostTraces::isSharedWrapper(const FunctionDecl &Function) const {
  return Of == View::Program &&
         llvm::is_contained(Unit.Whole.links().Wrappers,
                            calledName(Function)) &&
         !Unit.AST.getSourceManager().isInMainFile(
             Function.getDefinition()->getLocation());
}

void HostTraces::trace(const FunctionDecl &Root, HostOptions Options,
                       Entered &Reached) {
  Options.Of = Of;
  if (Options.FreeParameters && !Options.Caller)
    FreeRoots.insert(Root.getCanonicalDecl());
  HostResult Result = traceHost(Unit, *Root.getDefinition(), Options);
  Reached.insert_range(Result.Entered);
  if (!Result.CutShort.empty()) {
    IsCutShort = true;
    noteCutShort(Root);
  }
  ServesBothViews &= Result.ServesBothViews;
  Unresolved.insert_range(Result.Unresolved);
  llvm::append_range(Claims, Result.Claims);
  for (Launch &Start : Result.Launches) {
    if (!Start.Kernel)
      for (const FunctionDecl *Kernel : Unit.Index.kernels())
        if (!Start.Kernel &&
            StringRef(Start.KernelSymbol).contains(nameOf(*Kernel)) &&
            mangledName(*Kernel) == Start.KernelSymbol)
          bindToKernel(Start, *Kernel, Unit);
    Launches.push_back(std::move(Start));
  }
}

void HostTraces::traceCallers() {
  for (const FunctionDecl *Callee :
       llvm::concat<const FunctionDecl *const>(Unit.Index.kernels(), Leading))
    for (const LaunchSummary &Summary : Unit.Whole.links().Calls) {
      if (Summary.Kernel != Unit.Whole.symbolOf(*Callee))
        continue;
      std::optional<std::vector<Launch>> Calls =
          readLaunches(Unit, Summary, *Callee);
      if (!Calls && !isKernel(*Callee))
        trace(*Callee, {}, FromHere);
      for (Launch &Made : std::move(Calls).value_or(std::vector<Launch>())) {
        if (isKernel(*Callee))
          Launches.push_back(std::move(Made));
        else
          trace(*Callee, {.Caller = &Made}, FromOthers);
      }
    }
}

/// Starts from the functions that nothing here uses, then from those whose
/// address is taken. A function that is called but was never reached gets
/// arguments of which nothing is known, since its callers choose them.
void HostTraces::traceRoots() {
  const CallIndex &Index = Unit.Index;
  auto Rank = [&](const FunctionDecl &Function) {
    if (Of == View::Local ? Index.users(Function).empty()
                          : !Index.isUsed(Function))
      return 0;
    return Index.isCalled(Function) ? 2 : 1;
  };
  for (const int Round : {0, 1, 2}) {
    if (Round == 2 && Of == View::Program)
      traceOpenFunctions();
    // Callers come after their callees in this list.
    for (const FunctionDecl *Root : llvm::reverse(Leading)) {
      if (Rank(*Root) != Round || FromHere.contains(Root) ||
          isSharedWrapper(*Root) ||
          (Round == 0 ? isListed(*Root, Unit.Whole.links().Closed)
                      : FromOthers.contains(Root)))
        continue;
      trace(*Root, {.FreeParameters = Round < 2}, FromHere);
    }
  }
}

/// Those that can be called with anything, whatever calls of them are seen.
void HostTraces::traceOpenFunctions() {
  for (size_t Known = SIZE_MAX;
       std::exchange(Known, FreeRoots.size()) != FreeRoots.size();)
    for (const FunctionDecl *Root : Leading)
      if (!FreeRoots.contains(Root) &&
          (Unit.Index.isHandedOut(*Root) ||
           isListed(*Root, Unit.Whole.links().Opened) ||
           llvm::any_of(Unresolved, [&](const CXXMethodDecl *Called) {
             return overrides(*Root, *Called);
           })))
        trace(*Root, {}, FromHere);
}

HostTraces::HostTraces(TraceContext &Unit, View Of)
    : Unit(Unit), Of(Of),
      Leading(Of == View::Local ? Unit.Index.leadingToKernels()
                                : Unit.Index.leadingToTargets()) {
  if (Of == View::Program) {
    ServesBothViews = !Unit.Index.hasIndirectWays() &&
                      Unit.Whole.links().Calls.empty() &&
                      Unit.Whole.links().Closed.empty() &&
                      Unit.Whole.links().Opened.empty() &&
                      Unit.Whole.links().Wrappers.empty();
    traceCallers();
  }
  traceRoots();
  ServesBothViews &= Unresolved.empty();
}

} // namespace cudatidy
