#ifndef CUDA_TIDY_TOOL_VALIDATE_PLANNING_H
#define CUDA_TIDY_TOOL_VALIDATE_PLANNING_H

#include "tool/validate/plan/UnitPlan.h"

namespace cudatidy::validate {

/// A plan for each of Linter::units(). A kernel that several units compile and
/// launch alike is in only one of them.
std::vector<UnitPlan> planTree(Linter &Source, const Revisions &Tree,
                               const PlanOptions &Options);

/// Names the original and the new sources and their flags, wherever they lie.
std::string sourcesDigest(const Linter &Source, const Revisions &Tree);

} // namespace cudatidy::validate

#endif
