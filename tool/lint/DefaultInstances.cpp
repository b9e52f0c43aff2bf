#include "tool/lint/DefaultInstances.h"

#include "clang/AST/Attr.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/Sema/Sema.h"
#include "clang/Sema/TemplateDeduction.h"

using namespace clang;

namespace cudatidy {

static void instantiate(Sema &Semantics, FunctionTemplateDecl &Kernel) {
  FunctionDecl *Instance = nullptr;
  sema::TemplateDeductionInfo Info(Kernel.getLocation());
  if (Semantics.DeduceTemplateArguments(&Kernel, nullptr, Instance, Info,
                                        /*IsAddressOfFunction=*/true) !=
      TemplateDeductionResult::Success)
    return;
  DiagnosticErrorTrap Errors(Semantics.getDiagnostics());
  Semantics.InstantiateFunctionDefinition(Kernel.getLocation(), Instance,
                                          /*Recursive=*/true);
  // The compiler never sees this instance, so it need not be valid.
  if (Errors.hasErrorOccurred())
    Instance->setBody(nullptr);
}

static void visit(Sema &Semantics, Decl &Declared) {
  if (isa<NamespaceDecl, LinkageSpecDecl>(Declared))
    for (Decl *Member : cast<DeclContext>(Declared).noload_decls())
      visit(Semantics, *Member);
  auto *Generic = dyn_cast<FunctionTemplateDecl>(&Declared);
  if (Generic && !Generic->isInvalidDecl() &&
      Generic->isThisDeclarationADefinition() &&
      Generic->getTemplatedDecl()->hasAttr<CUDAGlobalAttr>() &&
      Generic->specializations().empty() &&
      Generic->getTemplateParameters()->getMinRequiredArguments() == 0 &&
      !Generic->getTemplateParameters()->hasParameterPack())
    instantiate(Semantics, *Generic);
}

void instantiateDefaultKernels(Sema &Semantics) {
  for (Decl *Top : Semantics.getASTContext().getTraversalScope())
    visit(Semantics, *Top);
}

} // namespace cudatidy
