#ifndef CUDA_TIDY_ANALYSIS_COST_INDEXEDARRAY_H
#define CUDA_TIDY_ANALYSIS_COST_INDEXEDARRAY_H

#include "analysis/model/KernelModel.h"

namespace clang {
class VarDecl;
} // namespace clang

namespace cudatidy {

/// A thread's array, or a struct with one, whose index is no constant however
/// far its loops are unrolled.
struct IndexedArray {
  const clang::VarDecl *Variable = nullptr;
  int64_t Bytes = 0;
  /// The accesses with such an index, in program order.
  llvm::SmallVector<const Access *, 2> Accesses;
  /// ptxas does not keep it in registers by comparing the index with each
  /// constant, as far as the source tells.
  bool IsInMemory = false;
  /// It would stay in memory without those accesses too.
  bool HasOtherCause = false;
};

/// The largest first.
std::vector<IndexedArray> findIndexedArrays(const KernelModel &Kernel);

} // namespace cudatidy

#endif
