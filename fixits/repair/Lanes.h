// In a partial vector the missing lanes read as 0 and are not stored. Anything
// else that the code does with them must be harmless, or be skipped.

#ifndef CUDA_TIDY_FIXITS_REPAIR_LANES_H
#define CUDA_TIDY_FIXITS_REPAIR_LANES_H

#include "fixits/repair/WideAccess.h"

namespace cudatidy {

/// A statement that must run only if one element exists.
struct LaneStatement {
  const clang::Stmt *Statement = nullptr;
  /// Counted from the first element of the first vector.
  int64_t Lane = 0;
};

/// A wide access, and the place of its first element among the lanes.
struct PlacedAccess {
  WideAccess Wide;
  int64_t FirstLane = 0;
};

/// The statements of \p Region, which holds \p Accesses, that need a guard. A
/// refusal if missing lanes could change what it leaves behind.
llvm::Expected<std::vector<LaneStatement>>
findLaneStatements(const Statements &Region,
                   llvm::ArrayRef<PlacedAccess> Accesses,
                   const FunctionSyntax &Syntax);

} // namespace cudatidy

#endif
