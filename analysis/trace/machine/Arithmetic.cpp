// Terms do not overflow and round down, so they differ from C++ only on
// negative values. Sizes are taken to be non-negative; the exact meaning is
// spelled out where the source itself subtracts and may go below zero.

#include "analysis/trace/machine/Arithmetic.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace clang;

namespace cudatidy {

static bool subtracts(Term Value) {
  return Value.lowest() < 0 &&
         (Value.constantPart() < 0 ||
          llvm::any_of(
              Value.summands(),
              [](const Summand &Part) { return Part.Coefficient < 0; }));
}

/// `(n - 1) / 128` and `(n + size - 1) / size` stay plain formulas: they are
/// negative only for an empty input.
static bool mayTruncateUpwards(Term Dividend) {
  if (Dividend.constant())
    return Dividend.constantPart() < 0;
  return subtracts(Dividend) &&
         (Dividend.constantPart() < -1 ||
          llvm::any_of(Dividend.symbols(),
                       [](Term Symbol) { return Symbol.symbol()->PerThread; }));
}

static Term divide(Term Left, Term Right, IntegerType Type) {
  TermPool &Pool = Left.pool();
  if (!Type.Signed && Left.constant() && Left.constantPart() < 0)
    return Right.constant() && !Right.is(0)
               ? Pool.constant(static_cast<uint64_t>(Left.constantPart()) /
                               static_cast<uint64_t>(Right.constantPart()))
               : Pool.opaque(Right);
  if (Right.constant() && Right.constantPart() < 0 && Type.Signed &&
      !Right.is(INT64_MIN))
    return -divide(Left, -Right, Type);
  if (!Type.Signed || !mayTruncateUpwards(Left))
    return floorDiv(Left, Right);
  return select(less(Left, Pool.constant(0)), -floorDiv(-Left, Right),
                floorDiv(Left, Right));
}

static Term remainder(Term Left, Term Right, IntegerType Type) {
  if (!Type.Signed || !mayTruncateUpwards(Left))
    return floorMod(Left, Right);
  return select(less(Left, Left.pool().constant(0)), -floorMod(-Left, Right),
                floorMod(Left, Right));
}

/// A difference that goes below zero wraps to a large unsigned value.
static Term isLess(Term Left, Term Right, IntegerType Type) {
  if (Type.Signed || !(subtracts(Left) || subtracts(Right)))
    return less(Left, Right);
  TermPool &Pool = Left.pool();
  auto Wraps = [&](Term Value) {
    return subtracts(Value) ? less(Value, Pool.constant(0)) : Pool.truth(false);
  };
  const Term Plain = less(Left, Right);
  return select(Wraps(Left), logicalAnd(Wraps(Right), Plain),
                logicalOr(Wraps(Right), Plain));
}

/// `~3u` clears the low bits of whatever fits in its type, as `~3` does.
static Term widenMask(Term Mask, Term Other, IntegerType Type) {
  if (!Mask.constant() || Other.constant())
    return Mask;
  constexpr unsigned IntBits = 32;
  const bool IsIntMask = llvm::isUInt<IntBits>(Mask.constantPart());
  if (Type.Bits > IntBits && !IsIntMask)
    return Mask;
  const int64_t Extended = llvm::SignExtend64<IntBits>(Mask.constantPart());
  const bool ClearsLowBits = Extended < -1 && llvm::isPowerOf2_64(-Extended);
  return ClearsLowBits ? Mask.pool().constant(Extended) : Mask;
}

static Term compute(BinaryOperatorKind Operator, Term Left, Term Right,
                    IntegerType Type) {
  switch (Operator) {
  case BO_Add:
    return Left + Right;
  case BO_Sub:
    return Left - Right;
  case BO_Mul:
    return Left * Right;
  case BO_Div:
    return divide(Left, Right, Type);
  case BO_Rem:
    return remainder(Left, Right, Type);
  case BO_Shl:
    return shiftLeft(Left, Right);
  case BO_Shr:
    return shiftRight(Left, Right);
  case BO_And:
    return bitAnd(widenMask(Left, Right, Type), widenMask(Right, Left, Type));
  case BO_Or:
    return bitOr(Left, Right);
  case BO_Xor:
    return bitXor(Left, Right);
  case BO_LT:
    return isLess(Left, Right, Type);
  case BO_GT:
    return isLess(Right, Left, Type);
  case BO_LE:
    return logicalNot(isLess(Right, Left, Type));
  case BO_GE:
    return logicalNot(isLess(Left, Right, Type));
  case BO_EQ:
    return equal(Left, Right);
  case BO_NE:
    return logicalNot(equal(Left, Right));
  default:
    return {};
  }
}

Term applyOperator(BinaryOperatorKind Operator, Term Left, Term Right,
                   IntegerType Type) {
  const Term Result = compute(Operator, Left, Right, Type);
  return Result && Result.constant() && !Type.Signed
             ? convertInteger(Result, Type)
             : Result;
}

Term convertInteger(Term Value, IntegerType To) {
  TermPool &Pool = Value.pool();
  if (To.Bits >= 64)
    return Value;
  if (std::optional<int64_t> Known = Value.constant())
    return Pool.constant(
        To.Signed ? llvm::SignExtend64(*Known, To.Bits)
                  : *Known & llvm::maskTrailingOnes<uint64_t>(To.Bits));
  if (To.Bits >= 32)
    return Value;
  const Term Span = Pool.constant(int64_t{1} << To.Bits);
  const int64_t Bias = To.Signed ? Span.constantPart() / 2 : 0;
  return floorMod(Value + Bias, Span) - Bias;
}

} // namespace cudatidy
