// Launches as JSON, to carry them to the translation unit of their kernel.

#ifndef CUDA_TIDY_ANALYSIS_UNIT_EXCHANGE_H
#define CUDA_TIDY_ANALYSIS_UNIT_EXCHANGE_H

#include "analysis/unit/Analysis.h"
#include "llvm/Support/JSON.h"

namespace cudatidy {

/// The launches here of kernels that are only declared here, by mangled name.
llvm::json::Object exportLaunches(Analysis &Unit);
/// The mangled names of the kernels that other translation units can launch.
std::vector<std::string> linkableKernels(Analysis &Unit);
/// Adds what exportLaunches() gave for another translation unit. Call it
/// before launches().
llvm::Error importLaunches(Analysis &Unit, const llvm::json::Object &Exported);

} // namespace cudatidy

#endif
