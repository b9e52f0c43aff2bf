// Carries launches to the translation unit of their kernel.

#ifndef CUDA_TIDY_ANALYSIS_UNIT_EXCHANGE_H
#define CUDA_TIDY_ANALYSIS_UNIT_EXCHANGE_H

#include "analysis/model/LaunchSummary.h"
#include "analysis/unit/Analysis.h"

namespace cudatidy {

/// The launches here of kernels that are only declared here.
LaunchSummaries exportLaunches(Analysis &Unit);
/// The launches here of the kernels that are defined here.
LaunchSummaries exportOwnLaunches(Analysis &Unit, View Of);

/// \p Starts, the launches or calls of the function \p Symbol.
LaunchSummary summariseLaunches(std::string Symbol,
                                llvm::ArrayRef<const Launch *> Starts,
                                Analysis &Unit);
/// The mangled names of the kernels that other translation units can launch.
std::vector<std::string> linkableKernels(Analysis &Unit);
/// Adds what another translation unit, or another pass of this one, has
/// exported, to both views or \p Only to one. Call it before anything is
/// judged. It fails on a summary that is damaged.
llvm::Error importLaunches(Analysis &Unit, const LaunchSummaries &Exported,
                           std::optional<View> Only = {});

} // namespace cudatidy

#endif
