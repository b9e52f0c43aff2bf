// What tracing the host learns about the launches of kernels.

#ifndef CUDA_TIDY_ANALYSIS_MODEL_LAUNCH_H
#define CUDA_TIDY_ANALYSIS_MODEL_LAUNCH_H

#include "analysis/domain/Substitution.h"
#include "analysis/model/KernelModel.h"
#include <memory>

namespace cudatidy {

/// A host copy or fill of part of a buffer.
struct HostTransfer {
  AccessKind Kind = AccessKind::Load;
  Term Address;
  Term Bytes;
  Conditions Guard;
};

/// What the launches reached from one host function share.
struct HostTrace {
  /// Null if it is in another translation unit.
  const clang::FunctionDecl *Root = nullptr;
  std::vector<HostTransfer> Transfers;
  /// Constants that a division rounded down, which folding would hide.
  std::vector<int64_t> RoundedDown;
  /// For each host loop, the condition on which its body runs at all.
  Conditions LoopEntries;
  /// For launch forms: the integer and pointer rvalues written in the root.
  llvm::DenseMap<const clang::Expr *, Term> Values;
  /// For a foreign launch: the buffers that other launches there also get.
  std::vector<Term> SharedBuffers;
};

/// The text of a launch's grid or block, which may be evaluated once more.
struct WrittenShape {
  clang::SourceLocation Begin;
  clang::SourceLocation End;
  /// Otherwise it is an integer.
  bool IsDim3 = false;
};

/// One way of reaching one launch. A launch that is reached along two chains of
/// calls is two of these.
struct Launch {
  /// The first declaration of the kernel or instantiation.
  const clang::FunctionDecl *Kernel = nullptr;
  /// The `<<<>>>` or the call of the launch API. Null in a foreign launch: one
  /// from another translation unit.
  const clang::Expr *Expression = nullptr;
  /// Where the kernel is named for this launch.
  clang::SourceLocation Location;
  CallStack Calls;
  std::array<Term, 3> Grid;
  std::array<Term, 3> Block;
  Term SharedBytes;
  /// For each parameter, its integers and pointers by their byte offset.
  std::vector<std::vector<std::pair<int64_t, Scalar>>> Arguments;
  Conditions Guard;
  /// The host loops around it, outermost first.
  std::vector<Loop> Loops;
  std::shared_ptr<const HostTrace> Trace;
  /// For a foreign launch that names its kernel and can be edited: its grid and
  /// its block.
  std::array<WrittenShape, 2> Written;
  /// Its place among the launches of that trace.
  unsigned Order = 0;

  /// What it passes for \p Formal, or null if that is not known.
  const Scalar *argument(const Parameter &Formal) const;
};

/// Turns a term of \p Kernel into its value under \p Start: parameters become
/// arguments, and `blockDim` and `gridDim` the launch's shape.
Substitution bindLaunch(const KernelModel &Kernel, const Launch &Start);

} // namespace cudatidy

#endif
