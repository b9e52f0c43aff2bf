// The built-in operators.

#include "analysis/trace/Tracer.h"

#include "analysis/domain/Logic.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace cudatidy {

Scalar Tracer::combine(BinaryOperatorKind Operator, Scalar Left,
                       QualType LeftType, Scalar Right, QualType RightType) {
  if (!isTracked(LeftType) || !isTracked(RightType) || !Left.Value ||
      !Right.Value)
    return {};
  if (Operator == BO_Add && RightType->isPointerType()) {
    std::swap(Left, Right);
    std::swap(LeftType, RightType);
  }
  if (LeftType->isPointerType() && BinaryOperator::isAdditiveOp(Operator)) {
    const QualType Pointee = LeftType->getPointeeType();
    if (!RightType->isPointerType())
      return Symbols.advance(Left, Pointee,
                             Operator == BO_Add ? Right.Value : -Right.Value);
    return {
        floorDiv(Left.Value - Right.Value,
                 Pool.constant(std::max<int64_t>(Layout.sizeOf(Pointee), 1)))};
  }
  // A test of `n % width` then tells something for each width.
  if (Operator == BO_Rem && !Right.Value.constant() &&
      isChoiceOfConstants(Right.Value) && Right.Value.lowest() > 0 &&
      Run.Models.begin())
    return {forEachConstant(Right.Value, [&](int64_t Divisor) {
      return applyOperator(Operator, Left.Value, Pool.constant(Divisor),
                           Symbols.integerType(LeftType));
    })};
  const bool Divides = Operator == BO_Div || Operator == BO_Shr;
  const Term Result = applyOperator(Operator, Left.Value, Right.Value,
                                    Symbols.integerType(LeftType));
  if (!Run.Mode.OnDevice && Divides && Left.Value.constant() &&
      Result.constant() &&
      (Operator == BO_Div ? Result * Right.Value
                          : shiftLeft(Result, Right.Value)) != Left.Value)
    RoundedDown.push_back(Left.Value.constantPart());
  return {Result};
}

Scalar Tracer::evaluateUnary(const UnaryOperator &Unary) {
  const Expr *Operand = Unary.getSubExpr();
  const QualType Type = Operand->getType();
  if (Unary.isIncrementDecrementOp()) {
    const Scalar Address = evaluate(Operand);
    const Scalar Old = Run.load(Address, Type, *Operand);
    Run.store(Address, Type,
              combine(Unary.isIncrementOp() ? BO_Add : BO_Sub, Old, Type,
                      Symbols.constant(1), Unit.AST.IntTy),
              *Operand);
    return Unary.isPrefix() && Unary.isGLValue() ? Address : Old;
  }
  if (Unary.getOpcode() == UO_AddrOf || Unary.getOpcode() == UO_Extension)
    return evaluate(Operand);
  Scalar Value = read(Operand);
  if (!isTracked(Type) || !Value.Value)
    return {};
  switch (Unary.getOpcode()) {
  case UO_Deref:
  case UO_Plus:
    return Value;
  case UO_Minus:
    return {convertInteger(-Value.Value, Symbols.integerType(Type))};
  case UO_Not:
    return {convertInteger(-Value.Value - 1, Symbols.integerType(Type))};
  case UO_LNot:
    return {logicalNot(Value.Value)};
  default:
    return {};
  }
}

Scalar Tracer::evaluateLogical(const BinaryOperator &Binary) {
  const bool IsAnd = Binary.getOpcode() == BO_LAnd;
  const Term Left = nonZero(integer(Binary.getLHS()));
  Term Right = Pool.truth(IsAnd);
  Run.branch(
      IsAnd ? Left : logicalNot(Left),
      [&] {
        const Term Value = nonZero(integer(Binary.getRHS()));
        if (Now.Reachable)
          Right = Value;
      },
      [] {});
  return {IsAnd ? logicalAnd(Left, Right) : logicalOr(Left, Right)};
}

Scalar Tracer::evaluateAssignment(const BinaryOperator &Assignment) {
  const Expr &Target = *Assignment.getLHS();
  const QualType Type = Target.getType();
  Scalar Value = read(Assignment.getRHS());
  const Scalar Address = evaluate(&Target);
  if (const auto *Compound = dyn_cast<CompoundAssignOperator>(&Assignment)) {
    const QualType Common = Compound->getComputationLHSType();
    const Term Operand = Value.Value;
    Value = combine(
        BinaryOperator::getOpForCompoundAssignment(Assignment.getOpcode()),
        Run.load(Address, Type, Target), isUnresolved(Common) ? Type : Common,
        Value, Assignment.getRHS()->getType());
    if (Value.Value && Type->isIntegerType())
      Value.Value =
          Type->isBooleanType()
              ? nonZero(Value.Value)
              : convertInteger(Value.Value, Symbols.integerType(Type));
    if (Type->isPointerType())
      noteWidth(WidthRole::Widened, Operand, *Assignment.getRHS());
    else
      noteWidth(WidthRole::Computed, Value.Value, Assignment);
  } else if (const auto *Name = dyn_cast<DeclRefExpr>(Target.IgnoreParens())) {
    Symbols.nameAfter(Value, *Name->getDecl());
    noteHeld(Value.Value, *Assignment.getRHS(), Name->getDecl());
  } else if (const Symbol *Alone = Value.Value ? Value.Value.symbol() : nullptr;
             Alone && Alone->Kind == SymbolKind::Input && !Alone->Declaration &&
             isa<MemberExpr>(Target)) {
    Pool.edit(Value.Value).Name = Symbols.textOf(Target);
  }
  if (const auto *Member = dyn_cast<MemberExpr>(Target.IgnoreParens()))
    Run.claim(Value.Value, *Member->getMemberDecl(), Assignment.getExprLoc());
  else if (const auto *Name = dyn_cast<DeclRefExpr>(Target.IgnoreParens()))
    Run.claim(Value.Value, *Name->getDecl(), Assignment.getExprLoc());
  Run.store(Address, Type, Value, Target);
  return Assignment.isGLValue() ? Address : Value;
}

Scalar Tracer::evaluateBinary(const BinaryOperator &Binary) {
  if (Binary.isAssignmentOp())
    return evaluateAssignment(Binary);
  if (Binary.isLogicalOp())
    return evaluateLogical(Binary);
  if (Binary.isCommaOp()) {
    evaluate(Binary.getLHS());
    return evaluate(Binary.getRHS());
  }
  const llvm::SaveAndRestore Testing(
      InFloatingTest,
      InFloatingTest || (Binary.isRelationalOp() &&
                         Binary.getLHS()->getType()->isRealFloatingType()));
  const Scalar Left = read(Binary.getLHS());
  const Scalar Right = read(Binary.getRHS());
  const Scalar Result =
      combine(Binary.getOpcode(), Left, Binary.getLHS()->getType(), Right,
              Binary.getRHS()->getType());
  if (Binary.getType()->isPointerType()) {
    noteWidth(WidthRole::Widened, Left.Value, *Binary.getLHS());
    noteWidth(WidthRole::Widened, Right.Value, *Binary.getRHS());
  } else if (llvm::is_contained({BO_Add, BO_Sub, BO_Mul, BO_Shl},
                                Binary.getOpcode())) {
    noteWidth(WidthRole::Computed, Result.Value, Binary);
  }
  return Result;
}

} // namespace cudatidy
