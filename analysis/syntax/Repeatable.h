#ifndef CUDA_TIDY_ANALYSIS_SYNTAX_REPEATABLE_H
#define CUDA_TIDY_ANALYSIS_SYNTAX_REPEATABLE_H

#include "clang/AST/Expr.h"

namespace cudatidy {

/// Whether \p Value changes nothing, and so has the same value when it is
/// evaluated again. It may call functions that only return such a value.
bool isRepeatable(const clang::Expr &Value, const clang::ASTContext &Context);

bool isDim3(clang::QualType Type);

} // namespace cudatidy

#endif
