// To clangd, all of cuda-tidy is one check. At each parse it runs the real
// checks, or else shows the findings that it had:
//
// - while the file has errors that its saved text did not have, since what
//   Clang drops around an error may be the guard that makes a kernel right;
// - until a slow file's findings arrive from the background.

#ifndef CUDA_TIDY_TOOL_CLANGD_EDITORCHECK_H
#define CUDA_TIDY_TOOL_CLANGD_EDITORCHECK_H

#include "llvm/ADT/StringRef.h"

namespace cudatidy {

inline constexpr llvm::StringLiteral EditorCheckName = "editor-cuda-tidy";

/// Whether the checks of \p File are slow, and can run in the background.
bool checksRunLater(llvm::StringRef File);

} // namespace cudatidy

#endif
