#ifndef CUDA_TIDY_ANALYSIS_DOMAIN_LOGIC_H
#define CUDA_TIDY_ANALYSIS_DOMAIN_LOGIC_H

#include "analysis/domain/Term.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace cudatidy {

/// The conditions that together make up \p Condition; none if it is true.
llvm::SmallVector<Term, 4> conjuncts(Term Condition);
Term allOf(TermPool &Pool, llvm::ArrayRef<Term> Conditions);

/// \p Condition without the comparisons that make no difference to it.
Term simplified(Term Condition);

/// The first part of \p Value, outermost first, that \p Matches; or no term.
Term findPart(Term Value, llvm::function_ref<bool(Term)> Matches);

/// Whether \p Value mentions \p Symbol, or a symbol that was computed from it.
bool dependsOn(Term Value, Term Symbol);

/// Whether \p Value, which may be no term, mentions each symbol of \p Part.
bool mentionsAll(Term Value, Term Part);

/// Whether \p Value mentions a symbol of the kind \p Kind.
bool mentionsKind(Term Value, SymbolKind Kind);

/// Whether \p Symbol tells the threads or iterations of one launch apart.
bool isIndex(Term Symbol);
bool mentionsIndex(Term Value);

inline bool isKind(Term Symbol, SymbolKind Kind) {
  return Symbol.symbol() && Symbol.symbol()->Kind == Kind;
}

/// Whether \p Value is a constant, or one of a few that conditions choose
/// among.
bool isChoiceOfConstants(Term Value);

/// That choice, with \p Change applied to each constant.
Term forEachConstant(Term Choice, llvm::function_ref<Term(int64_t)> Change);

} // namespace cudatidy

#endif
