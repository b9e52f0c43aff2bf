#ifndef CUDA_TIDY_ANALYSIS_IDIOM_DIVERGENCE_H
#define CUDA_TIDY_ANALYSIS_IDIOM_DIVERGENCE_H

#include "analysis/idiom/Agreement.h"
#include "analysis/idiom/Sweep.h"
#include "analysis/syntax/Syntax.h"
#include "llvm/ADT/DenseSet.h"

namespace cudatidy {

/// What the members of a sweep's team may disagree on when they reach one
/// statement. Work can move from one member to another only if it reads nothing
/// of the kind.
class Divergence {
public:
  /// \p Syntax is that of the function that holds the sweep.
  Divergence(const Sweep &Work, const FunctionSyntax &Syntax,
             const clang::Stmt *Place)
      : Divergence(Work, Syntax, Place, Work.Calls.size()) {}

  /// A test that may keep some members from the statement, or null.
  const clang::Stmt *splitAt() const { return Split; }

  /// Members that have no element may have left before it.
  bool retiresSome() const { return Retires; }

  /// The first part of \p Code whose value may differ between members, or null.
  const clang::Stmt *findVarying(const clang::Stmt *Code) const;
  /// Takes \p Variable to be the same in all members.
  void ignore(const clang::VarDecl *Variable) {
    Varying.erase(Variable);
    Ignored.insert(Variable);
  }

private:
  Divergence(const Sweep &Work, const FunctionSyntax &Syntax,
             const clang::Stmt *Place, size_t Depth);
  void inheritFromCaller(size_t Depth);
  void enter(const clang::Stmt *Outer, const clang::Stmt *Next);
  void run(const clang::Stmt *Statement);
  void assign(const clang::VarDecl *Variable, const clang::Expr *Value);
  void markChanged(const clang::Stmt *Code);
  bool retiresIdleThreads(const clang::Stmt *Statement) const;
  void forgetAgreed(const clang::Stmt *Place, const Spreads &Parameters);

  const Sweep &Work;
  const FunctionSyntax &Syntax;
  llvm::DenseSet<const clang::VarDecl *> Varying;
  /// Reached through a pointer or reference, so any statement may change them.
  llvm::DenseSet<const clang::VarDecl *> Escaped;
  llvm::DenseSet<const clang::VarDecl *> Ignored;
  const clang::Stmt *Split = nullptr;
  /// The object that the function is called on may differ.
  bool ObjectVaries = false;
  bool Retires = false;
};

} // namespace cudatidy

#endif
