// The device pass holds the host code too, and mostly as the host compiler
// reads it. A second parse is spent only where `__CUDA_ARCH__` reaches that
// code.

#ifndef CUDA_TIDY_TOOL_LINT_HOSTPASS_H
#define CUDA_TIDY_TOOL_LINT_HOSTPASS_H

#include "tool/lint/ParsedUnit.h"

namespace cudatidy {

/// Whether the host code of \p Parsed, a device pass, may mean something else
/// to the host compiler.
bool hostCodeMayDiffer(const ParsedUnit &Parsed);

} // namespace cudatidy

#endif
