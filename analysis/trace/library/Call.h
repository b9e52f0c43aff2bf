#ifndef CUDA_TIDY_ANALYSIS_TRACE_LIBRARY_CALL_H
#define CUDA_TIDY_ANALYSIS_TRACE_LIBRARY_CALL_H

#include "analysis/trace/machine/Machine.h"

namespace cudatidy {

/// A call whose arguments are evaluated. An aggregate or a reference is its
/// address.
struct Call {
  const clang::Expr *Site = nullptr;
  const clang::FunctionDecl *Callee = nullptr;
  const clang::Expr *Receiver = nullptr;
  Scalar This;
  llvm::SmallVector<const clang::Expr *, 4> Written;
  llvm::SmallVector<Scalar, 4> Arguments;
  /// The step of each argument, in a trace that logs the flow of values.
  llvm::SmallVector<std::optional<StepId>, 4> Steps;
  /// Where an aggregate result is built.
  Scalar Target;
  /// Callee is the very function that runs, although it is virtual.
  bool IsResolved = false;
};
/// The result of a call that a model recognised.
using Modelled = std::optional<Scalar>;

/// The value of an argument, also of one that is passed by reference.
Scalar argumentValue(Machine &Run, const Call &Made, size_t Index);

/// The result of a call that returns an error code.
Scalar status(Machine &Run, const Call &Made);

} // namespace cudatidy

#endif
