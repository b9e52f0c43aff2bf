// The two functions that a repair adds to a file: a load and a store that are
// wide where they can be, and go by elements elsewhere.

#ifndef CUDA_TIDY_FIXITS_REPAIR_HELPERS_H
#define CUDA_TIDY_FIXITS_REPAIR_HELPERS_H

#include "analysis/unit/Analysis.h"
#include "fixits/edit/Fix.h"
#include "fixits/edit/UnitText.h"

namespace cudatidy {

struct VectorHelpers {
  std::string Load;
  std::string Store;
  /// Empty if the file defines them already. The kernels of a file get the same
  /// edit, so that it is made once.
  Edits Definition;
};

llvm::Expected<VectorHelpers> helpersFor(const clang::FunctionDecl &Kernel,
                                         UnitText &Unit);

} // namespace cudatidy

#endif
