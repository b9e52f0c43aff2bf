// A Launch as plain data, and back.

#ifndef CUDA_TIDY_ANALYSIS_UNIT_LAUNCHCODEC_H
#define CUDA_TIDY_ANALYSIS_UNIT_LAUNCHCODEC_H

#include "analysis/trace/machine/TermTable.h"

namespace cudatidy {

/// What of \p Start another translation unit can use. \p SharedBuffers are
/// those that other launches beside it get too.
summary::Launch writeLaunch(TermWriter &Out, const Launch &Start,
                            llvm::ArrayRef<Term> SharedBuffers);

/// The launches or calls of \p Callee in \p Summary; nothing if it is damaged.
std::optional<std::vector<Launch>>
readLaunches(TraceContext &Unit, const LaunchSummary &Summary,
             const clang::FunctionDecl &Callee);

/// Gives \p Start, which the driver makes, to \p Kernel. A pointer that arrives
/// as a vector's was cast on the way.
void bindToKernel(Launch &Start, const clang::FunctionDecl &Kernel,
                  TraceContext &Unit);

} // namespace cudatidy

#endif
