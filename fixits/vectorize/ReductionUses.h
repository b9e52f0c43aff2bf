// What becomes of the threads' parts of a reduction. A rewrite changes each
// part and keeps only the whole, so nothing but the whole may matter.

#ifndef CUDA_TIDY_FIXITS_VECTORIZE_REDUCTIONUSES_H
#define CUDA_TIDY_FIXITS_VECTORIZE_REDUCTIONUSES_H

#include "fixits/vectorize/Legality.h"

namespace cudatidy {

/// The first place after the loop of \p Work where a thread's part is used on
/// its own, or is combined with the others by another operation than made it.
/// Null if there is none.
const clang::Stmt *findMisuse(const Reduction &Part, const Sweep &Work);

} // namespace cudatidy

#endif
