#ifndef CUDA_TIDY_TOOL_PROJECT_CALLEES_H
#define CUDA_TIDY_TOOL_PROJECT_CALLEES_H

#include "llvm/ADT/StringRef.h"
#include <set>
#include <string>

namespace cudatidy {

/// The files below \p Roots whose functions the \p Changed files, or the text
/// that was \p Removed, may now call otherwise. It goes by names alone.
std::set<std::string> filesCalledFrom(const std::set<std::string> &Changed,
                                      llvm::StringRef Removed,
                                      const std::set<std::string> &Roots);

} // namespace cudatidy

#endif
