#ifndef CUDA_TIDY_ANALYSIS_MODEL_BUFFERS_H
#define CUDA_TIDY_ANALYSIS_MODEL_BUFFERS_H

#include "analysis/model/KernelModel.h"
#include "llvm/ADT/MapVector.h"

namespace cudatidy {

/// What a kernel does to the memory at one Base symbol, under any launch.
struct Buffer {
  /// The accesses that may touch it, in program order. One to `c ? a[i] : b[i]`
  /// belongs to both buffers, and a Promise to none.
  std::vector<const Access *> Accesses;
  /// An atomic does both.
  bool Loaded = false;
  bool Stored = false;
  /// Code that the trace did not see may use it too.
  bool HasUnseenUses = false;
};

/// By base: the pointer parameters, then the others in order of first use.
using Buffers = llvm::MapVector<Term, Buffer>;

/// The result points into \p Kernel.
Buffers buffersOf(const KernelModel &Kernel);

} // namespace cudatidy

#endif
