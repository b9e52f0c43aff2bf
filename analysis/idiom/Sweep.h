// Element-wise work.
//
// A *sweep* does the same work for the elements 0, 1, 2, ... of some arrays.
// Its *streams* are the arrays that it reads or writes at the element's own
// position. In `y[i] = x[i] * scale[0] + bias[i % cols]`, the streams are `x`
// and `y`; `scale` is a *uniform* operand, and `bias` is *gathered*. A stream
// *wraps* if it is contiguous only within rows: `x[i / cols * ld + i % cols]`.
// An *increment* is a parameter that spaces the elements, as in `x[i * incx]`,
// and that is likely to be 1.

#ifndef CUDA_TIDY_ANALYSIS_IDIOM_SWEEP_H
#define CUDA_TIDY_ANALYSIS_IDIOM_SWEEP_H

#include "analysis/idiom/Team.h"

namespace cudatidy {

enum class SweepKind : uint8_t {
  PerThread,  ///< Each thread takes one element.
  Strided,    ///< A loop in which a team takes neighbouring elements.
  Serial,     ///< A loop in which one thread takes neighbouring elements.
  WrittenOut, ///< The same without a loop: `x[i]`, `x[i + 1]`, ...
};

struct Stream {
  /// The address of element 0. If the stream wraps, it depends on the row.
  Term Start;
  unsigned ElementBytes = 0;
  bool Wraps = false;
  /// In program order.
  llvm::SmallVector<const Access *, 2> Accesses;
  /// If there is one, the stream is contiguous only where it is 1.
  Term Increment;

  bool has(AccessKind Kind) const;
};

struct Sweep {
  SweepKind Kind = SweepKind::PerThread;
  const KernelModel *Kernel = nullptr;
  /// Null unless the sweep is a loop.
  const Loop *Iteration = nullptr;
  Team Threads;
  /// The number of the element at hand.
  Term Position;
  /// The number of elements, if a test bounds them.
  Term Length;
  std::vector<Stream> Streams;
  /// Its other accesses, in any memory.
  std::vector<const Access *> Operands;
  /// The calls that lead from the kernel to the function that holds it.
  CallStack Calls;
  /// The loop in front of it that was unrolled by hand and leaves it the rest,
  /// and how many iterations that takes at once.
  const Loop *Unrolled = nullptr;
  int64_t UnrolledBy = 1;

  const Target &target() const { return *Kernel->Arch; }
  unsigned vectorBytes() const { return target().MaxVectorBytes; }

  /// The function that is \p Depth calls along those, or null if it is called
  /// through a pointer.
  const clang::FunctionDecl *functionAt(size_t Depth) const;
  const clang::FunctionDecl *holder() const { return functionAt(Calls.size()); }
  /// Where \p Place is written in the holder, or in the function nearest to it.
  const clang::Expr *siteOf(const Access &Place) const;
  /// What runs for each element.
  const clang::Stmt *code() const;

  bool contains(const Access &Candidate) const;
  bool stores() const;
  unsigned largestElement() const;
  /// Whether \p Operand has another address for each element.
  bool gathers(const Access &Operand) const;
  /// Whether \p Operand is the thread's own element of a shared array, as in
  /// `parts[threadIdx.x] += x[i]`.
  bool isOwnSlot(const Access &Operand) const;
  /// Whether \p Place is made in the Unrolled loop.
  bool isUnrolled(const Access &Place) const;
  /// Whether \p Operand has another address only for each row.
  bool readsPerRow(const Access &Operand) const;
};

std::vector<Sweep> findSweeps(const KernelModel &Kernel,
                              llvm::ArrayRef<Term> Increments = {});

/// The sweeps of kind WrittenOut, which findSweeps() includes.
std::vector<Sweep> findWrittenOutSweeps(const KernelModel &Kernel);

/// Whether the threads' \p Addresses, of elements that they each take in a row,
/// can all be multiples of \p Bytes.
bool canAlignEachThread(Term Addresses, int64_t Bytes);
} // namespace cudatidy

#endif
