#ifndef CUDA_TIDY_TOOL_CLANGD_CHECKOPTIONS_H
#define CUDA_TIDY_TOOL_CLANGD_CHECKOPTIONS_H

#include "clang-tidy/ClangTidyOptions.h"
#include "tool/project/Unit.h"

namespace cudatidy {

/// Puts the editor's check in the place of cuda-tidy's.
void enableEditorCheck(clang::tidy::ClangTidyOptions &Options);

/// What the command line would run on \p File, less the checks that \p Options,
/// from enableEditorCheck(), turn off by name.
CheckConfig checkConfigFor(llvm::StringRef File,
                           const clang::tidy::ClangTidyOptions &Options);

/// Why the command line would refuse the configuration of \p File, or nothing.
std::string configurationProblem(llvm::StringRef File);

} // namespace cudatidy

#endif
