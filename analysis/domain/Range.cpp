// The bounds that a term has for all values of its symbols.

#include "analysis/domain/Range.h"

#include "analysis/domain/TermNode.h"

namespace cudatidy {

static Range bitwise(Range Left, Range Right) {
  if (Left.Lowest < 0 || Right.Lowest < 0)
    return {};
  const auto Largest = std::max<uint64_t>(Left.Highest, Right.Highest);
  return {0, static_cast<int64_t>(llvm::NextPowerOf2(Largest) - 1)};
}

Range rangeOf(const TermNode &Node) {
  using namespace range;
  auto Operand = [&](size_t Index) {
    return Node.Operands[Index].node()->Bounds;
  };
  switch (Node.Kind) {
  case TermKind::Constant:
  case TermKind::Sum: {
    Range Total{Node.Value, Node.Value};
    for (size_t I = 0; I < Node.Operands.size(); ++I)
      Total = add(Total, multiply(point(Node.Coefficients[I]), Operand(I)));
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
    return hull(Operand(1), Operand(2));
  case TermKind::Trips:
    return {0};
  case TermKind::Symbol:
    return Node.Bounds;
  default:
    return {0, 1};
  }
}

} // namespace cudatidy
