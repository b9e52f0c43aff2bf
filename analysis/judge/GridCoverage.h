#ifndef CUDA_TIDY_ANALYSIS_JUDGE_GRIDCOVERAGE_H
#define CUDA_TIDY_ANALYSIS_JUDGE_GRIDCOVERAGE_H

#include "analysis/domain/Term.h"

namespace cudatidy {

/// Whether \p Blocks blocks of \p Width threads are at least \p Length threads,
/// given \p Facts. False means only that no proof was found.
bool coversLength(Term Blocks, Term Width, Term Length,
                  llvm::ArrayRef<Term> Facts);

/// The part of \p Blocks that covers \p Length: all of it, or one side of a
/// choice such as `min(limit, (n + 255) / 256)`. No term if there is none.
Term coveringPart(Term Blocks, Term Width, Term Length,
                  llvm::ArrayRef<Term> Facts);

} // namespace cudatidy

#endif
