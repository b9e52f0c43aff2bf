#ifndef CUDA_TIDY_TOOL_CLANGD_CHECKOPTIONS_H
#define CUDA_TIDY_TOOL_CLANGD_CHECKOPTIONS_H

#include "clang-tidy/ClangTidyOptions.h"

namespace cudatidy {

/// Turns on the checks that the command line would run on \p File, except those
/// that \p Options turn off by name.
void addCudaChecks(clang::tidy::ClangTidyOptions &Options,
                   llvm::StringRef File);

/// Why the command line would refuse the configuration of \p File, or nothing.
std::string configurationProblem(llvm::StringRef File);

} // namespace cudatidy

#endif
