#include "tool/clangd/HeaderBodies.h"

#include "tool/compile/NvccCompatibility.h"
#include "clang/AST/Attr.h"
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
                 Pattern->hasAttr<CUDADeviceAttr>() &&
                 !Pattern->hasAttr<CUDAHostAttr>() &&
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
  bool add(Decl *Named) {
    if (auto *Function = dyn_cast_if_present<FunctionDecl>(Named))
      Found.insert(Function);
    return true;
  }
};

} // namespace

std::unique_ptr<ASTConsumer> skipHeaderBodies() {
  return std::make_unique<HeaderBodySkipper>();
}

void restoreHeaderBodies(Sema &Semantics,
                         ArrayRef<const FunctionDecl *> Kernels) {
  // The parser has taken its scope away, in which builtins are declared.
  DiagnosticsEngine &Engine = Semantics.getDiagnostics();
  Scope Outermost(nullptr, Scope::DeclScope, Engine);
  Outermost.setEntity(Semantics.getASTContext().getTranslationUnitDecl());
  const llvm::SaveAndRestore InScope(Semantics.TUScope, &Outermost);
  const bool Suppressed = Engine.getSuppressAllDiagnostics();
  Engine.setSuppressAllDiagnostics(true);

  CalleeCollector Callees;
  for (const FunctionDecl *Kernel : Kernels)
    Callees.add(const_cast<FunctionDecl *>(Kernel));
  // The list grows as it is read.
  for (size_t Next = 0; Next < Callees.Found.size(); ++Next) {
    FunctionDecl *Function = Callees.Found[Next];
    if (FunctionDecl *Pattern = skippablePatternOf(*Function);
        Pattern && Function->hasSkippedBody()) {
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
}

} // namespace cudatidy
