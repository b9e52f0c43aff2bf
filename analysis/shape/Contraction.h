#ifndef CUDA_TIDY_ANALYSIS_SHAPE_CONTRACTION_H
#define CUDA_TIDY_ANALYSIS_SHAPE_CONTRACTION_H

#include "analysis/shape/Syntax.h"

namespace cudatidy {

/// A product that is the same for every element, and that is added to a value
/// that is not, as in `x[i] + rate * decay`; or null. nvcc fuses the two into
/// one operation that rounds once. In a loop it moves the product out instead,
/// and the sum rounds twice.
const clang::Expr *findSharedProduct(const clang::FunctionDecl &Function,
                                     const clang::VarDecl *Index);

} // namespace cudatidy

#endif
