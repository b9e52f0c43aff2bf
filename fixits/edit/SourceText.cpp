#include "fixits/edit/SourceText.h"

#include "analysis/syntax/Syntax.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Lex/Lexer.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;

namespace cudatidy {

SourceText::SourceText(const ASTContext &Context)
    : Context(Context), Sources(Context.getSourceManager()) {}

std::optional<Span> SourceText::find(SourceRange Range) const {
  CharSourceRange InFile = Lexer::makeFileCharRange(
      CharSourceRange::getTokenRange(Range), Sources, Context.getLangOpts());
  if (InFile.isInvalid() || Sources.isInSystemHeader(InFile.getBegin()))
    return std::nullopt;
  return Span{InFile.getBegin(), InFile.getEnd()};
}

Span SourceText::span(SourceRange Range) {
  if (std::optional<Span> Found = find(Range))
    return *Found;
  SourceLocation Use = Sources.getExpansionLoc(Range.getBegin());
  Missing = Missing.value_or(Use);
  return {Use, Use};
}

Span SourceText::statementSpan(const Stmt *Statement) {
  // The range of a statement with a pragma starts inside the pragma.
  if (const auto *Hinted = dyn_cast<AttributedStmt>(Statement)) {
    Span Inner = statementSpan(Hinted->getSubStmt());
    SourceLocation Hint = Sources.getExpansionLoc(Hinted->getBeginLoc());
    int Column = Sources.getSpellingColumnNumber(Hint) - 1;
    return {Hint.getLocWithOffset(indentAt(Hint).size() - Column), Inner.End};
  }
  Span Whole = span(Statement);
  if (text(Whole).ends_with(";") || Whole.Begin == Whole.End)
    return Whole;
  Token Next;
  if (!Lexer::getRawToken(Whole.End, Next, Sources, Context.getLangOpts(),
                          /*IgnoreWhiteSpace=*/true) &&
      Next.is(tok::semi))
    Whole.End = Next.getEndLoc();
  return Whole;
}

std::optional<Span> SourceText::findInMacro(const Stmt *Node) const {
  SourceLocation Begin = Node->getBeginLoc();
  SourceLocation End = Node->getEndLoc();
  auto IsArgument = [&](SourceLocation Place) {
    return Place.isValid() &&
           Sources.getFileID(Place) != Sources.getFileID(Begin);
  };
  if (!Sources.isMacroBodyExpansion(Begin) || IsArgument(End) ||
      findNode(Node, [&](const Stmt *Part) {
        const auto *Cast = dyn_cast<ExplicitCastExpr>(Part);
        return IsArgument(Part->getBeginLoc()) ||
               (Cast &&
                IsArgument(
                    Cast->getTypeInfoAsWritten()->getTypeLoc().getBeginLoc()));
      }))
    return std::nullopt;
  std::optional<Span> Spelled =
      find({Sources.getSpellingLoc(Begin), Sources.getSpellingLoc(End)});
  return Spelled && !text(*Spelled).contains('#') ? Spelled : std::nullopt;
}

std::string SourceText::text(const Stmt *Node) {
  std::optional<Span> Spelled =
      find(Node->getSourceRange()) ? std::nullopt : findInMacro(Node);
  if (!Spelled)
    return text(span(Node)).str();
  SmallVector<StringRef, 2> Lines;
  for (StringRef Line : llvm::split(text(*Spelled), '\n'))
    Lines.push_back(Line.trim(" \t\r\\"));
  return llvm::join(Lines, " ");
}

StringRef SourceText::text(Span Where) const {
  return Lexer::getSourceText(
      CharSourceRange::getCharRange(Where.Begin, Where.End), Sources,
      Context.getLangOpts());
}

std::string SourceText::text(Span Where, Edits Changes) const {
  llvm::sort(Changes, [](const SourceEdit &Left, const SourceEdit &Right) {
    return Left.Begin < Right.Begin;
  });
  std::string Result;
  // A macro that uses its argument twice yields the same change twice.
  for (const SourceEdit &Change : Changes) {
    if (!Where.contains(Change.Begin))
      continue;
    Result += text({Where.Begin, Change.Begin}).str() + Change.Text;
    Where.Begin = Change.End;
  }
  return Result + text(Where).str();
}

bool SourceText::isSpelledAlike(const Stmt *Left, const Stmt *Right) {
  auto Dense = [&](const Stmt *Node) {
    std::string Text = text(Node);
    llvm::erase_if(Text, llvm::isSpace);
    return Text;
  };
  return hasText(Left) && hasText(Right) && Dense(Left) == Dense(Right);
}

/// The operator at the top of \p Value as it is written; a comma for any that
/// binds more loosely than all binary ones.
static std::optional<BinaryOperatorKind> topOperator(const Expr *Value) {
  Value = Value->IgnoreImplicit();
  if (const auto *Binary = dyn_cast<BinaryOperator>(Value))
    return Binary->getOpcode();
  const auto *Call = dyn_cast<CXXOperatorCallExpr>(Value);
  if (isa<AbstractConditionalOperator>(Value) ||
      (Call && Call->isInfixBinaryOp()))
    return BO_Comma;
  return std::nullopt;
}

std::string SourceText::factor(const Expr *Value) {
  return topOperator(Value) ? "(" + text(Value) + ")" : text(Value);
}

std::string SourceText::addend(const Expr *Value) {
  std::optional<BinaryOperatorKind> Top = topOperator(Value);
  return Top && BinaryOperator::isMultiplicativeOp(*Top) ? text(Value)
                                                         : factor(Value);
}

StringRef SourceText::indentAt(SourceLocation Place) const {
  return Lexer::getIndentationForLine(Sources.getExpansionLoc(Place), Sources);
}

bool SourceText::startsLine(SourceLocation Place) const {
  return Sources.getSpellingColumnNumber(Place) == indentAt(Place).size() + 1;
}

SourceLocation SourceText::afterComment(SourceLocation Place) const {
  auto [File, Offset] = Sources.getDecomposedLoc(Place);
  StringRef Line = Sources.getBufferData(File).drop_front(Offset).take_until(
      [](char Next) { return Next == '\n' || Next == '\r'; });
  StringRef Rest = Line.trim();
  bool IsComment =
      Rest.starts_with("//") ||
      (Rest.starts_with("/*") && Rest.find("*/") + 2 == Rest.size());
  return IsComment ? Place.getLocWithOffset(Line.size()) : Place;
}

template <typename Action>
void SourceText::forEachToken(Span Where, Action Visit) const {
  auto [File, Offset] = Sources.getDecomposedLoc(Where.Begin);
  StringRef Buffer = Sources.getBufferData(File);
  Lexer Raw(Sources.getLocForStartOfFile(File), Context.getLangOpts(),
            Buffer.begin(), Buffer.begin() + Offset, Buffer.end());
  Token Next;
  for (Raw.LexFromRawLexer(Next);
       Next.isNot(tok::eof) && Next.getLocation() < Where.End;
       Raw.LexFromRawLexer(Next))
    Visit(Next);
}

unsigned SourceText::countWord(Span Where, StringRef Word) const {
  unsigned Count = 0;
  forEachToken(Where, [&](const Token &Next) {
    Count += Next.is(tok::raw_identifier) && Next.getRawIdentifier() == Word;
  });
  return Count;
}

SourceLocation SourceText::findDirective(Span Where) const {
  SourceLocation Hash;
  SourceLocation Found;
  forEachToken(Where, [&](const Token &Next) {
    if (Found.isInvalid() &&
        !(Next.is(tok::raw_identifier) && Next.getRawIdentifier() == "pragma"))
      Found = Hash;
    Hash = Next.is(tok::hash) ? Next.getLocation() : SourceLocation();
  });
  return Found;
}

llvm::StringSet<> SourceText::identifiers(Span Where) const {
  llvm::StringSet<> Words;
  forEachToken(Where, [&](const Token &Next) {
    if (Next.is(tok::raw_identifier))
      Words.insert(Next.getRawIdentifier());
  });
  return Words;
}

llvm::StringSet<> SourceText::namesInCode(Span Where) const {
  llvm::StringSet<> Words;
  bool InDirective = false, IsMember = false;
  forEachToken(Where, [&](const Token &Next) {
    if (Next.isAtStartOfLine())
      InDirective = Next.is(tok::hash);
    if (Next.is(tok::raw_identifier) && !InDirective && !IsMember)
      Words.insert(Next.getRawIdentifier());
    IsMember = Next.is(tok::period);
  });
  return Words;
}

llvm::Error SourceText::takeError() {
  if (std::optional<SourceLocation> Place = std::exchange(Missing, {}))
    return refuse(*Place, "the code to change is part of a macro");
  return llvm::Error::success();
}

} // namespace cudatidy
