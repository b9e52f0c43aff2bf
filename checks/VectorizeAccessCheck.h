#ifndef CUDA_TIDY_CHECKS_VECTORIZEACCESSCHECK_H
#define CUDA_TIDY_CHECKS_VECTORIZEACCESSCHECK_H

#include "checks/CudaCheck.h"
#include "fixits/vectorize/Vectorize.h"

namespace cudatidy {

/// Finds contiguous scalar accesses to global memory that could be 16 bytes
/// wide. See docs/checks/cuda-vectorize-access.md.
class VectorizeAccessCheck : public CudaCheck {
public:
  VectorizeAccessCheck(llvm::StringRef Name,
                       clang::tidy::ClangTidyContext *Context);

  void storeOptions(clang::tidy::ClangTidyOptions::OptionMap &Stored) override;

private:
  unsigned readCount(llvm::StringRef Option);
  void checkUnit(Analysis &Unit) override;
  void report(clang::SourceLocation Place, const Sweep &Best,
              llvm::ArrayRef<const Sweep *> Sweeps, Analysis &Unit,
              KernelUses &Uses);

  std::string CheckName;
  VectorizeOptions Rewrites;
};

} // namespace cudatidy

#endif
