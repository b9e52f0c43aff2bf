// What tracing learns about a kernel. Helpers, lambdas and
// macros are already seen through: every value is a term over the symbols of
// the function at which the trace began.

#ifndef CUDA_TIDY_ANALYSIS_MODEL_KERNELMODEL_H
#define CUDA_TIDY_ANALYSIS_MODEL_KERNELMODEL_H

#include "analysis/domain/Term.h"
#include "analysis/model/Assumptions.h"
#include "analysis/model/Target.h"
#include "analysis/model/ValueFlow.h"
#include "clang/AST/Type.h"
#include <vector>

namespace clang {
class Expr;
class FunctionDecl;
class ParmVarDecl;
class Stmt;
} // namespace clang

namespace cudatidy {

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
  /// Of a load, in a model with a flow.
  std::optional<StepId> Read;
};

/// What code does, besides arithmetic and plain accesses, that ties it to the
/// thread that runs it or to the moment at which it runs.
enum class EffectKind : uint8_t {
  Barrier,
  WarpOperation,
  Atomic,
  Volatile,
  /// Reads its place in the grid.
  ThreadIndex,
  /// Waits for the launch before, or releases the one after.
  LaunchOrder,
  Assembly,
  /// A call whose work is not seen, or that prints, allocates or reads a clock.
  OpaqueCall,
};

inline constexpr unsigned EffectCount =
    static_cast<unsigned>(EffectKind::OpaqueCall) + 1;

struct Effect {
  EffectKind Kind = EffectKind::OpaqueCall;
  const clang::Stmt *Node = nullptr;
  /// With the default arguments and initialisers on the way.
  CallStack Calls;
  /// False in code that this build leaves dead.
  Conditions Guard;
};

enum class WidthRole : uint8_t {
  Computed, ///< A sum, a product or a shift in 32 bits.
  Narrowed, ///< Converted to a 32-bit type that cannot hold all such values.
  Widened,  ///< Of 32 bits, and converted to 64 or added to a pointer.
  Weighed,  ///< Compared as a floating-point number, on the host.
  Held,     ///< Cast or assigned to a type that is written as 64 bits wide.
};

/// A place at which the width of an integer may matter. Terms do not overflow,
/// so only these tell where the program does.
struct WidthEvent {
  WidthRole Role = WidthRole::Computed;
  Term Value;
  /// The most that its 32-bit type holds.
  int64_t Largest = INT64_MAX;
  const clang::Expr *Expression = nullptr;
  /// The function that holds the expression.
  const clang::FunctionDecl *Function = nullptr;
  /// Of a Held value, unless that is only cast.
  const clang::ValueDecl *Variable = nullptr;
  /// Of a Widened value on the device.
  Conditions Guard;
  /// How many accesses were made before it.
  size_t Earlier = 0;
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
struct KernelModel {
  const clang::FunctionDecl *Function = nullptr;
  const Target *Arch = nullptr;
  std::vector<Parameter> Parameters;
  /// In program order. Accesses to a local variable are left out, unless it is
  /// an array or reached through a widening cast.
  std::vector<Access> Accesses;
  std::vector<Loop> Loops;
  /// In program order. Only a model with a flow has those of dead code.
  std::vector<Effect> Effects;
  /// Only in a model that was made for a rewrite.
  std::optional<ValueFlow> Flow;
  /// Every condition that the kernel branches on.
  Conditions Tests;
  /// What the kernel asserts of its parameters and launch shape alone.
  Conditions Asserted;
  std::vector<Claim> Claims;
  /// In program order.
  std::vector<WidthEvent> Widths;
  /// The integer and pointer rvalues written in the kernel's own body.
  llvm::DenseMap<const clang::Expr *, Term> Values;
  /// Addresses handed to code that is not seen, which may do anything there.
  std::vector<Term> Escapes;
  /// Why the trace does not cover the whole kernel; empty if it does.
  std::string Incomplete;
  /// The syntax nodes that the trace visited.
  uint64_t Steps = 0;
};

/// The one region that \p Address points into, or no term.
Term baseOf(Term Address);

/// The memory that \p Place lies in; Unknown if its region is not known.
Storage storageOf(const Access &Place);
/// Also true of a region that is not known.
bool isInGlobalMemory(Term Base);
inline bool isInGlobalMemory(const Access &Place) {
  return isInGlobalMemory(baseOf(Place.Address.Value));
}
/// Whether the region \p Base is behind a `__restrict__` pointer.
bool isRestrictedBase(Term Base);
/// How many calls \p Left and \p Right have in common at their start.
size_t sharedDepth(const CallStack &Left, const CallStack &Right);
/// Where \p Place is written in the function that is \p Depth calls deep.
const clang::Expr *siteAt(const Access &Place, size_t Depth);

/// The term of \p Value, an integer or pointer in the traced function's own
/// body, or no term.
Term valueOf(const KernelModel &Facts, const clang::Expr *Value);

} // namespace cudatidy

#endif
