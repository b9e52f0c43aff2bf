#ifndef CUDA_TIDY_CHECKS_MISSINGREMAINDERCHECK_H
#define CUDA_TIDY_CHECKS_MISSINGREMAINDERCHECK_H

#include "analysis/judge/Remainder.h"
#include "checks/CudaCheck.h"

namespace cudatidy {

/// See docs/checks/cuda-missing-remainder.md.
class MissingRemainderCheck : public CudaCheck {
public:
  using CudaCheck::CudaCheck;

private:
  void checkUnit(Analysis &Unit) override;
  void report(llvm::ArrayRef<RemainderFault> Faults, Analysis &Unit);
};

} // namespace cudatidy

#endif
