#ifndef CUDA_TIDY_ANALYSIS_IDIOM_UNIFORMITY_H
#define CUDA_TIDY_ANALYSIS_IDIOM_UNIFORMITY_H

#include "analysis/idiom/Spread.h"
#include "analysis/idiom/Sweep.h"
#include "analysis/syntax/Syntax.h"

namespace cudatidy {

/// What the members of a sweep's team may disagree on. Work can move from one
/// member to another only if it reads nothing of the kind.
class Uniformity {
public:
  /// The model of \p Work must have a flow.
  explicit Uniformity(const Sweep &Work);

  struct Arrival {
    /// A test or a jump that may keep some members from a statement, or null.
    const clang::Stmt *Split = nullptr;
    /// Members that have no element may have left before it.
    bool RetiresSome = false;
  };
  /// \p Place is in the function that holds the sweep.
  Arrival arrivalAt(const clang::Stmt *Place);

  /// The first part of \p Code that brings in a value that may differ between
  /// members, or null. What \p Moved computes does not count, and nor do the
  /// variables \p Ignored or the code that is \p Excused.
  const clang::Stmt *
  findVarying(llvm::ArrayRef<const clang::Stmt *> Code,
              llvm::ArrayRef<const clang::Stmt *> Moved,
              llvm::ArrayRef<const clang::VarDecl *> Ignored,
              llvm::ArrayRef<const clang::Stmt *> Excused = {}) {
    return findVaryingIn(Code, Moved, Ignored, Work.Calls, Excused);
  }

private:
  using Calls = llvm::ArrayRef<const clang::Expr *>;

  const clang::Stmt *
  findVaryingIn(llvm::ArrayRef<const clang::Stmt *> Code,
                llvm::ArrayRef<const clang::Stmt *> Moved,
                llvm::ArrayRef<const clang::VarDecl *> Ignored, Calls Around,
                llvm::ArrayRef<const clang::Stmt *> Excused);
  bool varies(const clang::Expr *Test, Calls Around) const;
  bool retiresIdleThreads(const clang::Stmt *Statement) const;
  void passExits(const clang::Stmt *Code, bool IsEarlier,
                 const FunctionSyntax &Syntax, Calls Around,
                 Arrival &Found) const;

  const Sweep &Work;
  const ValueFlow &Flow;
  Spreads Values;
};

} // namespace cudatidy

#endif
