// Sums and products in normal form.

#include "analysis/domain/TermNode.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"
#include <cassert>
#include <numeric>

namespace cudatidy {

constexpr size_t MaxDegree = 10;

constexpr auto ComesBefore = [](const Summand &Left, const Summand &Right) {
  return ById()(Left.Monomial, Right.Monomial);
};

Term makeSum(TermPool &Pool, int64_t Constant,
             llvm::SmallVector<Summand, 4> Summands) {
  if (Summands.empty())
    return Pool.constant(Constant);
  if (!llvm::is_sorted(Summands, ComesBefore))
    llvm::sort(Summands, ComesBefore);
  llvm::SmallVector<Term, 8> Monomials;
  llvm::SmallVector<int64_t, 8> Coefficients;
  // The least integer has no negation, which every later step may need.
  bool Overflow = Constant == INT64_MIN && !Summands.empty();
  for (size_t I = 0; I < Summands.size();) {
    const Term Monomial = Summands[I].Monomial;
    int64_t Total = 0;
    for (; I < Summands.size() && Summands[I].Monomial == Monomial; ++I)
      Overflow |= llvm::AddOverflow(Total, Summands[I].Coefficient, Total) != 0;
    Overflow |= Total == INT64_MIN;
    if (Total != 0) {
      Monomials.push_back(Monomial);
      Coefficients.push_back(Total);
    }
  }
  if (Overflow)
    return Pool.opaque(Monomials);
  if (Monomials.empty())
    return Pool.constant(Constant);
  if (Constant == 0 && Monomials.size() == 1 && Coefficients[0] == 1)
    return Monomials[0];
  return Pool.intern(TermKind::Sum, Constant, Monomials, Coefficients);
}

Term makeMonomial(TermPool &Pool, llvm::SmallVector<Term, 4> Atoms) {
  if (Atoms.empty())
    return Pool.constant(1);
  if (Atoms.size() == 1)
    return Atoms[0];
  if (Atoms.size() > MaxDegree)
    return Pool.opaque(Atoms);
  llvm::sort(Atoms, ById());
  return Pool.intern(TermKind::Product, 0, Atoms);
}

int64_t coefficientDivisor(Term Value) {
  int64_t Divisor = 0;
  for (const Summand &Part : Value.summands())
    Divisor = std::gcd(Divisor, Part.Coefficient);
  return Divisor;
}

int64_t commonDivisor(Term Value) {
  if (Value.constantPart() == INT64_MIN)
    return 1;
  return std::gcd(coefficientDivisor(Value), Value.constantPart());
}

Term divideCoefficients(Term Value, int64_t Divisor) {
  assert(Divisor > 0 && coefficientDivisor(Value) % Divisor == 0 &&
         "the division of the coefficients is not exact");
  if (Divisor == 1)
    return Value;
  llvm::SmallVector<Summand, 4> Summands = Value.summands();
  for (Summand &Part : Summands)
    Part.Coefficient /= Divisor;
  return makeSum(Value.pool(),
                 llvm::divideFloorSigned(Value.constantPart(), Divisor),
                 std::move(Summands));
}

Term operator+(Term Left, Term Right) {
  if (Left.is(0))
    return Right;
  if (Right.is(0))
    return Left;
  int64_t Constant = 0;
  if (llvm::AddOverflow(Left.constantPart(), Right.constantPart(), Constant))
    return Left.pool().opaque({Left, Right});
  llvm::SmallVector<Summand, 4> Summands = Left.summands();
  Summands.append(Right.summands());
  return makeSum(Left.pool(), Constant, std::move(Summands));
}

Term operator*(Term Left, int64_t Right) {
  if (Right == 1)
    return Left;
  int64_t Constant = 0;
  bool Overflow = llvm::MulOverflow(Left.constantPart(), Right, Constant) != 0;
  llvm::SmallVector<Summand, 4> Summands = Left.summands();
  for (Summand &Part : Summands)
    Overflow |=
        llvm::MulOverflow(Part.Coefficient, Right, Part.Coefficient) != 0;
  if (Overflow)
    return Left.pool().opaque(Left);
  return makeSum(Left.pool(), Constant, std::move(Summands));
}

Term operator*(Term Left, Term Right) {
  if (std::optional<int64_t> Factor = Right.constant())
    return Left * *Factor;
  if (std::optional<int64_t> Factor = Left.constant())
    return Right * *Factor;
  TermPool &Pool = Left.pool();
  llvm::SmallVector<Summand, 4> Cross;
  for (const Summand &First : Left.summands()) {
    for (const Summand &Second : Right.summands()) {
      int64_t Coefficient = 0;
      if (llvm::MulOverflow(First.Coefficient, Second.Coefficient, Coefficient))
        return Pool.opaque({Left, Right});
      llvm::SmallVector<Term, 4> Atoms = First.Monomial.factors();
      Atoms.append(Second.Monomial.factors());
      Cross.push_back({Coefficient, makeMonomial(Pool, std::move(Atoms))});
    }
  }
  const Term Mixed = makeSum(Pool, 0, std::move(Cross));
  if (Left.constantPart() == 0 && Right.constantPart() == 0)
    return Mixed;
  return weightedSum(0, {1, Right.constantPart(), Left.constantPart()},
                     {Mixed, Left, makeSum(Pool, 0, Right.summands())});
}

Term operator-(Term Operand) { return Operand * -1; }

Term operator-(Term Left, Term Right) {
  int64_t Constant = 0;
  if (llvm::SubOverflow(Left.constantPart(), Right.constantPart(), Constant))
    return Left.pool().opaque({Left, Right});
  llvm::SmallVector<Summand, 4> Summands = Left.summands();
  for (const Summand &Part : Right.summands())
    Summands.push_back({-Part.Coefficient, Part.Monomial});
  return makeSum(Left.pool(), Constant, std::move(Summands));
}

Term weightedSum(int64_t Constant, llvm::ArrayRef<int64_t> Weights,
                 llvm::ArrayRef<Term> Values) {
  assert(!Values.empty() && Weights.size() == Values.size() &&
         "one weight for each value");
  llvm::SmallVector<Summand, 4> Summands;
  bool Overflow = false;
  for (const auto [Weight, Value] : llvm::zip(Weights, Values)) {
    int64_t Added = 0;
    Overflow |= llvm::MulOverflow(Weight, Value.constantPart(), Added) != 0 ||
                llvm::AddOverflow(Constant, Added, Constant) != 0;
    for (Summand Part : Value.summands()) {
      Overflow |=
          llvm::MulOverflow(Weight, Part.Coefficient, Part.Coefficient) != 0;
      Summands.push_back(Part);
    }
  }
  TermPool &Pool = Values.front().pool();
  return Overflow ? Pool.opaque(Values)
                  : makeSum(Pool, Constant, std::move(Summands));
}

Term operator+(Term Left, int64_t Right) {
  return Left + Left.pool().constant(Right);
}

Term operator-(Term Left, int64_t Right) {
  return Left - Left.pool().constant(Right);
}

std::optional<Linear> linearIn(Term Value, Term Variable) {
  assert(Variable.symbol() && "the variable is not a symbol");
  TermPool &Pool = Value.pool();
  Term Slope = Pool.constant(0);
  llvm::SmallVector<Summand, 4> Rest;
  for (const Summand &Part : Value.summands()) {
    if (!Part.Monomial.mentions(Variable)) {
      Rest.push_back(Part);
      continue;
    }
    llvm::SmallVector<Term, 4> Others = Part.Monomial.factors();
    auto *Found = llvm::find(Others, Variable);
    if (Found == Others.end())
      return std::nullopt;
    Others.erase(Found);
    const Term Cofactor = makeMonomial(Pool, std::move(Others));
    if (Cofactor.mentions(Variable))
      return std::nullopt;
    Slope = Slope + Cofactor * Part.Coefficient;
  }
  return Linear{Slope, makeSum(Pool, Value.constantPart(), std::move(Rest))};
}

} // namespace cudatidy
