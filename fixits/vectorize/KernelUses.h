#ifndef CUDA_TIDY_FIXITS_VECTORIZE_KERNELUSES_H
#define CUDA_TIDY_FIXITS_VECTORIZE_KERNELUSES_H

#include "analysis/unit/Analysis.h"
#include "fixits/edit/UnitText.h"
#include "llvm/ADT/DenseSet.h"

namespace cudatidy {

/// Where a unit names and launches its kernels. Each table is made for all
/// kernels when first needed, since a search for each would take quadratic
/// time.
class KernelUses {
public:
  explicit KernelUses(Analysis &Unit) : Unit(Unit), Words(Unit.context()) {}

  UnitText &text() { return Words; }

  /// A mention of \p Kernel that is neither a known launch nor a query, if any.
  clang::SourceLocation escapeOf(const clang::FunctionDecl &Kernel);
  /// Whether the site of \p Form, as it is written, also starts other kernels.
  bool isShared(const Launch &Form);

private:
  clang::SourceLocation placeOf(const Launch &Form) const;

  Analysis &Unit;
  UnitText Words;
  /// By first declaration.
  std::optional<llvm::DenseMap<const clang::Decl *,
                               llvm::SmallVector<const clang::Expr *, 1>>>
      Mentions;
  /// The kernels, as they are written, that each site starts.
  std::optional<llvm::DenseMap<clang::SourceLocation,
                               llvm::SmallDenseSet<const clang::Decl *, 2>>>
      Started;
};

} // namespace cudatidy

#endif
