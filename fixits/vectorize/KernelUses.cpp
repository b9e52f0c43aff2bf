#include "fixits/vectorize/KernelUses.h"

#include "fixits/vectorize/Launches.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;

namespace cudatidy {
namespace {

/// Finds the mentions of kernels, other than in queries.
class MentionFinder : public DynamicRecursiveASTVisitor {
public:
  explicit MentionFinder(const SourceManager &Sources) : Sources(Sources) {
    ShouldVisitTemplateInstantiations = true;
  }

  llvm::DenseMap<const Decl *, SmallVector<const Expr *, 1>> Found;

  bool TraverseDecl(Decl *Declaration) override {
    const auto *Function = dyn_cast_or_null<FunctionDecl>(Declaration);
    return !Declaration ||
           Sources.isInSystemHeader(Declaration->getLocation()) ||
           (Function && Function->isDependentContext()) ||
           DynamicRecursiveASTVisitor::TraverseDecl(Declaration);
  }

  bool TraverseCallExpr(CallExpr *Call) override {
    StringRef Name = libraryCallee(Call);
    return Name.starts_with("cudaFunc") || Name.starts_with("cudaOccupancy") ||
           DynamicRecursiveASTVisitor::TraverseCallExpr(Call);
  }

  bool VisitDeclRefExpr(DeclRefExpr *Name) override {
    if (Name->getDecl()->hasAttr<CUDAGlobalAttr>())
      Found[Name->getDecl()->getCanonicalDecl()].push_back(Name);
    return true;
  }

private:
  const SourceManager &Sources;
};

} // namespace

SourceLocation KernelUses::escapeOf(const FunctionDecl &Kernel) {
  if (!Mentions) {
    MentionFinder Finder(Unit.context().getSourceManager());
    Finder.TraverseAST(Unit.context());
    Mentions = std::move(Finder.Found);
  }
  for (const Expr *Name : (*Mentions)[Kernel.getCanonicalDecl()])
    if (llvm::none_of(Unit.launchForms(Kernel), [&](const Launch *Form) {
          const CallExpr *Site = launchSite(*Form);
          return Site &&
                 findNode(Site, [&](const Stmt *Node) { return Node == Name; });
        }))
      return Name->getExprLoc();
  return {};
}

SourceLocation KernelUses::placeOf(const Launch &Form) const {
  const CallExpr *Site = launchSite(Form);
  return Site ? Unit.context().getSourceManager().getSpellingLoc(
                    Site->getRParenLoc())
              : SourceLocation();
}

bool KernelUses::isShared(const Launch &Form) {
  if (!Started) {
    Started.emplace();
    for (const FunctionDecl *Kernel : Unit.kernels())
      for (const Launch *Start : Unit.launchForms(*Kernel))
        (*Started)[placeOf(*Start)].insert(patternOf(*Kernel));
  }
  return launchSite(Form) &&
         llvm::any_of((*Started)[placeOf(Form)], [&](const Decl *Other) {
           return Other != patternOf(*Form.Kernel);
         });
}

} // namespace cudatidy
