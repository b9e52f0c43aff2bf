// Interval arithmetic. The limits of int64_t are the two infinities. It is
// inline because every new term is given its bounds.

#ifndef CUDA_TIDY_ANALYSIS_DOMAIN_RANGE_H
#define CUDA_TIDY_ANALYSIS_DOMAIN_RANGE_H

#include "analysis/domain/Term.h"
#include "llvm/Support/MathExtras.h"
#include <algorithm>

namespace cudatidy::range {

inline Range point(int64_t Value) { return {Value, Value}; }

inline Range hull(Range Left, Range Right) {
  return {std::min(Left.Lowest, Right.Lowest),
          std::max(Left.Highest, Right.Highest)};
}

inline bool isInfinite(int64_t Bound) {
  return Bound == INT64_MIN || Bound == INT64_MAX;
}

inline int64_t multiplyBounds(int64_t Left, int64_t Right) {
  if (Left == 0 || Right == 0)
    return 0;
  int64_t Product = 0;
  if (isInfinite(Left) || isInfinite(Right) ||
      llvm::MulOverflow(Left, Right, Product))
    return (Left < 0) == (Right < 0) ? INT64_MAX : INT64_MIN;
  return Product;
}

inline Range multiply(Range Left, Range Right) {
  auto [Lowest, Highest] =
      std::minmax({multiplyBounds(Left.Lowest, Right.Lowest),
                   multiplyBounds(Left.Lowest, Right.Highest),
                   multiplyBounds(Left.Highest, Right.Lowest),
                   multiplyBounds(Left.Highest, Right.Highest)});
  return {Lowest, Highest};
}

inline int64_t addBounds(int64_t Left, int64_t Right, int64_t Unbounded) {
  int64_t Sum = 0;
  if (isInfinite(Left) || isInfinite(Right) ||
      llvm::AddOverflow(Left, Right, Sum))
    return Unbounded;
  return Sum;
}

inline Range add(Range Left, Range Right) {
  return {addBounds(Left.Lowest, Right.Lowest, INT64_MIN),
          addBounds(Left.Highest, Right.Highest, INT64_MAX)};
}

inline Range divide(Range Dividend, Range Divisor) {
  if (Divisor.Lowest < 1)
    return Dividend.Lowest >= 0 && Divisor.Lowest == 0
               ? Range{0, Dividend.Highest}
               : Range{};
  auto Quotient = [](int64_t Bound, int64_t By) {
    return isInfinite(Bound) ? Bound : llvm::divideFloorSigned(Bound, By);
  };
  return {std::min(Quotient(Dividend.Lowest, Divisor.Lowest),
                   Quotient(Dividend.Lowest, Divisor.Highest)),
          std::max(Quotient(Dividend.Highest, Divisor.Lowest),
                   Quotient(Dividend.Highest, Divisor.Highest))};
}

} // namespace cudatidy::range

#endif
