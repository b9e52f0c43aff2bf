#include "fixits/vectorize/Spelling.h"

#include "clang/AST/ASTContext.h"

using namespace clang;

namespace cudatidy {

std::string spellSum(const Addends &Parts, SourceText &Source) {
  if (Parts.size() == 1 && !Parts.front().Negated) {
    // A sum may stand in front of `+` as it is.
    const Expr *Value = Parts.front().Value;
    const auto *Sum = dyn_cast<BinaryOperator>(Value->IgnoreImplicit());
    return Sum && Sum->isAdditiveOp() ? Source.text(Value)
                                      : Source.addend(Value);
  }
  std::string Text;
  for (const Addend &Part : Parts) {
    if (Text.empty() && !Part.Negated)
      Text = spellSum({Part}, Source);
    else
      Text += (Part.Negated ? " - " : " + ") + Source.addend(Part.Value);
  }
  return Text;
}

std::string spellOffset(const Addends &Parts, QualType Type, StringRef Name,
                        const ASTContext &Context, SourceText &Source) {
  auto HasType = [&](Addend Part) {
    return ASTContext::hasSameUnqualifiedType(Part.Value->getType(), Type);
  };
  const std::string Cast = ("(" + Name + ")").str();
  if (Parts.empty())
    return Cast + "0";
  if (Parts.size() == 1 && !Parts.front().Negated)
    return HasType(Parts.front()) ? Source.text(Parts.front().Value)
                                  : Cast + Source.factor(Parts.front().Value);
  // Without the index the sum might overflow, unless it is unsigned.
  const bool IsWide =
      Context.getIntWidth(Type) > Context.getIntWidth(Context.IntTy);
  if (Type->isUnsignedIntegerType() && HasType(Parts.front()) &&
      !Parts.front().Negated && llvm::all_of(Parts, [&](Addend Part) {
        return Context.getIntWidth(Part.Value->getType()) <=
               Context.getIntWidth(Type);
      }))
    return spellSum(Parts, Source);
  std::string Sum = IsWide ? "0ull" : "0u";
  for (const Addend &Part : Parts)
    Sum += (Part.Negated ? " - " : " + ") + Source.addend(Part.Value);
  return Cast + "(" + Sum + ")";
}

std::string grouped(StringRef Sum) {
  return Sum.find_first_of(" ()+-*/%&|<>?") == StringRef::npos
             ? Sum.str()
             : "(" + Sum.str() + ")";
}

std::string spellLargest(ArrayRef<std::string> Sizes) {
  if (Sizes.size() == 1)
    return Sizes.front();
  std::string Rest = spellLargest(Sizes.drop_front());
  return "(" + Sizes.front() + " > " + Rest + " ? " + Sizes.front() + " : " +
         Rest + ")";
}

} // namespace cudatidy
