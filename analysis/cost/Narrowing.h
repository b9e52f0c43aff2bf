// Wide accesses that nvcc splits.
//
// The rules are read off the SASS of nvcc 13.0. It raises the alignment of
// shared and local arrays by itself, but never that of a pointer, whatever the
// kernel tests of it.

#ifndef CUDA_TIDY_ANALYSIS_COST_NARROWING_H
#define CUDA_TIDY_ANALYSIS_COST_NARROWING_H

#include "analysis/model/KernelModel.h"

namespace cudatidy {

enum class NarrowingKind : uint8_t {
  Pack,    ///< A struct that is less aligned than it is large.
  Triple,  ///< `float3` and its kin, for which there is no instruction.
  Copy,    ///< A `memcpy`, which nvcc takes to be aligned to 1.
  Members, ///< The members of a vector, with other accesses between them.
};

/// What is written as one access to global memory, and compiled to several.
struct Narrowing {
  NarrowingKind Kind = NarrowingKind::Pack;
  /// The first access.
  const Access *Made = nullptr;
  /// Of the whole, and of each piece that is moved.
  Term Address;
  unsigned Bytes = 0, PieceBytes = 0;
  /// For members: the access that keeps them apart.
  const Access *Between = nullptr;
};

/// In program order.
std::vector<Narrowing> findNarrowings(const KernelModel &Kernel);

} // namespace cudatidy

#endif
