// nvcc and ptxas may *fuse* a product with the sum that it feeds, into one
// operation that rounds once. Whether they do follows from the code around the
// two, so a rewrite that repeats or moves code can change the last bit.
//
// A product is *settled* if it feeds no sum, or if there is just one way to
// fuse it, wherever the code stands: it is used once, by a sum that has no
// other product or is sure to choose alike, in straight-line code, and neither
// can leave a loop without the other.

#ifndef CUDA_TIDY_ANALYSIS_IDIOM_FMACONTRACTION_H
#define CUDA_TIDY_ANALYSIS_IDIOM_FMACONTRACTION_H

#include "analysis/idiom/Sweep.h"

namespace cudatidy {

/// Code that a rewrite repeats or moves.
struct MovedCode {
  /// Has a flow.
  const KernelModel &Kernel;
  llvm::BitVector Steps;
  /// The sweep that it is the body of; null for a loop that is unrolled.
  const Sweep *Work = nullptr;
  /// The conditions under which all of it runs.
  Conditions Guard;
};

enum class FusionDoubt : uint8_t {
  Unknown,     ///< The product or the sum may be inside a function.
  Rival,       ///< The sum has two products.
  Apart,       ///< A branch, a store or an iteration lies between the two.
  Reused,      ///< The product has another use.
  Invariant,   ///< The product can leave a loop, and the sum cannot.
  Conditional, ///< The sum can be merged with that of another branch.
};

struct UnsettledProduct {
  FusionDoubt Doubt;
  const clang::Stmt *Sum;
};

/// The first product that is not settled, if it or its sum is part of \p Code.
std::optional<UnsettledProduct> findUnsettledProduct(const MovedCode &Code);

} // namespace cudatidy

#endif
