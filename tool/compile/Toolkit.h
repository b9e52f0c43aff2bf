#ifndef CUDA_TIDY_TOOL_COMPILE_TOOLKIT_H
#define CUDA_TIDY_TOOL_COMPILE_TOOLKIT_H

#include "tool/compile/HostHeaders.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"
#include <string>
#include <vector>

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
  /// Where pip has installed it in parts, the include folders of the others.
  std::vector<std::string> OtherIncludes;
  /// Those that its own headers are read with.
  HostHeaders Host;

  /// The folders in which a command finds its headers.
  std::vector<std::string> includes() const;
  /// Whether the real path \p Path lies in one of those.
  bool holds(llvm::StringRef Path) const;

  /// The toolkit in the folder \p Root.
  static llvm::Expected<Toolkit> at(llvm::StringRef Root);

  /// The toolkit of \p Compiler, if that is an nvcc on this machine; otherwise
  /// the first that the environment names or the usual places hold. An error
  /// has a second line, with the command that gets one.
  static llvm::Expected<Toolkit> find(llvm::StringRef Compiler = {});
};

} // namespace cudatidy

#endif
