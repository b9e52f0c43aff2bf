#ifndef CUDA_TIDY_TOOL_PROJECT_GIT_H
#define CUDA_TIDY_TOOL_PROJECT_GIT_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"
#include <set>
#include <string>

namespace cudatidy {

/// What git prints when it is run in \p Root.
llvm::Expected<std::string> runGit(llvm::StringRef Root,
                                   llvm::ArrayRef<llvm::StringRef> Arguments);

/// The real paths of the files in the checkout \p Root that differ from where
/// its branch left \p Revision, uncommitted and new ones included.
llvm::Expected<std::set<std::string>> changedFiles(llvm::StringRef Root,
                                                   llvm::StringRef Revision);

} // namespace cudatidy

#endif
