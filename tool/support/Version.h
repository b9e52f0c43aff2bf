#ifndef CUDA_TIDY_TOOL_SUPPORT_VERSION_H
#define CUDA_TIDY_TOOL_SUPPORT_VERSION_H

#include "llvm/ADT/StringRef.h"
#include <string>

namespace cudatidy {

/// As in `0.1.0`.
llvm::StringRef version();

/// Differs between any two builds of the program, or of Clang's library.
const std::string &buildIdentity();

} // namespace cudatidy

#endif
