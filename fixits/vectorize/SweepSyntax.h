#ifndef CUDA_TIDY_FIXITS_VECTORIZE_SWEEPSYNTAX_H
#define CUDA_TIDY_FIXITS_VECTORIZE_SWEEPSYNTAX_H

#include "analysis/idiom/Sweep.h"
#include "analysis/syntax/Syntax.h"
#include "fixits/edit/Fix.h"

namespace cudatidy {

struct Addend {
  const clang::Expr *Value;
  bool Negated = false;
};

/// A sum, as its parts are written.
using Addends = llvm::SmallVector<Addend, 2>;

/// An integer or an address, as the index plus parts that are the same for all
/// elements. In `x[blockIdx.x * cols + i]`, `x` is exact, while the product is
/// added to the index in 32 bits, where the sum may wrap around.
struct IndexSum {
  Addends Exact;
  Addends Wrapped;
  /// The outermost sum or conversion that may wrap around, if any.
  const clang::Expr *Wraps = nullptr;
  /// The product of the index and an increment, which then stands for the
  /// index.
  const clang::BinaryOperator *Spaced = nullptr;
  const clang::Expr *Increment = nullptr;
  /// In a loop over tiles, the part that makes an index of the tile's start.
  const clang::Expr *Rank = nullptr;
};

/// The test `Offset + index < Limit`.
struct Cutoff {
  const clang::BinaryOperator *Test = nullptr;
  Addends Offset;
  /// The type of `Offset + index`.
  clang::QualType SumType;
  const clang::Expr *Limit = nullptr;
  /// The test is `<=`.
  bool Inclusive = false;
  /// The test is of `index / Scale`.
  const clang::Expr *Scale = nullptr;
  const clang::Expr *Rank = nullptr;
};

/// How a sweep is written. The rewrite keeps what is Hoisted, turns the Body
/// into a function of one element, and replaces the rest.
struct SweepSyntax {
  const KernelModel *Kernel = nullptr;
  Term TeamRank;
  /// The variable that numbers the element; null in a run.
  const clang::VarDecl *Index = nullptr;
  /// Null if each thread takes one element.
  const clang::Stmt *Loop = nullptr;
  /// The index's first value; null if it is set before the replaced statements.
  const clang::Expr *First = nullptr;
  /// The parts of First that the team shares, and those that are its rank.
  Addends Origin, Rank;
  /// Null for a step of one, and where there is no loop.
  const clang::Expr *Step = nullptr;
  /// The bound of the index itself. None if only the grid bounds the elements.
  std::optional<Cutoff> End;
  /// A second bound, on the elements that one thread takes in a row.
  std::optional<Cutoff> Early;
  /// The loop ends at Early, rather than skipping what lies past it.
  bool StopsEarly = false;

  /// If the loop counts tiles, the thread's rank. The Index plus that numbers
  /// the element, and the Body masks those past the End.
  const clang::Expr *TileRank = nullptr;
  bool CountsTiles = false;
  /// The loop that was unrolled by hand, which stays for what cannot be packed.
  const clang::Stmt *Unrolled = nullptr;

  /// The condition that Early is read from, if the Body keeps it.
  const clang::Expr *InnerTest = nullptr;

  /// The `if` that holds End or Early, if any.
  const clang::IfStmt *Guard = nullptr;
  /// It leaves when its condition holds, rather than holding the Body.
  bool GuardLeaves = false;
  /// The parts of its condition that do not concern the index.
  llvm::SmallVector<const clang::Expr *, 2> OtherTests;

  /// Neighbours in one block, which hold all of the above but the Index.
  Statements Replaced;
  Statements Hoisted;
  Statements Body;
  /// The end of the Body, after a statement such as `i /= cols`. There the
  /// Index no longer numbers the element.
  Statements Reindexed;

  /// The Guard only skips elements, so the function of one element keeps it.
  bool keepsGuard() const {
    return Guard && Loop && !StopsEarly && !CountsTiles;
  }
};

llvm::Expected<SweepSyntax> readSweep(const Sweep &Work,
                                      const FunctionSyntax &Syntax);

/// For accesses that are written out, the outline is only the Body around them.
llvm::Expected<SweepSyntax> readRun(const Sweep &Work,
                                    const FunctionSyntax &Syntax);

/// Whether \p Value is the same for all elements, and can be computed in front
/// of the Body.
bool isInvariant(const clang::Expr *Value, const SweepSyntax &Shape,
                 const FunctionSyntax &Syntax);

/// Whether \p Variable is a local one that only the Body names.
bool isOnlyInBody(const clang::VarDecl *Variable, const SweepSyntax &Shape,
                  const FunctionSyntax &Syntax);

/// \p Value, or its address if it is an element, as an IndexSum. Variables of
/// the Body are seen through. In a run there is no index. With an \p Increment,
/// the index must be multiplied by it.
std::optional<IndexSum> splitOffIndex(const clang::Expr *Value,
                                      const SweepSyntax &Shape,
                                      const FunctionSyntax &Syntax,
                                      Term Increment = {});

/// Whether \p Value names the Index, where that still numbers the element.
bool isIndexAt(const clang::Stmt *Value, const SweepSyntax &Shape,
               const FunctionSyntax &Syntax);

/// Whether \p Value is the thread's rank in its team.
bool isRank(const clang::Expr *Value, const SweepSyntax &Shape,
            const FunctionSyntax &Syntax);

/// The `n` of \p Node, if that is `i / n` or `i /= n` for the Index and an
/// invariant; else null.
const clang::Expr *divisorOfIndex(const clang::Stmt *Node,
                                  const SweepSyntax &Shape,
                                  const FunctionSyntax &Syntax);

/// What \p Value stands for, if it names a variable of the Body that is set
/// once; else \p Value.
const clang::Expr *definitionOf(const clang::Expr *Value,
                                const SweepSyntax &Shape,
                                const FunctionSyntax &Syntax);

/// Whether a value of type \p Sum keeps its type when the index is added to it.
bool absorbsIndex(clang::QualType Sum, const SweepSyntax &Shape);

/// Whether \p Code computes from variables alone, and changes nothing.
bool isPure(const clang::Stmt *Code, const SweepSyntax &Shape,
            const FunctionSyntax &Syntax);

/// Whether \p Node, which may be null, is part of \p Sequence.
bool isInside(llvm::ArrayRef<const clang::Stmt *> Sequence,
              const clang::Stmt *Node, const FunctionSyntax &Syntax);

/// Whether \p Statement only declares variables, from other variables alone.
bool isPureDeclaration(const clang::Stmt *Statement, const SweepSyntax &Shape,
                       const FunctionSyntax &Syntax);

} // namespace cudatidy

#endif
