// What the functions of the toolkit and the standard library do.

#ifndef CUDA_TIDY_ANALYSIS_TRACE_LIBRARY_LIBRARY_H
#define CUDA_TIDY_ANALYSIS_TRACE_LIBRARY_LIBRARY_H

#include "analysis/trace/library/Tensors.h"
#include "analysis/trace/library/UnknownCalls.h"

namespace cudatidy {

/// The models of the library functions that one trace calls.
class Library {
public:
  Library(Machine &Run, UnknownCalls &Unknown) : Run(Run), Unknown(Unknown) {}

  /// Nothing if the callee has no model.
  Modelled model(const Call &Made);
  /// Puts \p Start, which was just logged, in the form that the judges know.
  void normalise(Launch &Start);

  Tensors &tensors() { return TensorModel; }

private:
  Term greatestCommonDivisor(Term Left, Term Right);
  Modelled modelHost(const Call &Made, llvm::StringRef Name);
  Modelled modelThrust(const Call &Made, llvm::StringRef Name);

  Machine &Run;
  UnknownCalls &Unknown;
  /// The memory of each of Thrust's vectors.
  llvm::DenseMap<Term, Term> ThrustBuffers;
  /// The two numbers of each common divisor that is only a symbol.
  llvm::DenseMap<Term, std::pair<Term, Term>> CommonDivisors;
  Tensors TensorModel{Run};
};

Modelled modelDevice(Machine &Run, const Call &Made, llvm::StringRef Name);

/// \p Operands are the values of \p Written: the outputs, then the inputs.
void modelAssembly(Machine &Run, const clang::GCCAsmStmt &Assembly,
                   llvm::ArrayRef<const clang::Expr *> Written,
                   llvm::ArrayRef<Scalar> Operands);

} // namespace cudatidy

#endif
