// The files to lint along with an open one, so that it gets the findings and
// the fixes that a run on its whole tree would give it.

#ifndef CUDA_TIDY_TOOL_CLANGD_COMPANIONS_H
#define CUDA_TIDY_TOOL_CLANGD_COMPANIONS_H

#include "tool/lint/UnitResult.h"

namespace cudatidy {

struct Companions {
  /// Sorted by file.
  std::vector<Unit> Units;
  /// The files that a fix may edit, since all that read them are linted.
  std::set<std::string> Editable;

  Project projectWith(const Unit &Open, const Toolkit &Cuda) const;
};

/// The sources that launch a kernel of \p Open, define one that it launches, or
/// include it or a header that one of its fixes edits. None if they are too
/// many. \p Alone is the result of linting it by itself.
Companions companionsOf(const Unit &Open, const UnitResult &Alone,
                        const Toolkit &Cuda);

} // namespace cudatidy

#endif
