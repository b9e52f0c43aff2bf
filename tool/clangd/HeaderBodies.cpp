#include "tool/clangd/HeaderBodies.h"

#include "tool/compile/NvccCompatibility.h"
#include "clang/AST/Decl.h"

using namespace clang;

namespace cudatidy {
namespace {

class HeaderBodySkipper : public ASTConsumer {
  /// Clang has put off the instantiation, so no type or constant awaits it.
  void HandleCXXImplicitFunctionInstantiation(FunctionDecl *Instance) override {
    FunctionDecl *Pattern = Instance->getTemplateInstantiationPattern();
    if (Pattern && Pattern->isFromASTFile() &&
        Pattern->doesThisDeclarationHaveABody() && !Pattern->isConstexpr() &&
        !Pattern->getReturnType()->getContainedDeducedType() &&
        !mayBuildSharedObject(*Pattern))
      Pattern->setHasSkippedBody();
  }
};

} // namespace

std::unique_ptr<ASTConsumer> skipHeaderBodies() {
  return std::make_unique<HeaderBodySkipper>();
}

} // namespace cudatidy
