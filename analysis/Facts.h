// What tracing learns about kernels and their launches. Helpers, lambdas and
// macros are already seen through: every value is a term over the symbols of
// the function at which the trace began.

#ifndef CUDA_TIDY_ANALYSIS_FACTS_H
#define CUDA_TIDY_ANALYSIS_FACTS_H

#include "analysis/domain/Term.h"
#include "clang/AST/Type.h"
#include <vector>

namespace clang {
class CUDAKernelCallExpr;
class Expr;
class FunctionDecl;
class ParmVarDecl;
class Stmt;
} // namespace clang

namespace cudatidy {

/// The calls that lead from the traced function to a place, outermost first.
using CallStack = llvm::SmallVector<const clang::Expr *, 2>;

/// Conditions that all hold at a place.
using Conditions = std::vector<Term>;

/// A pointer cast to a type that needs more alignment than the source's.
struct Widening {
  clang::SourceLocation Location;
  /// The size of the source's element; 0 for untyped bytes.
  unsigned FromBytes = 0;
  unsigned ToAlignment = 1;
  /// The cast only gives untyped bytes an ordinary type, as `(float *)data`.
  bool GivesType = false;
  std::string ToType;
  /// The new type is a struct whose size is no power of two, so not a vector.
  bool ToRecord = false;
  bool operator==(const Widening &) const = default;
};

/// An integer or an address, and for an address the casts that it went through.
struct Scalar {
  Term Value;
  llvm::SmallVector<const Widening *, 2> Casts;
};

/// In iteration `Counter`, a variable that the loop advances by a fixed step is
/// `Start + Counter * Step`. An iteration begins if all before it continued.
struct Loop {
  const clang::Stmt *Statement = nullptr;
  CallStack Calls;
  Term Counter;
  /// The loop's condition holds and no exit is taken, in iteration `Counter`.
  Term Continues;
  /// Opaque symbols for how far the variables with uneven steps have moved.
  /// They are 0 in the first iteration.
  llvm::SmallVector<Term, 1> Drifts;
};

enum class AccessKind : uint8_t {
  Load,
  Store,
  Atomic,
  Promise, ///< Touches nothing, but tells the compiler that it is aligned.
};

/// A compound assignment is a Load and a Store with the same expression.
struct Access {
  AccessKind Kind = AccessKind::Load;
  /// In bytes.
  Scalar Address;
  /// 0 if the length is not a constant.
  unsigned Bytes = 0;
  /// What the address must be a multiple of.
  unsigned Alignment = 1;
  /// Null for inline assembly and for copies of bytes.
  clang::QualType Type;
  /// The lvalue, or the call of an intrinsic such as `__ldg`.
  const clang::Expr *Expression = nullptr;
  CallStack Calls;
  Conditions Guard;
  /// The loops around it, outermost first, as indices into `Loops`.
  llvm::SmallVector<unsigned, 2> Loops;
};

/// An integer or pointer parameter, or such a member of a struct parameter.
struct Parameter {
  const clang::ParmVarDecl *Declaration = nullptr;
  /// Bytes from the start of the parameter.
  int64_t Offset = 0;
  clang::QualType Type;
  /// A Base symbol for a pointer, otherwise an Input.
  Term Symbol;
};

/// One kernel, or one instantiation of a kernel template, for any launch.
struct KernelFacts {
  const clang::FunctionDecl *Function = nullptr;
  std::vector<Parameter> Parameters;
  /// In program order. Accesses to a local variable are left out, unless it is
  /// an array or reached through a widening cast.
  std::vector<Access> Accesses;
  std::vector<Loop> Loops;
  /// Every condition that the kernel branches on.
  Conditions Tests;
  /// What the kernel asserts of its parameters and launch shape alone.
  Conditions Asserted;
  /// The integer and pointer rvalues written in the kernel's own body.
  llvm::DenseMap<const clang::Expr *, Term> Values;
  /// Addresses handed to code that is not seen, which may do anything there.
  std::vector<Term> Escapes;
  /// Why the trace does not cover the whole kernel; empty if it does.
  std::string Incomplete;
  /// The syntax nodes that the trace visited.
  uint64_t Steps = 0;
};

/// A host copy or fill of part of a buffer.
struct HostTransfer {
  AccessKind Kind = AccessKind::Load;
  Term Address;
  Term Bytes;
  Conditions Guard;
};

/// What the launches reached from one host function share.
struct HostTrace {
  /// Null if it is in another translation unit.
  const clang::FunctionDecl *Root = nullptr;
  std::vector<HostTransfer> Transfers;
  /// Constants that a division rounded down, which folding would hide.
  std::vector<int64_t> RoundedDown;
  /// For each host loop, the condition on which its body runs at all.
  Conditions LoopEntries;
  /// For launch forms: the integer and pointer rvalues written in the root.
  llvm::DenseMap<const clang::Expr *, Term> Values;
  /// For a foreign launch: the buffers that other launches there also get.
  std::vector<Term> SharedBuffers;
};

/// The text of a launch's grid or block, which may be evaluated once more.
struct WrittenShape {
  clang::SourceLocation Begin;
  clang::SourceLocation End;
  /// Otherwise it is an integer.
  bool IsDim3 = false;
};

/// One way of reaching one launch. A launch that is reached along two chains of
/// calls is two of these.
struct Launch {
  /// The first declaration of the kernel or instantiation.
  const clang::FunctionDecl *Kernel = nullptr;
  /// The `<<<>>>` or the call of the launch API. Null in a foreign launch: one
  /// from another translation unit.
  const clang::Expr *Expression = nullptr;
  /// Where the kernel is named for this launch.
  clang::SourceLocation Location;
  CallStack Calls;
  std::array<Term, 3> Grid;
  std::array<Term, 3> Block;
  Term SharedBytes;
  /// For each parameter, its integers and pointers by their byte offset.
  std::vector<std::vector<std::pair<int64_t, Scalar>>> Arguments;
  Conditions Guard;
  /// The host loops around it, outermost first.
  std::vector<Loop> Loops;
  std::shared_ptr<const HostTrace> Trace;
  /// For a foreign launch that names its kernel and can be edited: its grid and
  /// its block.
  std::array<WrittenShape, 2> Written;
  /// Its place among the launches of that trace.
  unsigned Order = 0;

  /// What it passes for \p Formal, or null if that is not known.
  const Scalar *argument(const Parameter &Formal) const;
};

/// The grid, the block and the rest of what stands in the `<<<>>>` of \p Site.
llvm::ArrayRef<const clang::Expr *>
configurationOf(const clang::CUDAKernelCallExpr &Site);

/// The one region that \p Address points into, or no term.
Term baseOf(Term Address);

} // namespace cudatidy

#endif
