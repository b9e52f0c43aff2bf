#ifndef CUDA_TIDY_TOOL_VALIDATE_PLAN_REPLAYS_H
#define CUDA_TIDY_TOOL_VALIDATE_PLAN_REPLAYS_H

#include "tool/validate/plan/Calls.h"

namespace cudatidy::validate {

/// How each version is launched where the original was recorded. Empty if that
/// cannot be worked out from what a recording holds.
std::vector<runtime::ReplayCall> makeReplay(const LaunchVersions &Versions);

/// \p Value in the notation of runtime::evaluateFormula(), with each symbol as
/// \p Spell gives it. Empty if that gives nothing for one, or there is a loop.
std::string formulaOf(Term Value, llvm::function_ref<std::string(Term)> Spell);

} // namespace cudatidy::validate

#endif
