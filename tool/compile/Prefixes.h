// The folders into which a user without root installs packages.

#ifndef CUDA_TIDY_TOOL_COMPILE_PREFIXES_H
#define CUDA_TIDY_TOOL_COMPILE_PREFIXES_H

#include "llvm/ADT/StringRef.h"
#include <string>
#include <vector>

namespace cudatidy {

/// The folder above the `bin` that \p Program really lies in.
std::string prefixOfProgram(llvm::StringRef Program);

/// That of the running program.
std::string ownPrefix();

/// Where headerCommand() has conda and pip put their packages.
std::string condaHeaderFolder();
std::string pipHeaderFolder();

/// The conda environments that may hold headers, the active one first.
std::vector<std::string> condaPrefixes();

/// The folders that may hold pip's packages, those of the active environment
/// first.
std::vector<std::string> pipFolders();

/// The paths of all that is in \p Folder, in the order of their names.
std::vector<std::string> entriesOf(llvm::StringRef Folder);

} // namespace cudatidy

#endif
