#ifndef CUDA_TIDY_CHECKS_UNPROVENALIGNMENTCHECK_H
#define CUDA_TIDY_CHECKS_UNPROVENALIGNMENTCHECK_H

#include "analysis/judge/Alignment.h"
#include "checks/CudaCheck.h"

namespace cudatidy {

/// See docs/checks/cuda-unproven-alignment.md.
class UnprovenAlignmentCheck : public CudaCheck {
public:
  UnprovenAlignmentCheck(llvm::StringRef Name,
                         clang::tidy::ClangTidyContext *Context);
  void storeOptions(clang::tidy::ClangTidyOptions::OptionMap &Stored) override;

private:
  void checkUnit(Analysis &Unit) override;
  void reportKernel(llvm::ArrayRef<const AlignmentDoubt *> Doubts,
                    Analysis &Unit);
  void reportVariable(Term Base, const AlignmentDoubt &Widest, Analysis &Unit);

  const bool UnsafeFixes;
  /// The shared analysis reads it; this copy is for storeOptions().
  const std::string TrustedSources;
};

} // namespace cudatidy

#endif
