#ifndef CUDA_TIDY_ANALYSIS_IDIOM_TEAM_H
#define CUDA_TIDY_ANALYSIS_IDIOM_TEAM_H

#include "analysis/domain/Logic.h"
#include "analysis/model/KernelModel.h"

namespace cudatidy {

enum class TeamScope : uint8_t { Thread, Warp, Block, Grid };

/// Threads that share out the elements of an array: the member of rank `r`
/// takes the elements `r`, `r + Size`, `r + 2 * Size` and so on. For a block
/// that strides over a row, Rank is `threadIdx.x` and Size is `blockDim.x`.
struct Team {
  TeamScope Scope = TeamScope::Thread;
  Term Rank;
  Term Size;
  /// For a grid: the axis of `blockIdx` in Rank.
  unsigned Axis = 0;
  /// The constant that the code takes `blockDim.x` to be, if any.
  Term AssumedWidth;
  /// For a grid: how many axes, from x on, Rank counts the blocks through.
  unsigned FoldedAxes = 1;

  /// Whether \p Value may differ between members, or with the grid's size.
  bool varies(Term Value) const;
  /// Also true of a row of a block that is one warp wide.
  bool isWithinWarp(const Target &Arch) const {
    return Scope == TeamScope::Warp ||
           (Scope == TeamScope::Block && Size.is(Arch.WarpSize));
  }
};

/// The teams, widest first, of which \p Address may be the share of one member,
/// in elements of \p Bytes. With a \p Step, only the teams of that size.
llvm::SmallVector<Team, 4> candidateTeams(const Target &Arch, Term Address,
                                          unsigned Bytes, Term Step = {});

/// Whether \p Value may differ between the threads of a block.
bool dependsOnThread(Term Value);

/// The ways to number threads such that those of a warp are neighbours.
std::array<Term, 3> threadNumbers(TermPool &Pool);

} // namespace cudatidy

#endif
