// A recording shows a launch's grid and arguments, but not the variables that
// they were computed from. So the original's launch is solved for those, and
// the solution is put into the launches of the other versions.

#include "tool/validate/plan/Replays.h"

#include "clang/AST/ASTContext.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include <set>

using namespace llvm;

namespace cudatidy::validate {
namespace {

std::string operatorOf(TermKind Kind) {
  switch (Kind) {
  case TermKind::Product:
    return "*";
  case TermKind::Div:
    return "/";
  case TermKind::Mod:
    return "%";
  case TermKind::BitAnd:
  case TermKind::And:
    return "&";
  case TermKind::BitOr:
  case TermKind::Or:
    return "|";
  case TermKind::BitXor:
    return "^";
  case TermKind::ShiftLeft:
    return "<<";
  case TermKind::ShiftRight:
    return ">>";
  default:
    return "";
  }
}

std::string observed(const Parameter &Formal) {
  const clang::ASTContext &Context = Formal.Declaration->getASTContext();
  return formatv("${0}.{1}.{2}.{3}",
                 Formal.Symbol.lowest() < 0 ? "int" : "uint",
                 Formal.Declaration->getFunctionScopeIndex(), Formal.Offset,
                 Context.getTypeSizeInChars(Formal.Type).getQuantity());
}

std::string observedShape(size_t Index) {
  return "$shape." + std::to_string(Index);
}

/// Any values that explain the observations will do. The runner checks that
/// they give the recorded shape again.
class Solution {
public:
  explicit Solution(const LaunchModel &Original) : Original(Original) {
    std::vector<std::pair<Term, std::string>> Seen;
    for (const Parameter &Formal : Original.kernel().Parameters)
      if (!isPointer(Formal.Symbol))
        Seen.emplace_back(Original.argument(Formal), observed(Formal));
    Shape<Term> Sizes = Original.shape();
    for (size_t Index : {3, 4, 5, 0, 1, 2, 6})
      Seen.emplace_back(Sizes[Index], observedShape(Index));
    for (const auto &[Value, Formula] : Seen)
      if (Value.symbol())
        solve(Value, Formula);
    for (const auto &[Value, Formula] : Seen)
      solve(Value, Formula);
  }

  std::string formula(Term Value, const LaunchModel &Version) const {
    return formulaOf(Value, [&](Term Symbol) -> std::string {
      if (auto Found = Known.find(Version.symbols().lookup(Symbol));
          Found != Known.end())
        return Found->second;
      std::optional<int64_t> Own = Symbol.symbol()->Typical;
      return Own && &Version != &Original ? std::to_string(*Own) : "";
    });
  }

private:
  bool isOpen(Term Value) const { return formula(Value, Original).empty(); }

  /// Leaves at most one of \p Parts open, and returns it.
  Term isolate(ArrayRef<Term> Parts) {
    const Term *First = find_if(Parts, [&](Term Part) { return isOpen(Part); });
    for (Term Part : Parts)
      if (Part != *First)
        for (Term Symbol : Part.symbols())
          Known.try_emplace(Original.symbols().lookup(Symbol), "1");
    return *First;
  }

  void solve(Term Value, const std::string &Equals) {
    if (!isOpen(Value))
      return;
    ArrayRef<Term> Parts = Value.operands();
    auto Text = [&](Term Part) { return " " + formula(Part, Original); };
    switch (Value.kind()) {
    case TermKind::Symbol:
      Known[Original.symbols().lookup(Value)] = Equals;
      return;
    case TermKind::Sum: {
      Term Open = isolate(Parts);
      for (auto [Coefficient, Monomial] : Value.summands())
        if (Monomial == Open)
          solve(Open, Equals + Text(Open * Coefficient - Value) +
                          formatv(" + {0} /", Coefficient).str());
      return;
    }
    case TermKind::Product: {
      Term Open = isolate(Parts);
      std::string Quotient = Equals;
      for (Term Factor : Parts)
        if (Factor != Open)
          Quotient += Text(Factor) + " /";
      return solve(Open, Quotient);
    }
    case TermKind::Div:
      isolate({Parts[0], Parts[1]});
      return solve(Parts[0], Equals + Text(Parts[1]) + " *");
    case TermKind::Select:
      solve(Parts[1], Equals);
      return solve(Parts[2], Equals);
    default:
      return;
    }
  }

  const LaunchModel &Original;
  std::map<std::string, std::string> Known;
};

std::string spelling(Term Value, const LaunchModel &Version) {
  return formulaOf(
      Value, [&](Term Symbol) { return Version.symbols().lookup(Symbol); });
}

} // namespace

std::string formulaOf(Term Value, function_ref<std::string(Term)> Spell) {
  if (Value.symbol())
    return Spell(Value);
  if (Value.kind() == TermKind::Trips)
    return "";
  bool Complete = true;
  auto Part = [&](Term Operand) {
    std::string Text = formulaOf(Operand, Spell);
    Complete &= !Text.empty();
    return Text + " ";
  };
  std::string Text;
  if (Value.kind() == TermKind::Constant || Value.kind() == TermKind::Sum) {
    // Sorted, since the order of terms depends on the rest of the file.
    std::multiset<std::string> Summands;
    for (auto [Coefficient, Monomial] : Value.summands())
      Summands.insert(" " + Part(Monomial) + std::to_string(Coefficient) +
                      " * +");
    Text = std::to_string(Value.constantPart()) + join(Summands, "");
  } else if (std::string Name = operatorOf(Value.kind()); !Name.empty()) {
    SmallVector<std::string> Operands(map_range(Value.operands(), Part));
    if (is_contained({"*", "&", "|", "^"}, Name))
      sort(Operands);
    Text = Operands.front();
    for (const std::string &Operand : drop_begin(Operands))
      Text += Operand + Name + " ";
  } else {
    for (Term Operand : Value.operands())
      Text += Part(Operand);
    Text += Value.kind() == TermKind::Select       ? "?"
            : Value.kind() == TermKind::IsNegative ? "0 <"
                                                   : "0 ==";
  }
  return Complete ? Text : "";
}

std::vector<runtime::ReplayCall> makeReplay(const LaunchVersions &Versions) {
  const LaunchModel &Original = Versions.front();
  Solution Solved(Original);
  auto IsUnchanged = [&](Term Value, const LaunchModel &Version, Term Old) {
    return spelling(Value, Version) == spelling(Old, Original);
  };
  bool KeepsShape = all_of(Versions, [&](const LaunchModel &Version) {
    return llvm::equal(
        Version.shape(), Original.shape(),
        [&](Term Value, Term Old) { return IsUnchanged(Value, Version, Old); });
  });

  std::vector<runtime::ReplayCall> Calls;
  for (const LaunchModel &Version : Versions) {
    runtime::ReplayCall &Call = Calls.emplace_back();
    for (auto [Index, Size] : enumerate(Version.shape()))
      Call.Shape[Index] =
          KeepsShape ? observedShape(Index) : Solved.formula(Size, Version);
    if (is_contained(Call.Shape, ""))
      return {};
    for (const clang::ParmVarDecl *Formal :
         Version.kernel().Function->parameters()) {
      runtime::ReplayArgument &Passed = Call.Arguments.emplace_back();
      if (const auto *Old = counterpart(*Formal, *Original.kernel().Function))
        Passed.Recorded = Old->getFunctionScopeIndex();
      for (const Parameter &Part : Version.kernel().Parameters) {
        if (Part.Declaration != Formal ||
            !Formal->getType()->isIntegralOrEnumerationType())
          continue;
        std::optional<size_t> Old = counterpart(Part, Original.kernel());
        if (Old &&
            Original.kernel().Parameters[*Old].Symbol.highest() ==
                Part.Symbol.highest() &&
            IsUnchanged(Version.argument(Part), Version,
                        Original.argument(Original.kernel().Parameters[*Old])))
          continue;
        Passed = {std::nullopt, Solved.formula(Version.argument(Part), Version),
                  static_cast<uint32_t>(Formal->getASTContext()
                                            .getTypeSizeInChars(Part.Type)
                                            .getQuantity())};
        if (Passed.Formula.empty())
          return {};
      }
    }
  }
  return Calls;
}

} // namespace cudatidy::validate
