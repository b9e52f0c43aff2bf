#ifndef CUDA_TIDY_TOOL_VALIDATE_RESOURCEGATE_H
#define CUDA_TIDY_TOOL_VALIDATE_RESOURCEGATE_H

#include "runtime-validate/format/Results.h"
#include "llvm/Support/Error.h"

namespace cudatidy::validate {

/// A line for each kernel of \p Now that spills more than in \p Stored, has
/// less occupancy, or no longer compiles. A new kernel must not spill. Fails if
/// the two have no architecture in common.
llvm::Expected<std::vector<std::string>>
findRegressions(const runtime::Results &Stored, const runtime::Results &Now);

} // namespace cudatidy::validate

#endif
