#ifndef CUDA_TIDY_CHECKS_MISALIGNEDACCESSCHECK_H
#define CUDA_TIDY_CHECKS_MISALIGNEDACCESSCHECK_H

#include "analysis/judge/Alignment.h"
#include "checks/CudaCheck.h"

namespace cudatidy {

/// See docs/checks/cuda-misaligned-access.md.
class MisalignedAccessCheck : public CudaCheck {
public:
  MisalignedAccessCheck(llvm::StringRef Name,
                        clang::tidy::ClangTidyContext *Context);
  void storeOptions(clang::tidy::ClangTidyOptions::OptionMap &Stored) override;

private:
  void checkUnit(Analysis &Unit) override;
  void report(llvm::ArrayRef<const Misalignment *> Faults, Analysis &Unit);

  const bool UnsafeFixes;
};

} // namespace cudatidy

#endif
