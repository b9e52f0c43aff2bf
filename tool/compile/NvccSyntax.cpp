#include "tool/compile/NvccSyntax.h"

#include "clang/Basic/LangOptions.h"
#include "clang/Lex/Lexer.h"
#include <vector>

using namespace clang;

namespace cudatidy {
namespace {

/// Three angle brackets in a row, with nothing but blanks between them.
struct Chevron {
  size_t Begin;
  size_t End;
};

std::optional<Chevron> chevronAt(StringRef Source, size_t Begin, char Angle) {
  size_t End = Begin;
  for (int Count = 0; Count < 3; ++Count) {
    if (Count > 0)
      End = Source.find_first_not_of(" \t", End);
    if (End >= Source.size() || Source[End] != Angle)
      return std::nullopt;
    ++End;
  }
  return Chevron{Begin, End};
}

bool mayHaveSplitChevron(StringRef Source) {
  for (size_t At = Source.find('<'); At != StringRef::npos;
       At = Source.find('<', At + 1))
    if (chevronAt(Source, At, '<'))
      return true;
  return false;
}

/// Calls \p Visit with each token of \p Source and its offset.
void forEachToken(const std::string &Source,
                  llvm::function_ref<void(const Token &, size_t)> Visit) {
  LangOptions Language;
  Language.CPlusPlus = Language.CPlusPlus11 = Language.CPlusPlus14 = true;
  Language.LineComment = Language.RawStringLiterals = true;
  const char *Start = Source.c_str();
  Lexer Tokens(SourceLocation(), Language, Start, Start, Start + Source.size());

  Token Next;
  for (Tokens.LexFromRawLexer(Next); Next.isNot(tok::eof);
       Tokens.LexFromRawLexer(Next))
    Visit(Next, Tokens.getCurrentBufferOffset() - Next.getLength());
}

StringRef wordOf(const Token &Next) {
  return Next.is(tok::raw_identifier) ? Next.getRawIdentifier() : "";
}

std::vector<Chevron> findChevrons(const std::string &Source) {
  std::vector<Chevron> Found;
  bool InLaunch = false;
  bool AfterOperator = false;
  forEachToken(Source, [&](const Token &Next, size_t Begin) {
    std::optional<Chevron> Here =
        chevronAt(Source, Begin, InLaunch ? '>' : '<');
    // `operator<< <T>` opens no launch, and `a<b<c<d> > >::e` closes none.
    if (Here &&
        (InLaunch ? StringRef(Source).substr(Here->End).ltrim().starts_with("(")
                  : !AfterOperator)) {
      Found.push_back(*Here);
      InLaunch = !InLaunch;
    }
    InLaunch = InLaunch && Next.isNot(tok::semi);
    AfterOperator = wordOf(Next) == "operator";
  });
  return Found;
}

void joinChevrons(std::string &Source) {
  if (!mayHaveSplitChevron(Source))
    return;
  // The blanks move outwards, so that an edit of an argument stays inside.
  for (auto [Begin, End] : findChevrons(Source)) {
    std::string Blanks(End - Begin - 3, ' ');
    Source.replace(Begin, End - Begin,
                   Source[Begin] == '<' ? Blanks + "<<<" : ">>>" + Blanks);
  }
}

/// A comma takes the place of the blank in `"r"(a) "l"(b)`.
void separateAsmOperands(std::string &Source) {
  if (!StringRef(Source).contains("asm"))
    return;
  std::vector<size_t> Commas;
  bool InOperands = false;
  bool InAsm = false;
  bool AfterOperand = false;
  int Depth = 0;
  forEachToken(Source, [&](const Token &Next, size_t Begin) {
    if (llvm::is_contained({"asm", "__asm", "__asm__"}, wordOf(Next))) {
      InAsm = true;
      Depth = 0;
    }
    if (AfterOperand && Next.is(tok::string_literal) &&
        StringRef(" \t").contains(Source[Begin - 1]))
      Commas.push_back(Begin - 1);
    Depth += Next.is(tok::l_paren) - Next.is(tok::r_paren);
    InAsm = InAsm && (Depth > 0 || Next.is(tok::raw_identifier));
    InOperands =
        InAsm && (InOperands || Next.isOneOf(tok::colon, tok::coloncolon));
    AfterOperand = InOperands && Depth == 1 && Next.is(tok::r_paren);
  });
  for (size_t Blank : Commas)
    Source[Blank] = ',';
}

} // namespace

void respellForClang(std::string &Source) {
  joinChevrons(Source);
  separateAsmOperands(Source);
}

} // namespace cudatidy
