// Which values the threads of a team agree on: because their terms say so,
// because they are made from such values, or because the threads have combined
// them, as each thread of a softmax holds the same sum before it divides by it.

#ifndef CUDA_TIDY_ANALYSIS_IDIOM_SPREAD_H
#define CUDA_TIDY_ANALYSIS_IDIOM_SPREAD_H

#include "analysis/idiom/Team.h"
#include "llvm/ADT/BitmaskEnum.h"
#include "llvm/ADT/DenseSet.h"

namespace cudatidy {

/// Between which threads a value may differ.
enum class Spread : uint8_t {
  None = 0,
  Lane = 1,  ///< The lanes of one warp.
  Warp = 2,  ///< The same lanes of two warps.
  Block = 4, ///< The blocks of the team; also with the size of its grid.
  Team = 8,  ///< Only threads of different teams.
  Everywhere = 15,
  LLVM_MARK_AS_BITMASK_ENUM(Team)
};
LLVM_ENABLE_BITMASK_ENUMS_IN_NAMESPACE();

/// The spread of every step of a kernel's flow, as one team sees it.
class Spreads {
public:
  Spreads(const KernelModel &Kernel, const Team &Threads);

  bool divideTeam(Spread Found) const { return any(Found & WithinTeam); }
  Spread of(const Step &Taken) const { return Known[Flow.idOf(Taken)]; }
  /// What \p Taken adds to the spread of its inputs.
  Spread addedBy(const Step &Taken);
  /// Of \p Read, if only the stores that \p Counts could reach it.
  Spread ofStored(const Step &Read, llvm::function_ref<bool(StepId)> Counts);

private:
  /// What a term's spread is made of.
  struct TermParts {
    Spread Followed = Spread::None;
    /// The steps that made its other symbols; null if none did.
    llvm::SmallVector<const Step *, 1> Origins;
  };

  const TermParts &partsOf(Term Value);
  Spread ofFollowed(Term Value) const;
  Spread ofTerm(Term Value);
  Spread ofChoice(const Step &Writer, const Step &Read);
  const Loop *butterflyOf(const Step &Writer, const Step &Read) const;
  Spread compute(const Step &Taken);

  const KernelModel &Kernel;
  const ValueFlow &Flow;
  const Team &Threads;
  Spread WithinTeam;
  /// Stand for the numbers of a thread's lane and warp.
  Term LaneNumber, WarpNumber;
  llvm::DenseSet<const clang::Stmt *> HaveEffects;
  llvm::BitVector Butterflies;
  llvm::DenseMap<Term, TermParts> Parts;
  std::vector<Spread> Known;
};

} // namespace cudatidy

#endif
