// Which instantiations of a template are worth the cost of a trace.

#ifndef CUDA_TIDY_ANALYSIS_UNIT_SAMPLE_H
#define CUDA_TIDY_ANALYSIS_UNIT_SAMPLE_H

#include "analysis/unit/Analysis.h"

namespace cudatidy {

/// The work behind Analysis::sampledKernels().
std::vector<const clang::FunctionDecl *> sampleKernels(Analysis &Unit);

/// The work behind Analysis::kernelsToJudge().
KernelSelection selectKernels(Analysis &Unit, bool Unbounded);

} // namespace cudatidy

#endif
