// Carries launches to the translation unit of their kernel.

#ifndef CUDA_TIDY_ANALYSIS_UNIT_EXCHANGE_H
#define CUDA_TIDY_ANALYSIS_UNIT_EXCHANGE_H

#include "analysis/model/LaunchSummary.h"
#include "analysis/unit/Analysis.h"

namespace cudatidy {

/// The launches here of kernels that are only declared here.
LaunchSummaries exportLaunches(Analysis &Unit);
/// The launches here of the kernels that are defined here.
LaunchSummaries exportOwnLaunches(Analysis &Unit);
/// The mangled names of the kernels that other translation units can launch.
std::vector<std::string> linkableKernels(Analysis &Unit);
/// Adds what another translation unit, or another pass of this one, has
/// exported. Call it before anything is judged. It fails on a summary that is
/// damaged.
llvm::Error importLaunches(Analysis &Unit, const LaunchSummaries &Exported);

} // namespace cudatidy

#endif
