// Where the count of blocks of a launch is written.

#ifndef CUDA_TIDY_FIXITS_VECTORIZE_BLOCKCOUNT_H
#define CUDA_TIDY_FIXITS_VECTORIZE_BLOCKCOUNT_H

#include "analysis/idiom/Sweep.h"
#include "fixits/plan/KernelUses.h"

namespace cudatidy {

struct BlockCount {
  /// An integer in the function that makes the launch, or null.
  const clang::Expr *Value = nullptr;
  /// Its context would notice another type.
  bool KeepsType = false;
  /// It is an `int` that may be too large to add to.
  bool MayOverflow = false;
};

/// The expression nearest to \p Form whose value is \p Blocks, and goes nowhere
/// but into the shape that \p Work shrinks.
BlockCount findBlockCount(const Sweep &Work, const Launch &Form, Term Blocks,
                          KernelUses &Uses);

} // namespace cudatidy

#endif
