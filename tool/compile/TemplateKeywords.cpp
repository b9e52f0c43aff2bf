#include "tool/compile/TemplateKeywords.h"

#include "clang/Basic/DiagnosticParse.h"
#include "clang/Basic/DiagnosticSema.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Lex/Lexer.h"

using namespace clang;

namespace cudatidy {

static bool isAccess(const Token &Next) {
  return Next.isOneOf(tok::period, tok::arrow, tok::coloncolon);
}

static TemplateNames::key_type keyOf(SourceLocation Place,
                                     const SourceManager &Sources) {
  Place = Sources.getSpellingLoc(Place);
  return {Sources.getFilename(Place).str(), Sources.getFileOffset(Place)};
}

void addTemplateName(const Diagnostic &Error, const LangOptions &Language,
                     TemplateNames &Names) {
  // Where `<` could be a comparison, the name is taken for a whole operand.
  if (!llvm::is_contained(
          ArrayRef<unsigned>{diag::err_template_kw_missing,
                             diag::err_missing_dependent_template_keyword,
                             diag::err_ovl_unresolvable,
                             diag::err_bound_member_function},
          Error.getID()))
    return;
  const SourceManager &Sources = Error.getSourceManager();
  auto After = [&](const Token &Last) {
    return Lexer::findNextToken(Last.getLocation(), Sources, Language);
  };
  // The error may point at the scope in front of the name.
  std::optional<Token> Before =
      Lexer::findPreviousToken(Sources.getSpellingLoc(Error.getLocation()),
                               Sources, Language, /*IncludeComments=*/false);
  for (std::optional<Token> Name;
       Before && (Name = After(*Before)) &&
       !Name->isOneOf(tok::l_paren, tok::semi, tok::eof);
       Before = Name)
    if (const std::optional<Token> Next = After(*Name);
        isAccess(*Before) && Name->is(tok::raw_identifier) && Next &&
        Next->is(tok::less))
      Names[keyOf(Before->getLocation(), Sources)] = Name->getRawIdentifier();
}

// The parser looks ahead and goes back, so no token can be put in its way.
// Instead the name is a macro for `template name`, for the length of one token.
llvm::unique_function<void(const Token &)>
supplyTemplateKeywords(Preprocessor &Reader, TemplateNames Names) {
  return [&Reader, Names = std::move(Names),
          Defined = static_cast<IdentifierInfo *>(nullptr)](
             const Token &Next) mutable {
    if (Defined)
      Reader.appendMacroDirective(std::exchange(Defined, nullptr),
                                  new (Reader.getPreprocessorAllocator())
                                      UndefMacroDirective(Next.getLocation()));
    const auto Found =
        !Names.empty() && isAccess(Next)
            ? Names.find(keyOf(Next.getLocation(), Reader.getSourceManager()))
            : Names.end();
    if (Found == Names.end() || Reader.isMacroDefined(Found->second))
      return;
    MacroInfo *Macro = Reader.AllocateMacroInfo(Next.getLocation());
    const MutableArrayRef<Token> Body =
        Macro->allocateTokens(2, Reader.getPreprocessorAllocator());
    for (const auto [Made, Word] : llvm::zip_equal(
             Body, std::array<StringRef, 2>{"template", Found->second})) {
      Made.startToken();
      Reader.CreateString(Word, Made);
      Made.setIdentifierInfo(Reader.getIdentifierInfo(Word));
      Made.setKind(Made.getIdentifierInfo()->getTokenID());
    }
    Macro->setDefinitionEndLoc(Body.back().getLocation());
    Defined = Body.back().getIdentifierInfo();
    Reader.appendDefMacroDirective(Defined, Macro);
  };
}

} // namespace cudatidy
