// The headers of the C and C++ libraries, which every parse of CUDA reads.

#ifndef CUDA_TIDY_TOOL_COMPILE_HOSTHEADERS_H
#define CUDA_TIDY_TOOL_COMPILE_HOSTHEADERS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include <string>
#include <vector>

namespace cudatidy {

struct HostHeaders {
  bool Found = false;
  /// Those of a conda environment. Both are empty if Clang needs no telling.
  std::string Gcc;
  std::string Sysroot;

  /// Those that Clang finds by itself; otherwise those in the folder
  /// \p ToolkitRoot or in another conda environment.
  static HostHeaders find(llvm::StringRef ToolkitRoot = {});

  /// What makes Clang use them.
  std::vector<std::string> arguments() const;
};

/// Whether Clang finds both libraries' headers when it is given \p Arguments.
bool findsHostHeaders(llvm::ArrayRef<std::string> Arguments);

} // namespace cudatidy

#endif
