#ifndef CUDA_TIDY_FIXITS_REPAIR_EXTENT_H
#define CUDA_TIDY_FIXITS_REPAIR_EXTENT_H

#include "analysis/judge/LaunchContext.h"
#include "analysis/syntax/Syntax.h"

namespace cudatidy {

/// A condition that bounds an access along a row, read as `First + Slack <
/// Length` in elements. For `((float4 *)x)[q]` under `q < n / 4`, that is
/// `4*q + 3 < n`.
struct Extent {
  /// Nothing unless \p Condition bounds an index that \p Address moves with.
  static std::optional<Extent> of(Term Condition, Term Address);
  /// Those among \p Guard, innermost first.
  static llvm::SmallVector<Extent, 2> in(llvm::ArrayRef<Term> Guard,
                                         Term Address);

  /// Whether an access of \p Bytes is skipped if only a part of it is there.
  bool roundsDown(unsigned Bytes) const;
  /// What Length must be a multiple of for no such access to be cut in two.
  int64_t granule(unsigned Bytes) const;

  Term Condition;
  /// Has all that depends on an index, and is a multiple of Step.
  Term First;
  int64_t Step = 1;
  int64_t Slack = 0;
  Term Length;
  int64_t ElementBytes = 1;
  /// The address where First is 0.
  Term Row;
};

/// Whether nothing else in its function has the name of \p Variable.
bool hasOwnName(const clang::VarDecl &Variable, const FunctionSyntax &Syntax);

/// The parameter whose name means the length of \p Bound throughout the kernel,
/// or null.
const clang::ParmVarDecl *lengthParameter(const Extent &Bound,
                                          const KernelModel &Kernel,
                                          const FunctionSyntax &Syntax);

/// That the grid and block of \p Run hold the indices of \p Address.
Conditions shapeBounds(const LaunchContext &Run, Term Address);

/// Whether each launch has a thread along x for every \p Step of \p Length.
bool startsThreadForEach(Term Length, int64_t Step, const KernelModel &Kernel,
                         Analysis &Unit);

/// `blockIdx.x * blockDim.x + threadIdx.x`.
Term threadInGrid(TermPool &Pool);

/// Whether the threads of any launch count 0, 1, 2, ... in \p Index, by a loop
/// that strides over the block or the grid, or that one thread runs alone.
bool countsUp(Term Index);

} // namespace cudatidy

#endif
