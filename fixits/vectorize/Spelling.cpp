#include "fixits/vectorize/Spelling.h"

#include "clang/AST/ASTContext.h"

using namespace clang;

namespace cudatidy {

std::string spellAddends(ArrayRef<Addend> Parts, SourceText &Source) {
  std::string Text;
  for (const Addend &Part : Parts)
    Text += (Part.Negated ? " - " : " + ") + Source.addend(Part.Value);
  return Text;
}

std::string spellSum(const Addends &Parts, SourceText &Source) {
  if (Parts.empty() || Parts.front().Negated)
    return spellAddends(Parts, Source);
  // A sum may stand in front of `+` as it is.
  const Expr *First = Parts.front().Value;
  const auto *Sum = dyn_cast<BinaryOperator>(First->IgnoreImplicit());
  return (Sum && Sum->isAdditiveOp() ? Source.text(First)
                                     : Source.addend(First)) +
         spellAddends(ArrayRef(Parts).drop_front(), Source);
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
  const bool HasWidePart = llvm::any_of(Parts, [&](Addend Part) {
    return Context.getIntWidth(Part.Value->getType()) >
           Context.getIntWidth(Context.IntTy);
  });
  return Cast + (IsWide || HasWidePart ? "(0ull" : "(0u") +
         spellAddends(Parts, Source) + ")";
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
