#include "analysis/syntax/Repeatable.h"

#include "analysis/syntax/Syntax.h"

using namespace clang;

namespace cudatidy {

bool isDim3(QualType Type) {
  const CXXRecordDecl *Record = Type->getAsCXXRecordDecl();
  return Record && Record->getIdentifier() && Record->getName() == "dim3";
}

/// Whether \p Node, its children and the body that it calls aside, only
/// computes.
static bool changesNothing(const Stmt *Node, const ASTContext &Context) {
  if (const auto *Value = dyn_cast<Expr>(Node);
      Value && !Value->getType().isNull() &&
      Value->getType().isVolatileQualified())
    return false;
  if (const auto *Binary = dyn_cast<BinaryOperator>(Node))
    return !Binary->isAssignmentOp();
  if (const auto *Unary = dyn_cast<UnaryOperator>(Node))
    return !Unary->isIncrementDecrementOp();
  if (const auto *Made = dyn_cast<CXXConstructExpr>(Node))
    return isDim3(Made->getType()) || Made->getConstructor()->isTrivial();
  if (const auto *Default = dyn_cast<CXXDefaultArgExpr>(Node))
    return !Default->getExpr()->HasSideEffects(Context);
  if (isa<CallExpr>(Node)) {
    const StringRef Name = libraryCallee(Node);
    const auto *Method = dyn_cast_or_null<CXXMethodDecl>(calleeOf(Node));
    return isMinOrMax(Name) || Name == "ceil" || Name == "ceilf" ||
           (calleeOf(Node) && !isLibrary(*calleeOf(Node)) &&
            !(Method && Method->isVirtual()));
  }
  return isa<CompoundStmt, ReturnStmt, DeclRefExpr, MemberExpr, CXXThisExpr,
             ArraySubscriptExpr, CastExpr, ParenExpr, FullExpr, InitListExpr,
             ConditionalOperator, MaterializeTemporaryExpr, IntegerLiteral,
             FloatingLiteral, CXXBoolLiteralExpr, CXXNullPtrLiteralExpr,
             GNUNullExpr, UnaryExprOrTypeTraitExpr,
             SubstNonTypeTemplateParmExpr>(Node);
}

bool isRepeatable(const Expr &Value, const ASTContext &Context) {
  return !findCalledNode(
      &Value, [&](const Stmt *Node) { return !changesNothing(Node, Context); });
}

} // namespace cudatidy
