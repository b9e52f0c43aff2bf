// Sums and sizes in the author's own words.

#include "fixits/vectorize/Plan.h"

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

SmallVector<const StreamPlan *, 2> widestStreams(const Plan &Rewrite) {
  SmallVector<const StreamPlan *, 2> Widest;
  for (const StreamPlan &Array : Rewrite.Streams) {
    if (!Array.Packed)
      continue;
    auto *Rival = llvm::find_if(Widest, [&](const StreamPlan *Other) {
      return Other->Type.Spelling == Array.Type.Spelling ||
             (Other->Type.Fixed && Array.Type.Fixed);
    });
    if (Rival == Widest.end())
      Widest.push_back(&Array);
    else if ((*Rival)->Type.Bytes < Array.Type.Bytes)
      *Rival = &Array;
  }
  return Widest;
}

bool Plan::hasNoRemainder() const {
  return Work->Kind == SweepKind::Serial && Shape.First && Work->Length &&
         Work->Length.constant().value_or(1) % lanesOf(*this) == 0;
}

unsigned lanesOf(const Plan &Rewrite) {
  if (Rewrite.isRun())
    return *Rewrite.Work->Length.constant();
  unsigned Largest = 1;
  for (const StreamPlan *Array : widestStreams(Rewrite))
    Largest = std::max(Largest, Array->Type.Bytes);
  return Rewrite.Options.Bytes / Largest;
}

std::string spellLargest(ArrayRef<std::string> Sizes) {
  if (Sizes.size() == 1)
    return Sizes.front();
  std::string Rest = spellLargest(Sizes.drop_front());
  return "(" + Sizes.front() + " > " + Rest + " ? " + Sizes.front() + " : " +
         Rest + ")";
}

} // namespace cudatidy
