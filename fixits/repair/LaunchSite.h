#ifndef CUDA_TIDY_FIXITS_REPAIR_LAUNCHSITE_H
#define CUDA_TIDY_FIXITS_REPAIR_LAUNCHSITE_H

#include "analysis/model/Launch.h"
#include "analysis/syntax/Syntax.h"
#include "fixits/edit/SourceText.h"
#include "llvm/ADT/MapVector.h"

namespace cudatidy {

/// A launch that a statement can stand in front of, and the values that this
/// statement can name without changing what the program does.
class LaunchSite {
public:
  /// \p Form is a launch form of \p Kernel.
  static llvm::Expected<LaunchSite> of(const Launch &Form,
                                       const KernelModel &Kernel);

  /// \p Value as an operand of `%`, or nothing if no text here is sure to have
  /// it. The text is congruent to it modulo \p Modulus; with 0, equal.
  std::optional<std::string> spell(Term Value, int64_t Modulus) const;

  const clang::CUDAKernelCallExpr *Call = nullptr;
  /// The launch with what only wraps it.
  const clang::Stmt *Statement = nullptr;
  /// Of the function that holds it.
  std::shared_ptr<FunctionSyntax> Syntax;
  /// A `return` here leaves only a lambda.
  bool IsInLambda = false;

private:
  /// An expression, a member of one, or else a variable.
  struct Operand {
    const clang::Expr *Written = nullptr;
    const clang::ValueDecl *Named = nullptr;
  };

  void findOperands(const Launch &Form, const KernelModel &Kernel);
  void addWritten(Term Value, const clang::Expr *Written,
                  const clang::FieldDecl *Member = nullptr);
  bool isSteady(const clang::VarDecl *Variable) const;
  bool isVisible(const clang::VarDecl &Variable) const;
  std::string print(const Operand &Value) const;
  std::optional<std::string> spellSum(Term Value, int64_t Modulus) const;

  llvm::MapVector<Term, Operand> Operands;
  /// Evaluating the launch's arguments changes nothing.
  bool IsQuiet = false;
};

} // namespace cudatidy

#endif
