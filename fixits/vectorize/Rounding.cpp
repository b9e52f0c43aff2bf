#include "fixits/vectorize/Rounding.h"

#include "analysis/idiom/FmaContraction.h"

using namespace clang;
using llvm::Error;

namespace cudatidy {

Error checkRounding(const Plan &Rewrite, const Reductions &Carried) {
  StringRef Advice = ", so the result may round differently; --unsafe-fixes "
                     "allows that";
  for (const Reduction &Part : Carried)
    if (Part.Rounds)
      return refuse(Part.Update, "'" + Part.Variable->getName() +
                                     "' would take its elements in another "
                                     "order" +
                                     Advice);
  SmallVector<const Stream *, 4> Packed;
  for (const StreamPlan &Array : Rewrite.Streams)
    if (Array.Packed)
      Packed.push_back(Array.Facts);
  if (const Expr *Sum =
          findRivalProducts(Rewrite.Shape.Body, *Rewrite.Work, Packed))
    return refuse(Sum->getExprLoc(),
                  "nvcc may fuse the other product with this sum" + Advice);
  // A loop that strides has had such a product moved out of it all along.
  if (Rewrite.Work->Kind == SweepKind::Strided || Rewrite.isRun())
    return Error::success();
  if (const Expr *Product =
          findSharedProduct(*Rewrite.Work, Rewrite.Shape.Index))
    return refuse(Product, "nvcc would no longer fuse this product with the "
                           "sum that it is part of" +
                               Advice);
  return Error::success();
}

} // namespace cudatidy
