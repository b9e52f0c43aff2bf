// clangd drops the edits of a fix that lie outside the open file. So it is
// given a stand-in that changes nothing, and the true edits replace that on the
// way to the client.

#ifndef CUDA_TIDY_TOOL_CLANGD_WORKSPACEFIX_H
#define CUDA_TIDY_TOOL_CLANGD_WORKSPACEFIX_H

#include "tool/lint/Report.h"
#include "llvm/Support/JSON.h"

namespace cudatidy {

bool editsOtherFiles(const Finding &Found, llvm::StringRef File);

/// The title of the quick fix of \p Found in \p File.
std::string titleOfFix(const Finding &Found, llvm::StringRef File);

/// The first place in \p File that \p Found names, or null. Its stand-in is an
/// empty edit there.
const Place *anchorOf(const Finding &Found, llvm::StringRef File);

/// Gives each stand-in among \p Actions its edits. One is left out if a file
/// that its finding rests on has changed since.
void completeWorkspaceFixes(llvm::json::Array &Actions);

void dropWorkspaceFixes(llvm::json::Array &Actions);

} // namespace cudatidy

#endif
