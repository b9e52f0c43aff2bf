// Which expressions of a sweep are the same for all elements.

#include "analysis/idiom/Effects.h"
#include "fixits/vectorize/SweepSyntax.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ASTLambda.h"

using namespace clang;

namespace cudatidy {

bool isPure(const Stmt *Code, const SweepSyntax &Shape,
            const FunctionSyntax &Syntax) {
  auto IsPartOfCode = [&](const Stmt *Site) {
    return Syntax.encloses(Code, Site);
  };
  std::optional<EffectKind> Found = Effects(*Shape.Kernel, Code).first();
  return (!Found || Found == EffectKind::ThreadIndex) && !readsMemory(Code) &&
         llvm::none_of(Shape.Kernel->Accesses,
                       [&](const Access &Place) {
                         return llvm::any_of(Place.Calls, IsPartOfCode) ||
                                (Place.Kind != AccessKind::Load &&
                                 IsPartOfCode(Place.Expression));
                       }) &&
         !findNode(Code, [&](const Stmt *Node) {
           // A lambda may change what it has captured.
           if (const FunctionDecl *Callee = calleeOf(Node))
             return isLambdaCallOperator(Callee);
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
           return isPrivate(Variable) &&
                  (Variable->getType()->isScalarType() ||
                   Variable->getType()->isReferenceType());
         });
}

bool isInside(ArrayRef<const Stmt *> Sequence, const Stmt *Node,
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

/// Whether the sweep may change \p Variable: by its name, or through a pointer,
/// a reference or a lambda that was made anywhere.
static bool mayChange(const VarDecl &Variable, const SweepSyntax &Shape,
                      const FunctionSyntax &Syntax) {
  if (const auto *Reference = Variable.getType()->getAs<ReferenceType>()) {
    // Another parameter may be a way to change the same object.
    auto MayBeAlias = [&](const ParmVarDecl *Other) {
      const QualType Target = Other->getType()->getPointeeType();
      return !Target.isNull() && !Target.isConstQualified() &&
             ASTContext::hasSameUnqualifiedType(Target,
                                                Reference->getPointeeType());
    };
    return !isa<ParmVarDecl>(Variable) ||
           !Reference->getPointeeType().isConstQualified() ||
           llvm::any_of(Syntax.function().parameters(), MayBeAlias);
  }
  auto IsInSweep = [&](const Stmt *Node) {
    return isInside(Shape.Replaced, Node, Syntax);
  };
  if (!isPrivate(&Variable))
    return llvm::any_of(Shape.Kernel->Accesses, [&](const Access &Place) {
      Term Base = baseOf(Place.Address.Value);
      return Place.Kind != AccessKind::Load &&
             (!Base ||
              declaresSameEntity(Base.symbol()->Declaration, &Variable)) &&
             (IsInSweep(Place.Expression) ||
              llvm::any_of(Place.Calls, IsInSweep));
    });
  return findNode(Syntax.body(), [&](const Stmt *Node) {
    if (!isa<DeclRefExpr>(Node) || variableOf(Node) != &Variable ||
        isa_and_nonnull<LambdaExpr>(Syntax.parent(Node)))
      return false;
    const Use Made = Syntax.useOf(cast<Expr>(Node));
    const Stmt *Outer = Node;
    while (Outer && !isa<LambdaExpr>(Outer))
      Outer = Syntax.parent(Outer);
    return Made == Use::Escape ||
           (Made != Use::Read && (Outer || IsInSweep(Node)));
  });
}

bool isInvariant(const Expr *Value, const SweepSyntax &Shape,
                 const FunctionSyntax &Syntax) {
  return !findNode(Value, [&](const Stmt *Node) {
    const VarDecl *Variable =
        isa<DeclRefExpr>(Node) ? variableOf(Node) : nullptr;
    if (!Variable)
      return false;
    const DeclStmt *Declaration = Syntax.declaration(Variable);
    return Variable == Shape.Index ||
           (isInside(Shape.Replaced, Declaration, Syntax) &&
            !llvm::is_contained(Shape.Hoisted, Declaration)) ||
           mayChange(*Variable, Shape, Syntax);
  }) && isPure(Value, Shape, Syntax);
}

const Expr *definitionOf(const Expr *Value, const SweepSyntax &Shape,
                         const FunctionSyntax &Syntax) {
  const VarDecl *Variable = variableOf(Value);
  return Variable && Variable != Shape.Index && Variable->hasInit() &&
                 isInside(Shape.Replaced, Syntax.declaration(Variable),
                          Syntax) &&
                 !findMention(Variable->getInit(), Variable) &&
                 !mayChange(*Variable, Shape, Syntax)
             ? Variable->getInit()
             : Value;
}

bool isIndexAt(const Stmt *Value, const SweepSyntax &Shape,
               const FunctionSyntax &Syntax) {
  return Shape.Index && !Shape.CountsTiles &&
         variableOf(Value) == Shape.Index &&
         !isInside(Shape.Reindexed, Value, Syntax);
}

const Expr *divisorOfIndex(const Stmt *Node, const SweepSyntax &Shape,
                           const FunctionSyntax &Syntax) {
  const auto *Division = dyn_cast_or_null<BinaryOperator>(Node);
  return Division &&
                 llvm::is_contained({BO_Div, BO_DivAssign},
                                    Division->getOpcode()) &&
                 variableOf(Division->getLHS()) == Shape.Index &&
                 Division->getRHS()->getType()->isIntegerType() &&
                 isInvariant(Division->getRHS(), Shape, Syntax)
             ? Division->getRHS()
             : nullptr;
}

bool isRank(const Expr *Value, const SweepSyntax &Shape,
            const FunctionSyntax &Syntax) {
  // The value of a variable is that of the conversion around its name.
  while (Value->isGLValue() &&
         isa<ParenExpr, ImplicitCastExpr>(Syntax.parent(Value)))
    Value = cast<Expr>(Syntax.parent(Value));
  return valueOf(*Shape.Kernel, Value) == Shape.TeamRank &&
         isInvariant(Value, Shape, Syntax);
}

} // namespace cudatidy
