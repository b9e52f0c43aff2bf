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

/// How a checkout differs from where its branch left some revision.
struct Difference {
  /// Real paths, those of uncommitted and new files included. A submodule is
  /// its folder.
  std::set<std::string> Files;
  /// The lines that source files have lost.
  std::string Removed;
};

llvm::Expected<Difference> differenceSince(llvm::StringRef Root,
                                           llvm::StringRef Revision);

/// The files below \p Folder that git tracks.
llvm::Expected<std::vector<std::string>> trackedFiles(llvm::StringRef Folder);

} // namespace cudatidy

#endif
