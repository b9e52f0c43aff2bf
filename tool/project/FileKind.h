#ifndef CUDA_TIDY_TOOL_PROJECT_FILEKIND_H
#define CUDA_TIDY_TOOL_PROJECT_FILEKIND_H

#include "llvm/ADT/StringRef.h"

namespace cudatidy {

/// By its name, in any letter case: `a.cu`, `a.cu.cc`.
bool isCudaSource(llvm::StringRef File);
/// Another source of C, C++ or HIP.
bool isOtherSource(llvm::StringRef File);
/// A header, or another fragment that is meant to be included.
bool isHeader(llvm::StringRef File);

inline bool isCode(llvm::StringRef File) {
  return isCudaSource(File) || isOtherSource(File) || isHeader(File);
}

/// Whether \p Text has a kernel or a launch outside its comments and strings.
bool hasKernelOrLaunch(const std::string &Text);

/// Whether a build may take compile flags from \p File.
bool isBuildFile(llvm::StringRef File);

/// A source that may call a C function or look up a kernel, and that is never
/// parsed.
bool isInOtherLanguage(llvm::StringRef File);

} // namespace cudatidy

#endif
