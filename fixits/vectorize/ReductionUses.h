// What becomes of the threads' parts of a reduction. A rewrite changes each
// part and keeps only the whole, so nothing but the whole may matter.

#ifndef CUDA_TIDY_FIXITS_VECTORIZE_REDUCTIONUSES_H
#define CUDA_TIDY_FIXITS_VECTORIZE_REDUCTIONUSES_H

#include "fixits/vectorize/Legality.h"

namespace cudatidy {

struct PartUses {
  /// The first place where less than the whole is used, other than to combine
  /// it by the operation that made it, in its own type. Null if there is none.
  const clang::Stmt *Misuse = nullptr;
  /// A place where a thread with no element adds to the result, or null.
  const clang::Stmt *Seed = nullptr;
  /// The atomic operations that take the parts.
  llvm::SmallVector<const clang::Stmt *, 1> Atomics;
};

PartUses followParts(const Reduction &Part, const Sweep &Work);

} // namespace cudatidy

#endif
