#ifndef CUDA_TIDY_TOOL_VALIDATE_REPORT_REPORTS_H
#define CUDA_TIDY_TOOL_VALIDATE_REPORT_REPORTS_H

#include "runtime-validate/format/Results.h"

namespace cudatidy::validate {

/// For a pull request.
std::string markdownReport(const runtime::Results &Found);

/// One page with no script, which loads nothing.
std::string htmlReport(const runtime::Results &Found);

/// An SVG element: the bandwidth of both versions against the bytes moved.
/// Empty if those are not known.
std::string bandwidthPlot(const runtime::KernelResult &Kernel,
                          const runtime::DeviceInfo &Device);

} // namespace cudatidy::validate

#endif
