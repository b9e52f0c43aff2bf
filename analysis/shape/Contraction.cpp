#include "analysis/shape/Contraction.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"

using namespace clang;

namespace cudatidy {
namespace {

constexpr unsigned MaxCallDepth = 8;

struct Operand {
  /// Differs from element to element.
  bool Varies = false;
  /// The product that it may be, if that does not vary.
  const Expr *SharedProduct = nullptr;

  void merge(const Operand &Other) {
    Varies |= Other.Varies;
    SharedProduct = SharedProduct ? SharedProduct : Other.SharedProduct;
  }
};

/// A built-in or overloaded arithmetic operator, or one that also assigns.
struct Operation {
  BinaryOperatorKind Kind;
  bool Assigns;
  const Expr *Left;
  const Expr *Right;
};

std::optional<Operation> operationOf(const Stmt *Node) {
  Operation Found{};
  if (const auto *Binary = dyn_cast<BinaryOperator>(Node)) {
    Found = {Binary->getOpcode(), false, Binary->getLHS(), Binary->getRHS()};
  } else if (const auto *Call = dyn_cast<CXXOperatorCallExpr>(Node);
             Call && Call->isInfixBinaryOp() && Call->getDirectCallee() &&
             isLibrary(*Call->getDirectCallee())) {
    Found = {BinaryOperator::getOverloadedOpcode(Call->getOperator()), false,
             Call->getArg(0), Call->getArg(1)};
  } else {
    return std::nullopt;
  }
  Found.Assigns = BinaryOperator::isAssignmentOp(Found.Kind);
  if (BinaryOperator::isCompoundAssignmentOp(Found.Kind))
    Found.Kind = BinaryOperator::getOpForCompoundAssignment(Found.Kind);
  return Found;
}

/// Walks code in order, and keeps what each variable may hold.
class ProductFinder {
public:
  ProductFinder(const ASTContext &Context, const VarDecl *Index)
      : Context(Context), Index(Index) {}

  const Expr *Found = nullptr;

  Operand run(const Stmt *Node) {
    if (!Node || isa<LambdaExpr>(Node))
      return {};
    if (isa<DeclRefExpr>(Node))
      return variableOf(Node) == Index ? Operand{true}
                                       : Held.lookup(variableOf(Node));
    if (const auto *Declaration = dyn_cast<DeclStmt>(Node))
      return declare(*Declaration);
    if (std::optional<Operation> Arithmetic = operationOf(Node))
      return apply(*Arithmetic, cast<Expr>(Node));
    if (const auto *Call = dyn_cast<CallExpr>(Node))
      return call(*Call);
    Operand Result;
    for (const Stmt *Part : Node->children())
      Result.merge(run(Part));
    if (isa<ReturnStmt>(Node))
      Returned.merge(Result);
    return Result;
  }

private:
  Operand declare(const DeclStmt &Declaration) {
    for (const Decl *Declared : Declaration.decls())
      if (const auto *Variable = dyn_cast<VarDecl>(Declared)) {
        Operand Initial = run(Variable->getInit());
        Held[Variable] = Initial;
      }
    return {};
  }

  /// Multiplying by a power of two does not round.
  bool isExactFactor(const Expr *Factor) const {
    llvm::APFloat Value(0.0);
    return Factor->getType()->isRealFloatingType() &&
           !Factor->isValueDependent() &&
           Factor->EvaluateAsFloat(Value, Context) &&
           Value.getExactLog2Abs() != INT_MIN;
  }

  bool mayRound(const Operation &Product, const Expr *Whole) const {
    return (Whole->getType()->isRealFloatingType() ||
            Whole->getType()->isRecordType()) &&
           !Whole->isValueDependent() && !Whole->isEvaluatable(Context) &&
           !isExactFactor(Product.Left) && !isExactFactor(Product.Right);
  }

  Operand apply(const Operation &Step, const Expr *Whole) {
    Operand Left = run(Step.Left);
    Operand Right = run(Step.Right);
    Operand Result{Left.Varies || Right.Varies};
    if (BinaryOperator::isAdditiveOp(Step.Kind) && Result.Varies && !Found)
      Found = Left.SharedProduct ? Left.SharedProduct : Right.SharedProduct;
    if (Step.Kind == BO_Mul && !Result.Varies && mayRound(Step, Whole))
      Result.SharedProduct = Whole;
    // An assignment may be conditional, so what the variable held stays.
    if (Step.Kind == BO_Assign) {
      Result.merge(Right);
      Result.merge(Left);
    }
    if (const VarDecl *Variable = variableOf(Step.Left);
        Variable && Step.Assigns)
      Held[Variable] = Result;
    return Result;
  }

  Operand call(const CallExpr &Call) {
    Operand Result{run(Call.getCallee()).Varies};
    SmallVector<Operand, 4> Arguments;
    for (const Expr *Argument : Call.arguments()) {
      Arguments.push_back(run(Argument));
      Result.Varies |= Arguments.back().Varies;
    }
    const FunctionDecl *Callee = Call.getDirectCallee();
    if (!Callee || isLibrary(*Callee) || !Callee->getBody(Callee) ||
        Depth == MaxCallDepth)
      return Result;
    // A member operator has its object in front of its parameters.
    for (auto [Formal, Actual] : llvm::zip(llvm::reverse(Callee->parameters()),
                                           llvm::reverse(Arguments)))
      Held[Formal] = Actual;
    Operand Outer = std::exchange(Returned, {});
    ++Depth;
    run(Callee->getBody());
    --Depth;
    Result.merge(std::exchange(Returned, Outer));
    return Result;
  }

  const ASTContext &Context;
  const VarDecl *Index;
  llvm::DenseMap<const VarDecl *, Operand> Held;
  Operand Returned;
  unsigned Depth = 0;
};

} // namespace

const Expr *findSharedProduct(const FunctionDecl &Function,
                              const VarDecl *Index) {
  ProductFinder Finder(Function.getASTContext(), Index);
  Finder.run(Function.getBody());
  return Finder.Found;
}

} // namespace cudatidy
