#ifndef CUDA_TIDY_ANALYSIS_UNIT_SAMPLE_H
#define CUDA_TIDY_ANALYSIS_UNIT_SAMPLE_H

#include "analysis/unit/Analysis.h"

namespace cudatidy {

/// The work behind Analysis::sampledKernels().
std::vector<const clang::FunctionDecl *> sampleKernels(Analysis &Unit);

} // namespace cudatidy

#endif
