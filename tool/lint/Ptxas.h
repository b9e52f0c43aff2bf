#ifndef CUDA_TIDY_TOOL_LINT_PTXAS_H
#define CUDA_TIDY_TOOL_LINT_PTXAS_H

#include "analysis/model/Compiled.h"
#include "tool/compile/Toolkit.h"
#include "tool/project/Unit.h"
#include "tool/support/Cache.h"
#include "tool/support/Files.h"
#include "tool/support/Workers.h"

namespace cudatidy {

class ParsedUnit;

/// Whether the configuration of \p Source asks for what ptxas knows.
bool wantsPtxas(const Unit &Source);

/// Compiles what \p Parsed has read of \p Source, unless \p Store has the
/// report.
llvm::Expected<CompiledUnit> askPtxas(const Toolkit &Cuda, const Unit &Source,
                                      ParsedUnit &Parsed,
                                      const FileTexts &Replaced, Cache &Store,
                                      WorkerLimits Limits);

} // namespace cudatidy

#endif
