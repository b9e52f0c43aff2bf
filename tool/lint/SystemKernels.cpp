#include "tool/lint/SystemKernels.h"

#include "tool/support/Files.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/ADT/SetVector.h"
#include <set>

using namespace clang;

namespace cudatidy {
namespace {

struct NamedFunctions : DynamicRecursiveASTVisitor {
  llvm::SetVector<const FunctionDecl *> Found;

  void add(const NamedDecl *Named) {
    if (const FunctionDecl *Function = Named->getAsFunction())
      Found.insert(Function);
  }
  bool VisitDeclRefExpr(DeclRefExpr *Name) override {
    add(Name->getDecl());
    return true;
  }
  bool VisitUnresolvedLookupExpr(UnresolvedLookupExpr *Name) override {
    for (const NamedDecl *Candidate : Name->decls())
      add(Candidate->getUnderlyingDecl());
    return true;
  }
};

} // namespace

std::vector<SystemKernel> findSystemKernels(ASTContext &Context,
                                            const Toolkit &Cuda) {
  const SourceManager &Sources = Context.getSourceManager();
  NamedFunctions Named;
  Named.TraverseAST(Context);
  llvm::DenseMap<FileID, bool> Launches;
  std::set<SystemKernel> Found;
  for (const FunctionDecl *Function : Named.Found) {
    const FunctionDecl *Pattern = Function->getTemplateInstantiationPattern();
    const FunctionDecl *Defined =
        (Pattern ? Pattern : Function)->getDefinition();
    // Only the toolkit's and the standard library's headers are precompiled.
    if (!Defined || Defined->isFromASTFile() ||
        !Sources.isInSystemHeader(Defined->getLocation()))
      continue;
    const SourceLocation Place =
        Sources.getExpansionLoc(Defined->getLocation());
    const bool IsKernel = Defined->hasAttr<CUDAGlobalAttr>();
    auto [Known, IsNew] = Launches.try_emplace(Sources.getFileID(Place));
    if (IsNew)
      Known->second = Sources.getBufferData(Known->first).contains("<<<");
    if (!IsKernel && (!Known->second || Defined->hasAttr<CUDADeviceAttr>()))
      continue;
    if (std::string File = realPath(Sources.getFilename(Place));
        !Cuda.holds(File))
      Found.insert({Defined->getNameAsString(), std::move(File), !IsKernel});
  }
  return {Found.begin(), Found.end()};
}

} // namespace cudatidy
