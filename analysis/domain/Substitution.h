#ifndef CUDA_TIDY_ANALYSIS_DOMAIN_SUBSTITUTION_H
#define CUDA_TIDY_ANALYSIS_DOMAIN_SUBSTITUTION_H

#include "analysis/domain/Term.h"

namespace cudatidy {

/// Replaces symbols or other atoms, all at once, and normalises the result.
/// Binding every symbol to a constant evaluates a term.
class Substitution {
public:
  Substitution() = default;
  Substitution(Term Atom, Term Value) { bind(Atom, Value); }

  void bind(Term Atom, Term Value);
  Term operator()(Term Value);

private:
  Term rebuild(Term Value);

  llvm::DenseMap<Term, Term> Bindings;
  llvm::DenseMap<Term, Term> Results;
  uint64_t SymbolBits = 0;
  bool OnlySymbols = true;
};

/// The term of kind \p Kind over \p Operands, normalised. Not for constants,
/// symbols and sums.
Term applyOperation(TermKind Kind, llvm::ArrayRef<Term> Operands);

} // namespace cudatidy

#endif
