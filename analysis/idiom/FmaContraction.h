#ifndef CUDA_TIDY_ANALYSIS_IDIOM_FMACONTRACTION_H
#define CUDA_TIDY_ANALYSIS_IDIOM_FMACONTRACTION_H

#include "analysis/idiom/Sweep.h"
#include "analysis/syntax/Syntax.h"

namespace cudatidy {

/// A product that is the same for every element, and that is added to a value
/// that is not, as in `x[i] + rate * decay`; or null. nvcc fuses the two into
/// one operation that rounds once. In a loop it moves the product out instead,
/// and the sum rounds twice.
const clang::Expr *findSharedProduct(const Sweep &Work,
                                     const clang::VarDecl *Index);

/// A sum of two products in \p Body, of which nvcc might fuse the other once
/// the streams \p Packed are loaded in front of it; or null. Its choice follows
/// the order of the loads, and the number of operations since.
const clang::Expr *findRivalProducts(llvm::ArrayRef<const clang::Stmt *> Body,
                                     const Sweep &Work,
                                     llvm::ArrayRef<const Stream *> Packed);

} // namespace cudatidy

#endif
