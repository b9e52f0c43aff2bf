#ifndef CUDA_TIDY_TOOL_CLANGD_HOVER_H
#define CUDA_TIDY_TOOL_CLANGD_HOVER_H

#include "tool/clangd/Clangd.h"

namespace cudatidy {

/// The width, the alignment and the stride of the accesses at \p Cursor in the
/// open file, in Markdown that also reads as plain text. Empty if there is
/// none.
std::string describeAccessesAt(clang::Sema &Semantics,
                               clang::clangd::Position Cursor);

} // namespace cudatidy

#endif
