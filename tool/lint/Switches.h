#ifndef CUDA_TIDY_TOOL_LINT_SWITCHES_H
#define CUDA_TIDY_TOOL_LINT_SWITCHES_H

#include "tool/lint/FunctionCoverage.h"

namespace cudatidy {

/// The `-D` flags that would switch on the inactive ones of \p Kernels, or a
/// definition that the skipped ones lack. Those of other platforms are left
/// out.
std::vector<std::string> findSwitches(ParsedUnit &Parsed, Locator &Places,
                                      llvm::ArrayRef<KernelStatus> Kernels);

} // namespace cudatidy

#endif
