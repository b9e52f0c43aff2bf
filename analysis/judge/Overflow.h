// Indices and sizes that do not fit their 32 bits.
//
// Every kernel multiplies ints, and nearly all would overflow on some input. A
// fault is one whose witness the program accepts, that fits a GPU's memory, and
// at which the program shows that it counts in 64 bits elsewhere.

#ifndef CUDA_TIDY_ANALYSIS_JUDGE_OVERFLOW_H
#define CUDA_TIDY_ANALYSIS_JUDGE_OVERFLOW_H

#include "analysis/judge/Intent.h"
#include "analysis/model/Verdict.h"
#include "llvm/ADT/DenseSet.h"

namespace cudatidy {

enum class OverflowKind : uint8_t {
  Index,    ///< On its way to an address.
  Step,     ///< A loop's index, as it steps past the end.
  HostSize, ///< On its way to a launch or an allocation.
  Argument, ///< A 64-bit length that is passed as a 32-bit one.
};

struct Overflow {
  OverflowKind Kind = OverflowKind::Index;
  /// An access that it misleads.
  Occurrence Where;
  Witness Failing;
  /// The first operation whose result does not fit, and that result.
  const WidthEvent *Cause = nullptr;
  int64_t Value = 0;
  /// Where the 32 bits end, or the step. Null if they never end.
  const WidthEvent *Use = nullptr;
  /// The operations whose results are past the range of `int` in the witness.
  llvm::DenseSet<const clang::Expr *> Large;
  Intent Meant;
};

using OverflowVerdicts = KernelVerdicts<Overflow>;

/// One verdict for each cause. Judge::overflows() keeps the result.
OverflowVerdicts judgeOverflows(Analysis &Unit, const KernelModel &Kernel,
                                View Of);

} // namespace cudatidy

#endif
