// Where each value of a kernel comes from, whatever its type.
//
// Terms say what an integer is. The flow says what any value is made from: each
// expression that the trace evaluates is a *step*, with the steps that it takes
// as inputs. Variables, helpers, lambdas and references are seen through. In `t
// = a[i] * s; b[i] = t;` the read of `t` has the first assignment as its input,
// and that has the product.

#ifndef CUDA_TIDY_ANALYSIS_MODEL_VALUEFLOW_H
#define CUDA_TIDY_ANALYSIS_MODEL_VALUEFLOW_H

#include "analysis/model/Places.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/DenseMap.h"

namespace clang {
class Stmt;
} // namespace clang

namespace cudatidy {

using StepId = unsigned;

/// \p Bytes at an address; with 0, any part of the object there.
struct MemoryRange {
  Term Address;
  int64_t Bytes = 0;

  bool operator==(const MemoryRange &) const = default;
};

enum class StepKind : uint8_t {
  Compute, ///< Evaluates its Node from its inputs.
  Read,    ///< Takes a value from memory, or from a variable.
  Copy,    ///< Hands its input to a variable or a parameter.
  Result,  ///< Has the value of its one input: a call that was entered, or a
           ///< struct that was built.
  Test,    ///< Chooses a branch by its input.
};

struct Step {
  StepKind Kind = StepKind::Compute;
  /// For a Read, the expression that needs it.
  const clang::Stmt *Node = nullptr;
  CallStack Calls;
  Conditions Guard;
  /// Outermost first, as indices into KernelModel::Loops.
  llvm::SmallVector<unsigned, 2> Loops;
  /// It took all steps from this one up to itself.
  StepId First = 0;

  /// The steps that its value is made from. Those of a Read are the ones whose
  /// value it may find in the thread's own memory: the latest first, and then
  /// those of earlier iterations, which come after it.
  llvm::SmallVector<StepId, 2> Inputs;
  /// Of an integer or a pointer; of an lvalue, its address.
  Term Value;
  /// What a Read reads.
  MemoryRange Source;
  /// Where its value is stored.
  llvm::SmallVector<MemoryRange, 1> Targets;

  /// Where it is written in the function that is \p Depth calls deep.
  const clang::Stmt *siteAt(size_t Depth) const;
  /// Whether it is taken inside the function that \p Outer leads to.
  bool isUnder(llvm::ArrayRef<const clang::Expr *> Outer) const {
    return llvm::ArrayRef(Calls).take_front(Outer.size()) == Outer;
  }
};

class ValueFlow {
public:
  /// Finds the inputs of the reads among \p Taken.
  explicit ValueFlow(std::vector<Step> Taken);

  /// In the order in which they end.
  llvm::ArrayRef<Step> steps() const { return Steps; }
  const Step &operator[](StepId Id) const { return Steps[Id]; }
  StepId idOf(const Step &Taken) const { return &Taken - Steps.data(); }

  /// The inputs of \p Whole that give it \p Operand: the one that evaluates it
  /// and, for an lvalue, the reads there.
  llvm::SmallVector<const Step *, 2>
  operandOf(const Step &Whole, const clang::Expr *Operand) const;
  /// The steps of \p Code, which is in the function that \p Calls lead to, and
  /// of all that it calls.
  llvm::BitVector stepsIn(llvm::ArrayRef<const clang::Stmt *> Code,
                          llvm::ArrayRef<const clang::Expr *> Calls) const;
  /// The last step at \p Node in the function that \p Calls lead to, or null.
  const Step *find(const clang::Stmt *Node,
                   llvm::ArrayRef<const clang::Expr *> Calls) const;
  /// The first step whose value mentions \p Symbol, or null.
  const Step *originOf(Term Symbol) const;

private:
  void connect(Step &Read, llvm::ArrayRef<StepId> Writers, Term Base);

  std::vector<Step> Steps;
  /// All but the reads.
  llvm::DenseMap<const clang::Stmt *, llvm::SmallVector<StepId, 1>> ByNode;
  llvm::DenseMap<Term, StepId> Origins;
};

/// The objects in a thread's own memory that \p Address may point into.
llvm::SmallVector<Term, 1> localsAt(Term Address);

} // namespace cudatidy

#endif
