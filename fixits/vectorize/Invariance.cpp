// Which expressions of an outline can move, and how they depend on the index.

#include "analysis/idiom/Effects.h"
#include "fixits/vectorize/SweepSyntax.h"
#include "clang/AST/ASTContext.h"

using namespace clang;

namespace cudatidy {

/// Narrower integers wrap around within the length of an array.
static constexpr unsigned NarrowestIndexBits = 32;

static bool isPure(const Stmt *Code, const SweepSyntax &Shape,
                   const FunctionSyntax &Syntax) {
  std::optional<EffectKind> Found = Effects(*Shape.Kernel, Code).first();
  return (!Found || Found == EffectKind::ThreadIndex) && !readsMemory(Code) &&
         !findNode(Code, [&](const Stmt *Node) {
           return isa<DeclRefExpr>(Node) && variableOf(Node) &&
                  Syntax.useOf(cast<Expr>(Node)) != Use::Read;
         });
}

bool isPureDeclaration(const Stmt *Statement, const SweepSyntax &Shape,
                       const FunctionSyntax &Syntax) {
  const auto *Declaration = dyn_cast<DeclStmt>(Statement);
  return Declaration && isPure(Declaration, Shape, Syntax) &&
         llvm::all_of(Declaration->decls(), [](const Decl *Declared) {
           const auto *Variable = dyn_cast<VarDecl>(Declared);
           return Variable && Variable->hasLocalStorage() &&
                  (Variable->getType()->isScalarType() ||
                   Variable->getType()->isReferenceType());
         });
}

static bool isInside(const Statements &Sequence, const Stmt *Node,
                     const FunctionSyntax &Syntax) {
  return Node && llvm::any_of(Sequence, [&](const Stmt *Statement) {
           return Syntax.encloses(Statement, Node);
         });
}

bool isOnlyInBody(const VarDecl *Variable, const SweepSyntax &Shape,
                  const FunctionSyntax &Syntax) {
  return isPrivate(Variable) && !Variable->getType()->isReferenceType() &&
         !findNode(Syntax.body(), [&](const Stmt *Node) {
           return isa<DeclRefExpr>(Node) && variableOf(Node) == Variable &&
                  !isInside(Shape.Body, Node, Syntax);
         });
}

static bool changesIn(const Statements &Sequence, const VarDecl *Variable,
                      const FunctionSyntax &Syntax) {
  return llvm::any_of(Sequence, [&](const Stmt *Statement) {
    return Syntax.findChange(Statement, Variable);
  });
}

bool isInvariant(const Expr *Value, const SweepSyntax &Shape,
                 const FunctionSyntax &Syntax) {
  return isPure(Value, Shape, Syntax) &&
         !findNode(Value, [&](const Stmt *Node) {
           const VarDecl *Variable =
               isa<DeclRefExpr>(Node) ? variableOf(Node) : nullptr;
           if (!Variable)
             return false;
           const DeclStmt *Declaration = Syntax.declaration(Variable);
           return Variable == Shape.Index ||
                  changesIn(Shape.Replaced, Variable, Syntax) ||
                  (isInside(Shape.Replaced, Declaration, Syntax) &&
                   !llvm::is_contained(Shape.Hoisted, Declaration));
         });
}

namespace {

class IndexSplitter {
public:
  IndexSplitter(const SweepSyntax &Shape, const FunctionSyntax &Syntax)
      : Shape(Shape), Syntax(Syntax) {}

  Addends Rest;
  unsigned IndexCount = 0;

  bool add(const Expr *Value, bool Negated) {
    Value = Value->IgnoreParenImpCasts();
    // In a run, all is invariant, and the constants tell the elements apart.
    const auto *Sum = dyn_cast<BinaryOperator>(Value);
    bool Opens = !Shape.Index && Sum && Sum->isAdditiveOp() &&
                 Sum->getOperatorLoc().isFileID();
    if (!Opens && isInvariant(Value, Shape, Syntax)) {
      Rest.push_back({Value, Negated});
      return true;
    }
    if (!keepsEveryIndex(Value->getType()))
      return false;
    if (const VarDecl *Variable = variableOf(Value))
      return addVariable(*Variable, Negated);
    if (Sum)
      return Sum->isAdditiveOp() && add(Sum->getLHS(), Negated) &&
             add(Sum->getRHS(), Negated != (Sum->getOpcode() == BO_Sub));
    if (const auto *Cast = dyn_cast<ExplicitCastExpr>(Value))
      return Cast->getType()->isIntegerType() &&
             Cast->getSubExprAsWritten()->getType()->isIntegerType() &&
             add(Cast->getSubExpr(), Negated);
    if (const auto *Address = dyn_cast<UnaryOperator>(Value))
      return Address->getOpcode() == UO_AddrOf &&
             addAddressOf(Address->getSubExpr(), Negated);
    return false;
  }

  bool addAddressOf(const Expr *LValue, bool Negated) {
    LValue = LValue->IgnoreParenImpCasts();
    if (const auto *Element = dyn_cast<ArraySubscriptExpr>(LValue))
      return add(Element->getBase(), Negated) &&
             add(Element->getIdx(), Negated);
    const auto *Target = dyn_cast<UnaryOperator>(LValue);
    return Target && Target->getOpcode() == UO_Deref &&
           add(Target->getSubExpr(), Negated);
  }

private:
  bool keepsEveryIndex(QualType Type) const {
    return Type->isPointerType() ||
           (Type->isIntegerType() &&
            Syntax.function().getASTContext().getTypeSize(Type) >=
                NarrowestIndexBits);
  }

  bool addVariable(const VarDecl &Variable, bool Negated) {
    if (&Variable == Shape.Index) {
      ++IndexCount;
      return !Negated;
    }
    return isInside(Shape.Replaced, Syntax.declaration(&Variable), Syntax) &&
           Variable.hasInit() && !findMention(Variable.getInit(), &Variable) &&
           !changesIn(Shape.Replaced, &Variable, Syntax) &&
           add(Variable.getInit(), Negated);
  }

  const SweepSyntax &Shape;
  const FunctionSyntax &Syntax;
};

} // namespace

std::optional<Addends> splitOffIndex(const Expr *Value,
                                     const SweepSyntax &Shape,
                                     const FunctionSyntax &Syntax) {
  IndexSplitter Splitter(Shape, Syntax);
  bool Split = Value->isLValue() && !variableOf(Value)
                   ? Splitter.addAddressOf(Value, false)
                   : Splitter.add(Value, false);
  if (!Split || Splitter.IndexCount != (Shape.Index ? 1 : 0))
    return std::nullopt;
  return std::move(Splitter.Rest);
}

} // namespace cudatidy
