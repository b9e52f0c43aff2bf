#ifndef CUDA_TIDY_TOOL_REPORT_FORMATS_H
#define CUDA_TIDY_TOOL_REPORT_FORMATS_H

#include "tool/lint/Report.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/raw_ostream.h"

namespace cudatidy {

/// In Clang's form. A terminal also gets colours and the lines of source.
/// \p Findings with those last that have a predicted gain, the largest first.
std::vector<Finding> byGain(llvm::ArrayRef<Finding> Findings);
void printText(llvm::ArrayRef<Finding> Findings, llvm::raw_ostream &Out);

void printJson(const Report &Whole, llvm::raw_ostream &Out);
/// SARIF 2.1.0.
void printSarif(const Report &Whole, llvm::raw_ostream &Out);
/// Workflow commands, which GitHub Actions shows as annotations.
void printGitHub(const Report &Whole, llvm::raw_ostream &Out);
/// A Code Quality report.
void printGitLab(const Report &Whole, llvm::raw_ostream &Out);

/// One line with the number of findings of each severity, if there are any.
void printSeverities(llvm::ArrayRef<Finding> Findings, llvm::raw_ostream &Out);
/// The number of findings of each check and in each file, the gravest first.
void printStatistics(llvm::ArrayRef<Finding> Findings, llvm::raw_ostream &Out);

/// One line with the numbers of findings, files and kernels.
void printSummary(const Report &Whole, llvm::raw_ostream &Out);

/// As in "partly analysed".
llvm::StringRef coverageInWords(Coverage Covered);

/// As in "1 file" and "2 files".
std::string counted(size_t Count, llvm::StringRef Noun);

} // namespace cudatidy

#endif
