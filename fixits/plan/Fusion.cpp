#include "fixits/plan/Fusion.h"

#include "clang/AST/Expr.h"

using namespace clang;

namespace cudatidy {

static StringRef describeDoubt(FusionDoubt Doubt) {
  switch (Doubt) {
  case FusionDoubt::Unknown:
    return "a product or a sum inside a function may be fused here";
  case FusionDoubt::Rival:
    return "nvcc may fuse the other product with this sum";
  case FusionDoubt::Apart:
    return "a product reaches this sum across a branch, a store or an "
           "iteration, and nvcc may or may not fuse them";
  case FusionDoubt::Reused:
    return "the product in this sum has another use, and nvcc may or may not "
           "fuse them";
  case FusionDoubt::Invariant:
    return "nvcc may compute the product in this sum once for several "
           "elements, rather than fuse them";
  case FusionDoubt::Conditional:
    return "nvcc may move this sum out of its branch, away from its product";
  }
  llvm_unreachable("every doubt is described");
}

llvm::Error checkFusion(const MovedCode &Code) {
  const std::optional<UnsettledProduct> Found = findUnsettledProduct(Code);
  if (!Found)
    return llvm::Error::success();
  const auto *Sum = dyn_cast<Expr>(Found->Sum);
  return refuse(Sum ? Sum->getExprLoc() : Found->Sum->getBeginLoc(),
                describeDoubt(Found->Doubt) +
                    ", so the result may round differently unless it is "
                    "written with 'fmaf' or '__fadd_rn'");
}

} // namespace cudatidy
