// Where the parts of a reduction are kept after its loop. Threads read each
// other's shared memory, which a ValueFlow does not follow.

#ifndef CUDA_TIDY_FIXITS_VECTORIZE_PARTMEMORY_H
#define CUDA_TIDY_FIXITS_VECTORIZE_PARTMEMORY_H

#include "analysis/idiom/Exchanges.h"
#include "analysis/idiom/Sweep.h"

namespace cudatidy {

/// Stands with the bits of the rank for the block's place in the grid.
inline constexpr RankBits BlocksBit = 1U << 31;
/// Stays open for good: the parts of some threads have been left out.
inline constexpr RankBits SiftedBit = 1U << 30;

/// A value that is made from parts of the reduction.
struct Share {
  /// The bits whose threads are still to be combined. None in the whole.
  RankBits Open = 0;
  /// It is the value of a partner, with which these bits are combined.
  RankBits Partner = 0;
  /// It is each element of an array in turn.
  bool IsEach = false;
  /// It has been through shared memory.
  bool IsLoaded = false;
  /// The loop that has to end before all that is so.
  std::optional<unsigned> Awaits;
  /// In an array, the bits of the rank that were open in what was stored there.
  RankBits Stored = 0;
  /// It is each element but the first.
  bool SkipsFirst = false;
};

/// Nothing for a value that has no part in it.
using MaybeShare = std::optional<Share>;

MaybeShare either(MaybeShare Left, MaybeShare Right);
/// Whether \p Taken is in the loop that \p Value awaits.
bool isInExchange(Share Value, const Step &Taken);
/// Whether \p Value is less than the whole at \p Taken.
bool isPartial(MaybeShare Value, const Step &Taken);

class PartMemory {
public:
  /// \p Entry holds wherever the loop of \p Work is reached.
  PartMemory(const Sweep &Work, const Conditions &Entry)
      : Work(Work), Kernel(*Work.Kernel), Entry(Entry) {}

  bool has(Term Base) const { return Held.contains(Base); }
  void set(Term Base, Share Value) { Held[Base] = {{&Entry, Value}}; }
  /// \p Address is a reference to one of two operands.
  void choose(Term Address, MaybeShare Value) { Chosen[Address] = Value; }
  MaybeShare load(const Step &Read) const;
  /// False if less than the whole goes where it is not followed.
  bool store(const Step &Taken, MemoryRange Place, MaybeShare Value);

  /// Whether \p Guard holds for each thread that has one of the \p Open parts.
  bool takesAll(llvm::ArrayRef<Term> Guard, RankBits Open) const;

private:
  struct Write {
    const Conditions *Guard;
    MaybeShare Value;
  };

  MaybeShare heldIn(Term Base, const Step &Read) const;
  MaybeShare publish(const Step &Taken, MemoryRange Place, Share Value) const;

  const Sweep &Work;
  const KernelModel &Kernel;
  const Conditions &Entry;
  /// By base, in order.
  llvm::DenseMap<Term, llvm::SmallVector<Write, 2>> Held;
  llvm::DenseMap<Term, MaybeShare> Chosen;
};

} // namespace cudatidy

#endif
