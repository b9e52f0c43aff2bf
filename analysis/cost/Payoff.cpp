#include "analysis/cost/Payoff.h"

#include "analysis/cost/Instructions.h"
#include "analysis/syntax/Syntax.h"
#include "analysis/unit/Analysis.h"
#include "llvm/ADT/DenseSet.h"

using namespace clang;

namespace cudatidy {

/// What a loop is taken to run when its count is not a constant.
static constexpr int64_t UnknownTrips = 256;
/// No remainder of a vector loop is longer.
static constexpr int64_t LongestRemainder = 32;

/// BLAS calls them `incx` and `incy`.
static bool isNamedAsIncrement(StringRef Name) {
  return Name.starts_with_insensitive("inc") &&
         (Name.size() <= 5 || Name.starts_with_insensitive("incr"));
}

/// Whether the parameter \p Formal spaces the elements, and is 1 at times.
static bool isLikelyIncrement(const Parameter &Formal,
                              const KernelModel &Kernel, Analysis &Unit) {
  const Term Thread = Formal.Symbol.pool().builtin(SymbolKind::ThreadIdx, 0);
  auto IsSpaced = [&](const Access &Place) {
    return llvm::any_of(Place.Address.Value.summands(),
                        [&](const Summand &Part) {
                          return Part.Monomial == Thread * Formal.Symbol &&
                                 Part.Coefficient == Place.Bytes;
                        });
  };
  if (!isKind(Formal.Symbol, SymbolKind::Input) ||
      llvm::none_of(Kernel.Accesses, IsSpaced))
    return false;
  const ArrayRef<const Launch *> Starts = Unit.launches(*Kernel.Function);
  bool IsOpen = Starts.empty();
  for (const Launch *Start : Starts) {
    const Scalar *Passed = Start->argument(Formal);
    if (Passed && Passed->Value.is(1))
      return true;
    IsOpen |= !Passed || !Passed->Value.constant();
  }
  return IsOpen && isNamedAsIncrement(Formal.Declaration->getName());
}

std::vector<Sweep> likelySweeps(const KernelModel &Kernel, Analysis &Unit) {
  SmallVector<Term, 2> Increments;
  for (const Parameter &Formal : Kernel.Parameters)
    if (isLikelyIncrement(Formal, Kernel, Unit))
      Increments.push_back(Formal.Symbol);
  return findSweeps(Kernel, Increments);
}

static bool isWide(const Access &Place, unsigned ElementBytes) {
  return Place.Kind == AccessKind::Promise || Place.Bytes > ElementBytes;
}

static bool hasWideAccess(const KernelModel &Kernel, Term Base,
                          unsigned ElementBytes) {
  return llvm::any_of(Kernel.Accesses, [&](const Access &Place) {
    return isWide(Place, ElementBytes) && baseOf(Place.Address.Value) == Base;
  });
}

/// Whether \p Value holds a remainder, or a count rounded down to a multiple.
static bool splitsAtMultiple(Term Value) {
  if (Value.kind() == TermKind::Mod || Value.kind() == TermKind::BitAnd)
    return true;
  if (Value.kind() == TermKind::Symbol || Value.kind() == TermKind::Constant)
    return false;
  return llvm::any_of(Value.operands(), splitsAtMultiple);
}

/// Whether the function that makes \p Start also launches a wide kernel.
static bool hasWideSibling(const Launch &Start, unsigned ElementBytes,
                           Analysis &Unit) {
  if (!Start.Trace || !Start.Trace->Root)
    return false;
  auto IsSibling = [&](const Launch *Other) {
    return Other->Trace && Other->Trace->Root == Start.Trace->Root;
  };
  auto IsWide = [&](const Access &Place) {
    return isWide(Place, ElementBytes) && isInGlobalMemory(Place);
  };
  return llvm::any_of(Unit.kernels(), [&](const FunctionDecl *Kernel) {
    return llvm::any_of(Unit.launchForms(*Kernel), IsSibling) &&
           llvm::any_of(Unit.model(*Kernel).Accesses, IsWide);
  });
}

static bool isFallbackLaunch(const Sweep &Work, const Launch &Start,
                             Analysis &Unit) {
  Term Length = Work.Length ? bindLaunch(*Work.Kernel, Start)(Work.Length)
                            : Start.Grid[0] * Start.Block[0];
  bool TakesRemainder = Work.Kind != SweepKind::WrittenOut &&
                        !Length.constant() &&
                        Length.highest() < LongestRemainder;
  return (TakesRemainder || llvm::any_of(Start.Guard, splitsAtMultiple)) &&
         hasWideSibling(Start, Work.largestElement(), Unit);
}

/// Whether the sweep goes over the lanes of a vector, and the data decide which
/// of its own elements it accesses.
static bool picksLanes(const Sweep &Work) {
  auto IsPicked = [](const Access *Place) {
    return llvm::any_of(Place->Guard, [](Term Test) {
      return mentionsKind(Test, SymbolKind::Data) ||
             mentionsKind(Test, SymbolKind::Opaque);
    });
  };
  return Work.Kind == SweepKind::Serial &&
         llvm::all_of(Work.Streams,
                      [&](const Stream &Array) {
                        return llvm::all_of(Array.Accesses, IsPicked);
                      }) &&
         llvm::any_of(Work.Kernel->Accesses, [&](const Access &Place) {
           return Place.Alignment >= Work.vectorBytes() / 2 &&
                  !Place.Type.isNull() && Place.Type->isRecordType() &&
                  isInGlobalMemory(Place);
         });
}

bool complementsWideCode(const Sweep &Work, Analysis &Unit) {
  if (picksLanes(Work))
    return true;
  for (const Stream &Array : Work.Streams)
    if (hasWideAccess(*Work.Kernel, baseOf(Array.Start), Array.ElementBytes))
      return true;
  ArrayRef<const Launch *> Forms = Unit.launchForms(*Work.Kernel->Function);
  return !Forms.empty() && llvm::all_of(Forms, [&](const Launch *Start) {
    return isFallbackLaunch(Work, *Start, Unit);
  });
}

/// Whether \p Inner runs only where the sweep does not, as its remainder does.
static bool isAlternative(const Loop &Inner, const Sweep &Work) {
  const Conditions &Taken = Work.Streams.front().Accesses.front()->Guard;
  return llvm::any_of(Work.Kernel->Accesses, [&](const Access &Place) {
    return !Work.contains(Place) && !Place.Loops.empty() &&
           &Work.Kernel->Loops[Place.Loops.back()] == &Inner &&
           llvm::any_of(Place.Guard, [&](Term Test) {
             return llvm::is_contained(Taken, logicalNot(Test));
           });
  });
}

static int64_t instructionsPerElement(const Sweep &Work) {
  int64_t Total = estimateInstructions(Work.code(), [&](const Stmt *Statement) {
    for (const Loop &Inner : Work.Kernel->Loops)
      if (Inner.Statement == Statement)
        return isAlternative(Inner, Work)
                   ? 0
                   : constantTrips(Inner).value_or(UnknownTrips);
    return int64_t{1};
  });
  return Work.Kind == SweepKind::WrittenOut ? Total / *Work.Length.constant()
                                            : Total;
}

bool isBoundByOtherWork(const Sweep &Work) {
  llvm::SmallDenseSet<Term, 4> Gathered;
  for (const Access *Operand : Work.Operands) {
    // A team that loads a tile into registers counts on who holds which
    // element.
    if (storageOf(*Operand) == Storage::Local &&
        Work.Kind == SweepKind::Strided &&
        Operand->Address.Value.mentions(Work.Iteration->Counter))
      return true;
    if (storageOf(*Operand) == Storage::Local || !Work.gathers(*Operand) ||
        Work.isOwnSlot(*Operand))
      continue;
    // Neighbouring threads would store a vector's width apart.
    if (Operand->Kind != AccessKind::Load && Work.Kind != SweepKind::Serial)
      return true;
    if (isInGlobalMemory(*Operand) && !Work.readsPerRow(*Operand))
      Gathered.insert(Operand->Address.Value);
  }
  int64_t Bytes = 0;
  size_t Transfers = 0;
  for (const Stream &Array : Work.Streams) {
    unsigned Directions =
        Array.has(AccessKind::Load) + Array.has(AccessKind::Store);
    Transfers += Directions;
    Bytes += Directions * Array.ElementBytes;
  }
  size_t Samples = 0;
  findCalledNode(Work.code(), [&](const Stmt *Node) {
    Samples += libraryCallee(Node).starts_with("tex");
    return false;
  });
  return Gathered.size() + Samples >= Transfers ||
         instructionsPerElement(Work) >
             Work.target().Costs.ComputeBoundPerByte * Bytes;
}

/// The most elements that the tests around the sweep let it have.
static int64_t longestLength(const Sweep &Work) {
  int64_t Longest = Work.Length.highest();
  for (Term Test : Work.Streams.front().Accesses.front()->Guard)
    if (Test.kind() == TermKind::IsNegative)
      if (std::optional<int64_t> Limit =
              (Work.Length - Test.operands().front()).constant())
        Longest = std::min(Longest, *Limit - 1);
  return Longest;
}

bool isTooShort(const Sweep &Work) {
  int64_t Width = Work.vectorBytes() / Work.largestElement();
  if (!Work.Length)
    return Work.Iteration &&
           constantTrips(*Work.Iteration).value_or(Width) < Width;
  int64_t Longest = longestLength(Work);
  if (Work.Threads.Scope == TeamScope::Thread)
    return Longest < Width;
  return Longest < std::max(LongestRemainder * Width,
                            Work.Threads.Size.constant().value_or(0) * Width);
}

bool lacksTeam(const Sweep &Work, Analysis &Unit) {
  Term Width = Work.Threads.AssumedWidth;
  if (!Width || !Work.Iteration)
    return false;
  ArrayRef<const Launch *> Starts = Unit.launches(*Work.Kernel->Function);
  return !Starts.empty() && llvm::all_of(Starts, [&](const Launch *Start) {
    Term Threads = Start->Block[0] * Start->Block[1] * Start->Block[2];
    return Threads.constant() && Threads != Width && Start->Block[0] != Width;
  });
}

/// The elements of all teams of \p Start together.
static Term totalLength(const Sweep &Work, const Launch &Start) {
  Substitution Bound = bindLaunch(*Work.Kernel, Start);
  TermPool &Pool = Start.Grid[0].pool();
  bool Alone = Work.Threads.Scope == TeamScope::Thread;
  Term Members = Alone ? Pool.constant(1) : Bound(Work.Threads.Size);
  Term Threads = Pool.constant(1);
  for (Term Extent : llvm::concat<const Term>(Start.Grid, Start.Block))
    Threads = Threads * Extent;
  if (Work.Length)
    return Bound(Work.Length) * floorDiv(Threads, Members);
  return Work.Iteration ? Pool.opaque() : Threads;
}

std::optional<int64_t> smallConstantLength(const Sweep &Work, Analysis &Unit) {
  std::optional<int64_t> Largest;
  for (const Launch *Start : Unit.launches(*Work.Kernel->Function)) {
    std::optional<int64_t> Length = totalLength(Work, *Start).constant();
    if (!Length || *Length >= Work.target().Costs.SmallLength)
      return std::nullopt;
    Largest = std::max(Largest, Length);
  }
  return Largest;
}

} // namespace cudatidy
