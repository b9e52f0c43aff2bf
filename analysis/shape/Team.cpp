#include "analysis/shape/Team.h"

#include "analysis/domain/Substitution.h"
#include "clang/AST/Expr.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/Support/MathExtras.h"

using namespace clang;

namespace cudatidy {

static constexpr int64_t WarpSize = 32;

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

/// A thread's number within its block, counted over all three axes.
static Term rankInBlock(TermPool &Pool) {
  Term Rank = Pool.constant(0);
  for (unsigned Axis : {2U, 1U, 0U})
    Rank = Rank * Pool.builtin(SymbolKind::BlockDim, Axis) +
           Pool.builtin(SymbolKind::ThreadIdx, Axis);
  return Rank;
}

bool Team::varies(Term Value) const {
  if (Scope == TeamScope::Thread)
    return false;
  TermPool &Pool = Value.pool();
  if (Scope == TeamScope::Warp) {
    // The warp's number is made from `threadIdx`, yet all members agree on it.
    Substitution Warp;
    for (Term Thread :
         {Pool.builtin(SymbolKind::ThreadIdx, 0), rankInBlock(Pool)})
      if (floorMod(Thread, Size) == Rank)
        Warp.bind(floorDiv(Thread, Size), Pool.opaque());
    Value = Warp(Value);
  }
  return anySource(Value, [&](Term Source) {
    switch (Source.symbol()->Kind) {
    case SymbolKind::ThreadIdx:
    case SymbolKind::BlockIdx:
      return Rank.mentions(Source);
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
    if (!Step || Step == Candidate.Size)
      Teams.insert(Candidate.AssumedWidth ? Teams.end() : Teams.begin(),
                   Candidate);
  }
}

SmallVector<Team, 4> candidateTeams(Term Address, unsigned Bytes, Term Step) {
  TermPool &Pool = Address.pool();
  Term Thread = Pool.builtin(SymbolKind::ThreadIdx, 0);
  Term Width = Pool.builtin(SymbolKind::BlockDim, 0);
  SmallVector<Team, 4> Teams;
  addGridTeams(Address, Bytes, Step, Teams);
  if (!Step || Step == Width) {
    Teams.push_back({TeamScope::Block, Thread, Width});
    return Teams;
  }
  if (Step == Width * Pool.builtin(SymbolKind::BlockDim, 1) *
                  Pool.builtin(SymbolKind::BlockDim, 2))
    Teams.push_back({TeamScope::Block, rankInBlock(Pool), Step});
  int64_t Fixed = Step.constant().value_or(0);
  if (Fixed <= 1)
    return Teams;
  Teams.push_back({TeamScope::Block, Thread, Step, 0, Step});
  if (Fixed <= WarpSize && llvm::isPowerOf2_64(Fixed))
    for (Term Number : {Thread, rankInBlock(Pool)})
      Teams.push_back({TeamScope::Warp, floorMod(Number, Step), Step});
  return Teams;
}

Term valueOf(const KernelFacts &Facts, const Expr *Value) {
  while (Value) {
    if (Term Known = Facts.Values.lookup(Value))
      return Known;
    const auto *Cast = dyn_cast<ImplicitCastExpr>(Value);
    const Expr *Inner = Cast ? Cast->getSubExpr() : Value->IgnoreParens();
    Value = Inner == Value ? nullptr : Inner;
  }
  return {};
}

} // namespace cudatidy
