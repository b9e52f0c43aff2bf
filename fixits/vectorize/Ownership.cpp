// Two loops over one array need no barrier between them as long as each element
// stays with one thread. Once elements move, they do.

#include "analysis/shape/Effects.h"
#include "fixits/vectorize/Legality.h"

using namespace clang;
using llvm::Error;

namespace cudatidy {

static bool isRestricted(Term Base) {
  const ValueDecl *Pointer = Base.symbol()->Declaration;
  return Pointer && Pointer->getType().isRestrictQualified();
}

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
         !isRestricted(Left) && !isRestricted(Right) &&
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
  TeamScope Scope = Work.Threads.Scope;
  if (Scope == TeamScope::Grid)
    return false;
  size_t Depth = sharedDepth(Earlier.Calls, Later.Calls);
  const FunctionDecl *Around =
      Work.functionAt(std::min(Depth, Work.Calls.size()));
  Statements Between = statementsBetween(
      siteAt(Earlier, Depth), siteAt(Later, Depth), FunctionSyntax(*Around));
  if (llvm::any_of(Between, [&](const Stmt *Statement) {
        StringRef Name = libraryCallee(Statement);
        return Name == "__syncthreads" ||
               (Name == "__syncwarp" && Scope == TeamScope::Warp);
      }))
    return true;
  // A reduction across the team has waited for every member's loads.
  llvm::erase_if(Between, llvm::IsaPred<IfStmt>);
  Effects Found(Between);
  return Earlier.Kind == AccessKind::Load &&
         (Found.where(Effect::Barrier) ||
          (Found.where(Effect::WarpOperation) && Scope == TeamScope::Warp));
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

Error checkOwnership(const Sweep &Work) {
  if (!Work.Iteration)
    return Error::success();
  SmallVector<unsigned, 2> Sequential = findSequentialLoops(Work);
  for (unsigned Index : Sequential)
    if (const Loop &Around = Work.Kernel->Loops[Index];
        !writesOwnRows(Work, Around))
      return refuse(Around.Statement,
                    "an element could change threads between the iterations of "
                    "this loop");
  const std::vector<Access> &All = Work.Kernel->Accesses;
  for (const Access &Inside : All) {
    if (!Work.contains(Inside))
      continue;
    for (const Access &Outside : All) {
      if (Work.contains(Outside) || !mayConflict(Inside, Outside, Work))
        continue;
      bool Repeats = !Sequential.empty() &&
                     llvm::is_contained(Outside.Loops, Sequential.front());
      if (Repeats || !areOrdered(*std::min(&Inside, &Outside),
                                 *std::max(&Inside, &Outside), Work))
        return refuse(Work.siteOf(Outside),
                      "elements would move between threads, and no barrier "
                      "separates them from this access");
    }
  }
  return Error::success();
}

} // namespace cudatidy
