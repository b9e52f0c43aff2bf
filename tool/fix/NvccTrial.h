#ifndef CUDA_TIDY_TOOL_FIX_NVCCTRIAL_H
#define CUDA_TIDY_TOOL_FIX_NVCCTRIAL_H

#include "tool/compile/Toolkit.h"
#include "tool/project/Unit.h"
#include "tool/support/Files.h"
#include <set>

namespace cudatidy {

/// Compiles \p Source with the nvcc of \p Cuda, in a temporary copy of \p Files
/// in which \p Replaced stands in for the disk. Returns the first error, or
/// nothing. It sets an alarm: call it from a worker.
std::string tryNvcc(const Toolkit &Cuda, const Unit &Source,
                    const std::set<std::string> &Files,
                    const FileTexts &Replaced, unsigned Seconds);

} // namespace cudatidy

#endif
