#include "tool/compile/Chevrons.h"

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
    if (End >= Source.size() || Source[End++] != Angle)
      return std::nullopt;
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

/// The chevrons of launches, outside comments and literals.
std::vector<Chevron> findChevrons(const std::string &Source) {
  LangOptions Language;
  Language.CPlusPlus = Language.CPlusPlus11 = Language.CPlusPlus14 = true;
  Language.LineComment = Language.RawStringLiterals = true;
  const char *Start = Source.c_str();
  Lexer Tokens(SourceLocation(), Language, Start, Start, Start + Source.size());

  std::vector<Chevron> Found;
  bool InLaunch = false;
  bool AfterOperator = false;
  Token Next;
  for (Tokens.LexFromRawLexer(Next); Next.isNot(tok::eof);
       Tokens.LexFromRawLexer(Next)) {
    size_t Begin = Tokens.getCurrentBufferOffset() - Next.getLength();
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
    AfterOperator =
        Next.is(tok::raw_identifier) && Next.getRawIdentifier() == "operator";
  }
  return Found;
}

} // namespace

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

} // namespace cudatidy
