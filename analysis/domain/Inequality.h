// Reasons from two inequalities at a time, which is enough to see that a loop
// over `n / 4` vectors does not run if `n < 4`.

#ifndef CUDA_TIDY_ANALYSIS_DOMAIN_INEQUALITY_H
#define CUDA_TIDY_ANALYSIS_DOMAIN_INEQUALITY_H

#include "analysis/domain/Term.h"

namespace cudatidy {

/// Conditions that follow from \p Bound and one of \p Facts. One that is 0
/// shows that the two contradict each other.
llvm::SmallVector<Term, 4> consequencesOf(Term Bound,
                                          llvm::ArrayRef<Term> Facts);

/// Whether \p Condition holds whenever \p Facts do. False means only that no
/// proof was found.
bool provablyHolds(Term Condition, llvm::ArrayRef<Term> Facts);

/// The same condition, with a division by a constant multiplied out: `q < n /
/// 4` becomes `4*q + 3 < n`, and so does `4*q < n - n % 4`.
Term withoutDivision(Term Condition);

} // namespace cudatidy

#endif
