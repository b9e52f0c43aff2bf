// A small local search for values under which conditions hold. What it finds is
// checked by evaluation; that it finds nothing proves nothing.

#ifndef CUDA_TIDY_ANALYSIS_JUDGE_SEARCH_H
#define CUDA_TIDY_ANALYSIS_JUDGE_SEARCH_H

#include "analysis/domain/Valuation.h"

namespace cudatidy {

/// For a size that nothing restricts.
inline constexpr int64_t AnySize = 64;

/// Gives a value to each symbol of \p Terms that has none: 0 to an index, an
/// aligned address of its own to a base, and \p Size to the rest.
void fillIn(Valuation &Values, llvm::ArrayRef<Term> Terms, int64_t Size);

/// \p Value, once what it lacks is filled in with AnySize.
std::optional<int64_t> valueOf(Valuation &Values, Term Value);

bool allHold(Valuation &Values, llvm::ArrayRef<Term> Conditions);

/// Changes \p Values until all \p Conditions hold, and says whether it got
/// there. Bases stay. For other symbols than indices it tries \p Sizes, in
/// order.
bool satisfy(Valuation &Values, llvm::ArrayRef<Term> Conditions,
             llvm::ArrayRef<int64_t> Sizes);

} // namespace cudatidy

#endif
