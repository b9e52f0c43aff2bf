// Why a kernel is short of registers.

#ifndef CUDA_TIDY_ANALYSIS_COST_PRESSURE_H
#define CUDA_TIDY_ANALYSIS_COST_PRESSURE_H

#include "analysis/model/Compiled.h"
#include "analysis/model/KernelModel.h"

namespace clang {
class LoopHintAttr;
} // namespace clang

namespace cudatidy {

class Analysis;

/// The arguments of `__launch_bounds__`.
struct LaunchBounds {
  unsigned Threads = 0, Blocks = 1;

  /// The most registers that they leave a thread.
  unsigned registers() const;
};

std::optional<LaunchBounds> launchBoundsOf(const clang::FunctionDecl &Kernel);

/// A loop that a pragma unrolls, and that need not be unrolled for an array.
struct ForcedUnrolling {
  const Loop *Iteration = nullptr;
  const clang::LoopHintAttr *Pragma = nullptr;
  int64_t Factor = 0;
};

/// The one that makes the most code.
std::optional<ForcedUnrolling> largestUnrolling(const KernelModel &Kernel);

/// A few registers too many for one more block on each multiprocessor.
struct OccupancyLoss {
  LaunchBounds Wanted;
  double Now = 0, Then = 0;
};

std::optional<OccupancyLoss>
findOccupancyLoss(const clang::FunctionDecl &Kernel, const CompiledKernel &Use,
                  Analysis &Unit);

inline constexpr unsigned MostRegisters = 255;

} // namespace cudatidy

#endif
