#ifndef CUDA_TIDY_ANALYSIS_JUDGE_REFUTATION_H
#define CUDA_TIDY_ANALYSIS_JUDGE_REFUTATION_H

#include "analysis/judge/LaunchContext.h"

namespace cudatidy {

struct Refutation {
  Valuation Values;
  /// The inputs and indices that the misalignment depends on.
  llvm::SmallVector<Term, 4> Chosen;
};

/// False if \p Residue depends on something that no witness may choose.
bool mayRefute(const LaunchContext &Run, const Access &Made, Term Residue);

/// Looks for inputs that the program accepts, and a thread, for which \p Made
/// is reached with \p Residue not 0. Every base is taken to be aligned.
std::optional<Refutation> refute(LaunchContext &Run, const Access &Made,
                                 Term Residue);

} // namespace cudatidy

#endif
