#include "fixits/unroll/Unroll.h"

#include "analysis/syntax/Syntax.h"
#include "fixits/edit/TypeSpelling.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/TypeLoc.h"

using namespace clang;

namespace cudatidy {

static SourceEdit insertPragma(const ForStmt &Loop, SourceText &Source,
                               StringRef Factor = "") {
  SourceLocation Start = Source.span(Loop.getForLoc()).Begin;
  std::string Break = "\n" + Source.indentAt(Start).str();
  return {Start, Start,
          (Source.startsLine(Start) ? "" : Break) + "#pragma unroll" +
              Factor.str() + Break};
}

/// The variable that \p Start declares or assigns, and its value; else nulls.
static std::pair<const VarDecl *, const Expr *> settingOf(const Stmt *Start) {
  if (const auto *Set = dyn_cast_or_null<BinaryOperator>(Start);
      Set && Set->getOpcode() == BO_Assign)
    return {variableOf(Set->getLHS()), Set->getRHS()};
  const auto *Declaration = dyn_cast_or_null<DeclStmt>(Start);
  const auto *Variable = Declaration && Declaration->isSingleDecl()
                             ? dyn_cast<VarDecl>(Declaration->getSingleDecl())
                             : nullptr;
  return {Variable, Variable ? Variable->getInit() : nullptr};
}

/// The variable of `for (k = 0; ...; ++k)`, or null.
static const VarDecl *counterOf(const RolledLoop &Loop) {
  auto [Counter, First] = settingOf(Loop.Statement->getInit());
  if (!Counter || !First || !Loop.Statement->getCond() ||
      FunctionSyntax(*Loop.Function)
          .findChange(Loop.Statement->getBody(), Counter))
    return nullptr;
  auto Is = [&](const Expr *Value, int Wanted) {
    std::optional<llvm::APSInt> Number =
        Value->getIntegerConstantExpr(Counter->getASTContext());
    return Number && *Number == Wanted;
  };
  const Expr *Step = Loop.Statement->getInc();
  const auto *Unary = dyn_cast_or_null<UnaryOperator>(Step);
  const auto *Binary = dyn_cast_or_null<BinaryOperator>(Step);
  bool CountsUp = Unary ? Unary->isIncrementOp() &&
                              variableOf(Unary->getSubExpr()) == Counter
                        : Binary && Binary->getOpcode() == BO_AddAssign &&
                              variableOf(Binary->getLHS()) == Counter &&
                              Is(Binary->getRHS(), 1);
  return CountsUp && Is(First, 0) ? Counter : nullptr;
}

/// Puts the array's extent in front of the loop's own condition.
static llvm::Expected<SourceEdit>
addBound(const RolledLoop &Loop, const VarDecl &Array, SourceText &Source) {
  const VarDecl *Counter = counterOf(Loop);
  auto Type =
      Array.getTypeSourceInfo()->getTypeLoc().getAsAdjusted<ArrayTypeLoc>();
  const Expr *Condition = Loop.Statement->getCond();
  auto IsCall = [](const Stmt *Node) {
    return isa<CallExpr>(Node) && builtinReadBy(Node).empty();
  };
  if (!Counter || findNode(Condition, IsCall) ||
      Condition->HasSideEffects(Array.getASTContext(), false))
    return refuse(Loop.Statement, "the loop does not simply count up from 0");
  if (!Type || !Type.getSizeExpr() ||
      Type.getElementLoc().getType()->isArrayType() ||
      Array.getDeclContext() != Loop.Function)
    return refuse(Loop.Statement, "the extent of '" + Array.getName() +
                                      "' cannot be named here");
  const auto *Binary = dyn_cast<BinaryOperator>(Condition->IgnoreImplicit());
  Span Old = Source.span(Condition);
  return SourceEdit{Old.Begin, Old.End,
                    Counter->getName().str() + " < " +
                        Source.addend(Type.getSizeExpr()) + " && " +
                        (Binary && Binary->isComparisonOp()
                             ? Source.text(Condition)
                             : Source.factor(Condition))};
}

llvm::Expected<Edits> unrollLoop(const StalledLoop &Loop) {
  if (Loop.Statement->getForLoc().isMacroID())
    return refuse(Loop.Statement, "the loop is part of a macro");
  SourceText Source(Loop.Index->getASTContext());
  Span Step = Source.span(Loop.Step);
  Edits Changes{
      insertPragma(*Loop.Statement, Source,
                   " " + std::to_string(StalledLoopFactor)),
      {Step.Begin, Step.End,
       "(" + spellType(*Loop.Index, Source) + ")" + Source.factor(Loop.Step)}};
  if (llvm::Error Failure = Source.takeError())
    return std::move(Failure);
  return Changes;
}

llvm::Expected<Edits> unrollLoops(const SpilledArray &Array) {
  SourceText Source(Array.Variable->getASTContext());
  Edits Changes;
  auto Add = [&](const SourceEdit &Change) {
    if (!llvm::is_contained(Changes, Change))
      Changes.push_back(Change);
  };
  for (const RolledLoop &Loop : Array.Loops) {
    if (Loop.Statement->getForLoc().isMacroID())
      return refuse(Loop.Statement, "the loop is part of a macro");
    if (!Loop.HasPragma)
      Add(insertPragma(*Loop.Statement, Source));
    if (!Loop.NeedsBound)
      continue;
    llvm::Expected<SourceEdit> Bound = addBound(Loop, *Array.Variable, Source);
    if (!Bound)
      return Bound.takeError();
    Add(*Bound);
  }
  if (llvm::Error Failure = Source.takeError())
    return std::move(Failure);
  return Changes;
}

} // namespace cudatidy
