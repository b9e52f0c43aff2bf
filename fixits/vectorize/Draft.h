// A plan while it is made, and the obligations that make it. Each proves its
// point, adds to the plan what tests it at run time, or refuses.

#ifndef CUDA_TIDY_FIXITS_VECTORIZE_DRAFT_H
#define CUDA_TIDY_FIXITS_VECTORIZE_DRAFT_H

#include "fixits/edit/FreshNames.h"
#include "fixits/vectorize/HelperParts.h"
#include "fixits/vectorize/Launches.h"

namespace cudatidy {

struct Draft : Plan {
  Draft(const Sweep &Work, const VectorizeOptions &Options, Analysis &Unit,
        KernelUses &Uses)
      : Plan{&Work, Options}, Unit(Unit), Uses(Uses), Syntax(*Work.holder()),
        Source(Unit.context()), Names(*Work.holder(), Source, Uses.text()) {}

  Analysis &Unit;
  KernelUses &Uses;
  FunctionSyntax Syntax;
  SourceText Source;
  FreshNames Names;
  Reductions Carried;
  Edits Barriers;
  std::vector<GridChange> Launches;
};

/// The helper takes the same indices as the original, in the machine's
/// integers.
llvm::Error checkIndices(Draft &Rewrite);

/// Each element of a pack was accessed before, and at the same address. Fills
/// in the streams and the operands.
llvm::Error planStreams(Draft &Rewrite);
/// Adds what it takes for \p Array, which wraps, to be contiguous and aligned
/// within a pack. Returns the pointer that its rows are counted from, or null
/// if that cannot be tested.
const clang::Expr *planWrapping(StreamPlan &Array, Draft &Rewrite);
/// No reference to an element of a pack gives away its address.
llvm::Error checkLoans(Draft &Rewrite);
/// Fills in WholeIf.
llvm::Error planWholeRun(Draft &Rewrite);

/// Fills in Unneeded.
llvm::Error dropUnneeded(Draft &Rewrite);
/// The nodes of the body that the rewrite removes.
Statements removedBy(const Plan &Rewrite);
/// The body needs the start of a tile only to number its element. Fills in
/// TileSums.
llvm::Error planTiles(Draft &Rewrite);
/// The loop that was unrolled by hand does what the sweep would have done.
llvm::Error checkUnrolled(Draft &Rewrite);
/// Fills in SharedDivisor.
llvm::Error planSharedQuotient(Draft &Rewrite);
/// Whether a type in the body may name a variable, which the statements do not
/// show.
bool namesByType(Draft &Rewrite);
/// A mention of \p Variable that the rewritten body keeps, or null.
const clang::Stmt *findLiveMention(const clang::ValueDecl *Variable,
                                   const Draft &Rewrite);
/// Removes the pointers in front of \p NewCode that only served to name an
/// array a second time, since nvcc warns of a variable that is never used.
Edits dropAliases(const SourceEdit &NewCode, Draft &Rewrite);

/// Every read sees the value that it saw before, although memory lags behind a
/// pack.
llvm::Error planOverlap(Draft &Rewrite);
/// None of that is taken on trust.
llvm::Error checkOverlapIsTested(Draft &Rewrite);

/// The edits of the kernel itself.
Edits printKernel(Draft &Rewrite, HelperUse &Shared);
llvm::Expected<Edits> rewriteLaunch(const GridChange &Change, Draft &Rewrite,
                                    HelperUse &Shared);

} // namespace cudatidy

#endif
