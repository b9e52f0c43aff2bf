// Values that threads agree on because they have combined them, as each thread
// of a softmax holds the same sum before it divides by it.

#ifndef CUDA_TIDY_ANALYSIS_IDIOM_AGREEMENT_H
#define CUDA_TIDY_ANALYSIS_IDIOM_AGREEMENT_H

#include "analysis/syntax/Syntax.h"

namespace cudatidy {

/// How a value may differ between the threads of a block.
struct Spread {
  /// Between the lanes of one warp.
  bool ByLane = false;
  /// Between the same lanes of two warps.
  bool ByWarp = false;

  Spread &operator|=(Spread Other) {
    ByLane |= Other.ByLane;
    ByWarp |= Other.ByWarp;
    return *this;
  }
};

inline constexpr Spread Everywhere{true, true};

using Spreads = llvm::DenseMap<const clang::VarDecl *, Spread>;

/// The spreads of a function's variables when it reaches \p Place, given those
/// of the parameters that have one.
Spreads spreadsAt(const clang::Stmt *Place, const FunctionSyntax &Syntax,
                  Spreads Parameters);

} // namespace cudatidy

#endif
