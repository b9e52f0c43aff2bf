#ifndef CUDA_TIDY_CHECKS_UNROLLCANDIDATECHECK_H
#define CUDA_TIDY_CHECKS_UNROLLCANDIDATECHECK_H

#include "checks/CudaCheck.h"

namespace cudatidy {

struct SpilledArray;
struct StalledLoop;

/// Finds rolled loops that keep a thread's array in local memory. See
/// docs/checks/cuda-unroll-candidate.md.
class UnrollCandidateCheck : public CudaCheck {
public:
  using CudaCheck::CudaCheck;

private:
  void checkUnit(Analysis &Unit) override;
  void report(const SpilledArray &Array);
  void report(const StalledLoop &Loop);
};

} // namespace cudatidy

#endif
