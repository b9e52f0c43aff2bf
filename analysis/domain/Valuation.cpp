#include "analysis/domain/Valuation.h"

#include "analysis/domain/TermNode.h"
#include "llvm/Support/MathExtras.h"

namespace cudatidy {

std::optional<int64_t> Valuation::operator()(Term Value) {
  Failed = false;
  const int64_t Result = evaluate(*Value.node());
  if (Failed)
    return std::nullopt;
  return Result;
}

int64_t Valuation::fail() {
  Failed = true;
  return 0;
}

int64_t Valuation::countTrips(Term Counter, Term Continues) {
  const int64_t Outer = Values.lookup(Counter);
  int64_t Count = 0;
  for (;; ++Count) {
    set(Counter, Count);
    if (evaluate(*Continues.node()) == 0 || Failed)
      break;
  }
  set(Counter, Outer);
  return Count;
}

int64_t Valuation::evaluateBinary(TermKind Kind, int64_t Left, int64_t Right) {
  constexpr int64_t MaxShift = 62;
  int64_t Result = 0;
  switch (Kind) {
  case TermKind::Div:
  case TermKind::Mod:
    if (Right == 0 || Left == INT64_MIN)
      return fail();
    Result = llvm::divideFloorSigned(Left, Right);
    return Kind == TermKind::Div ? Result : Left - Result * Right;
  case TermKind::BitAnd:
    return Left & Right;
  case TermKind::BitOr:
    return Left | Right;
  case TermKind::BitXor:
    return Left ^ Right;
  default:
    if (Right < 0 || Right > MaxShift)
      return fail();
    if (Kind == TermKind::ShiftRight)
      return Left >> Right;
    return llvm::MulOverflow(Left, int64_t{1} << Right, Result) ? fail()
                                                                : Result;
  }
}

int64_t Valuation::evaluate(const TermNode &Node) {
  if (StepsLeft == 0 || Failed)
    return fail();
  --StepsLeft;
  auto Operand = [&](size_t Index) {
    return evaluate(*Node.Operands[Index].node());
  };
  int64_t Result = Node.Value;
  switch (Node.Kind) {
  case TermKind::Symbol: {
    auto Found = Values.find(Term(&Node));
    return Found == Values.end() ? fail() : Found->second;
  }
  case TermKind::Constant:
  case TermKind::Sum:
    for (size_t I = 0; I < Node.Operands.size(); ++I) {
      int64_t Part = 0;
      if (llvm::MulOverflow(Node.Coefficients[I], Operand(I), Part) ||
          llvm::AddOverflow(Result, Part, Result))
        return fail();
    }
    return Result;
  case TermKind::Product:
    Result = 1;
    for (size_t I = 0; I < Node.Operands.size(); ++I)
      if (llvm::MulOverflow(Result, Operand(I), Result))
        return fail();
    return Result;
  case TermKind::Select:
    return Operand(Operand(0) != 0 ? 1 : 2);
  case TermKind::Trips:
    return countTrips(Node.Operands[0], Node.Operands[1]);
  case TermKind::IsNegative:
    return Operand(0) < 0;
  case TermKind::IsZero:
  case TermKind::Not:
    return Operand(0) == 0;
  case TermKind::And:
  case TermKind::Or: {
    const bool Decisive = Node.Kind == TermKind::Or;
    for (size_t I = 0; I < Node.Operands.size(); ++I)
      if ((Operand(I) != 0) == Decisive)
        return Decisive;
    return !Decisive;
  }
  default:
    Result = Operand(0);
    return evaluateBinary(Node.Kind, Result, Operand(1));
  }
}

} // namespace cudatidy
