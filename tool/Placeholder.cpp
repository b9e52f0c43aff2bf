// Lets the program link while analysis/Analysis.cpp does not exist.

#include "analysis/Analysis.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"

using namespace clang;

namespace cudatidy {

struct Analysis::Cache : DynamicRecursiveASTVisitor {
  ASTContext *Context = nullptr;
  std::vector<const FunctionDecl *> Kernels;
  KernelFacts None;
  bool VisitFunctionDecl(FunctionDecl *F) override {
    if (F->hasAttr<CUDAGlobalAttr>() && F->doesThisDeclarationHaveABody() &&
        !F->isTemplated() && !F->isInvalidDecl())
      Kernels.push_back(F);
    return true;
  }
};

Analysis::Analysis(ASTContext &Context, Contracts) : Known(new Cache) {
  Known->Context = &Context;
  Known->ShouldVisitTemplateInstantiations = true;
  Known->TraverseAST(Context);
}
Analysis::~Analysis() = default;
ASTContext &Analysis::context() const { return *Known->Context; }
ArrayRef<const FunctionDecl *> Analysis::kernels() { return Known->Kernels; }
const KernelFacts &Analysis::facts(const FunctionDecl &) { return Known->None; }
ArrayRef<const Launch *> Analysis::launches(const FunctionDecl &) { return {}; }
llvm::json::Object Analysis::exportLaunches() { return {}; }
std::vector<std::string> Analysis::linkableKernels() { return {}; }
llvm::Error Analysis::importLaunches(const llvm::json::Object &) {
  return llvm::Error::success();
}
void Analysis::dump(raw_ostream &) {}

} // namespace cudatidy
