// A wider sum or product has the value of the narrow one wherever that did not
// overflow. Unsigned arithmetic may wrap around on purpose, as `threadIdx.x -
// 1` does, so each unsigned operand that stays narrow must be shown not to.

#include "fixits/repair/Widen.h"

#include "analysis/syntax/Syntax.h"
#include "fixits/edit/SourceText.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/TypeLoc.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;

namespace cudatidy {

using llvm::Error;

namespace {

const BinaryOperator *arithmeticOf(const Expr *Value) {
  const auto *Binary = dyn_cast<BinaryOperator>(Value->IgnoreParenImpCasts());
  return Binary && llvm::is_contained({BO_Add, BO_Sub, BO_Mul, BO_Shl},
                                      Binary->getOpcode())
             ? Binary
             : nullptr;
}

/// What \p Value divides in signed arithmetic, or null.
const Expr *dividendOf(const Expr *Value) {
  const auto *Binary = dyn_cast<BinaryOperator>(Value->IgnoreParenImpCasts());
  return Binary && Binary->getOpcode() == BO_Div &&
                 Binary->getType()->isSignedIntegerType()
             ? Binary->getLHS()
             : nullptr;
}

bool hasProduct(const Expr *Value) {
  if (const Expr *Dividend = dividendOf(Value))
    return hasProduct(Dividend);
  const BinaryOperator *Binary = arithmeticOf(Value);
  return Binary && (!Binary->isAdditiveOp() || hasProduct(Binary->getLHS()) ||
                    hasProduct(Binary->getRHS()));
}

/// Each instantiation, and each build, has this type.
bool isPlainInteger(QualType Type) {
  return Type->isIntegerType() && !Type->getAs<SubstTemplateTypeParmType>();
}

class Widener {
public:
  explicit Widener(const Overflow &Fault)
      : Fault(Fault), Syntax(*Fault.Use->Function),
        Context(Syntax.function().getASTContext()), Source(Context) {}

  llvm::Expected<Edits> run() {
    const Expr *Root = Fault.Use->Expression;
    if (!Syntax.encloses(Syntax.body(), Root))
      return refuse(Root, "it is computed outside the body of a function");
    const auto *Step = dyn_cast<CompoundAssignOperator>(Root);
    if (Fault.Kind == OverflowKind::Step && !Step)
      return refuse(Root, "the loop does not step with '+='");
    // As an offset, a value that has wrapped around was wrong anyway.
    if (isa<CastExpr>(Syntax.parent(Root)) && wraps(Root->getType()) &&
        arithmeticOf(Root) && mayGoBelowZero(Root))
      return refuse(Root, "this may wrap around on purpose, to fail a test");
    if (Error Failure = widenValue(Step ? Step->getLHS() : Root))
      return Failure;
    if (Error Failure = Source.takeError())
      return Failure;
    return Changes;
  }

private:
  unsigned bitsOf(QualType Type) const {
    return Type->isIntegerType() ? Context.getIntWidth(Type) : 0;
  }
  /// Arithmetic in this type may wrap around on purpose.
  bool wraps(QualType Type) const {
    return Type->isUnsignedIntegerType() && bitsOf(Type) == 32;
  }

  bool isLarge(const Expr *Value) const {
    if (Fault.Large.contains(Value))
      return true;
    if (const Expr *Dividend = dividendOf(Value))
      return isLarge(Dividend);
    if (isa<ParenExpr, ImplicitCastExpr>(Value))
      return isLarge(cast<Expr>(*Value->child_begin()));
    const VarDecl *Variable = variableOf(Value);
    return isPrivate(Variable) && !isa<ParmVarDecl>(Variable) &&
           ((Variable->getInit() &&
             !findMention(Variable->getInit(), Variable) &&
             isLarge(Variable->getInit())) ||
            llvm::any_of(Fault.Large, [&](const Expr *Other) {
              const auto *Step = dyn_cast<CompoundAssignOperator>(Other);
              return Step && variableOf(Step->getLHS()) == Variable;
            }));
  }

  /// Whether \p Value is made by no subtraction and from no signed input. In an
  /// unsigned type, it then does not stand for a negative number.
  bool isNeverNegative(const Expr *Value) {
    Value = Value->IgnoreParenImpCasts();
    if (const auto Constant = Value->getIntegerConstantExpr(Context))
      return Constant->isNonNegative() && Constant->getActiveBits() < 31;
    if (const auto *Builtin = dyn_cast<PseudoObjectExpr>(Value))
      return !builtinReadBy(Builtin->getResultExpr()).empty();
    if (const auto *Cast = dyn_cast<ExplicitCastExpr>(Value))
      return isNeverNegative(Cast->getSubExpr());
    if (const auto *Binary = dyn_cast<BinaryOperator>(Value))
      return llvm::is_contained(
                 {BO_Add, BO_Mul, BO_Div, BO_Rem, BO_Shl, BO_Shr, BO_And},
                 Binary->getOpcode()) &&
             isNeverNegative(Binary->getLHS()) &&
             isNeverNegative(Binary->getRHS());
    const VarDecl *Variable = variableOf(Value);
    if (!Variable || isa<ParmVarDecl>(Variable))
      return Value->getType()->isUnsignedIntegerType() &&
             (!Variable || !Syntax.findChange(Syntax.body(), Variable));
    if (!Visiting.insert(Variable).second)
      return true;
    const bool Holds = Variable->getInit() &&
                       isNeverNegative(Variable->getInit()) &&
                       onlyGrows(*Variable);
    Visiting.erase(Variable);
    return Holds;
  }

  /// The same for a sum whose products are of sizes, whatever their types.
  bool mayGoBelowZero(const Expr *Value, bool IsFactor = false) {
    const BinaryOperator *Binary = arithmeticOf(Value);
    if (!Binary)
      return !IsFactor && !isNeverNegative(Value);
    IsFactor = !Binary->isAdditiveOp();
    return Binary->getOpcode() == BO_Sub ||
           mayGoBelowZero(Binary->getLHS(), IsFactor) ||
           mayGoBelowZero(Binary->getRHS(), IsFactor);
  }

  bool onlyGrows(const VarDecl &Variable) {
    return !findNode(Syntax.body(), [&](const Stmt *Node) {
      const auto *Name = dyn_cast<DeclRefExpr>(Node);
      if (!Name || Name->getDecl() != &Variable ||
          Syntax.useOf(Name) == Use::Read)
        return false;
      const Stmt *Change = Syntax.parent(Name);
      if (const auto *Unary = dyn_cast<UnaryOperator>(Change))
        return !Unary->isIncrementOp();
      const auto *Step = dyn_cast<CompoundAssignOperator>(Change);
      return !Step || Step->getOpcode() != BO_AddAssign ||
             !isNeverNegative(Step->getRHS());
    });
  }

  /// \p Operand stays as it is, and is then converted to 64 bits.
  Error checkKeepsValue(const Expr *Operand) {
    if (!wraps(Operand->IgnoreParenImpCasts()->getType()) ||
        isNeverNegative(Operand))
      return Error::success();
    return refuse(Operand, "this unsigned value may stand for a negative one");
  }

  /// A signed type, so that a comparison with a signed length stays signed.
  std::string typeName() const {
    const SourceManager &Sources = Context.getSourceManager();
    const SourceLocation Here =
        Sources.getFileLoc(Syntax.body()->getBeginLoc());
    const Span Before{Sources.getLocForStartOfFile(Sources.getFileID(Here)),
                      Here};
    return Source.namesInCode(Before).contains("int64_t") ? "int64_t"
                                                          : "long long";
  }

  void add(const SourceEdit &Change) {
    if (!llvm::is_contained(Changes, Change))
      Changes.push_back(Change);
  }

  /// An unsigned product may have a negative factor, and is then widened too.
  Error keepValue(const Expr *Operand) {
    if (hasProduct(Operand) && llvm::errorToBool(checkKeepsValue(Operand)))
      return castOperand(Operand);
    return checkKeepsValue(Operand);
  }

  /// Casts the first factor of the innermost product of \p Value.
  Error castOperand(const Expr *Value) {
    Value = Value->IgnoreImpCasts();
    if (dividendOf(Value) && hasProduct(Value))
      return castOperand(dividendOf(Value));
    if (const BinaryOperator *Binary = arithmeticOf(Value)) {
      const bool TakesRight =
          Binary->getOpcode() != BO_Shl && !hasProduct(Binary->getLHS()) &&
          (hasProduct(Binary->getRHS()) ||
           isa<IntegerLiteral>(Binary->getLHS()->IgnoreImpCasts()));
      if (Error Failure =
              keepValue(TakesRight ? Binary->getLHS() : Binary->getRHS()))
        return Failure;
      return castOperand(TakesRight ? Binary->getRHS() : Binary->getLHS());
    }
    if (!isPlainInteger(Value->getType()))
      return refuse(Value, "the type of this is a parameter of the template");
    if (Error Failure = checkKeepsValue(Value))
      return Failure;
    const Span Old = Source.span(Value);
    const auto *Late = dyn_cast<CastExpr>(Syntax.parent(Fault.Use->Expression));
    const bool IsSize =
        Retyped.empty() && Late && Late->getType()->isUnsignedIntegerType();
    add({Old.Begin, Old.End,
         "(" + (IsSize ? "size_t" : typeName()) + ")" + Source.factor(Value)});
    return Error::success();
  }

  Error widenValue(const Expr *Value) {
    const Expr *Bare = Value->IgnoreParenImpCasts();
    if (bitsOf(Bare->getType()) == 64)
      return Error::success();
    if (const Expr *Dividend = dividendOf(Bare))
      return widenValue(Dividend);
    if (const BinaryOperator *Binary = arithmeticOf(Bare)) {
      if (!isLarge(Binary->getLHS()) && !isLarge(Binary->getRHS()))
        return castOperand(Binary);
      for (const Expr *Operand : {Binary->getLHS(), Binary->getRHS()})
        if (Error Failure =
                isLarge(Operand) ? widenValue(Operand) : keepValue(Operand))
          return Failure;
      return Error::success();
    }
    const VarDecl *Variable = variableOf(Bare);
    if (!isPrivate(Variable) || !Syntax.declaration(Variable) ||
        !Variable->getInit())
      return refuse(Bare,
                    "this has 32 bits by a type that is written elsewhere");
    if (!Retyped.insert(Variable).second)
      return Error::success();
    if (Error Failure = retype(*Variable))
      return Failure;
    const Expr *First = Variable->getInit();
    if (isLarge(First) || hasProduct(First))
      return widenValue(First);
    // A negative value may have come by way of an unsigned one.
    return checkKeepsValue(First);
  }

  Error retype(const VarDecl &Variable) {
    const DeclStmt &Declaration = *Syntax.declaration(&Variable);
    const std::string Name = "'" + Variable.getNameAsString() + "'";
    const Span Type = Source.span(Variable.getTypeSourceInfo()
                                      ->getTypeLoc()
                                      .getUnqualifiedLoc()
                                      .getSourceRange());
    const Stmt *Scope = Syntax.parent(&Declaration);
    const Span Visible{Source.span(&Declaration).Begin, Source.span(Scope).End};
    if (Error Failure = Source.takeError())
      return Failure;
    if (!Declaration.isSingleDecl() || !isPlainInteger(Variable.getType()) ||
        Source.countWord(Type, "const") > 0)
      return refuse(Variable.getLocation(),
                    Name + " shares its type with others");
    if (wraps(Variable.getType()) && mayGoBelowZero(Variable.getInit()))
      return refuse(Variable.getLocation(),
                    Name + " may wrap around on purpose");
    llvm::DenseSet<SourceLocation> Written;
    const Stmt *Hazard = findNode(Scope, [&](const Stmt *Node) {
      const auto *Use = dyn_cast<DeclRefExpr>(Node);
      if (!Use || Use->getDecl() != &Variable)
        return false;
      Written.insert(
          Context.getSourceManager().getSpellingLoc(Use->getLocation()));
      return !takesWiderValue(*Use);
    });
    if (Hazard)
      return refuse(Hazard, "this may count on the 32 bits of " + Name);
    if (Source.countWord(Visible, Variable.getName()) != Written.size() + 1)
      return refuse(Variable.getLocation(),
                    "the name " + Name + " has uses that are not seen here");
    add({Type.Begin, Type.End, typeName()});
    return Error::success();
  }

  /// Whether what is done with the variable \p Name gives the same result, once
  /// that has 64 bits, wherever it was right.
  bool takesWiderValue(const DeclRefExpr &Name) {
    // In unsigned arithmetic, only the low 32 bits stay what they were.
    bool OnlyLowBits = false;
    // Hashes take the bits of signed products that overflow, too.
    bool IsProduct = false;
    for (const Expr *Value = &Name;;) {
      const Stmt *Outer = Syntax.parent(Value);
      const auto *Binary = dyn_cast<BinaryOperator>(Outer);
      if (const auto *Cast = dyn_cast<CastExpr>(Outer)) {
        const bool Keeps =
            Cast->getCastKind() == CK_LValueToRValue ||
            (isa<ImplicitCastExpr>(Cast) && bitsOf(Cast->getType()) == 32);
        if (!Keeps)
          return !Cast->isGLValue() &&
                 keepsOnConversion(*Value, Cast->getType(), OnlyLowBits, Name);
      } else if (Binary && Binary->isAssignmentOp()) {
        return Value == Binary->getLHS() ? isPlainStep(*Binary)
               : Binary->getType()->isPointerType()
                   ? true
                   : llvm::is_contained({BO_Assign, BO_AddAssign},
                                        Binary->getOpcode());
      } else if (Binary && Binary->getType()->isPointerType()) {
        return true;
      } else if (Binary) {
        const Expr *Other =
            Value == Binary->getLHS() ? Binary->getRHS() : Binary->getLHS();
        const bool IsModular = arithmeticOf(Binary) != nullptr;
        if (Binary->isCommaOp() || bitsOf(Other->getType()) == 0)
          return false;
        if (wraps(Value->getType()) && !IsModular &&
            (OnlyLowBits || !isNeverNegative(Other) ||
             !(wraps(Name.getType()) || isNeverNegative(&Name))))
          return false;
        if (wraps(Value->getType()) && IsModular &&
            llvm::errorToBool(checkKeepsValue(Other)))
          return false;
        if (IsProduct &&
            (Binary->isBitwiseOp() ||
             llvm::is_contained({BO_Rem, BO_Shr}, Binary->getOpcode())))
          return false;
        IsProduct |= bitsOf(Binary->getType()) == 32 &&
                     llvm::is_contained({BO_Mul, BO_Shl}, Binary->getOpcode());
        if (Binary->isComparisonOp())
          return true;
        OnlyLowBits |= wraps(Value->getType()) && IsModular;
      } else if (!isa<ParenExpr>(Outer)) {
        return isPlainEnd(*Outer, *Value);
      }
      Value = cast<Expr>(Outer);
    }
  }

  bool keepsOnConversion(const Expr &Value, QualType To, bool OnlyLowBits,
                         const DeclRefExpr &Name) {
    if (To->isIntegerType() && !To->isBooleanType() && bitsOf(To) <= 32)
      return true;
    return To->isArithmeticType() && !OnlyLowBits &&
           (!wraps(Value.getType()) || wraps(Name.getType()) ||
            isNeverNegative(&Name));
  }

  bool isPlainStep(const BinaryOperator &Step) {
    return Step.getOpcode() == BO_AddAssign &&
           isa<ForStmt, CompoundStmt>(Syntax.parent(&Step)) &&
           !llvm::errorToBool(checkKeepsValue(Step.getRHS()));
  }

  /// Whether \p Outer takes \p Value as an offset, or in a type that is fixed.
  bool isPlainEnd(const Stmt &Outer, const Expr &Value) const {
    if (const auto *Unary = dyn_cast<UnaryOperator>(&Outer))
      return Unary->isIncrementOp() &&
             isa<ForStmt, CompoundStmt>(Syntax.parent(Unary));
    if (const auto *Declaration = dyn_cast<DeclStmt>(&Outer))
      return Value.isPRValue() &&
             llvm::none_of(Declaration->decls(), [](const Decl *Each) {
               const auto *Variable = dyn_cast<VarDecl>(Each);
               return !Variable || Variable->getType()->getContainedAutoType();
             });
    if (const auto *Call = dyn_cast<CallExpr>(&Outer)) {
      const auto *Callee =
          dyn_cast<DeclRefExpr>(Call->getCallee()->IgnoreParenImpCasts());
      const FunctionDecl *Function = Call->getDirectCallee();
      return Value.isPRValue() && Callee && Function &&
             !Callee->hadMultipleCandidates() && !Function->isVariadic() &&
             !Function->getPrimaryTemplate();
    }
    return isa<ArraySubscriptExpr>(Outer);
  }

  const Overflow &Fault;
  const FunctionSyntax Syntax;
  const ASTContext &Context;
  SourceText Source;
  Edits Changes;
  llvm::DenseSet<const VarDecl *> Retyped, Visiting;
};

} // namespace

llvm::Expected<Edits> widen(const Overflow &Fault) {
  if (!Fault.Use)
    return refuse(Fault.Cause->Expression,
                  "all that is passed this value needs 64 bits too");
  return Widener(Fault).run();
}

} // namespace cudatidy
