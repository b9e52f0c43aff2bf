// Arrays that a thread keeps for itself.
//
// Such an array lives in registers only if every index is a constant, which a
// loop's counter becomes once the loop is fully unrolled. Otherwise it lives in
// local memory, or ptxas compares the index with each constant in turn.

#ifndef CUDA_TIDY_ANALYSIS_COST_LOCALARRAY_H
#define CUDA_TIDY_ANALYSIS_COST_LOCALARRAY_H

#include "analysis/model/KernelModel.h"

namespace clang {
class ForStmt;
class VarDecl;
} // namespace clang

namespace cudatidy {

/// A loop that indexes the array, and that nvcc may leave rolled.
struct RolledLoop {
  const clang::ForStmt *Statement = nullptr;
  /// The function that holds it.
  const clang::FunctionDecl *Function = nullptr;
  /// How often it runs, or can run at most.
  int64_t Trips = 0;
  /// Only the array's extent bounds its count.
  bool NeedsBound = false;
  /// It has a bare `#pragma unroll`, which cannot work without a bound.
  bool HasPragma = false;
  /// It stores to the array.
  bool Writes = false;
  /// Roughly its length when unrolled.
  int64_t Instructions = 0;
};

/// An array in local memory that unrolling would move to registers.
struct SpilledArray {
  const clang::VarDecl *Variable = nullptr;
  int64_t Bytes = 0;
  /// All of these must be unrolled. The first is certain to be rolled now.
  llvm::SmallVector<RolledLoop, 2> Loops;
};

std::vector<SpilledArray> findSpilledArrays(const KernelModel &Kernel);

} // namespace cudatidy

#endif
