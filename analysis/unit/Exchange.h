// Launches as JSON, to carry them to the translation unit of their kernel.

#ifndef CUDA_TIDY_ANALYSIS_UNIT_EXCHANGE_H
#define CUDA_TIDY_ANALYSIS_UNIT_EXCHANGE_H

#include "analysis/unit/Analysis.h"
#include <deque>

namespace cudatidy {

llvm::json::Value writeLaunches(llvm::ArrayRef<const Launch *> Starts,
                                Analysis &Unit);

/// The launches have no kernel yet. Their casts are added to \p Widenings.
llvm::Expected<std::vector<Launch>>
readLaunches(const llvm::json::Value &Written, Analysis &Unit,
             std::deque<Widening> &Widenings);

} // namespace cudatidy

#endif
