#ifndef CUDA_TIDY_TOOL_SUPPORT_EMBEDDED_H
#define CUDA_TIDY_TOOL_SUPPORT_EMBEDDED_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

namespace cudatidy {

/// A file that cuda_tidy_embed() in cmake/Embed.cmake built into the program.
struct EmbeddedFile {
  /// Relative to the folder that was embedded.
  llvm::StringRef Name;
  /// Followed by a null byte.
  llvm::StringRef Contents;
};

} // namespace cudatidy

#endif
