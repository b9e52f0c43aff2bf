// Terms as C expressions, for messages and dumps.

#include "analysis/domain/TermNode.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace cudatidy {
namespace {

enum class Binding { Loosest, Comparison, Sum, Product, Tightest };

class Printer {
public:
  std::string print(Term Value, Binding Context);

private:
  std::pair<std::string, Binding> spell(Term Value);
  std::pair<std::string, Binding> spellSum(Term Value);
  std::string spellComparison(Term Difference, llvm::StringRef Operator);
  std::string join(Term Value, llvm::StringRef Separator, Binding Context);

  /// Shared parts can make the text exponentially longer than the term.
  int PartsLeft = 400;
};

} // namespace

std::string Printer::print(Term Value, Binding Context) {
  if (--PartsLeft < 0)
    return "...";
  auto [Text, Strength] = spell(Value);
  return Strength < Context ? "(" + Text + ")" : Text;
}

std::string Printer::join(Term Value, llvm::StringRef Separator,
                          Binding Context) {
  llvm::SmallVector<std::string, 4> Parts;
  for (Term Operand : Value.operands())
    Parts.push_back(print(Operand, Context));
  return llvm::join(Parts, Separator);
}

std::pair<std::string, Binding> Printer::spellSum(Term Value) {
  llvm::SmallVector<Summand, 4> Parts = Value.summands();
  auto Rank = [](const Summand &Part) {
    const Symbol *Alone = Part.Monomial.symbol();
    return std::tuple(Part.Coefficient < 0,
                      !Alone || Alone->Kind != SymbolKind::Base,
                      Part.Monomial.id());
  };
  llvm::sort(Parts, [&](const Summand &Left, const Summand &Right) {
    return Rank(Left) < Rank(Right);
  });
  std::string Text;
  auto Append = [&](bool Negative, const std::string &Part) {
    if (Text.empty())
      Text = (Negative ? "-" : "") + Part;
    else
      Text += (Negative ? " - " : " + ") + Part;
  };
  for (const Summand &Part : Parts) {
    const int64_t Scale = std::abs(Part.Coefficient);
    const bool Plain = Part.Monomial.kind() == TermKind::Product ||
                       (Scale == 1 && (Part.Coefficient > 0 || !Text.empty()));
    Append(
        Part.Coefficient < 0,
        (Scale == 1 ? "" : std::to_string(Scale) + " * ") +
            print(Part.Monomial, Plain ? Binding::Product : Binding::Tightest));
  }
  if (const int64_t Constant = Value.constantPart())
    Append(Constant < 0, std::to_string(std::abs(Constant)));
  const bool IsOneProduct = Parts.size() == 1 && Value.constantPart() == 0;
  return {Text, IsOneProduct ? Binding::Product : Binding::Sum};
}

std::string Printer::spellComparison(Term Difference,
                                     llvm::StringRef Operator) {
  llvm::SmallVector<Summand, 4> Positive = Difference.summands();
  llvm::erase_if(Positive,
                 [](const Summand &Part) { return Part.Coefficient < 0; });
  const Term Left =
      makeSum(Difference.pool(),
              std::max<int64_t>(Difference.constantPart(), 0), Positive);
  const std::string LeftText = print(Left, Binding::Sum);
  return LeftText + Operator.str() + print(Left - Difference, Binding::Sum);
}

std::pair<std::string, Binding> Printer::spell(Term Value) {
  llvm::ArrayRef<Term> Operands = Value.operands();
  switch (Value.kind()) {
  case TermKind::Constant:
    return {std::to_string(Value.constantPart()), Binding::Tightest};
  case TermKind::Symbol:
    return {Value.symbol()->Name.empty() ? "?" : Value.symbol()->Name,
            Binding::Tightest};
  case TermKind::Sum:
    return spellSum(Value);
  case TermKind::Product:
    return {join(Value, " * ", Binding::Tightest), Binding::Product};
  case TermKind::Div:
    return {join(Value, " / ", Binding::Tightest), Binding::Product};
  case TermKind::Mod:
    return {join(Value, " % ", Binding::Tightest), Binding::Product};
  case TermKind::BitAnd:
    return {join(Value, " & ", Binding::Tightest), Binding::Loosest};
  case TermKind::BitOr:
    return {join(Value, " | ", Binding::Tightest), Binding::Loosest};
  case TermKind::BitXor:
    return {join(Value, " ^ ", Binding::Tightest), Binding::Loosest};
  case TermKind::ShiftLeft:
    return {join(Value, " << ", Binding::Tightest), Binding::Loosest};
  case TermKind::ShiftRight:
    return {join(Value, " >> ", Binding::Tightest), Binding::Loosest};
  case TermKind::Select: {
    std::string Text = print(Operands[0], Binding::Comparison);
    Text += " ? " + print(Operands[1], Binding::Sum);
    Text += " : " + print(Operands[2], Binding::Sum);
    return {Text, Binding::Loosest};
  }
  case TermKind::Trips:
    return {"trips(" + join(Value, ", ", Binding::Loosest) + ")",
            Binding::Tightest};
  case TermKind::IsNegative:
    return {spellComparison(Operands[0], " < "), Binding::Comparison};
  case TermKind::IsZero:
    return {spellComparison(Operands[0], " == "), Binding::Comparison};
  case TermKind::Not:
    if (Operands[0].kind() == TermKind::IsZero)
      return {spellComparison(Operands[0].operands()[0], " != "),
              Binding::Comparison};
    return {"!" + print(Operands[0], Binding::Tightest), Binding::Tightest};
  case TermKind::And:
    return {join(Value, " && ", Binding::Comparison), Binding::Loosest};
  case TermKind::Or:
    return {join(Value, " || ", Binding::Comparison), Binding::Loosest};
  }
  llvm_unreachable("every kind is handled");
}

std::string Term::str() const {
  return Printer().print(*this, Binding::Loosest);
}

} // namespace cudatidy
