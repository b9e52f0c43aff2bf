#include "fixits/vectorize/Rounding.h"

#include "fixits/plan/Fusion.h"

using namespace clang;

namespace cudatidy {

llvm::Error checkRounding(const Plan &Rewrite, const Reductions &Carried) {
  for (const Reduction &Part : Carried)
    if (Part.Rounds)
      return refuse(Part.Update,
                    "'" + Part.Variable->getName() +
                        "' would take its elements in another order, so the "
                        "result may round differently");
  const Sweep &Work = *Rewrite.Work;
  Conditions Always = Work.Streams.front().Accesses.front()->Guard;
  for (const Stream &Array : Work.Streams)
    for (const Access *Place : Array.Accesses)
      llvm::erase_if(Always, [&](Term Holds) {
        return !llvm::is_contained(Place->Guard, Holds);
      });
  return checkFusion(
      {*Work.Kernel, Work.Kernel->Flow->stepsIn(Rewrite.Shape.Body, Work.Calls),
       &Work, Always});
}

} // namespace cudatidy
