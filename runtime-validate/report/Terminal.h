#ifndef CUDA_TIDY_RUNTIME_VALIDATE_REPORT_TERMINAL_H
#define CUDA_TIDY_RUNTIME_VALIDATE_REPORT_TERMINAL_H

#include "runtime-validate/report/Tables.h"

namespace cudatidy::runtime {

/// \p Text with control characters and broken UTF-8 replaced by `?`, except for
/// those in \p Kept.
std::string printable(std::string_view Text, std::string_view Kept = "");

std::string progressLine(const KernelResult &Kernel);
std::string terminalTable(const Table &Rows);
std::string terminalReport(const Results &Found);

} // namespace cudatidy::runtime

#endif
