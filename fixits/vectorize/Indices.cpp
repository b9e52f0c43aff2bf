// The helper runs a loop's own test and step, in their own types, unless it has
// seen that no index is negative or wraps around. A thread's test becomes such
// a loop. This refuses the bounds for which that is not the same.

#include "fixits/vectorize/Draft.h"
#include "clang/AST/ASTContext.h"

using namespace clang;
using llvm::Error;

namespace cudatidy {

static bool comparesUnsigned(const Cutoff &Bound) {
  return Bound.Test->getLHS()->getType()->isUnsignedIntegerType();
}

static Error checkLoopBound(const SweepSyntax &Shape) {
  const Cutoff &End = *Shape.End;
  if (variableOf(End.Test->getLHS()) != Shape.Index &&
      variableOf(End.Test->getRHS()) != Shape.Index)
    return refuse(End.Test, "the loop does not compare the index itself");
  if (End.Inclusive && comparesUnsigned(End) &&
      Shape.Index->getType()->isSignedIntegerType())
    return refuse(End.Test, "a signed index is compared with an unsigned "
                            "bound by '<='; give both one type");
  return Error::success();
}

/// A thread whose index starts below zero must get to its later elements.
static Error checkThreadBound(const SweepSyntax &Shape) {
  if (Shape.Origin.empty())
    return Error::success();
  const ASTContext &Context = Shape.Index->getASTContext();
  const QualType Index = Shape.Index->getType();
  const QualType Sum = Shape.Index->getInit()->IgnoreParenImpCasts()->getType();
  if (Shape.End && Shape.End->Scale)
    return refuse(Shape.End->Test, "an index with an offset is divided here");
  const bool MayWrap = Index->isUnsignedIntegerType() ||
                       (Sum->isUnsignedIntegerType() &&
                        Context.getIntWidth(Sum) < Context.getIntWidth(Index));
  // Without a test, an index that had wrapped around would be out of bounds.
  if (Shape.End && (MayWrap || comparesUnsigned(*Shape.End) ||
                    Shape.End->SumType->isUnsignedIntegerType()))
    return refuse(Shape.End->Test,
                  "this unsigned test also skips the threads whose offset "
                  "takes them below zero; make the index and its bound signed");
  return Error::success();
}

Error checkIndices(Draft &Rewrite) {
  const SweepSyntax &Shape = Rewrite.Shape;
  if (Rewrite.isRun())
    return Error::success();
  const ASTContext &Context = Shape.Index->getASTContext();
  const QualType Index = Shape.Index->getType();
  if (!Index->isBuiltinType() ||
      !llvm::is_contained({32U, 64U}, Context.getIntWidth(Index)))
    return refuse(Shape.Index->getLocation(),
                  "the index is not an integer of 32 or 64 bits");
  return Shape.Loop ? checkLoopBound(Shape) : checkThreadBound(Shape);
}

} // namespace cudatidy
