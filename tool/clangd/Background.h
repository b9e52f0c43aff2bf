// The checks of a large file take many times as long as clangd's parse of an
// edit. They then run in another process, which the next edit ends.

#ifndef CUDA_TIDY_TOOL_CLANGD_BACKGROUND_H
#define CUDA_TIDY_TOOL_CLANGD_BACKGROUND_H

#include "tool/project/Unit.h"

namespace cudatidy {

struct LintRequest {
  Unit Source;
  std::string ToolkitRoot;
  /// Stands in for the file on disk.
  std::string Text;
  /// If the checks have run already: the names that other files may use. The
  /// outcome then counts only if one does.
  std::optional<std::string> Probed;
};

/// Replaces any earlier request for the file. The outcome goes to its OpenFile,
/// and clangd is made to parse again.
void lintInBackground(LintRequest Request);

/// The first argument of the process that serves a request.
inline constexpr llvm::StringLiteral ServeRequestFlag = "--cuda-tidy-request";

/// That process's main(). It writes its reply over the request in \p Path.
int serveRequest(llvm::StringRef Path);

} // namespace cudatidy

#endif
