// One piece of source may run in several kernels and instantiations, and be
// called from several places. An edit must suit them all.

#include "analysis/syntax/Syntax.h"
#include "analysis/unit/Analysis.h"
#include "fixits/plan/KernelUses.h"
#include "fixits/vectorize/Legality.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ASTLambda.h"
#include "clang/AST/Attr.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;
using llvm::Error;

namespace cudatidy {

Error checkHolder(const Sweep &Work) {
  for (auto [Depth, Site] : llvm::enumerate(Work.Calls)) {
    const FunctionDecl *Callee = Work.functionAt(Depth + 1);
    if (!Callee || isLambdaCallOperator(Callee) || isLibrary(*Callee))
      return refuse(Site, "the accesses are behind this call, which is not "
                          "that of a plain function");
  }
  if (Work.Calls.empty())
    return Error::success();
  const FunctionDecl &Helper = *Work.holder();
  if (Helper.hasAttr<CUDAHostAttr>() || Helper.isConstexpr())
    return refuse(Helper.getLocation(), "this function also runs on the host");
  if (Work.Threads.Scope == TeamScope::Thread)
    return Error::success();
  if (!Work.Iteration && !Helper.getReturnType()->isVoidType())
    return refuse(Helper.getLocation(),
                  "this function returns a value for each element");
  // Only a function that looks up its own thread is sure to be called by a
  // team.
  const SourceManager &Sources = Helper.getASTContext().getSourceManager();
  if (Helper.getASTContext()
          .Idents.get("__CUDACC_RDC__")
          .hadMacroDefinition() &&
      Helper.isExternallyVisible() && !Helper.isInlined() &&
      !Helper.isTemplateInstantiation())
    return refuse(Helper.getLocation(),
                  "other files can call this function, and count on which "
                  "thread has an element; make it 'static'");
  if (!findNode(Helper.getBody(), readsPlaceInGrid))
    for (const FunctionDecl *Declaration : patternOf(Helper)->redecls())
      if (!Sources.isInMainFile(Declaration->getLocation()))
        return refuse(Declaration->getLocation(),
                      "other files can call this function with a start and a "
                      "step of their own");
  return Error::success();
}

namespace {

/// Walks every chain of calls from a kernel to the edited function.
class UseFinder {
public:
  explicit UseFinder(ArrayRef<const Sweep *> Sweeps)
      : Sweeps(Sweeps), Edited(patternOf(*Sweeps.front()->holder())) {}

  /// A use of the function that is none of the sweeps, or no place.
  SourceLocation findOther(const FunctionDecl &Function) {
    const FunctionDecl *Kernel = Chain.empty() ? &Function : Chain.front();
    if (patternOf(Function) == Edited)
      return llvm::any_of(Sweeps,
                          [&](const Sweep *Work) {
                            return Work->Calls == Calls &&
                                   declaresSameEntity(Work->Kernel->Function,
                                                      Kernel);
                          })
                 ? SourceLocation()
             : Calls.empty() ? Function.getPointOfInstantiation()
                             : Calls.back()->getExprLoc();
    SourceLocation Found;
    Chain.push_back(&Function);
    findNode(Function.getBody(), [&](const Stmt *Node) {
      const FunctionDecl *Callee = calleeOf(Node);
      if (!Callee || llvm::is_contained(Chain, Callee) || !leadsThere(*Callee))
        return false;
      Calls.push_back(cast<Expr>(Node));
      Found = findOther(*Callee);
      Calls.pop_back();
      return Found.isValid();
    });
    Chain.pop_back();
    return Found;
  }

private:
  bool leadsThere(const FunctionDecl &Function) {
    auto [Entry, IsNew] = Leads.try_emplace(&Function);
    if (IsNew)
      Entry->second =
          patternOf(Function) == Edited ||
          findCalledNode(Function.getBody(), [&](const Stmt *Node) {
            return calleeOf(Node) && patternOf(*calleeOf(Node)) == Edited;
          });
    return Entry->second;
  }

  ArrayRef<const Sweep *> Sweeps;
  const FunctionDecl *Edited;
  SmallVector<const FunctionDecl *, 4> Chain;
  CallStack Calls;
  llvm::DenseMap<const FunctionDecl *, bool> Leads;
};

} // namespace

/// Pointers, constructors and destructors lead to a function too, on ways that
/// UseFinder does not walk.
static Error checkOtherWays(ArrayRef<const Sweep *> Sweeps, KernelUses &Uses) {
  for (const Sweep *Work : Sweeps)
    for (size_t Depth = 1; Depth <= Work->Calls.size(); ++Depth)
      for (const KernelUses::Mention &Use :
           Uses.mentionsOf(*Work->functionAt(Depth)))
        if (Work->Threads.Scope != TeamScope::Thread &&
            llvm::none_of(Sweeps, [&](const Sweep *Any) {
              return llvm::is_contained(Any->Calls, Use.Call);
            }))
          return refuse(Use.Name, "the rewrite is not seen to suit this use");
  return Error::success();
}

Error checkEveryUse(ArrayRef<const Sweep *> Sweeps, Analysis &Unit,
                    KernelUses &Uses) {
  const FunctionDecl *Edited = patternOf(*Sweeps.front()->holder());
  bool IsKernel = Sweeps.front()->Calls.empty();
  UseFinder Finder(Sweeps);
  for (const FunctionDecl *Kernel : Unit.kernels()) {
    if (IsKernel && patternOf(*Kernel) != Edited)
      continue;
    if (SourceLocation Other = Finder.findOther(*Kernel); Other.isValid())
      return refuse(Other, IsKernel
                               ? "the rewrite does not suit this instantiation"
                               : "the rewrite does not suit this call");
  }
  return checkOtherWays(Sweeps, Uses);
}

} // namespace cudatidy
