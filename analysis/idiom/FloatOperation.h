// What an expression is to a compiler that looks for a product and a sum to
// fuse.

#ifndef CUDA_TIDY_ANALYSIS_IDIOM_FLOATOPERATION_H
#define CUDA_TIDY_ANALYSIS_IDIOM_FLOATOPERATION_H

#include "analysis/syntax/Syntax.h"

namespace cudatidy {

enum class FloatRole : uint8_t {
  /// Hands an operand on, at most with another sign or precision.
  Passes,
  /// Hands on one of its operands.
  Chooses,
  /// Adds or subtracts its two operands.
  Sum,
  /// Ends in a multiplication, in some build. With fast math, a division does.
  Product,
  /// The same by a power of two, which rounds only at the ends of the range.
  Scaling,
  /// Neither adds an operand nor ends in a multiplication that can be fused.
  Sealed,
  /// May do both.
  Unknown,
};

struct FloatOperation {
  FloatRole Role = FloatRole::Passes;
  /// The same for all operations that compute one function.
  llvm::StringRef Name;
  /// Empty if all that it evaluates are operands.
  llvm::SmallVector<const clang::Expr *, 2> Operands;
  /// Its own code may have a branch, as `sinf` has for large arguments.
  bool MayBranch = false;
};

/// \p Node is an expression or inline assembly, but no call that was entered.
FloatOperation readFloatOperation(const clang::Stmt &Node,
                                  const clang::ASTContext &Context);

/// Whether the call or assembly \p Node takes several floating-point numbers,
/// and so may have a choice of products to fuse.
bool mayMixOperands(const clang::Stmt &Node);

/// The value of \p Node, if it is a floating-point constant.
std::optional<llvm::APFloat> floatConstant(const clang::Stmt *Node,
                                           const clang::ASTContext &Context);

} // namespace cudatidy

#endif
