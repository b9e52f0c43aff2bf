#ifndef CUDA_TIDY_TOOL_PROJECT_PROJECT_H
#define CUDA_TIDY_TOOL_PROJECT_PROJECT_H

#include "tool/compile/Toolkit.h"
#include "tool/project/Includes.h"
#include "tool/project/PathFilter.h"
#include "tool/project/Settings.h"
#include "tool/project/Unit.h"
#include <set>

namespace cudatidy {

/// A file that is linted alone only if no other turns out to read it.
struct IncludedFile {
  /// At least one.
  std::vector<Unit> Units;
  /// The files that have an `#include` of it, perhaps under an `#if`.
  std::vector<std::string> Includers;
};

struct Project {
  Toolkit Cuda;
  /// Sorted by file.
  std::vector<Unit> Units;
  std::vector<IncludedFile> Included;
  Exclusions Excludes;
  /// All that the units may read outside the system's headers.
  std::set<std::string> Sources;
  /// Whole folders are linted, and not just some of their files.
  bool IsWhole = true;
};

/// The toolkit that \p Given names, or else the one that Toolkit::find() picks.
llvm::Expected<Toolkit> findToolkit(const Settings &Given,
                                    llvm::StringRef Compiler = {});

/// Works out what to parse, and how, for the paths in \p Given.
llvm::Expected<Project> discoverProject(const Settings &Given);

/// \p File, which is not among those to lint, with the flags and the
/// configuration of \p Like.
Unit unitBeside(const Unit &Like, const std::string &File,
                IncludeScanner &Scanner);

} // namespace cudatidy

#endif
