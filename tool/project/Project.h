#ifndef CUDA_TIDY_TOOL_PROJECT_PROJECT_H
#define CUDA_TIDY_TOOL_PROJECT_PROJECT_H

#include "tool/compile/Toolkit.h"
#include "tool/project/Settings.h"
#include "tool/project/Unit.h"

namespace cudatidy {

struct Project {
  Toolkit Cuda;
  /// Sorted by file.
  std::vector<Unit> Units;
};

/// The toolkit that \p Given names, or else the one that Toolkit::find() picks.
llvm::Expected<Toolkit> findToolkit(const Settings &Given,
                                    llvm::StringRef Compiler = {});

/// Works out what to parse, and how, for the paths in \p Given.
llvm::Expected<Project> discoverProject(const Settings &Given);

} // namespace cudatidy

#endif
