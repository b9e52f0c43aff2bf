// Two loops over one array need no barrier between them as long as each element
// stays with one thread. Once elements move, they do.

#include "analysis/idiom/Effects.h"
#include "analysis/idiom/Uniformity.h"
#include "fixits/vectorize/Legality.h"

using namespace clang;

namespace cudatidy {

/// Whether the two may touch one element, with one of them writing it. Two
/// pointers may be one array, but then element for element: any other overlap
/// was a race between threads already.
static bool mayConflict(const Access &Inside, const Access &Outside,
                        const Sweep &Work) {
  if ((Inside.Kind == AccessKind::Load && Outside.Kind == AccessKind::Load) ||
      storageOf(Inside) == Storage::Local ||
      Outside.Kind == AccessKind::Promise)
    return false;
  Term Left = baseOf(Inside.Address.Value);
  Term Right = baseOf(Outside.Address.Value);
  if (!Left || !Right || Left == Right)
    return true;
  return isInGlobalMemory(Inside) && isInGlobalMemory(Outside) &&
         !isRestrictedBase(Left) && !isRestrictedBase(Right) &&
         Work.Threads.varies(Inside.Address.Value) &&
         Work.Threads.varies(Outside.Address.Value);
}

/// The statements that always run between \p Earlier and \p Later.
static Statements statementsBetween(const Stmt *Earlier, const Stmt *Later,
                                    const FunctionSyntax &Syntax) {
  const Stmt *Block = Syntax.parent(Earlier);
  while (Block && !Syntax.encloses(Block, Later))
    Block = Syntax.parent(Block);
  if (!isa_and_nonnull<CompoundStmt>(Block))
    return {};
  Statements All = statementsOf(Block);
  auto *From = llvm::find(All, Syntax.childTowards(Block, Earlier));
  auto *To = llvm::find(All, Syntax.childTowards(Block, Later));
  return From < To ? Statements(std::next(From), To) : Statements();
}

static bool areOrdered(const Access &Earlier, const Access &Later,
                       const Sweep &Work) {
  if (Work.Threads.Scope == TeamScope::Grid)
    return false;
  bool OneWarp = Work.Threads.isWithinWarp(Work.target());
  size_t Depth = sharedDepth(Earlier.Calls, Later.Calls);
  const FunctionDecl *Around =
      Work.functionAt(std::min(Depth, Work.Calls.size()));
  Statements Between = statementsBetween(
      siteAt(Earlier, Depth), siteAt(Later, Depth), FunctionSyntax(*Around));
  if (llvm::any_of(Between, [&](const Stmt *Statement) {
        StringRef Name = libraryCallee(Statement);
        return Name == "__syncthreads" || (Name == "__syncwarp" && OneWarp) ||
               (Name == "sync" &&
                Effects(*Work.Kernel, Statement).where(EffectKind::Barrier));
      }))
    return true;
  // A reduction across the team has waited for every member's loads.
  llvm::erase_if(Between, llvm::IsaPred<IfStmt>);
  Effects Found(*Work.Kernel, Between);
  return Earlier.Kind == AccessKind::Load &&
         (Found.where(EffectKind::Barrier) ||
          (Found.where(EffectKind::WarpOperation) && OneWarp));
}

/// The loops around the sweep whose iterations may depend on each other. Those
/// of a loop that the grid shares out cannot.
static SmallVector<unsigned, 2> findSequentialLoops(const Sweep &Work) {
  SmallVector<unsigned, 2> Found;
  for (unsigned Index : Work.Streams.front().Accesses.front()->Loops) {
    const Loop &Around = Work.Kernel->Loops[Index];
    if (&Around == Work.Iteration)
      break;
    if (!Around.Continues ||
        !mentionsKind(Around.Continues, SymbolKind::GridDim))
      Found.push_back(Index);
  }
  return Found;
}

/// Whether each iteration of \p Around writes a row of its own, and reads no
/// other row of that array.
static bool writesOwnRows(const Sweep &Work, const Loop &Around) {
  return llvm::all_of(Work.Streams, [&](const Stream &Array) {
    std::optional<Linear> Row = linearIn(Array.Start, Around.Counter);
    return !Array.has(AccessKind::Store) ||
           (Row && !Row->Slope.is(0) &&
            llvm::count_if(Work.Streams, [&](const Stream &Other) {
              return baseOf(Other.Start) == baseOf(Array.Start);
            }) == 1);
  });
}

/// Whether they are in the two branches of an `if`. A team takes one as a
/// whole, since all of it reaches the sweep.
static bool areAlternatives(const Access &Earlier, const Access &Later,
                            const Sweep &Work, const FunctionSyntax &Syntax) {
  for (const Stmt *Outer = Work.siteOf(Earlier); Outer;
       Outer = Syntax.parent(Outer))
    if (const auto *If = dyn_cast<IfStmt>(Outer);
        If && If->getElse() &&
        Syntax.encloses(If->getThen(), Work.siteOf(Earlier)) &&
        Syntax.encloses(If->getElse(), Work.siteOf(Later)))
      return true;
  return false;
}

/// The barrier for the team of \p Work, if that is all who would wait at it.
static StringRef barrierFor(const Sweep &Work) {
  const Team &Threads = Work.Threads;
  if (Threads.isWithinWarp(Work.target()))
    return Threads.Size.is(Work.target().WarpSize) ? "__syncwarp" : "";
  TermPool &Pool = Threads.Rank.pool();
  bool HasRows = llvm::any_of(Work.Kernel->Tests, [&](Term Test) {
    return dependsOn(Test, Pool.builtin(SymbolKind::ThreadIdx, 1)) ||
           dependsOn(Test, Pool.builtin(SymbolKind::ThreadIdx, 2));
  });
  return Threads.Scope == TeamScope::Block && !HasRows ? "__syncthreads" : "";
}

/// A barrier right after the statement of \p Earlier, if the whole team gets
/// there.
static std::optional<SourceEdit>
barrierBetween(const Access &Earlier, const Access &Later, const Sweep &Work,
               const FunctionSyntax &Syntax, SourceText &Source) {
  const Stmt *Block = Work.siteOf(Earlier);
  while (Block && !Syntax.encloses(Block, Work.siteOf(Later)))
    Block = Syntax.parent(Block);
  if (!isa_and_nonnull<CompoundStmt>(Block) || barrierFor(Work).empty())
    return std::nullopt;
  Statements All = statementsOf(Block);
  const auto *Before =
      llvm::find(All, Syntax.childTowards(Block, Work.siteOf(Earlier)));
  const Uniformity::Arrival Team =
      Uniformity(Work).arrivalAt(*std::next(Before));
  if (Team.Split || Team.RetiresSome)
    return std::nullopt;
  const auto *Hinted = dyn_cast<AttributedStmt>(*Before);
  SourceLocation End = Source.afterComment(Source.statementSpan(*Before).End);
  std::string Break =
      "\n" +
      Source.indentAt((Hinted ? Hinted->getSubStmt() : *Before)->getBeginLoc())
          .str();
  return SourceEdit{
      End, End,
      Break + "// From here on, other threads may take these elements." +
          Break + barrierFor(Work).str() + "();"};
}

llvm::Expected<Edits> orderOwners(const Sweep &Work,
                                  const FunctionSyntax &Syntax,
                                  SourceText &Source) {
  Edits Barriers;

  SmallVector<unsigned, 2> Sequential = findSequentialLoops(Work);
  for (unsigned Index : Sequential)
    if (const Loop &Around = Work.Kernel->Loops[Index];
        !writesOwnRows(Work, Around))
      return refuse(Around.Statement,
                    "an element could change threads between the iterations of "
                    "this loop");
  std::optional<SourceEdit> Before, After;
  const std::vector<Access> &All = Work.Kernel->Accesses;
  for (const Access &Inside : All) {
    if (!Work.contains(Inside))
      continue;
    for (const Access &Outside : All) {
      if (Work.contains(Outside) || !mayConflict(Inside, Outside, Work))
        continue;
      bool Repeats = !Sequential.empty() &&
                     llvm::is_contained(Outside.Loops, Sequential.front());
      const Access &Earlier = *std::min(&Inside, &Outside);
      const Access &Later = *std::max(&Inside, &Outside);
      if (!Repeats && (areOrdered(Earlier, Later, Work) ||
                       areAlternatives(Earlier, Later, Work, Syntax)))
        continue;
      std::optional<SourceEdit> Barrier =
          Repeats ? std::nullopt
                  : barrierBetween(Earlier, Later, Work, Syntax, Source);
      if (!Barrier)
        return refuse(Work.siteOf(Outside),
                      "elements would move between threads, and no barrier "
                      "separates them from this access");
      // The nearest barrier on either side serves for all the accesses beyond
      // it.
      std::optional<SourceEdit> &Nearest = &Earlier == &Inside ? After : Before;
      if (!Nearest ||
          (Barrier->Begin < Nearest->Begin) == (&Earlier == &Inside))
        Nearest = Barrier;
    }
  }
  for (const std::optional<SourceEdit> &Barrier : {Before, After})
    if (Barrier)
      Barriers.push_back(*Barrier);
  return Barriers;
}

} // namespace cudatidy
