// The files of a project often begin by including the same headers. A worker
// parses such an include prefix once, and forks for each file that goes on from
// there.

#ifndef CUDA_TIDY_TOOL_LINT_INCLUDEPREFIXES_H
#define CUDA_TIDY_TOOL_LINT_INCLUDEPREFIXES_H

#include "tool/support/Files.h"
#include <vector>

namespace cudatidy {

/// Headers with their quotes or angle brackets, spelled so that any file would
/// find them.
using IncludePrefix = std::vector<std::string>;

/// Each run of headers that \p File seems to read before all else, the longest
/// first and the empty one last.
std::vector<IncludePrefix> includePrefixesOf(const std::string &File,
                                             const FileTexts &Replaced);

struct PrefixChoices {
  /// Equal for files that are parsed under the same flags.
  std::string Setup;
  std::vector<IncludePrefix> Choices;
};

/// Files that one worker takes in turn.
struct PrefixBatch {
  IncludePrefix Shared;
  std::vector<size_t> Members;
};

/// Puts each index of \p Files in one batch, so that \p Workers stay busy.
std::vector<PrefixBatch> batchByPrefix(llvm::ArrayRef<PrefixChoices> Files,
                                       size_t Workers);

} // namespace cudatidy

#endif
