#ifndef CUDA_TIDY_TOOL_REPORT_GAPS_H
#define CUDA_TIDY_TOOL_REPORT_GAPS_H

#include "tool/lint/Report.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/raw_ostream.h"

namespace cudatidy {

/// Takes out of the files of \p Whole the lacks that one of \p Globs names, and
/// accepts those that have no others. A glob names a header, a kernel, a
/// function with errors, or a whole file.
void acceptGaps(Report &Whole, llvm::ArrayRef<std::string> Globs);

/// The files that are gaps, with each cause once.
void printGaps(const Report &Whole, llvm::raw_ostream &Out);

/// How much of the file was analysed, and why no more.
std::string describeGap(const FileStatus &Status);

} // namespace cudatidy

#endif
