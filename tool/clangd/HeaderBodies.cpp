#include "tool/clangd/HeaderBodies.h"

#include "tool/compile/NvccCompatibility.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/Sema/Scope.h"
#include "clang/Sema/Sema.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace cudatidy {
namespace {

/// Clang has put off the instantiation, so no type or constant awaits it.
FunctionDecl *skippablePatternOf(const FunctionDecl &Instance) {
  FunctionDecl *Pattern = Instance.getTemplateInstantiationPattern();
  return Pattern && Pattern->isFromASTFile() &&
                 Pattern->doesThisDeclarationHaveABody() &&
                 !Pattern->isConstexpr() &&
                 !Pattern->getReturnType()->getContainedDeducedType() &&
                 !mayBuildSharedObject(*Pattern)
             ? Pattern
             : nullptr;
}

class HeaderBodySkipper : public ASTConsumer {
  void HandleCXXImplicitFunctionInstantiation(FunctionDecl *Instance) override {
    if (FunctionDecl *Pattern = skippablePatternOf(*Instance))
      Pattern->setHasSkippedBody();
  }
};

struct CalleeCollector : DynamicRecursiveASTVisitor {
  llvm::SetVector<FunctionDecl *> Found;

  CalleeCollector() {
    ShouldVisitImplicitCode = ShouldVisitTemplateInstantiations = true;
  }
  bool VisitDeclRefExpr(DeclRefExpr *Name) override {
    return add(Name->getDecl());
  }
  bool VisitMemberExpr(MemberExpr *Name) override {
    return add(Name->getMemberDecl());
  }
  bool VisitCXXConstructExpr(CXXConstructExpr *Made) override {
    add(Made->getConstructor()->getParent()->getDestructor());
    return add(Made->getConstructor());
  }
  bool add(const Decl *Named) {
    if (const auto *Function = dyn_cast_if_present<FunctionDecl>(Named))
      Found.insert(const_cast<FunctionDecl *>(Function->getCanonicalDecl()));
    return true;
  }
};

} // namespace

std::unique_ptr<ASTConsumer> skipHeaderBodies() {
  return std::make_unique<HeaderBodySkipper>();
}

bool restoreHeaderBodies(Sema &Semantics, ArrayRef<const FunctionDecl *> Roots,
                         ArrayRef<const FunctionDecl *> Avoided) {
  // The parser has taken its scope away, in which builtins are declared.
  DiagnosticsEngine &Engine = Semantics.getDiagnostics();
  Scope Outermost(nullptr, Scope::DeclScope, Engine);
  Outermost.setEntity(Semantics.getASTContext().getTranslationUnitDecl());
  const llvm::SaveAndRestore InScope(Semantics.TUScope, &Outermost);
  const bool Suppressed = Engine.getSuppressAllDiagnostics();
  Engine.setSuppressAllDiagnostics(true);

  CalleeCollector Callees;
  for (const FunctionDecl *Function : Avoided)
    Callees.add(Function);
  size_t Next = Callees.Found.size();
  for (const FunctionDecl *Function : Roots)
    Callees.add(Function);
  bool HasRestored = false;
  // The list grows as it is read.
  for (; Next < Callees.Found.size(); ++Next) {
    FunctionDecl *Function = Callees.Found[Next];
    if (FunctionDecl *Pattern = skippablePatternOf(*Function);
        Pattern && Function->hasSkippedBody()) {
      HasRestored = true;
      Pattern->setHasSkippedBody(false);
      Function->setHasSkippedBody(false);
      Function->setWillHaveBody(false);
      Semantics.InstantiateFunctionDefinition(Function->getLocation(), Function,
                                              /*Recursive=*/true);
    }
    if (FunctionDecl *Definition = Function->getDefinition();
        Definition && !maySkipBody(*Definition))
      Callees.TraverseDecl(Definition);
  }
  Engine.setSuppressAllDiagnostics(Suppressed);
  return HasRestored;
}

} // namespace cudatidy
