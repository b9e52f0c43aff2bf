// What tracing the host learns about the launches of kernels.

#ifndef CUDA_TIDY_ANALYSIS_MODEL_LAUNCH_H
#define CUDA_TIDY_ANALYSIS_MODEL_LAUNCH_H

#include "analysis/domain/Substitution.h"
#include "analysis/model/KernelModel.h"
#include <memory>

namespace cudatidy {

/// A host copy or fill of part of a buffer.
struct HostTransfer {
  AccessKind Kind = AccessKind::Load;
  Term Address;
  Term Bytes;
  Conditions Guard;
};

/// An integer or pointer in the host's memory. One with no content says that
/// the rest of the object at its address has changed in unknown ways.
struct HeldValue {
  Term Address;
  int64_t Bytes = 0;
  bool IsPointer = false;
  Scalar Content;
  /// The program put it there. Otherwise it only read it.
  bool WasStored = true;
};

/// A call of a function that another translation unit defines.
struct UnseenCall {
  const clang::FunctionDecl *Callee = nullptr;
  std::vector<Term> Produced;
  /// The symbols that it may have checked, and the objects that it may have
  /// changed.
  std::vector<Term> Seen;
  Conditions Guard;
};

/// The function at which the program's own code begins on the way to a launch.
struct EntryPoint {
  std::string Name;
  clang::SourceLocation Location;
};

/// What the launches reached from one host function share.
struct HostTrace {
  /// Null if it is in another translation unit.
  const clang::FunctionDecl *Root = nullptr;
  std::vector<HostTransfer> Transfers;
  /// In program order. Other translation units are not told of them.
  std::vector<WidthEvent> Widths;
  /// Constants that a division rounded down, which folding would hide.
  std::vector<int64_t> RoundedDown;
  /// For each host loop, the condition on which its body runs at all.
  Conditions LoopEntries;
  /// For launch forms: the integer and pointer rvalues written in the root.
  llvm::DenseMap<const clang::Expr *, Term> Values;
  /// For a foreign launch: the buffers that other launches there also get.
  std::vector<Term> SharedBuffers;
  /// The root, or the outermost of its callers in other translation units.
  EntryPoint Entry;
  /// The calls in other translation units that lead to the root, outermost
  /// first.
  std::vector<clang::SourceLocation> Callers;
  std::vector<UnseenCall> UnseenCalls;
};

/// The text of a launch's grid or block, which may be evaluated once more.
struct WrittenShape {
  clang::SourceLocation Begin;
  clang::SourceLocation End;
  /// Otherwise it is an integer.
  bool IsDim3 = false;
};

/// One way of reaching one launch. A launch that is reached along two chains of
/// calls is two of these. A call of a host function in another translation unit
/// is carried there in the same form, with `this` as its last argument.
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
  /// The unseen calls of that trace which every way to it makes first.
  llvm::SmallVector<unsigned, 0> Preceding;
  /// In place of Kernel, if the driver looks that up by its symbol.
  std::string KernelSymbol;
  /// For a call: what its arguments lead to.
  std::vector<HeldValue> Memory;

  /// What it passes for \p Formal, or null if that is not known.
  const Scalar *argument(const Parameter &Formal) const;

  void rewrite(Substitution &Change);
};

/// Turns a term of \p Kernel into its value under \p Start: parameters become
/// arguments, and `blockDim` and `gridDim` the launch's shape.
Substitution bindLaunch(const KernelModel &Kernel, const Launch &Start);

/// Applies \p Change to each condition, dropping those that become true.
void rewrite(Conditions &Guard, Substitution &Change);

/// Which launches a question is about.
enum class View : uint8_t {
  /// Those of this translation unit, for whatever its functions are given. A
  /// fix rests on these.
  Local,
  /// Those that the whole program makes, as far as the models of libraries, the
  /// other files and the user's assumptions tell. A finding rests on these.
  Program,
};

} // namespace cudatidy

#endif
