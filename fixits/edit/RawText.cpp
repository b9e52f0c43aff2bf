#include "fixits/edit/RawText.h"
#include "clang/Basic/LangOptions.h"
#include "clang/Lex/Lexer.h"

using namespace clang;

namespace cudatidy {

RawText::RawText(std::string Given) : Text(std::move(Given)) {
  LangOptions Language;
  Language.CPlusPlus = Language.CPlusPlus11 = Language.CPlusPlus14 = true;
  Language.LineComment = Language.RawStringLiterals = true;
  const char *Start = Text.c_str();
  Lexer Raw(SourceLocation(), Language, Start, Start, Start + Text.size());
  Raw.SetCommentRetentionState(true);
  Token Next;
  for (Raw.LexFromRawLexer(Next); Next.isNot(tok::eof);
       Raw.LexFromRawLexer(Next)) {
    const size_t End = Raw.getCurrentBufferOffset();
    Tokens.push_back({{End - Next.getLength(), End},
                      Next.getKind(),
                      Next.isAtStartOfLine()});
  }
}

ArrayRef<RawToken> RawText::tokens(ByteRange Where) const {
  const RawToken *First = llvm::partition_point(
      tokens(), [&](const RawToken &Each) { return Each.End <= Where.Begin; });
  return ArrayRef(First, tokens().end()).take_while([&](const RawToken &Each) {
    return Each.Begin < Where.End;
  });
}

ByteRange RawText::lineAt(size_t Offset) const {
  ByteRange Line{text().take_front(Offset).rfind('\n') + 1,
                 std::min(Text.find('\n', Offset), Text.size())};
  Line.End -= text(Line).ends_with("\r");
  return Line;
}

size_t RawText::nextLine(size_t Offset) const {
  const size_t Break = Text.find('\n', Offset);
  return Break == std::string::npos ? Text.size() : Break + 1;
}

std::vector<ByteRange> RawText::lines(ByteRange Where) const {
  std::vector<ByteRange> Lines{lineAt(Where.Begin)};
  for (size_t Next = nextLine(Where.Begin);
       Next <= Where.End && Next < Text.size(); Next = nextLine(Next))
    Lines.push_back(lineAt(Next));
  return Lines;
}

StringRef RawText::indentOf(ByteRange Line) const {
  return text(Line).take_while(
      [](char Next) { return Next == ' ' || Next == '\t'; });
}

} // namespace cudatidy
