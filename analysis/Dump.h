#ifndef CUDA_TIDY_ANALYSIS_DUMP_H
#define CUDA_TIDY_ANALYSIS_DUMP_H

#include "analysis/Analysis.h"

namespace cudatidy {

/// Prints each kernel's accesses, loops and launches.
void dumpFacts(Analysis &Unit, llvm::raw_ostream &Out);

} // namespace cudatidy

#endif
