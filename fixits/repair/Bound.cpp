#include "fixits/repair/Bound.h"

#include "analysis/domain/Logic.h"
#include "clang/AST/Decl.h"

using namespace clang;

namespace cudatidy {

Term valueIn(const KernelModel &Kernel, const Expr *Node) {
  while (true) {
    if (const Term Known = Kernel.Values.lookup(Node))
      return Known;
    if (const auto *Parens = dyn_cast<ParenExpr>(Node))
      Node = Parens->getSubExpr();
    else if (const auto *Cast = dyn_cast<ImplicitCastExpr>(Node))
      Node = Cast->getSubExpr();
    else
      return {};
  }
}

const ParmVarDecl *parameterFor(Term Value, const KernelModel &Kernel,
                                const FunctionSyntax &Syntax) {
  for (const Parameter &Formal : Kernel.Parameters)
    if (Formal.Symbol == Value &&
        Formal.Declaration->getType()->isIntegerType() &&
        !Syntax.findChange(Syntax.body(), Formal.Declaration))
      return Formal.Declaration;
  return nullptr;
}

bool isNumber(const Expr *Node) {
  while (isa<ImplicitCastExpr>(Node))
    Node = cast<ImplicitCastExpr>(Node)->getSubExpr();
  return isa<IntegerLiteral>(Node) && Node->getBeginLoc().isFileID();
}

/// Takes the constants that are added to \p Side off it, and returns their sum.
static int64_t peelConstants(const Expr *&Side, const ASTContext &Context) {
  const auto *Sum = dyn_cast<BinaryOperator>(Side->IgnoreParenImpCasts());
  Expr::EvalResult Added;
  if (!Sum || !Sum->isAdditiveOp() ||
      !Sum->getRHS()->EvaluateAsInt(Added, Context) ||
      Added.Val.getInt().getSignificantBits() > 16)
    return 0;
  Side = Sum->getLHS();
  const int64_t Amount = Added.Val.getInt().getExtValue();
  return peelConstants(Side, Context) +
         (Sum->getOpcode() == BO_Add ? Amount : -Amount);
}

SmallVector<Bound, 2> Bound::in(const Expr *Condition, bool Skips,
                                const KernelModel &Kernel) {
  const auto *Binary =
      Condition ? dyn_cast<BinaryOperator>(Condition->IgnoreParenImpCasts())
                : nullptr;
  if (Binary && Binary->getOpcode() == (Skips ? BO_LOr : BO_LAnd)) {
    SmallVector<Bound, 2> Both = in(Binary->getLHS(), Skips, Kernel);
    Both.append(in(Binary->getRHS(), Skips, Kernel));
    return Both;
  }
  if (!Binary || !Binary->isRelationalOp())
    return {};
  const BinaryOperatorKind Holds =
      Skips ? BinaryOperator::negateComparisonOp(Binary->getOpcode())
            : Binary->getOpcode();
  Bound Found{Binary, Skips, Binary->getLHS(), Binary->getRHS()};
  if (Holds == BO_GT || Holds == BO_GE)
    std::swap(Found.Index, Found.Limit);
  const ASTContext &Context = Kernel.Function->getASTContext();
  Found.Slack = peelConstants(Found.Index, Context) -
                peelConstants(Found.Limit, Context) -
                (Holds == BO_LE || Holds == BO_GE ? 1 : 0);
  Found.IndexValue = valueIn(Kernel, Found.Index);
  Found.LimitValue = valueIn(Kernel, Found.Limit);
  if (!Found.IndexValue || !Found.LimitValue ||
      !Found.Index->getType()->isIntegerType() ||
      !mentionsIndex(Found.IndexValue) || mentionsIndex(Found.LimitValue) ||
      Binary->HasSideEffects(Context, false))
    return {};
  return {Found};
}

static bool onlyLeaves(const IfStmt &Branch) {
  const Statements Body = statementsOf(Branch.getThen());
  return !Branch.getElse() && Body.size() == 1 &&
         isa<ReturnStmt, BreakStmt, ContinueStmt>(Body[0]);
}

std::vector<Bound> Bound::around(const Stmt *Node, const KernelModel &Kernel,
                                 const FunctionSyntax &Syntax) {
  std::vector<Bound> All;
  auto Add = [&](const Stmt *Owner, const Expr *Condition, bool Skips,
                 const Statements &Guarded) {
    for (Bound &Found : in(Condition, Skips, Kernel)) {
      Found.Owner = Owner;
      Found.Guarded = Guarded;
      All.push_back(std::move(Found));
    }
  };
  for (; const Stmt *Parent = Syntax.parent(Node); Node = Parent) {
    if (const auto *Branch = dyn_cast<IfStmt>(Parent);
        Branch && Branch->getThen() == Node && !Branch->getElse())
      Add(Branch, Branch->getCond(), false, statementsOf(Node));
    if (const auto *Loop = dyn_cast<ForStmt>(Parent);
        Loop && Loop->getBody() == Node)
      Add(Loop, Loop->getCond(), false, statementsOf(Node));
    if (const auto *Loop = dyn_cast<WhileStmt>(Parent);
        Loop && Loop->getBody() == Node)
      Add(Loop, Loop->getCond(), false, statementsOf(Node));
    if (!isa<CompoundStmt>(Parent))
      continue;
    const Statements Block = statementsOf(Parent);
    for (const auto *After = llvm::find(Block, Node); After != Block.begin();
         --After)
      if (const auto *Exit = dyn_cast<IfStmt>(After[-1]);
          Exit && onlyLeaves(*Exit))
        Add(Exit, Exit->getCond(), true, Statements(After, Block.end()));
  }
  return All;
}

} // namespace cudatidy
