// With no database, the macros that turn a project's kernels on are undefined.
// A run would then be clean for want of code, so such kernels are counted.

#ifndef CUDA_TIDY_TOOL_LINT_INACTIVEKERNELS_H
#define CUDA_TIDY_TOOL_LINT_INACTIVEKERNELS_H

#include "tool/lint/FunctionCoverage.h"

namespace cudatidy {

/// The kernels that are defined in branches that the preprocessor did not take,
/// other than `#if 0`. Their names are not qualified.
std::vector<KernelStatus> findInactiveKernels(ParsedUnit &Parsed,
                                              Locator &Places);

/// Takes out the inactive kernels that are another version of an active one.
void dropInactiveTwins(std::vector<KernelStatus> &Kernels);

} // namespace cudatidy

#endif
