// What the files of this folder share in building terms.

#ifndef CUDA_TIDY_ANALYSIS_DOMAIN_TERMNODE_H
#define CUDA_TIDY_ANALYSIS_DOMAIN_TERMNODE_H

#include "analysis/domain/Term.h"

namespace cudatidy {

/// The bounds of \p Node, from those of its operands.
Range rangeOf(const TermNode &Node);

/// `Constant` plus the summands, in normal form.
Term makeSum(TermPool &Pool, int64_t Constant,
             llvm::SmallVector<Summand, 4> Summands);
/// The same for multiples of any terms, of which there is at least one.
Term weightedSum(int64_t Constant, llvm::ArrayRef<int64_t> Weights,
                 llvm::ArrayRef<Term> Values);
/// The product of \p Atoms; 1 if there are none.
Term makeMonomial(TermPool &Pool, llvm::SmallVector<Term, 4> Atoms);

/// The greatest common divisor of the coefficients; 0 if there are none.
int64_t coefficientDivisor(Term Value);
/// The same, with the constant part.
int64_t commonDivisor(Term Value);
/// Divides every coefficient, exactly, and the constant part, rounding down.
Term divideCoefficients(Term Value, int64_t Divisor);

struct ById {
  bool operator()(Term Left, Term Right) const {
    return Left.id() < Right.id();
  }
};

inline bool isCondition(Term Value) {
  return Value.kind() >= TermKind::IsNegative;
}

} // namespace cudatidy

#endif
