#ifndef CUDA_TIDY_RUNTIME_VALIDATE_JUDGE_TRIAL_H
#define CUDA_TIDY_RUNTIME_VALIDATE_JUDGE_TRIAL_H

#include "runtime-validate/judge/Worker.h"

namespace cudatidy::runtime {

/// What the trials of one run share.
struct Bench {
  Worker &Gpu;
  /// A worker under compute-sanitizer, or null.
  Worker *Sanitizer = nullptr;
  std::string Helpers;
  std::string RecordingPath;
  bool Timed = true;
};

/// Runs the cases of \p Kernel and fills in the verdict and its evidence.
/// \p Programs has the cubin and symbol of each version. Returns the version
/// that the verdict is about.
size_t tryKernel(const Bench &Place, const KernelPlan &Kernel,
                 const std::vector<Program> &Programs, KernelResult &Found);

} // namespace cudatidy::runtime

#endif
