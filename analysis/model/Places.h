#ifndef CUDA_TIDY_ANALYSIS_MODEL_PLACES_H
#define CUDA_TIDY_ANALYSIS_MODEL_PLACES_H

#include "analysis/domain/Term.h"
#include <vector>

namespace clang {
class Expr;
} // namespace clang

namespace cudatidy {

/// The calls that lead from the traced function to a place, outermost first.
using CallStack = llvm::SmallVector<const clang::Expr *, 2>;

/// Conditions that all hold at a place.
using Conditions = std::vector<Term>;

} // namespace cudatidy

#endif
