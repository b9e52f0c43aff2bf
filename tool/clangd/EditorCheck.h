// To clangd, all of cuda-tidy is one check. At each parse it does one of these:
//
// - It runs the real checks.
// - If those are slow or need other files, it runs them on the kernels that
// were
//   edited, and shows the other findings that it had until the background has
//   new ones.
// - While the file is half-typed it only shows what it had, since what Clang
//   drops around an error may be the guard that makes a kernel right.

#ifndef CUDA_TIDY_TOOL_CLANGD_EDITORCHECK_H
#define CUDA_TIDY_TOOL_CLANGD_EDITORCHECK_H

#include "llvm/ADT/StringRef.h"

namespace cudatidy {

inline constexpr llvm::StringLiteral EditorCheckName = "editor-cuda-tidy";

/// Whether the checks of \p File are slow, and can run in the background.
bool checksRunLater(llvm::StringRef File);

} // namespace cudatidy

#endif
