#ifndef CUDA_TIDY_TOOL_VALIDATE_APPLY_H
#define CUDA_TIDY_TOOL_VALIDATE_APPLY_H

#include "runtime-validate/format/Results.h"
#include "tool/validate/plan/UnitPlan.h"

namespace cudatidy::validate {

/// Writes the fixes that \p Found proves, each in its fastest variant, and says
/// which it leaves out. Every kernel that changes is exactly one that was run.
/// \p Plans are those of \p Tree. With a \p Patch, only that file is written.
llvm::Error applyWinners(Linter &Source, const Revisions &Tree,
                         llvm::ArrayRef<UnitPlan> Plans,
                         const runtime::Results &Found, llvm::StringRef Patch);

} // namespace cudatidy::validate

#endif
