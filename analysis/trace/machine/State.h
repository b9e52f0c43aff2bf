// The state of the traced program at one place: the conditions under which the
// place is reached, and the integers and pointers that objects hold there.

#ifndef CUDA_TIDY_ANALYSIS_TRACE_MACHINE_STATE_H
#define CUDA_TIDY_ANALYSIS_TRACE_MACHINE_STATE_H

#include "analysis/domain/Substitution.h"
#include "analysis/model/KernelModel.h"
#include "llvm/ADT/MapVector.h"

namespace cudatidy {

struct Cell {
  int64_t Offset = 0;
  clang::QualType Type;
  int64_t Bytes = 0;
  Scalar Content;
};

struct Object {
  /// Names what the bytes outside the cells hold. It changes whenever they may
  /// have; 0 is what they held at first.
  unsigned Version = 0;
  llvm::SmallVector<Cell, 1> Cells;
  /// On the host, of a table that is filled at a variable index: the last
  /// offset that was stored to, and what was stored.
  Term FillOffset;
  Cell Fill;
  /// If a loop has filled it: the symbol for the index in those two.
  Term FillIndex;

  const Cell *find(int64_t Offset) const;
  void erase(int64_t Offset, int64_t Bytes);
  void put(Cell Written);
};

class State {
public:
  static State unreachable();

  bool Reachable = true;
  Conditions Path;

  void assume(Term Condition);
  /// The conditions of the path, from \p From on, each split into its parts.
  Conditions guard(size_t From = 0) const;

  /// An object that was never written is empty.
  const Object &object(Term Base) const;
  Object &modify(Term Base);
  void forget(Term Base) { Objects.erase(Base); }
  /// The bases of the objects that may differ from those in \p Other, in
  /// creation order.
  llvm::SmallVector<Term, 8> differences(const State &Other) const;

  /// Applies \p Change to the path and to the objects that differ from \p Base.
  void rewrite(Substitution &Change, const State &Base);

private:
  /// Shared between states until one of them writes.
  llvm::DenseMap<Term, std::shared_ptr<Object>> Objects;
};

/// Gives \p Into the path on which either it or \p Other is reached. Returns
/// the condition that, on this path, tells the first from the second.
Term joinPaths(State &Into, const State &Other, TermPool &Pool);

/// The value that is \p IfTrue or \p IfFalse, with the casts of both.
Scalar choose(Term Condition, const Scalar &IfTrue, const Scalar &IfFalse);

/// Where a trace stands.
struct Position {
  State Now;
  CallStack Calls;
  /// The default arguments and initialisers that are being evaluated, whose
  /// code is written elsewhere.
  CallStack Defaults;
  /// Indices into Log::Loops, outermost first.
  llvm::SmallVector<unsigned, 2> Loops;
};

} // namespace cudatidy

#endif
