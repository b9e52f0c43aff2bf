// Interval arithmetic. The limits of int64_t are the two infinities.

#include "analysis/domain/TermNode.h"

#include "llvm/Support/MathExtras.h"
#include <algorithm>

namespace cudatidy {

static bool isInfinite(int64_t Bound) {
  return Bound == INT64_MIN || Bound == INT64_MAX;
}

static int64_t multiplyBounds(int64_t Left, int64_t Right) {
  if (Left == 0 || Right == 0)
    return 0;
  int64_t Product = 0;
  if (isInfinite(Left) || isInfinite(Right) ||
      llvm::MulOverflow(Left, Right, Product))
    return (Left < 0) == (Right < 0) ? INT64_MAX : INT64_MIN;
  return Product;
}

static Range multiply(Range Left, Range Right) {
  auto [Lowest, Highest] =
      std::minmax({multiplyBounds(Left.Lowest, Right.Lowest),
                   multiplyBounds(Left.Lowest, Right.Highest),
                   multiplyBounds(Left.Highest, Right.Lowest),
                   multiplyBounds(Left.Highest, Right.Highest)});
  return {Lowest, Highest};
}

static int64_t addBounds(int64_t Left, int64_t Right, int64_t Unbounded) {
  int64_t Sum = 0;
  if (isInfinite(Left) || isInfinite(Right) ||
      llvm::AddOverflow(Left, Right, Sum))
    return Unbounded;
  return Sum;
}

static Range add(Range Left, Range Right) {
  return {addBounds(Left.Lowest, Right.Lowest, INT64_MIN),
          addBounds(Left.Highest, Right.Highest, INT64_MAX)};
}

static Range divide(Range Dividend, Range Divisor) {
  if (Divisor.Lowest < 1)
    return Dividend.Lowest >= 0 && Divisor.Lowest == 0
               ? Range{0, Dividend.Highest}
               : Range{};
  auto Quotient = [](int64_t Bound, int64_t By) {
    return isInfinite(Bound) ? Bound : llvm::divideFloorSigned(Bound, By);
  };
  return {std::min(Quotient(Dividend.Lowest, Divisor.Lowest),
                   Quotient(Dividend.Lowest, Divisor.Highest)),
          std::max(Quotient(Dividend.Highest, Divisor.Lowest),
                   Quotient(Dividend.Highest, Divisor.Highest))};
}

static Range bitwise(Range Left, Range Right) {
  if (Left.Lowest < 0 || Right.Lowest < 0)
    return {};
  const auto Largest = std::max<uint64_t>(Left.Highest, Right.Highest);
  return {0, static_cast<int64_t>(llvm::NextPowerOf2(Largest) - 1)};
}

Range rangeOf(const TermNode &Node) {
  auto Operand = [&](size_t Index) {
    return Node.Operands[Index].node()->Bounds;
  };
  switch (Node.Kind) {
  case TermKind::Constant:
  case TermKind::Sum: {
    Range Total{Node.Value, Node.Value};
    for (size_t I = 0; I < Node.Operands.size(); ++I)
      Total = add(Total, multiply({Node.Coefficients[I], Node.Coefficients[I]},
                                  Operand(I)));
    return Total;
  }
  case TermKind::Product: {
    Range Total{1, 1};
    for (size_t I = 0; I < Node.Operands.size(); ++I)
      Total = multiply(Total, Operand(I));
    return Total;
  }
  case TermKind::Div:
    return divide(Operand(0), Operand(1));
  case TermKind::Mod:
    if (Operand(1).Lowest < 0)
      return {};
    return {0, addBounds(Operand(1).Highest, -1, INT64_MAX)};
  case TermKind::BitAnd:
    if (Operand(0).Lowest >= 0)
      return {0, Operand(0).Highest};
    return Operand(1).Lowest >= 0 ? Range{0, Operand(1).Highest} : Range{};
  case TermKind::BitOr:
  case TermKind::BitXor:
    return bitwise(Operand(0), Operand(1));
  case TermKind::ShiftLeft:
    return Operand(0).Lowest >= 0 ? Range{Operand(0).Lowest} : Range{};
  case TermKind::ShiftRight:
    return Operand(0).Lowest >= 0 ? Range{0, Operand(0).Highest} : Range{};
  case TermKind::Select:
    return {std::min(Operand(1).Lowest, Operand(2).Lowest),
            std::max(Operand(1).Highest, Operand(2).Highest)};
  case TermKind::Trips:
    return {0};
  case TermKind::Symbol:
    return Node.Bounds;
  default:
    return {0, 1};
  }
}

} // namespace cudatidy
