#ifndef CUDA_TIDY_TOOL_COMPILE_TOOLKIT_H
#define CUDA_TIDY_TOOL_COMPILE_TOOLKIT_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"
#include <string>

namespace cudatidy {

/// An installed CUDA Toolkit.
struct Toolkit {
  std::string Root;
  /// The folder of `cuda_runtime.h`.
  std::string Include;
  /// Empty if only the headers are installed.
  std::string Nvcc;
  unsigned Major = 0;
  unsigned Minor = 0;

  /// The toolkit in the folder \p Root.
  static llvm::Expected<Toolkit> at(llvm::StringRef Root);

  /// The toolkit of \p Compiler, if that is an nvcc on this machine; otherwise
  /// the first that the environment names or the usual places hold.
  static llvm::Expected<Toolkit> find(llvm::StringRef Compiler = {});
};

} // namespace cudatidy

#endif
