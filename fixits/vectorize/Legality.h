// The filters that a sweep must pass to be rewritten. Each is independent of
// the others, and says why it refuses.
//
// A thread that takes a pack takes over its neighbours' elements, so unless one
// thread had them all, the work *moves* between threads.

#ifndef CUDA_TIDY_FIXITS_VECTORIZE_LEGALITY_H
#define CUDA_TIDY_FIXITS_VECTORIZE_LEGALITY_H

#include "fixits/edit/SourceText.h"
#include "fixits/vectorize/SweepSyntax.h"

namespace cudatidy {

class Analysis;
class KernelUses;

/// A variable that combines all elements, as in `sum += x[i]`.
struct Reduction {
  const clang::VarDecl *Variable;
  const clang::Stmt *Update;
  /// Its result depends on the order of the elements.
  bool Rounds;
  /// Such as `+` or `max`.
  llvm::StringRef Operation;
  /// If the Variable is a shared array, the store to the thread's element of
  /// it.
  const Access *Slot = nullptr;

  clang::QualType type() const {
    return Slot ? Slot->Type : Variable->getType();
  }
};

using Reductions = llvm::SmallVector<Reduction, 2>;

/// The trace saw all that the sweep does, and it does nothing but compute and
/// access plain memory.
llvm::Error checkEffects(const Sweep &Work);
/// The body means the same inside a lambda.
llvm::Error checkBody(const Sweep &Work, const SweepSyntax &Shape,
                      const FunctionSyntax &Syntax, SourceText &Source);

/// All that moving work carries from element to element is reductions, whose
/// parts the threads then combine.
llvm::Expected<Reductions> findReductions(const Sweep &Work,
                                          const SweepSyntax &Shape,
                                          const FunctionSyntax &Syntax);
/// Moving work reads nothing on which the threads may disagree, but in code
/// that is \p Gone after the rewrite.
llvm::Error checkUniformity(const Sweep &Work, const SweepSyntax &Shape,
                            const FunctionSyntax &Syntax,
                            const Reductions &Carried,
                            llvm::ArrayRef<const clang::Stmt *> Gone);
/// The barriers to add, so that no other access counts on one thread keeping an
/// element that moves.
llvm::Expected<Edits> orderOwners(const Sweep &Work,
                                  const FunctionSyntax &Syntax,
                                  SourceText &Source);

/// The function that holds the sweep, if it is no kernel, can be edited.
llvm::Error checkHolder(const Sweep &Work);
/// Every instantiation and every call of the edited function is one of \p
/// Sweeps.
llvm::Error checkEveryUse(llvm::ArrayRef<const Sweep *> Sweeps, Analysis &Unit,
                          KernelUses &Uses);

/// Where \p Place is written in the kernel itself.
inline const clang::Expr *outermostSite(const Access &Place) {
  return siteAt(Place, 0);
}

} // namespace cudatidy

#endif
