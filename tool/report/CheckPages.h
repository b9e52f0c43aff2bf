#ifndef CUDA_TIDY_TOOL_REPORT_CHECKPAGES_H
#define CUDA_TIDY_TOOL_REPORT_CHECKPAGES_H

#include "tool/support/Embedded.h"

namespace cudatidy {

/// The files of docs/checks.
llvm::ArrayRef<EmbeddedFile> checkPages();

/// The Markdown that explains \p Check; empty if there is none.
inline llvm::StringRef pageOf(llvm::StringRef Check) {
  for (auto [Name, Contents] : checkPages())
    if (Name.consume_back(".md") && Name == Check)
      return Contents;
  return {};
}

} // namespace cudatidy

#endif
