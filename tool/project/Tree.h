#ifndef CUDA_TIDY_TOOL_PROJECT_TREE_H
#define CUDA_TIDY_TOOL_PROJECT_TREE_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"
#include <string>

namespace cudatidy {

/// The top of the git checkout that \p Folder is in; empty if there is none.
std::string checkoutRoot(llvm::StringRef Folder);

/// The top of the project that the real path \p Folder is in: its git checkout,
/// unless that ignores it; else the outermost folder above it that has a build
/// file or is the working directory; else the folder itself.
std::string treeRoot(llvm::StringRef Folder);

/// \p File as a forge knows it: from the top of its repository, or of the one
/// that has that as a submodule. Outside any, its displayPath().
std::string repositoryPath(llvm::StringRef File);

/// Calls \p Visit, in sorted order, for each file below the real path \p Folder
/// that git would not ignore, except in hidden folders and CMake's own. The
/// error names the folders that could not be read.
llvm::Error walkTree(llvm::StringRef Folder,
                     llvm::function_ref<void(const std::string &)> Visit);

} // namespace cudatidy

#endif
