// C++'s integer operators and conversions, as terms.

#ifndef CUDA_TIDY_ANALYSIS_TRACE_MACHINE_ARITHMETIC_H
#define CUDA_TIDY_ANALYSIS_TRACE_MACHINE_ARITHMETIC_H

#include "analysis/domain/Term.h"
#include "clang/AST/OperationKinds.h"

namespace cudatidy {

struct IntegerType {
  unsigned Bits = 64;
  bool Signed = true;
};

/// \p Type is the one that both operands were converted to. No term if the
/// operator is not an integer operator.
Term applyOperator(clang::BinaryOperatorKind Operator, Term Left, Term Right,
                   IntegerType Type);

Term convertInteger(Term Value, IntegerType To);

} // namespace cudatidy

#endif
