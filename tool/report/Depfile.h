#ifndef CUDA_TIDY_TOOL_REPORT_DEPFILE_H
#define CUDA_TIDY_TOOL_REPORT_DEPFILE_H

#include "llvm/Support/Error.h"

namespace cudatidy {

class Linter;

/// Writes \p Path, as in `x.d`: a Make rule by which `x` depends on the files
/// and configurations that \p Source reads.
llvm::Error writeDepfile(Linter &Source, llvm::StringRef Path);

} // namespace cudatidy

#endif
