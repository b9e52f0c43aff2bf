#include "tool/compile/Leniency.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclCXX.h"
#include "clang/Basic/DiagnosticAST.h"
#include "clang/Basic/DiagnosticSema.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;

namespace cudatidy {

bool isHarmless(unsigned Id) {
  return llvm::is_contained(
      ArrayRef<unsigned>{
          diag::err_asm_invalid_escape, // `%laneid` for `%%laneid`
          diag::err_asm_invalid_input_constraint,
          diag::err_asm_unknown_register_name},
      Id);
}

bool maySkipBody(const Decl &Function) {
  // A `__shared__` object needs these to be seen to be empty.
  const auto *Constructor = dyn_cast<CXXConstructorDecl>(&Function);
  if (isa<CXXDestructorDecl>(Function) ||
      (Constructor && Constructor->param_empty()))
    return false;
  return Function.getASTContext().getSourceManager().isInSystemHeader(
      Function.getLocation());
}

} // namespace cudatidy
