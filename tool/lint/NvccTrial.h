#ifndef CUDA_TIDY_TOOL_LINT_NVCCTRIAL_H
#define CUDA_TIDY_TOOL_LINT_NVCCTRIAL_H

#include "tool/compile/Toolkit.h"
#include "tool/lint/UnitResult.h"
#include "tool/support/Files.h"
#include <set>

namespace cudatidy {

/// Compiles \p Source with the nvcc of \p Cuda, in a temporary copy of \p Files
/// in which \p Replaced stands in for the disk. Gives what ptxas reports of the
/// kernels, or the first error. It sets an alarm: call it from a worker.
llvm::Expected<std::string> tryNvcc(const Toolkit &Cuda, const Unit &Source,
                                    const std::set<std::string> &Files,
                                    const FileTexts &Replaced,
                                    unsigned Seconds);

/// A sorted line for each kernel in the \p Report of ptxas, and each size of
/// block up to its largest, with which it could not be launched.
std::vector<std::string> registerShortages(const std::string &Report,
                                           llvm::ArrayRef<LargestBlock> Blocks);

} // namespace cudatidy

#endif
