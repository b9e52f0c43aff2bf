#ifndef CUDA_TIDY_ANALYSIS_UNIT_WATCHING_H
#define CUDA_TIDY_ANALYSIS_UNIT_WATCHING_H

#include "analysis/model/Links.h"
#include "analysis/unit/Analysis.h"

namespace cudatidy {

/// Fills in what the links of \p Unit watch and ask for: all of \p Into but its
/// entries. Returns the functions out of sight that those answers depend on.
CallIndex::Functions answerLinks(Analysis &Unit, Interface &Into);

/// The callees out of sight in the trace of \p Start that may have made,
/// changed or checked what \p Values are made of.
void addUnseenInfluences(const Launch &Start, llvm::ArrayRef<Term> Values,
                         CallIndex::Functions &Into);

} // namespace cudatidy

#endif
