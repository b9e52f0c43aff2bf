#ifndef CUDA_TIDY_ANALYSIS_TRACE_LIBRARY_LIBRARYEFFECTS_H
#define CUDA_TIDY_ANALYSIS_TRACE_LIBRARY_LIBRARYEFFECTS_H

#include "analysis/model/KernelModel.h"
#include "clang/AST/Stmt.h"

namespace cudatidy {

/// OpaqueCall for a function that is not known.
std::optional<EffectKind> effectOfLibrary(const clang::FunctionDecl &Callee);

std::optional<EffectKind> effectOfAssembly(const clang::GCCAsmStmt &Assembly);

} // namespace cudatidy

#endif
