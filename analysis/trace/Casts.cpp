// Conversions.

#include "analysis/trace/Tracer.h"

using namespace clang;

namespace cudatidy {

Scalar Tracer::toBaseClass(Scalar Object, const CastExpr &Cast) {
  QualType Type = Cast.getSubExpr()->getType();
  if (Type->isPointerType())
    Type = Type->getPointeeType();
  for (const CXXBaseSpecifier *Step : Cast.path()) {
    const CXXRecordDecl *Derived = Type->getAsCXXRecordDecl();
    Type = Step->getType();
    if (const auto *Base = Type->getAsCXXRecordDecl(); Base && Derived)
      Object.Value = Object.Value + Layout.offsetOf(*Derived, *Base);
  }
  return Object;
}

/// A cast of something that a missing header left without a type.
Scalar Tracer::convertUnresolved(const CastExpr &Cast) {
  Scalar Value = read(Cast.getSubExpr());
  const QualType From = Cast.getSubExpr()->getType();
  const QualType To = Cast.getType();
  if (!isTracked(From) || Cast.isGLValue())
    return {};
  if (!To->isPointerType())
    return Value;
  if (From->isPointerType())
    return Symbols.castPointer(Value, From->getPointeeType(),
                               To->getPointeeType(), Cast.getBeginLoc());
  return Symbols.castPointer(Unknown.asPointer(Value), {}, To->getPointeeType(),
                             Cast.getBeginLoc());
}

Scalar Tracer::evaluateCast(const CastExpr &Cast) {
  const Expr *Operand = Cast.getSubExpr();
  const QualType From = Operand->getType();
  const QualType To = Cast.getType();
  switch (Cast.getCastKind()) {
  case CK_LValueToRValue:
    return read(Operand);
  case CK_NoOp:
  case CK_ArrayToPointerDecay:
  case CK_FunctionToPointerDecay:
  case CK_BuiltinFnToFnPtr:
  case CK_UserDefinedConversion:
  case CK_BaseToDerived:
  case CK_AddressSpaceConversion:
  case CK_NullToPointer:
    return evaluate(Operand);
  case CK_PointerToIntegral:
    return {evaluate(Operand).Value};
  case CK_IntegralCast: {
    const Term Value =
        convertInteger(integer(Operand), Symbols.integerType(To));
    noteConversion(Value, Cast);
    return {Value};
  }
  case CK_IntegralToBoolean:
  case CK_PointerToBoolean:
    return {nonZero(integer(Operand))};
  case CK_DerivedToBase:
  case CK_UncheckedDerivedToBase:
    return toBaseClass(evaluate(Operand), Cast);
  case CK_IntegralToPointer:
    return Symbols.castPointer(evaluate(Operand), Unit.AST.CharTy,
                               To->getPointeeType(), Cast.getBeginLoc());
  case CK_BitCast:
    if (!To->isPointerType() || !From->isPointerType())
      return evaluateUnknown(Cast);
    return Symbols.castPointer(evaluate(Operand), From->getPointeeType(),
                               To->getPointeeType(), Cast.getBeginLoc());
  case CK_LValueBitCast:
    return Symbols.castPointer(evaluate(Operand), From, To, Cast.getBeginLoc());
  case CK_Dependent:
    return convertUnresolved(Cast);
  case CK_FloatingToIntegral:
    if (Term Rounded = roundedQuotient(*Operand))
      return {Rounded};
    [[fallthrough]];
  default:
    if (Term Folded = Cast.isPRValue() ? Symbols.fold(Cast) : Term())
      return {Folded};
    if (const Scalar Value = evaluate(Operand);
        Cast.getCastKind() == CK_IntegralToFloating)
      noteWeighed(Value.Value, Cast);
    return {};
  }
}

/// The integer that \p Node converts to a floating-point type, or a literal
/// with an integer's value.
static const Expr *exactInteger(const Expr *Node, int64_t &Literal) {
  for (;;) {
    Node = Node->IgnoreParens();
    if (const auto *Number = dyn_cast<FloatingLiteral>(Node)) {
      constexpr double Largest = 1 << 30;
      const double Value = Number->getValueAsApproximateDouble();
      if (!Number->getValue().isInteger() || Value > Largest)
        return nullptr;
      Literal = static_cast<int64_t>(Value);
      return Node;
    }
    if (Node->getType()->isIntegerType())
      return Node;
    const auto *Cast = dyn_cast<CastExpr>(Node);
    if (!Cast || Cast->getCastKind() == CK_LValueToRValue)
      return nullptr;
    Node = Cast->getSubExpr();
  }
}

/// `ceil(n / 256.0)`, a common way to size a grid.
Term Tracer::roundedQuotient(const Expr &Node) {
  const auto *Site = dyn_cast<CallExpr>(Node.IgnoreParenImpCasts());
  const FunctionDecl *Callee = Site ? Site->getDirectCallee() : nullptr;
  if (!Callee || !Layout.isLibrary(*Callee) || Site->getNumArgs() != 1 ||
      (nameOf(*Callee) != "ceil" && nameOf(*Callee) != "ceilf"))
    return {};
  const auto *Quotient =
      dyn_cast<BinaryOperator>(Site->getArg(0)->IgnoreParenImpCasts());
  if (!Quotient || Quotient->getOpcode() != BO_Div ||
      !Quotient->getType()->isFloatingType())
    return {};
  int64_t Top = 0, Bottom = 0;
  const Expr *Dividend = exactInteger(Quotient->getLHS(), Top);
  const Expr *Divisor = exactInteger(Quotient->getRHS(), Bottom);
  if (!Dividend || !Divisor)
    return {};
  auto Value = [&](const Expr *Operand, int64_t Literal) {
    return isa<FloatingLiteral>(Operand) ? Pool.constant(Literal)
                                         : integer(Operand);
  };
  const Term By = Value(Divisor, Bottom);
  return floorDiv(Value(Dividend, Top) + By - 1, By);
}

} // namespace cudatidy
