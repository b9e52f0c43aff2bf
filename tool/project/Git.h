#ifndef CUDA_TIDY_TOOL_PROJECT_GIT_H
#define CUDA_TIDY_TOOL_PROJECT_GIT_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"
#include <set>
#include <string>

namespace cudatidy {

/// The real paths of the files in the checkout \p Root that differ from where
/// its branch left \p Revision, uncommitted and new ones included.
llvm::Expected<std::set<std::string>> changedFiles(llvm::StringRef Root,
                                                   llvm::StringRef Revision);

} // namespace cudatidy

#endif
