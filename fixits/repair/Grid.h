#ifndef CUDA_TIDY_FIXITS_REPAIR_GRID_H
#define CUDA_TIDY_FIXITS_REPAIR_GRID_H

#include "analysis/unit/Analysis.h"
#include "fixits/edit/SourceText.h"

namespace cudatidy {

/// A kernel in which each thread takes the `Width` elements from `First` on.
struct Chunks {
  Term First;
  int64_t Width = 1;
  const clang::ParmVarDecl *Length = nullptr;
  Term LengthValue;
};

/// Makes each launch of \p Kernel start a thread for a last, partial chunk.
llvm::Expected<Edits> roundGridsUp(const KernelModel &Kernel,
                                   const Chunks &Work, Analysis &Unit);

/// Lengths on both sides of the usual vector, block and tile boundaries.
std::vector<int64_t> trialLengths();

} // namespace cudatidy

#endif
