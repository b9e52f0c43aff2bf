#include "runtime-validate/format/Formula.h"
#include "runtime-validate/support/Text.h"

namespace cudatidy::runtime {
namespace {

using MaybeInteger = std::optional<int64_t>;

MaybeInteger divideDown(int64_t Left, int64_t Right, bool Remainder) {
  if (Right == 0 || Left == INT64_MIN)
    return std::nullopt;
  bool Rounds = Left % Right != 0 && (Left < 0) != (Right < 0);
  return Remainder ? Left % Right + Rounds * Right : Left / Right - Rounds;
}

MaybeInteger applyOperator(const std::string &Name, int64_t Left,
                           int64_t Right) {
  int64_t Value = 0;
  bool Shifts = Right >= 0 && Right < 63;
  if ((Name == "+" && !__builtin_add_overflow(Left, Right, &Value)) ||
      (Name == "*" && !__builtin_mul_overflow(Left, Right, &Value)) ||
      (Name == "<<" && Shifts &&
       !__builtin_mul_overflow(Left, int64_t{1} << Right, &Value)))
    return Value;
  if (Name == "/" || Name == "%")
    return divideDown(Left, Right, Name == "%");
  if (Name == ">>" && Shifts)
    return Left >> Right;
  if (Name == "&")
    return Left & Right;
  if (Name == "|")
    return Left | Right;
  if (Name == "^")
    return Left ^ Right;
  if (Name == "<")
    return Left < Right;
  if (Name == "==")
    return Left == Right;
  return std::nullopt;
}

} // namespace

std::optional<int64_t> evaluateFormula(const std::string &Formula,
                                       const VariableLookup &Variable) {
  // Values may be missing, so that the branch not taken can divide by zero.
  std::vector<MaybeInteger> Stack;
  auto Pop = [&] {
    MaybeInteger Top = Stack.back();
    Stack.pop_back();
    return Top;
  };
  for (const std::string &Word : split(Formula, ' ')) {
    if (Word[0] == '$') {
      Stack.push_back(Variable(Word.substr(1)));
    } else if (MaybeInteger Number = parseInteger(Word)) {
      Stack.push_back(Number);
    } else if (Stack.size() < (Word == "?" ? 3U : 2U)) {
      return std::nullopt;
    } else if (MaybeInteger Right = Pop(), Left = Pop(); Word == "?") {
      MaybeInteger Condition = Pop();
      Stack.push_back(!Condition ? Condition : *Condition ? Left : Right);
    } else {
      Stack.push_back(Left && Right ? applyOperator(Word, *Left, *Right)
                                    : std::nullopt);
    }
  }
  return Stack.size() == 1 ? Stack[0] : std::nullopt;
}

} // namespace cudatidy::runtime
