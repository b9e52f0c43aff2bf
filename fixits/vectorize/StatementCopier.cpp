#include "fixits/vectorize/StatementCopier.h"

using namespace clang;

namespace cudatidy {

StatementCopier::StatementCopier(const SweepSyntax &Shape,
                                 const FunctionSyntax &Syntax,
                                 SourceText &Source)
    : Shape(Shape), Syntax(Syntax), Source(Source),
      Replaced{Source.statementSpan(Shape.Replaced.front()).Begin,
               Source.statementSpan(Shape.Replaced.back()).End} {
  // A comment after the last statement moves with it.
  if (!Shape.Body.empty() &&
      Source.statementSpan(Shape.Body.back()).End == Replaced.End)
    Replaced.End = Source.afterComment(Replaced.End);
  // A pragma often stands in the first column.
  if (hasPragma())
    Replaced.Begin = Replaced.Begin.getLocWithOffset(
        -static_cast<int>(Source.indentAt(Replaced.Begin).size()));
}

CodeWriter StatementCopier::writer() const {
  const Stmt *First = Shape.Loop ? Shape.Loop : Shape.Replaced.front();
  StringRef Outer = Source.indentAt(Syntax.body()->getEndLoc());
  StringRef Step =
      Source.indentAt(statementsOf(Syntax.body()).front()->getBeginLoc());
  if (!Step.consume_front(Outer) || Step.empty())
    Step = "  ";
  return {Source.indentAt(First->getBeginLoc()), Step};
}

bool StatementCopier::needsBlock() const {
  const Stmt *Last = Shape.Replaced.back();
  const auto *Block = dyn_cast<CompoundStmt>(Syntax.parent(Last));
  return !Block || Block->body_back() != Last;
}

bool StatementCopier::hasPragma() const {
  return Shape.Loop && Shape.Replaced.front() != Shape.Loop;
}

/// Where the text in front of \p Statement starts, past what belongs to the
/// statement or the header before.
static SourceLocation afterPrevious(const Stmt *Statement, const Stmt *Parent,
                                    SourceText &Source) {
  SourceLocation Opening;
  if (const auto *Block = dyn_cast<CompoundStmt>(Parent)) {
    const auto *Place = llvm::find(Block->body(), Statement);
    if (Place != Block->body_begin())
      return Source.afterComment(Source.statementSpan(*std::prev(Place)).End);
    Opening = Block->getLBracLoc();
  } else if (const auto *If = dyn_cast<IfStmt>(Parent)) {
    Opening = If->getRParenLoc();
  } else if (const auto *For = dyn_cast<ForStmt>(Parent)) {
    Opening = For->getRParenLoc();
  }
  // The header of a loop may come from a macro.
  if (Opening.isInvalid() || !Source.find(Opening)) {
    return Source.statementSpan(Statement).Begin;
  }
  return Source.span(Opening).End;
}

Span StatementCopier::withComments(const Stmt *Statement) {
  const Stmt *Parent = Syntax.parent(Statement);
  Span Whole{std::max(Replaced.Begin, afterPrevious(Statement, Parent, Source)),
             Source.afterComment(Source.statementSpan(Statement).End)};
  const auto *Block = dyn_cast<CompoundStmt>(Parent);
  if (Block && Block->body_back() == Statement &&
      !llvm::is_contained(Shape.Replaced, Statement))
    Whole.End = Source.span(Block->getRBracLoc()).Begin;
  return Whole;
}

void StatementCopier::copy(const Stmt *Statement, const Edits &Changes,
                           CodeWriter &Out) {
  const auto *Hinted = dyn_cast<AttributedStmt>(Statement);
  Out.paste(Source.text(withComments(Statement), Changes),
            Source.indentAt(
                (Hinted ? Hinted->getSubStmt() : Statement)->getBeginLoc()));
}

void StatementCopier::copyComments(const Stmt *Statement, CodeWriter &Out) {
  Span Whole = withComments(Statement);
  Span Code = Source.statementSpan(Statement);
  // A comment after a guard without braces is that of the guarded statement.
  if (!Shape.Body.empty() && Shape.Body.back() != Statement &&
      Source.statementSpan(Shape.Body.back()).End == Code.End)
    Code.End = Source.afterComment(Code.End);
  for (Span Around : {Span{Whole.Begin, Code.Begin}, Span{Code.End, Whole.End}})
    if (StringRef Comment = Source.text(Around).trim(); !Comment.empty())
      Out.paste(Comment, Source.indentAt(Code.Begin));
}

} // namespace cudatidy
