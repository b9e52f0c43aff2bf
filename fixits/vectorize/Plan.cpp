#include "fixits/vectorize/Plan.h"

using namespace clang;

namespace cudatidy {

const Expr *placeOf(const Expr *Use) {
  const auto *Hint = dyn_cast<CallExpr>(Use);
  return Hint ? Hint->getArg(0) : Use;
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
         !Shape.StopsEarly && Work->Length.highest() <= LongestUnrolled &&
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

bool startsAtZero(const Plan &Rewrite) {
  return Rewrite.Shape.Origin.empty() &&
         (Rewrite.Shape.First || Rewrite.Work->Kind != SweepKind::Serial);
}

} // namespace cudatidy
