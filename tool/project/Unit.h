#ifndef CUDA_TIDY_TOOL_PROJECT_UNIT_H
#define CUDA_TIDY_TOOL_PROJECT_UNIT_H

#include "tool/compile/CompileFlags.h"
#include <map>

namespace cudatidy {

/// What a file's configuration and the command line come to.
struct CheckConfig {
  std::vector<std::string> Enabled;
  std::map<std::string, std::string> Options;
  std::string HeaderFilter = ".*";
  std::string ExcludeHeaderFilter;
};

/// One file under one configuration.
struct Unit {
  /// The real path.
  std::string File;
  CompileFlags Flags;
  CheckConfig Config;
  /// The toolkit's headers that it seems to include, sorted.
  std::vector<std::string> ToolkitHeaders;
  /// A compilation database has this very command.
  bool IsListed = false;
  /// The kernels that it is parsed for under guessed macros and template
  /// arguments, if it is such a unit.
  std::vector<std::string> Guessed;
};

/// A larger source file is refused.
inline constexpr uint64_t MaxSourceBytes = uint64_t{16} << 20;

/// The text of \p File, if it is a readable file of an acceptable size.
std::string sourceTextOrEmpty(llvm::StringRef File);

} // namespace cudatidy

#endif
