#ifndef CUDA_TIDY_ANALYSIS_UNIT_DUMP_H
#define CUDA_TIDY_ANALYSIS_UNIT_DUMP_H

#include "analysis/unit/Analysis.h"

namespace cudatidy {

/// Prints each kernel's accesses, loops and launches.
void dumpFacts(Analysis &Unit, llvm::raw_ostream &Out);

} // namespace cudatidy

#endif
