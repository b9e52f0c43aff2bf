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
                       const Sweep &Work, const FunctionSyntax &Syntax) {
  TeamScope Scope = Work.Threads.Scope;
  if (Scope == TeamScope::Grid)
    return false;
  Statements Between =
      statementsBetween(outermostSite(Earlier), outermostSite(Later), Syntax);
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

/// The loop around the sweep whose iterations may depend on each other, or
/// null. Those of a loop that the grid shares out cannot.
static const Loop *findSequentialLoop(const Sweep &Work) {
  for (unsigned Index : Work.Streams.front().Accesses.front()->Loops) {
    const Loop &Around = Work.Kernel->Loops[Index];
    if (&Around == Work.Iteration)
      break;
    if (!Around.Continues ||
        !mentionsKind(Around.Continues, SymbolKind::GridDim))
      return &Around;
  }
  return nullptr;
}

Error checkOwnership(const Sweep &Work, const FunctionSyntax &Syntax) {
  if (!Work.Iteration)
    return Error::success();
  const Loop *Sequential = findSequentialLoop(Work);
  if (Sequential && Work.stores())
    return refuse(Sequential->Statement,
                  "an element could change threads between the iterations of "
                  "this loop");
  const std::vector<Access> &All = Work.Kernel->Accesses;
  for (const Access &Inside : All) {
    if (!Work.contains(Inside))
      continue;
    for (const Access &Outside : All) {
      if (Work.contains(Outside) || !mayConflict(Inside, Outside, Work))
        continue;
      bool Repeats = Sequential &&
                     llvm::is_contained(Outside.Loops,
                                        Sequential - Work.Kernel->Loops.data());
      if (Repeats || !areOrdered(*std::min(&Inside, &Outside),
                                 *std::max(&Inside, &Outside), Work, Syntax))
        return refuse(outermostSite(Outside),
                      "elements would move between threads, and no barrier "
                      "separates them from this access");
    }
  }
  return Error::success();
}

} // namespace cudatidy
