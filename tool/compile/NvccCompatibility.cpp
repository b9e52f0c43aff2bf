#include "tool/compile/NvccCompatibility.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclCXX.h"
#include "clang/Basic/DiagnosticAST.h"
#include "clang/Basic/DiagnosticSema.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Lex/Preprocessor.h"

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

bool mayBuildSharedObject(const Decl &Function) {
  const auto *Constructor = dyn_cast<CXXConstructorDecl>(&Function);
  return isa<CXXDestructorDecl>(Function) ||
         (Constructor && Constructor->param_empty());
}

bool maySkipBody(const Decl &Function) {
  return !mayBuildSharedObject(Function) &&
         Function.getASTContext().getSourceManager().isInSystemHeader(
             Function.getLocation());
}

/// Hands the parser `dim3`, at the same place, ahead of \p Brace.
static void putTypeBefore(Token &Brace, Preprocessor &Reader) {
  auto Later = std::make_unique<Token[]>(1);
  Later[0] = Brace;
  Reader.EnterTokenStream(std::move(Later), 1, /*DisableMacroExpansion=*/true,
                          /*IsReinject=*/true);
  Brace.setKind(tok::identifier);
  Brace.setIdentifierInfo(Reader.getIdentifierInfo("dim3"));
}

void acceptBracedShapes(Preprocessor &Reader,
                        llvm::unique_function<void(const Token &)> Also) {
  Reader.setTokenWatcher([&Reader, Also = std::move(Also), InLaunch = false,
                          StartsShape = false,
                          Depth = 0](const Token &Next) mutable {
    if (Also)
      Also(Next);
    bool LacksType = StartsShape && Next.is(tok::l_brace);
    Depth += Next.isOneOf(tok::l_paren, tok::l_brace) -
             Next.isOneOf(tok::r_paren, tok::r_brace);
    if (Next.isOneOf(tok::lesslessless, tok::greatergreatergreater,
                     tok::semi)) {
      InLaunch = Next.is(tok::lesslessless);
      Depth = 0;
    }
    StartsShape =
        InLaunch && Depth == 0 && Next.isOneOf(tok::lesslessless, tok::comma);
    // The watcher is shown the very token that the parser is about to get.
    if (LacksType && !Reader.isBacktrackEnabled())
      putTypeBefore(const_cast<Token &>(Next), Reader);
  });
}

} // namespace cudatidy
