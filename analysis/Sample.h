#ifndef CUDA_TIDY_ANALYSIS_SAMPLE_H
#define CUDA_TIDY_ANALYSIS_SAMPLE_H

#include "analysis/Analysis.h"

namespace cudatidy {

/// The work behind Analysis::sampledKernels().
std::vector<const clang::FunctionDecl *> sampleKernels(Analysis &Unit);

} // namespace cudatidy

#endif
