#include "analysis/idiom/Team.h"

#include "analysis/domain/Substitution.h"
#include "clang/AST/Expr.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/Support/MathExtras.h"

using namespace clang;

namespace cudatidy {

/// Whether a symbol of \p Value, or one that those came from, \p Matches.
static bool anySource(Term Value, llvm::function_ref<bool(Term)> Matches) {
  SmallVector<Term, 16> Pending(Value.symbols());
  llvm::SmallDenseSet<Term, 16> Seen;
  while (!Pending.empty()) {
    Term Symbol = Pending.pop_back_val();
    if (!Seen.insert(Symbol).second)
      continue;
    if (Matches(Symbol))
      return true;
    for (Term Source : Symbol.symbol()->Sources)
      llvm::append_range(Pending, Source.symbols());
  }
  return false;
}

static bool isUnexplainedPerThread(const Symbol &Description) {
  return (Description.Kind == SymbolKind::Data ||
          Description.Kind == SymbolKind::Opaque) &&
         Description.PerThread && Description.Sources.empty();
}

bool dependsOnThread(Term Value) {
  return anySource(Value, [](Term Source) {
    return Source.symbol()->Kind == SymbolKind::ThreadIdx ||
           isUnexplainedPerThread(*Source.symbol());
  });
}

/// The number of a thread or block, counted over all three axes.
static Term rankOf(TermPool &Pool, SymbolKind Place, SymbolKind Extent) {
  Term Rank = Pool.constant(0);
  for (unsigned Axis : {2U, 1U, 0U})
    Rank = Rank * Pool.builtin(Extent, Axis) + Pool.builtin(Place, Axis);
  return Rank;
}

static Term rankInBlock(TermPool &Pool) {
  return rankOf(Pool, SymbolKind::ThreadIdx, SymbolKind::BlockDim);
}

static Term volumeOf(TermPool &Pool, SymbolKind Extent) {
  return Pool.builtin(Extent, 0) * Pool.builtin(Extent, 1) *
         Pool.builtin(Extent, 2);
}

std::array<Term, 3> threadNumbers(TermPool &Pool) {
  Term Thread = Pool.builtin(SymbolKind::ThreadIdx, 0);
  return {Thread, rankInBlock(Pool),
          Pool.builtin(SymbolKind::BlockIdx, 0) *
                  Pool.builtin(SymbolKind::BlockDim, 0) +
              Thread};
}

bool Team::varies(Term Value) const {
  if (Scope == TeamScope::Thread)
    return false;
  TermPool &Pool = Value.pool();
  if (Scope == TeamScope::Warp) {
    // The warp's number is made from `threadIdx`, yet all members agree on it.
    Substitution Warp;
    for (Term Thread : threadNumbers(Pool))
      Warp.bind(floorDiv(Thread, Size), Pool.opaque());
    Value = Warp(Value);
  }
  return anySource(Value, [&](Term Source) {
    switch (Source.symbol()->Kind) {
    case SymbolKind::ThreadIdx:
      return Rank.mentions(Source);
    case SymbolKind::BlockIdx:
      return Scope == TeamScope::Grid && Rank.mentions(Source);
    case SymbolKind::GridDim:
      return Size.mentions(Source);
    default:
      return isUnexplainedPerThread(*Source.symbol());
    }
  });
}

static void addGridTeams(Term Address, unsigned Bytes, Term Step,
                         SmallVectorImpl<Team> &Teams) {
  TermPool &Pool = Address.pool();
  Term Thread = Pool.builtin(SymbolKind::ThreadIdx, 0);
  Term Width = Pool.builtin(SymbolKind::BlockDim, 0);
  for (unsigned Axis = 0; Axis < 3; ++Axis) {
    Term Block = Pool.builtin(SymbolKind::BlockIdx, Axis);
    Term Blocks = Pool.builtin(SymbolKind::GridDim, Axis);
    std::optional<Linear> PerBlock = linearIn(Address, Block);
    if (!PerBlock)
      continue;
    Team Candidate{TeamScope::Grid, Block * Width + Thread, Blocks * Width,
                   Axis};
    if (PerBlock->Slope != Width * Bytes) {
      int64_t Fixed = PerBlock->Slope.constant().value_or(0);
      if (Fixed <= 0 || Fixed % Bytes != 0)
        continue;
      Candidate.AssumedWidth = Pool.constant(Fixed / Bytes);
      Candidate.Rank = Block * Candidate.AssumedWidth + Thread;
      if (Step == Blocks * Candidate.AssumedWidth)
        Candidate.Size = Step;
    }
    // A folded team that fits comes before the row of blocks that it contains.
    SmallVector<Team, 3> Fitting{Candidate};
    for (unsigned Next = 1; Axis == 0 && Next < 3; ++Next) {
      const Term Layer = Pool.builtin(SymbolKind::BlockIdx, Next);
      const std::optional<Linear> PerLayer = linearIn(Address, Layer);
      Team Folded = Fitting.front();
      const Term Threads =
          Blocks * (Folded.AssumedWidth ? Folded.AssumedWidth : Width);
      if (!PerLayer || PerLayer->Slope != Threads * Bytes)
        break;
      Folded.Rank = Folded.Rank + Layer * Threads;
      Folded.Size = Folded.Size * Pool.builtin(SymbolKind::GridDim, Next);
      Folded.FoldedAxes = Next + 1;
      Blocks = Blocks * Pool.builtin(SymbolKind::GridDim, Next);
      Fitting.insert(Fitting.begin(), Folded);
    }
    llvm::erase_if(Fitting,
                   [&](const Team &Each) { return Step && Step != Each.Size; });
    Teams.insert(Candidate.AssumedWidth ? Teams.end() : Teams.begin(),
                 Fitting.begin(), Fitting.end());
  }
}

SmallVector<Team, 4> candidateTeams(const Target &Arch, Term Address,
                                    unsigned Bytes, Term Step) {
  TermPool &Pool = Address.pool();
  Term Thread = Pool.builtin(SymbolKind::ThreadIdx, 0);
  Term Width = Pool.builtin(SymbolKind::BlockDim, 0);
  SmallVector<Team, 4> Teams;
  addGridTeams(Address, Bytes, Step, Teams);
  if (!Step || Step == Width) {
    Teams.push_back({TeamScope::Block, Thread, Width});
    return Teams;
  }
  Term Block = volumeOf(Pool, SymbolKind::BlockDim);
  if (Step == Block)
    Teams.push_back({TeamScope::Block, rankInBlock(Pool), Step});
  if (Step == Block * volumeOf(Pool, SymbolKind::GridDim))
    Teams.push_back(
        {TeamScope::Grid,
         rankOf(Pool, SymbolKind::BlockIdx, SymbolKind::GridDim) * Block +
             rankInBlock(Pool),
         Step});
  int64_t Fixed = Step.constant().value_or(0);
  if (Fixed <= 1)
    return Teams;
  for (Term Rank : {rankInBlock(Pool), Thread})
    Teams.push_back({TeamScope::Block, Rank, Step, 0, Step});
  if (Fixed <= Arch.WarpSize && llvm::isPowerOf2_64(Fixed))
    for (Term Number : threadNumbers(Pool)) {
      // Each numbering would fit, but the code spells only one of them.
      Term Lane = floorMod(Number, Step);
      bool IsSpelled = static_cast<bool>(
          findPart(Address, [&](Term Part) { return Part == Lane; }));
      Teams.insert(IsSpelled ? Teams.begin() : Teams.end(),
                   {TeamScope::Warp, Lane, Step});
    }
  return Teams;
}

} // namespace cudatidy
