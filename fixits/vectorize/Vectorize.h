#ifndef CUDA_TIDY_FIXITS_VECTORIZE_VECTORIZE_H
#define CUDA_TIDY_FIXITS_VECTORIZE_VECTORIZE_H

#include "analysis/idiom/Sweep.h"
#include "fixits/edit/Fix.h"

namespace cudatidy {

class Analysis;
class KernelUses;

inline constexpr unsigned WidestVector = 32;

struct VectorizeOptions {
  /// Allows rewrites after which results may round differently.
  bool UnsafeFixes = false;
  /// How many vectors a thread takes under a grid that is rewritten.
  unsigned VectorsPerThread = 1;
  /// The most bytes of a vector: 32, 16 or 8.
  unsigned Bytes = WidestVector;
  /// How many vectors a loop takes in one iteration.
  unsigned UnrollFactor = 1;
  std::string HelperNamespace;
};

struct VectorFix {
  Edits Changes;
  /// The regions of the reported sweep whose accesses become wide.
  llvm::SmallVector<Term, 4> Widened;
};

/// The size of the vectors of \p Work, if they may have \p Most bytes.
unsigned vectorBytesOf(const Sweep &Work, unsigned Most);

/// The edits that widen one piece of source: its kernel and all launches, or a
/// Refusal. \p Sweeps are that source in each kernel that is made from it.
llvm::Expected<VectorFix> vectorize(llvm::ArrayRef<const Sweep *> Sweeps,
                                    const Sweep &Reported, Analysis &Unit,
                                    KernelUses &Uses,
                                    const VectorizeOptions &Options);

} // namespace cudatidy

#endif
