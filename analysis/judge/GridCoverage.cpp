#include "analysis/judge/GridCoverage.h"

#include "analysis/domain/Congruence.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace cudatidy {

/// Whether \p Value is not negative, given that \p Width is positive.
static bool isNeverNegative(Term Value, Term Width) {
  if (Value.lowest() >= 0)
    return true;
  return !Width.constant() && (Value - Width + 1).lowest() >= 0;
}

static bool dividesEvenly(Term Length, Term Width, ArrayRef<Term> Facts) {
  int64_t Fixed = Width.constant().value_or(0);
  return is_contained(Facts, logicalNot(nonZero(floorMod(Length, Width)))) ||
         (Fixed > 0 && Fixed <= UINT16_MAX && isPowerOf2_64(Fixed) &&
          provablyMultiple(Length, Fixed, Facts));
}

bool coversLength(Term Blocks, Term Width, Term Length, ArrayRef<Term> Facts) {
  if (Width.highest() <= 0)
    return false;
  Term Whole = floorDiv(Length, Width);
  Term HasRest = nonZero(floorMod(Length, Width));
  for (Term RoundedUp :
       {floorDiv(Length + Width - 1, Width), floorDiv(Length - 1, Width) + 1,
        Whole + 1, Whole + HasRest, select(HasRest, Whole + 1, Whole),
        select(logicalNot(HasRest), Whole, Whole + 1)})
    if ((Blocks - RoundedUp).lowest() >= 0)
      return true;
  if (isNeverNegative(Blocks * Width - Length, Width) ||
      is_contained(Facts, lessEqual(Length, Blocks * Width)) ||
      (Blocks == Whole && dividesEvenly(Length, Width, Facts)))
    return true;
  if (Blocks.kind() != TermKind::Select)
    return false;
  // In `max(1, needed)`, the side that does not cover is the larger one.
  ArrayRef<Term> Parts = Blocks.operands();
  auto Covers = [&](Term Side, Term Other, Term Chosen) {
    return coversLength(Side, Width, Length, Facts) ||
           ((Chosen == less(Other, Side) || Chosen == lessEqual(Other, Side)) &&
            coversLength(Other, Width, Length, Facts));
  };
  return Covers(Parts[1], Parts[2], Parts[0]) &&
         Covers(Parts[2], Parts[1], logicalNot(Parts[0]));
}

Term coveringPart(Term Blocks, Term Width, Term Length, ArrayRef<Term> Facts) {
  if (coversLength(Blocks, Width, Length, Facts))
    return Blocks;
  if (Blocks.kind() == TermKind::Select)
    for (Term Side : Blocks.operands().drop_front())
      if (!Side.constant())
        if (Term Part = coveringPart(Side, Width, Length, Facts))
          return Part;
  return {};
}

} // namespace cudatidy
