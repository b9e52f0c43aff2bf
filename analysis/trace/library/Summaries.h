// Calls of host functions that another translation unit defines.

#ifndef CUDA_TIDY_ANALYSIS_TRACE_LIBRARY_SUMMARIES_H
#define CUDA_TIDY_ANALYSIS_TRACE_LIBRARY_SUMMARIES_H

#include "analysis/trace/library/Call.h"

namespace cudatidy {

/// Does what \p Summary says that the callee of \p Made does. Nothing if it is
/// damaged, or is of a function with other parameters.
Modelled applySummary(Machine &Run, const Call &Made,
                      const FunctionSummary &Summary);

/// The summary of a function that has just returned. \p Parameters are as in
/// FunctionSummary.
FunctionSummary summarise(Machine &Run, llvm::ArrayRef<Term> Parameters);

/// The arguments of \p Made, each a value or the address of an object, and then
/// `this`.
std::vector<Scalar> passedValues(Machine &Run, const Call &Made);

/// Logs \p Made for the translation unit that defines its callee.
void recordCall(Machine &Run, const Call &Made);

/// What the callee, which is not seen, may have had to do with. \p Result is
/// what it returned.
UnseenCall describeUnseen(Machine &Run, const Call &Made, const Scalar &Result);

} // namespace cudatidy

#endif
