#include "tool/clangd/HeaderBodies.h"

#include "tool/compile/NvccCompatibility.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/Sema/Scope.h"
#include "clang/Sema/Sema.h"
#include "clang/Sema/SemaConsumer.h"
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

/// Stops at a class or a function that the preamble does not have.
struct OwnArgumentFinder : DynamicRecursiveASTVisitor {
  bool VisitTagType(TagType *Type) override {
    return Type->getDecl()->isFromASTFile();
  }
  bool TraverseTemplateArgument(const TemplateArgument &Argument) override {
    if (Argument.getKind() == TemplateArgument::Declaration)
      return Argument.getAsDecl()->isFromASTFile();
    if (Argument.getKind() == TemplateArgument::Template)
      return false;
    return DynamicRecursiveASTVisitor::TraverseTemplateArgument(Argument);
  }
};

/// Whether \p Instance may call host code of the open file, or launch one of
/// its kernels, that its caller does not name.
bool mayLeadBack(const FunctionDecl &Instance) {
  if (Instance.hasAttr<CUDAGlobalAttr>() ||
      (Instance.hasAttr<CUDADeviceAttr>() && !Instance.hasAttr<CUDAHostAttr>()))
    return false;
  for (const DeclContext *Around = &Instance; Around;
       Around = Around->getParent()) {
    const TemplateArgumentList *Arguments = nullptr;
    if (const auto *Function = dyn_cast<FunctionDecl>(Around))
      Arguments = Function->getTemplateSpecializationArgs();
    else if (const auto *Class =
                 dyn_cast<ClassTemplateSpecializationDecl>(Around))
      Arguments = &Class->getTemplateArgs();
    if (Arguments &&
        !OwnArgumentFinder().TraverseTemplateArguments(Arguments->asArray()))
      return true;
  }
  return false;
}

/// The calls between the functions of the open file must all stay in sight.
class HeaderBodySkipper : public SemaConsumer {
  void InitializeSema(Sema &Given) override { Semantics = &Given; }

  void HandleCXXImplicitFunctionInstantiation(FunctionDecl *Instance) override {
    FunctionDecl *Pattern = skippablePatternOf(*Instance);
    if (!Pattern)
      return;
    // This holds for all of its instances.
    Pattern->setHasSkippedBody();
    if (mayLeadBack(*Instance))
      Needed.push_back(Instance);
  }

  void HandleTranslationUnit(ASTContext &) override {
    restoreHeaderBodies(*Semantics, std::exchange(Needed, {}));
  }

  Sema *Semantics = nullptr;
  std::vector<const FunctionDecl *> Needed;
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
