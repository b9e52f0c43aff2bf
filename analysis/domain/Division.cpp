// Division, remainder and the bit operations, most of which reduce to them:
// `n >> 2` is `n / 4` and `n & 3` is `n % 4`, so no later step tells them
// apart.

#include "analysis/domain/Division.h"

#include "analysis/domain/TermNode.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"
#include <cassert>
#include <numeric>

namespace cudatidy {

constexpr int64_t MaxShift = 62;

static bool isMonomialMultiple(Term Value) {
  return Value.constantPart() == 0 && Value.summands().size() == 1;
}

/// Removes \p Divisors from \p Atoms, if it holds them all.
static bool removeFactors(llvm::SmallVector<Term, 4> &Atoms,
                          llvm::ArrayRef<Term> Divisors) {
  for (Term Atom : Divisors) {
    auto *Found = llvm::find(Atoms, Atom);
    if (Found == Atoms.end())
      return false;
    Atoms.erase(Found);
  }
  return true;
}

Split splitMultiples(Term Dividend, Term Divisor) {
  assert((Divisor.constantPart() > 0 ? Divisor.summands().empty()
                                     : isMonomialMultiple(Divisor)) &&
         "the divisor is neither a positive constant nor one summand");
  TermPool &Pool = Dividend.pool();
  int64_t Scale = Divisor.constantPart();
  llvm::SmallVector<Term, 4> DivisorAtoms;
  Term Quotient = Pool.constant(0);
  int64_t RestConstant = Dividend.constantPart();
  if (Divisor.constant()) {
    Quotient = Pool.constant(llvm::divideFloorSigned(RestConstant, Scale));
    RestConstant = llvm::mod(RestConstant, Scale);
  } else {
    const Summand Only = Divisor.summands().front();
    Scale = Only.Coefficient;
    DivisorAtoms = Only.Monomial.factors();
  }
  llvm::SmallVector<Summand, 4> Rest;
  for (const Summand &Part : Dividend.summands()) {
    llvm::SmallVector<Term, 4> Atoms = Part.Monomial.factors();
    if (Part.Coefficient % Scale == 0 && removeFactors(Atoms, DivisorAtoms))
      Quotient = Quotient + makeMonomial(Pool, std::move(Atoms)) *
                                (Part.Coefficient / Scale);
    else
      Rest.push_back(Part);
  }
  return {Quotient, makeSum(Pool, RestConstant, std::move(Rest))};
}

/// `Value / Divisor`, if that is the same for every value in its range.
static std::optional<int64_t> fixedQuotient(Term Value, int64_t Divisor) {
  if (Value.lowest() == INT64_MIN || Value.highest() == INT64_MAX)
    return std::nullopt;
  const int64_t Quotient = llvm::divideFloorSigned(Value.lowest(), Divisor);
  if (Quotient != llvm::divideFloorSigned(Value.highest(), Divisor))
    return std::nullopt;
  return Quotient;
}

/// `(a / b + c) / d` is `(a + b*c) / (b*d)`.
static Term mergeDivisions(Term Dividend, int64_t Divisor) {
  const llvm::SmallVector<Summand, 4> Parts = Dividend.summands();
  if (Parts.size() != 1 || Parts[0].Coefficient != 1 ||
      Parts[0].Monomial.kind() != TermKind::Div)
    return {};
  const Term Inner = Parts[0].Monomial.operands()[1];
  if (!Inner.constant())
    return {};
  return floorDiv(Parts[0].Monomial.operands()[0] +
                      Inner * Dividend.constantPart(),
                  Inner * Divisor);
}

static Term divideByConstant(Term Dividend, int64_t Divisor) {
  TermPool &Pool = Dividend.pool();
  auto [Quotient, Rest] = splitMultiples(Dividend, Pool.constant(Divisor));
  if (Rest.constant())
    return Quotient;
  const int64_t Common = std::gcd(coefficientDivisor(Rest), Divisor);
  if (Common > 1)
    return Quotient +
           divideByConstant(divideCoefficients(Rest, Common), Divisor / Common);
  if (std::optional<int64_t> Fixed = fixedQuotient(Rest, Divisor))
    return Quotient + *Fixed;
  if (Term Merged = mergeDivisions(Rest, Divisor))
    return Quotient + Merged;
  return Quotient +
         Pool.intern(TermKind::Div, 0, {Rest, Pool.constant(Divisor)});
}

/// A term congruent to \p Value: smaller coefficients, and `x` for `x % m`
/// where that differs by a multiple of \p Modulus.
static Term reduce(Term Value, int64_t Modulus) {
  TermPool &Pool = Value.pool();
  llvm::SmallVector<Summand, 4> Kept;
  Term Lifted = Pool.constant(0);
  for (const Summand &Part : Value.summands()) {
    const int64_t Coefficient = Part.Coefficient % Modulus;
    if (Coefficient == 0)
      continue;
    const bool Lifts =
        Part.Monomial.kind() == TermKind::Mod &&
        commonDivisor(Part.Monomial.operands()[1] * Coefficient) % Modulus == 0;
    if (Lifts)
      Lifted = Lifted + Part.Monomial.operands()[0] * Coefficient;
    else
      Kept.push_back({Coefficient, Part.Monomial});
  }
  const Term Result =
      makeSum(Pool, llvm::mod(Value.constantPart(), Modulus), std::move(Kept));
  return Lifted.is(0) ? Result : reduce(Result + Lifted, Modulus);
}

static Term remainderByConstant(Term Dividend, int64_t Divisor) {
  TermPool &Pool = Dividend.pool();
  if (std::optional<int64_t> Fixed = fixedQuotient(Dividend, Divisor))
    return Dividend - Pool.constant(*Fixed) * Divisor;
  const Term Rest = reduce(Dividend, Divisor);
  if (Rest.constant())
    return Rest;
  const int64_t Common = std::gcd(coefficientDivisor(Rest), Divisor);
  if (Common > 1)
    return remainderByConstant(divideCoefficients(Rest, Common),
                               Divisor / Common) *
               Common +
           llvm::mod(Rest.constantPart(), Common);
  if (std::optional<int64_t> Fixed = fixedQuotient(Rest, Divisor))
    return Rest - Pool.constant(*Fixed) * Divisor;
  return Pool.intern(TermKind::Mod, 0, {Rest, Pool.constant(Divisor)});
}

static Split splitSymbolic(Term Dividend, Term Divisor) {
  TermPool &Pool = Dividend.pool();
  if (Dividend == Divisor)
    return {Pool.constant(1), Pool.constant(0)};
  if (isMonomialMultiple(Divisor))
    return splitMultiples(Dividend, Divisor);
  return {Pool.constant(0), Dividend};
}

static bool isUndefinedDivisor(Term Divisor) {
  return Divisor.is(0) || Divisor.is(INT64_MIN);
}

Term floorDiv(Term Dividend, Term Divisor) {
  TermPool &Pool = Dividend.pool();
  if (isUndefinedDivisor(Divisor))
    return Pool.opaque(Dividend);
  if (std::optional<int64_t> By = Divisor.constant())
    return *By > 0 ? divideByConstant(Dividend, *By)
                   : divideByConstant(-Dividend, -*By);
  auto [Quotient, Rest] = splitSymbolic(Dividend, Divisor);
  if (Rest.is(0))
    return Quotient;
  const int64_t Common = std::gcd(commonDivisor(Rest), commonDivisor(Divisor));
  return Quotient + Pool.intern(TermKind::Div, 0,
                                {divideCoefficients(Rest, Common),
                                 divideCoefficients(Divisor, Common)});
}

Term floorMod(Term Dividend, Term Divisor) {
  TermPool &Pool = Dividend.pool();
  if (isUndefinedDivisor(Divisor))
    return Pool.opaque(Dividend);
  if (std::optional<int64_t> By = Divisor.constant())
    return *By > 0 ? remainderByConstant(Dividend, *By)
                   : -remainderByConstant(-Dividend, -*By);
  const Term Rest = splitSymbolic(Dividend, Divisor).Rest;
  if (Rest.is(0))
    return Rest;
  const int64_t Common = std::gcd(commonDivisor(Rest), commonDivisor(Divisor));
  return Pool.intern(TermKind::Mod, 0,
                     {divideCoefficients(Rest, Common),
                      divideCoefficients(Divisor, Common)}) *
         Common;
}

/// The largest power of two that evidently divides \p Value, which is not 0.
static int64_t powerOfTwoIn(Term Value) {
  assert(!Value.is(0) && "every power of two divides 0");
  const int64_t Divisor = commonDivisor(Value);
  return Divisor & -Divisor;
}

static Term commutative(TermKind Kind, Term Left, Term Right) {
  if (ById()(Right, Left))
    std::swap(Left, Right);
  return Left.pool().intern(Kind, 0, {Left, Right});
}

Term bitAnd(Term Left, Term Right) {
  TermPool &Pool = Left.pool();
  if (Left.constant() && Right.constant())
    return Pool.constant(Left.constantPart() & Right.constantPart());
  if (Left.constant())
    std::swap(Left, Right);
  if (Right.is(0) || Left == Right)
    return Right;
  if (Right.is(-1))
    return Left;
  if (isCondition(Left) && isCondition(Right))
    return logicalAnd(Left, Right);
  const int64_t Scale = std::max(powerOfTwoIn(Left), powerOfTwoIn(Right));
  if (Scale > 1)
    return bitAnd(floorDiv(Left, Pool.constant(Scale)),
                  floorDiv(Right, Pool.constant(Scale))) *
           Scale;
  if (Right.constant() && Right.constantPart() > 0 && !Right.is(INT64_MAX) &&
      llvm::isMask_64(Right.constantPart()))
    return floorMod(Left, Right + 1);
  return commutative(TermKind::BitAnd, Left, Right);
}

static bool hasNoCommonBits(Term High, Term Low) {
  return Low.lowest() >= 0 && Low.highest() < powerOfTwoIn(High);
}

/// What `|` and `^` have in common.
static Term combineBits(TermKind Kind, Term Left, Term Right) {
  if (Left.is(0) || Right.is(0) || hasNoCommonBits(Left, Right) ||
      hasNoCommonBits(Right, Left))
    return Left + Right;
  const int64_t Scale = std::min(powerOfTwoIn(Left), powerOfTwoIn(Right));
  return commutative(Kind, divideCoefficients(Left, Scale),
                     divideCoefficients(Right, Scale)) *
         Scale;
}

Term bitOr(Term Left, Term Right) {
  if (Left.constant() && Right.constant())
    return Left.pool().constant(Left.constantPart() | Right.constantPart());
  if (Left.constant())
    std::swap(Left, Right);
  if (Left == Right)
    return Left;
  if (isCondition(Left) && isCondition(Right))
    return logicalOr(Left, Right);
  if (Right.constant() && Right.constantPart() > 0 &&
      llvm::isMask_64(Right.constantPart()))
    return bitAnd(Left, -Right - 1) + Right;
  return combineBits(TermKind::BitOr, Left, Right);
}

Term bitXor(Term Left, Term Right) {
  if (Left.constant() && Right.constant())
    return Left.pool().constant(Left.constantPart() ^ Right.constantPart());
  if (Left == Right)
    return Left.pool().constant(0);
  return combineBits(TermKind::BitXor, Left, Right);
}

static Term powerOfTwo(Term Bits) {
  const int64_t Count = Bits.constantPart();
  if (Count < 0 || Count > MaxShift)
    return Bits.pool().opaque();
  return Bits.pool().constant(int64_t{1} << Count);
}

Term shiftLeft(Term Value, Term Bits) {
  if (Bits.constant())
    return Value * powerOfTwo(Bits);
  TermPool &Pool = Value.pool();
  return Value * Pool.intern(TermKind::ShiftLeft, 0, {Pool.constant(1), Bits});
}

Term shiftRight(Term Value, Term Bits) {
  if (Bits.constant())
    return floorDiv(Value, powerOfTwo(Bits));
  return Value.pool().intern(TermKind::ShiftRight, 0, {Value, Bits});
}

} // namespace cudatidy
