// The results as tables of plain text, which every kind of report lays out.

#ifndef CUDA_TIDY_RUNTIME_VALIDATE_REPORT_TABLES_H
#define CUDA_TIDY_RUNTIME_VALIDATE_REPORT_TABLES_H

#include "runtime-validate/format/Results.h"

namespace cudatidy::runtime {

using TableRow = std::vector<std::string>;
/// The headings, then the rows. Empty if there are no rows.
using Table = std::vector<TableRow>;

Table verdictTable(const Results &Found);
Table resourceTable(const Results &Found);
Table timingTable(const KernelResult &Kernel, const Results &Found);
Table variantTable(const KernelResult &Kernel);
Table caseTable(const KernelResult &Kernel);

/// The kernel's name, and its file as well if another kernel has that name.
std::string rowName(const KernelResult &Kernel, const Results &Found);
/// "1.11x (1.10-1.12)".
std::string speedupText(const Speedup &Measured);
/// The device, the toolkit and the copy bandwidth.
std::string setupLine(const Results &Found);
/// "3 kernels: 2 faster, 1 wrong".
std::string summaryLine(const Results &Found);
/// Each kernel's reason, then the notes on the run.
std::vector<std::string> remarks(const Results &Found);

inline constexpr const char *NoGpuReason = "no GPU";

} // namespace cudatidy::runtime

#endif
