#ifndef CUDA_TIDY_FIXITS_REPAIR_BOUND_H
#define CUDA_TIDY_FIXITS_REPAIR_BOUND_H

#include "analysis/model/KernelModel.h"
#include "analysis/syntax/Syntax.h"

namespace cudatidy {

/// A comparison that lets code run if `Index + Slack < Limit`.
struct Bound {
  /// \p Skips: the code runs if \p Condition is false.
  static llvm::SmallVector<Bound, 2> in(const clang::Expr *Condition,
                                        bool Skips, const KernelModel &Kernel);
  /// The bounds on \p Node, innermost first.
  static std::vector<Bound> around(const clang::Stmt *Node,
                                   const KernelModel &Kernel,
                                   const FunctionSyntax &Syntax);

  const clang::BinaryOperator *Comparison = nullptr;
  bool Skips = false;
  const clang::Expr *Index = nullptr;
  const clang::Expr *Limit = nullptr;
  Term IndexValue;
  Term LimitValue;
  int64_t Slack = 0;
  /// The `if` or the loop, and the statements that it guards.
  const clang::Stmt *Owner = nullptr;
  Statements Guarded;
};

/// The value of the integer \p Node of the kernel's body, or no term.
Term valueIn(const KernelModel &Kernel, const clang::Expr *Node);

/// The integer parameter that is \p Value throughout the kernel, or null.
const clang::ParmVarDecl *parameterFor(Term Value, const KernelModel &Kernel,
                                       const FunctionSyntax &Syntax);

/// Whether \p Node is written as digits, so that no build changes its value.
bool isNumber(const clang::Expr *Node);

} // namespace cudatidy

#endif
