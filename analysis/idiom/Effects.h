#ifndef CUDA_TIDY_ANALYSIS_IDIOM_EFFECTS_H
#define CUDA_TIDY_ANALYSIS_IDIOM_EFFECTS_H

#include "analysis/model/KernelModel.h"
#include "analysis/syntax/Syntax.h"

namespace cudatidy {

/// The effects that some statements have in a kernel, with all that they call.
class Effects {
public:
  Effects(const KernelModel &Kernel,
          llvm::ArrayRef<const clang::Stmt *> Sequence);

  /// The first node of the statements that has the effect, or null. Their own
  /// reads of `threadIdx` are values, and do not count.
  const clang::Stmt *where(EffectKind Kind) const {
    return Places[static_cast<unsigned>(Kind)];
  }
  std::optional<EffectKind> first() const;
  bool onlyOrdersLaunches() const;

private:
  std::array<const clang::Stmt *, EffectCount> Places{};
};

} // namespace cudatidy

#endif
