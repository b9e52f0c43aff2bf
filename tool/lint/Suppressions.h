#ifndef CUDA_TIDY_TOOL_LINT_SUPPRESSIONS_H
#define CUDA_TIDY_TOOL_LINT_SUPPRESSIONS_H

#include "tool/lint/FunctionCoverage.h"

namespace cudatidy {

/// The `NOLINT` comments in the parsed code that name one of \p Checks. \p
/// Silenced has the places at which one has held a finding back.
std::vector<Suppression>
findSuppressions(const ParsedUnit &Parsed, Locator &Places,
                 llvm::ArrayRef<std::string> Checks,
                 llvm::ArrayRef<clang::SourceLocation> Silenced);

} // namespace cudatidy

#endif
