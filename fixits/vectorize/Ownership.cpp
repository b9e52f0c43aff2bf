// Two accesses to one element need no barrier between them as long as one
// thread makes both. A rewrite gives the element to another thread, and to
// which one depends on the alignment, origin and length of each pass. So
// whatever may touch an element of the sweep, also the sweep itself in another
// round of a loop, must be kept apart from it by a barrier.

#include "analysis/domain/Substitution.h"
#include "analysis/idiom/Uniformity.h"
#include "fixits/vectorize/Legality.h"

using namespace clang;
using llvm::Error;

namespace cudatidy {

/// Whether a test may leave \p Place to the thread that has its element: the
/// first thread has the first element in any case.
static bool picksOwner(const Access &Place, const Sweep &Work) {
  return llvm::any_of(Place.Guard, [&](Term Holds) {
    return Work.Threads.varies(Holds) &&
           mentionsKind(Holds, SymbolKind::Input) &&
           !mentionsKind(Holds, SymbolKind::Counter) &&
           Holds.kind() == TermKind::IsZero;
  });
}

/// Whether the two may touch one element, with one of them writing it. Two
/// pointers may be one array, but then element for element.
static bool mayConflict(const Access &Inside, const Access &Other,
                        const Sweep &Work) {
  if ((Inside.Kind == AccessKind::Load && Other.Kind == AccessKind::Load) ||
      storageOf(Inside) == Storage::Local ||
      storageOf(Other) == Storage::Local || Other.Kind == AccessKind::Promise ||
      Work.isUnrolled(Other))
    return false;
  Term Left = baseOf(Inside.Address.Value);
  Term Right = baseOf(Other.Address.Value);
  if (!Left || !Right || Left == Right ||
      (storageOf(Inside) == Storage::DynamicShared &&
       storageOf(Other) == Storage::DynamicShared))
    return true;
  return isInGlobalMemory(Inside) && isInGlobalMemory(Other) &&
         !isRestrictedBase(Left) && !isRestrictedBase(Right) &&
         Work.Threads.varies(Inside.Address.Value) &&
         (Work.Threads.varies(Other.Address.Value) || picksOwner(Other, Work));
}

/// Whether a step of \p Slope bytes leaves \p Length elements of \p Bytes
/// behind.
static bool clearsRow(Term Slope, Term Length, unsigned Bytes) {
  if ((Slope - Length * Bytes).lowest() >= 0)
    return true;
  // It may also be so many rows as the grid has blocks or warps.
  const SmallVector<Summand, 4> Parts = Slope.summands();
  if (Parts.empty())
    return false;
  Term Rows = Slope.pool().constant(1);
  for (Term Factor : Parts.front().Monomial.factors())
    if (!mentionsKind(Factor, SymbolKind::Input) &&
        (mentionsKind(Factor, SymbolKind::GridDim) ||
         mentionsKind(Factor, SymbolKind::BlockDim)))
      Rows = Rows * Factor;
  const Term Least = Rows * Length * Bytes;
  const SmallVector<Summand, 4> Unit = Least.summands();
  return !Unit.empty() && Unit.front().Coefficient > 0 &&
         Parts.front().Coefficient >= Unit.front().Coefficient &&
         Slope * Unit.front().Coefficient == Least * Parts.front().Coefficient;
}

/// Whether no two rounds of \p Around give \p Inside and \p Other one element.
static bool keepToOwnRows(const Access &Inside, const Access &Other,
                          const Loop &Around, const Sweep &Work) {
  const Term Address = Inside.Address.Value;
  if (!dependsOn(Address, Around.Counter) ||
      !dependsOn(Other.Address.Value, Around.Counter))
    return false;
  // Rounds that the grid shares out cannot hand values from array to array.
  if (baseOf(Address) != baseOf(Other.Address.Value))
    return Around.Continues &&
           mentionsKind(Around.Continues, SymbolKind::GridDim);
  // Another sweep over the same row differs only in its counter.
  Term Theirs = Other.Address.Value;
  if (!Other.Loops.empty() &&
      !llvm::is_contained(Inside.Loops, Other.Loops.back()))
    Theirs = Substitution(Work.Kernel->Loops[Other.Loops.back()].Counter,
                          Work.Iteration->Counter)(Theirs);
  const std::optional<Linear> Row = linearIn(Address, Around.Counter);
  return Theirs == Address && Row && !dependsOn(Row->Rest, Around.Counter) &&
         Work.Length && !dependsOn(Work.Length, Around.Counter) &&
         clearsRow(Row->Slope, Work.Length, Inside.Bytes);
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

namespace {

class OwnerOrder {
public:
  OwnerOrder(const Sweep &Work, const FunctionSyntax &Syntax,
             SourceText &Source)
      : Work(Work), Kernel(*Work.Kernel), Syntax(Syntax), Source(Source) {}

  llvm::Expected<Edits> run() {
    for (const Access &Inside : Kernel.Accesses)
      if (Work.contains(Inside) && !isSlotOfPart(Inside))
        for (const Access &Other : Kernel.Accesses)
          if (mayConflict(Inside, Other, Work))
            if (Error Failure = order(Inside, Other))
              return Failure;
    Edits Barriers;
    for (const Stmt *Statement : {Before, After, AtEnd})
      if (Statement && !llvm::is_contained(Barriers, barrierAfter(Statement)))
        Barriers.push_back(barrierAfter(Statement));
    return Barriers;
  }

private:
  /// What a thread gathers in its own slot stays there.
  bool isSlotOfPart(const Access &Place) const {
    return llvm::any_of(Work.Operands, [&](const Access *Store) {
      return Store->Kind == AccessKind::Store && Work.isOwnSlot(*Store) &&
             Store->Expression == Place.Expression;
    });
  }

  /// Whether \p Done makes the team wait, once \p First has been made.
  bool waits(const Effect &Done, const Access &First) const {
    const StringRef Name = libraryCallee(Done.Node);
    const bool IsExplicit = Name.starts_with("__sync") || Name == "sync";
    // A reduction across the team has waited for every member's loads.
    if (!IsExplicit && First.Kind != AccessKind::Load)
      return false;
    if (Done.Kind != EffectKind::Barrier &&
        !(Done.Kind == EffectKind::WarpOperation &&
          Work.Threads.isWithinWarp(Work.target())))
      return false;
    return llvm::all_of(Done.Guard, [&](Term Holds) {
      return llvm::is_contained(First.Guard, Holds) || startsExchange(Holds);
    });
  }

  /// Whether \p Holds is the test of a loop that any block of several threads
  /// enters, as that of an exchange.
  bool startsExchange(Term Holds) const {
    TermPool &Pool = Holds.pool();
    return llvm::any_of(Kernel.Loops, [&](const Loop &Any) {
      if (!Any.Continues ||
          !llvm::is_contained(conjuncts(Any.Continues), Holds))
        return false;
      Substitution AtStart(Any.Counter, Pool.constant(0));
      for (Term Drift : Any.Drifts)
        AtStart.bind(Drift, Pool.constant(0));
      AtStart.bind(Pool.builtin(SymbolKind::BlockDim, 0),
                   Work.Threads.AssumedWidth ? Work.Threads.AssumedWidth
                                             : Pool.constant(2));
      return AtStart(Holds).is(1);
    });
  }

  /// Whether the team waits in \p Code, of the function \p Depth calls deep.
  bool hasBarrier(ArrayRef<const Stmt *> Code, size_t Depth,
                  const Access &First) const {
    if (Work.Threads.Scope == TeamScope::Grid)
      return false;
    return llvm::any_of(Kernel.Effects, [&](const Effect &Done) {
      const Stmt *Site =
          Done.Calls.size() > Depth ? Done.Calls[Depth] : Done.Node;
      return sharedDepth(Done.Calls, First.Calls) >= Depth &&
             waits(Done, First) &&
             llvm::any_of(Code, [&](const Stmt *Statement) {
               return findNode(Statement,
                               [&](const Stmt *Node) { return Node == Site; });
             });
    });
  }

  /// Two accesses, among the statements of a block that holds both.
  struct Siblings {
    size_t Depth = 0;
    const Stmt *Block = nullptr;
    Statements All;
    size_t Earlier = 0, Later = 0;
  };

  /// In the body of \p Around, or else in the innermost statement around both.
  Siblings siblingsOf(const Access &Earlier, const Access &Later,
                      const Loop *Around) const {
    Siblings Found;
    Found.Depth = Around ? Around->Calls.size()
                         : std::min(sharedDepth(Earlier.Calls, Later.Calls),
                                    Work.Calls.size());
    const FunctionSyntax Shared(*Work.functionAt(Found.Depth));
    const Stmt *First = siteAt(Earlier, Found.Depth);
    const Stmt *Second = siteAt(Later, Found.Depth);
    Found.Block = Around ? loopBody(Around->Statement) : Shared.parent(First);
    while (Found.Block && !Shared.encloses(Found.Block, Second))
      Found.Block = Shared.parent(Found.Block);
    if (!isa_and_nonnull<CompoundStmt>(Found.Block) ||
        !Shared.encloses(Found.Block, First))
      return Found;
    Found.All = statementsOf(Found.Block);
    auto PlaceOf = [&](const Stmt *Site) {
      return llvm::find(Found.All, Shared.childTowards(Found.Block, Site)) -
             Found.All.begin();
    };
    Found.Earlier = PlaceOf(First);
    Found.Later = PlaceOf(Second);
    return Found;
  }

  /// Whether a barrier can follow the statement at \p Place.
  bool canWaitAfter(const Siblings &Pair, size_t Place) {
    if (Pair.All.empty() || Pair.Depth != Work.Calls.size() ||
        barrierFor(Work).empty())
      return false;
    if (!Team)
      Team.emplace(Work);
    const Stmt *Statement = Pair.All[Place];
    const bool IsLast = Place + 1 == Pair.All.size();
    const Uniformity::Arrival Found =
        Team->arrivalAt(IsLast ? Statement : Pair.All[Place + 1]);
    return !Found.Split && !Found.RetiresSome &&
           !(IsLast && mayJumpOut(Statement));
  }

  bool mayJumpOut(const Stmt *Code) const {
    return findNode(Code, [&](const Stmt *Node) {
      return isa<ReturnStmt, GotoStmt>(Node) ||
             (isa<BreakStmt, ContinueStmt>(Node) &&
              !Syntax.encloses(Code, Syntax.target(Node)));
    });
  }

  /// Keeps \p Earlier in front of \p Later, within one round of each loop.
  bool orderForwards(const Access &Earlier, const Access &Later) {
    const Siblings Pair = siblingsOf(Earlier, Later, nullptr);
    // A team takes one branch as a whole, since all of it reaches the sweep.
    if (const auto *If = dyn_cast_or_null<IfStmt>(Pair.Block))
      return findNode(If->getThen(), [&](const Stmt *Node) {
        return Node == siteAt(Earlier, Pair.Depth);
      });
    if (Pair.Earlier >= Pair.Later)
      return false;
    if (hasBarrier(ArrayRef(Pair.All).slice(Pair.Earlier + 1,
                                            Pair.Later - Pair.Earlier - 1),
                   Pair.Depth, Earlier))
      return true;
    if (!canWaitAfter(Pair, Pair.Earlier))
      return false;
    // The nearest barrier on either side serves for all the accesses beyond it.
    const Stmt *Statement = Pair.All[Pair.Earlier];
    const bool IsAfter = Work.contains(Earlier);
    const Stmt *&Nearest = IsAfter ? After : Before;
    if (!Nearest || (endOf(Statement) < endOf(Nearest)) == IsAfter)
      Nearest = Statement;
    return true;
  }

  /// Keeps \p Later in front of \p Earlier in the next round of \p Around.
  bool orderRounds(const Access &Earlier, const Access &Later,
                   const Loop &Around) {
    const Siblings Pair = siblingsOf(Earlier, Later, &Around);
    if (Pair.Block != loopBody(Around.Statement) || Pair.All.empty())
      return false;
    const ArrayRef<const Stmt *> All = Pair.All;
    if (hasBarrier(All.take_front(Pair.Earlier), Pair.Depth, Later))
      return true;
    if (findNode(Pair.Block, llvm::IsaPred<ContinueStmt, GotoStmt>))
      return false;
    if (hasBarrier(All.drop_front(Pair.Later + 1), Pair.Depth, Later))
      return true;
    if (!canWaitAfter(Pair, All.size() - 1) || (AtEnd && AtEnd != All.back()))
      return false;
    AtEnd = All.back();
    return true;
  }

  Error order(const Access &Inside, const Access &Other) {
    const Access &Earlier = *std::min(&Inside, &Other);
    const Access &Later = *std::max(&Inside, &Other);
    if (!Work.contains(Other) && !orderForwards(Earlier, Later))
      return refuse(Work.siteOf(Other),
                    "elements would move between threads, and no barrier "
                    "separates them from this access");
    SmallVector<const Loop *, 2> Rounds;
    for (auto [Mine, Theirs] : llvm::zip(Inside.Loops, Other.Loops)) {
      if (Mine != Theirs || &Kernel.Loops[Mine] == Work.Iteration)
        break;
      Rounds.push_back(&Kernel.Loops[Mine]);
    }
    if (Rounds.empty() ||
        (Rounds.size() == 1 &&
         keepToOwnRows(Inside, Other, *Rounds.front(), Work)) ||
        orderRounds(Earlier, Later, *Rounds.back()))
      return Error::success();
    StringRef Advice = "end each with a barrier";
    if (Work.Threads.Scope == TeamScope::Grid)
      Advice = baseOf(Inside.Address.Value) == baseOf(Other.Address.Value)
                   ? "give each a row of its own"
                   : "mark the arrays '__restrict__' if they are apart";
    return refuse(Rounds.back()->Statement,
                  "an element could change threads between the iterations of "
                  "this loop; " +
                      Advice);
  }

  SourceLocation endOf(const Stmt *Statement) {
    return Source.afterComment(Source.statementSpan(Statement).End);
  }

  SourceEdit barrierAfter(const Stmt *Statement) {
    const auto *Hinted = dyn_cast<AttributedStmt>(Statement);
    const std::string Break =
        "\n" +
        Source
            .indentAt(
                (Hinted ? Hinted->getSubStmt() : Statement)->getBeginLoc())
            .str();
    return {endOf(Statement), endOf(Statement),
            Break + "// From here on, other threads may take these elements." +
                Break + barrierFor(Work).str() + "();"};
  }

  const Sweep &Work;
  const KernelModel &Kernel;
  const FunctionSyntax &Syntax;
  SourceText &Source;
  std::optional<Uniformity> Team;
  /// The statements that a new barrier follows: in front of the sweep, behind
  /// it, and at the end of a loop around it.
  const Stmt *Before = nullptr, *After = nullptr, *AtEnd = nullptr;
};

} // namespace

llvm::Expected<Edits> orderOwners(const Sweep &Work,
                                  const FunctionSyntax &Syntax,
                                  SourceText &Source) {
  return OwnerOrder(Work, Syntax, Source).run();
}

} // namespace cudatidy
