#ifndef CUDA_TIDY_ANALYSIS_DOMAIN_DIVISION_H
#define CUDA_TIDY_ANALYSIS_DOMAIN_DIVISION_H

#include "analysis/domain/Term.h"

namespace cudatidy {

/// `Dividend == Quotient * Divisor + Rest`.
struct Split {
  Term Quotient;
  Term Rest;
};

/// Moves into the quotient every summand that is a multiple of \p Divisor,
/// which must be a constant or have one summand and no constant part.
Split splitMultiples(Term Dividend, Term Divisor);

} // namespace cudatidy

#endif
