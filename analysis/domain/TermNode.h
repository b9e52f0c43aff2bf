// The representation of a term, private to this folder.

#ifndef CUDA_TIDY_ANALYSIS_DOMAIN_TERMNODE_H
#define CUDA_TIDY_ANALYSIS_DOMAIN_TERMNODE_H

#include "analysis/domain/Term.h"
#include "llvm/ADT/FoldingSet.h"

namespace cudatidy {

struct Range {
  int64_t Lowest = INT64_MIN;
  int64_t Highest = INT64_MAX;
};

struct TermNode : llvm::FoldingSetNode {
  TermKind Kind = TermKind::Constant;
  unsigned Id = 0;
  unsigned Depth = 0;
  /// Of a constant, or the constant part of a sum.
  int64_t Value = 0;
  llvm::ArrayRef<Term> Operands;
  /// Of a sum, one for each operand.
  llvm::ArrayRef<int64_t> Coefficients;
  llvm::ArrayRef<Term> Symbols;
  Range Bounds;
  Symbol *Description = nullptr;
  TermPool *Pool = nullptr;

  // NOLINTNEXTLINE(readability-identifier-naming): FoldingSet names it.
  void Profile(llvm::FoldingSetNodeID &Key) const;
};

/// The bounds of \p Node, from those of its operands.
Range rangeOf(const TermNode &Node);

/// `Constant` plus the summands, in normal form.
Term makeSum(TermPool &Pool, int64_t Constant,
             llvm::SmallVector<Summand, 4> Summands);
/// The product of \p Atoms; 1 if there are none.
Term makeMonomial(TermPool &Pool, llvm::SmallVector<Term, 4> Atoms);

/// The greatest common divisor of the coefficients; 0 if there are none.
int64_t coefficientDivisor(Term Value);
/// The same, with the constant part.
int64_t commonDivisor(Term Value);
/// Divides every coefficient, exactly, and the constant part, rounding down.
Term divideCoefficients(Term Value, int64_t Divisor);

inline bool byId(Term Left, Term Right) { return Left.id() < Right.id(); }

inline bool isCondition(Term Value) {
  return Value.kind() >= TermKind::IsNegative;
}

} // namespace cudatidy

#endif
