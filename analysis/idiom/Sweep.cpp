#include "analysis/idiom/Sweep.h"

#include "analysis/domain/Substitution.h"
#include "analysis/syntax/Syntax.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclCXX.h"

using namespace clang;

namespace cudatidy {

bool Stream::has(AccessKind Kind) const {
  return llvm::any_of(Accesses,
                      [&](const Access *Place) { return Place->Kind == Kind; });
}

const FunctionDecl *Sweep::functionAt(size_t Depth) const {
  return Depth == 0 ? Kernel->Function : calleeOf(Calls[Depth - 1]);
}

const Expr *Sweep::siteOf(const Access &Place) const {
  return siteAt(Place, sharedDepth(Calls, Place.Calls));
}

const Stmt *Sweep::code() const {
  return Iteration ? loopBody(Iteration->Statement)
                   : Kernel->Function->getBody();
}

bool Sweep::contains(const Access &Candidate) const {
  return llvm::is_contained(Operands, &Candidate) ||
         llvm::any_of(Streams, [&](const Stream &Array) {
           return llvm::is_contained(Array.Accesses, &Candidate);
         });
}

bool Sweep::stores() const {
  return llvm::any_of(Streams, [](const Stream &Array) {
    return Array.has(AccessKind::Store);
  });
}

unsigned Sweep::largestElement() const {
  unsigned Largest = 0;
  for (const Stream &Array : Streams)
    Largest = std::max(Largest, Array.ElementBytes);
  return Largest;
}

/// Whether \p Value changes from one element, or one inner iteration, to the
/// next.
static bool changesWithin(const Sweep &Work, const Access &Place, Term Value) {
  bool Inside = !Work.Iteration;
  for (unsigned Index : Place.Loops) {
    const Loop &Around = Work.Kernel->Loops[Index];
    Inside |= &Around == Work.Iteration;
    if (Inside && dependsOn(Value, Around.Counter))
      return true;
  }
  return Work.Threads.varies(Value);
}

bool Sweep::gathers(const Access &Operand) const {
  return changesWithin(*this, Operand, Operand.Address.Value);
}

bool Sweep::isOwnSlot(const Access &Operand) const {
  return Kind == SweepKind::Strided && Threads.Scope == TeamScope::Block &&
         (storageOf(Operand) == Storage::Shared ||
          storageOf(Operand) == Storage::DynamicShared) &&
         !changesWithin(*this, Operand,
                        Operand.Address.Value - Threads.Rank * Operand.Bytes);
}

bool Sweep::isUnrolled(const Access &Place) const {
  return Unrolled &&
         llvm::is_contained(Place.Loops, Unrolled - Kernel->Loops.data());
}

/// \p Value with each `a % b` that changes written as `a - a / b * b`, so that
/// an index which is split and joined again comes out whole.
static Term withoutRemainders(const Sweep &Work, const Access &Place,
                              Term Value) {
  Substitution Expand;
  for (const Summand &Part : Value.summands())
    for (Term Factor : Part.Monomial.factors())
      if (Factor.kind() == TermKind::Mod &&
          changesWithin(Work, Place, Factor)) {
        Term Dividend = Factor.operands()[0];
        Term Divisor = Factor.operands()[1];
        Expand.bind(Factor, withoutRemainders(Work, Place, Dividend) -
                                floorDiv(Dividend, Divisor) * Divisor);
      }
  return Expand(Value);
}

/// A quotient by what may be a whole number of packs.
static bool isRowNumber(Term Atom) {
  constexpr int64_t UsualLanes = 4;
  return Atom.kind() == TermKind::Div &&
         Atom.operands()[1].constant().value_or(0) % UsualLanes == 0;
}

/// Whether \p Value changes only with quotients of the index, or with what is
/// looked up by them.
static bool changesByRow(const Sweep &Work, const Access &Place, Term Value) {
  auto IsOfRow = [&](Term Factor) {
    if (isRowNumber(Factor) || !changesWithin(Work, Place, Factor))
      return true;
    if (Factor.symbol())
      return Factor.symbol()->Kind == SymbolKind::Data;
    return llvm::all_of(Factor.operands(), [&](Term Operand) {
      return changesByRow(Work, Place, Operand);
    });
  };
  return llvm::all_of(Value.summands(), [&](const Summand &Part) {
    return llvm::all_of(Part.Monomial.factors(), IsOfRow);
  });
}

bool Sweep::readsPerRow(const Access &Operand) const {
  Term Address = withoutRemainders(*this, Operand, Operand.Address.Value);
  return findPart(Address, isRowNumber) &&
         changesByRow(*this, Operand, Address);
}

bool canAlignEachThread(Term Addresses, int64_t Bytes) {
  return llvm::all_of(Addresses.summands(), [&](const Summand &Part) {
    // A row length that is known only at run time may well be a multiple.
    auto IsRowLength = [](Term Factor) {
      return !dependsOnThread(Factor) &&
             !mentionsKind(Factor, SymbolKind::BlockIdx);
    };
    return Part.Coefficient % Bytes == 0 ||
           llvm::any_of(Part.Monomial.factors(), IsRowLength);
  });
}

/// A number, or a plain wrapper of one number such as `__half`.
static bool isScalarElement(QualType Type) {
  if (Type.isNull() || Type.isVolatileQualified())
    return false;
  const CXXRecordDecl *Record = Type->getAsCXXRecordDecl();
  if (!Record)
    return Type->isArithmeticType();
  return Record->hasDefinition() && Record->isTriviallyCopyable() &&
         Record->hasDefaultConstructor() && Record->getNumBases() == 0 &&
         llvm::hasSingleElement(Record->fields()) &&
         Record->field_begin()->getType()->isArithmeticType();
}

static bool isScalarGlobalAccess(const Target &Arch, const Access &Place) {
  return (Place.Kind == AccessKind::Load || Place.Kind == AccessKind::Store) &&
         Place.Bytes != 0 && Place.Bytes < Arch.MaxVectorBytes &&
         isScalarElement(Place.Type) && baseOf(Place.Address.Value) &&
         isInGlobalMemory(Place) &&
         llvm::all_of(
             Place.Address.Casts,
             [](const Widening *Cast) { return Cast->GivesType; });
}

/// Whether \p Start, which changes, is that of a stream that wraps.
static bool wraps(const Sweep &Work, const Access &Place, Term Start) {
  Term Row = findPart(Start, [&](Term Part) {
    return isRowNumber(Part) &&
           (Work.Iteration ? Part.mentions(Work.Iteration->Counter)
                           : Work.Threads.varies(Part));
  });
  if (!Row || Work.Kind == SweepKind::Serial)
    return false;
  // Every row reads the same `bias[i % cols]`, which the cache holds.
  bool Repeats = !changesWithin(Work, Place,
                                Start + Row * Row.operands()[1] * Place.Bytes);
  return !Repeats && changesByRow(Work, Place, Start) &&
         canAlignEachThread(Start, Work.vectorBytes());
}

/// The address of element 0, if \p Place belongs to a stream of \p Work.
static Term startOf(const Sweep &Work, const Access &Place, Term Increment) {
  if (!isScalarGlobalAccess(Work.target(), Place))
    return {};
  const Term Elements = Increment ? Work.Position * Increment : Work.Position;
  Term Start = Place.Address.Value - Elements * Place.Bytes;
  if (Increment && changesWithin(Work, Place, Start))
    return {};
  if (changesWithin(Work, Place, Start))
    Start = withoutRemainders(Work, Place, Place.Address.Value) -
            withoutRemainders(Work, Place, Work.Position) * Place.Bytes;
  // A neighbour such as `x[i + 1]` cannot be aligned along with `x[i]`.
  if ((changesWithin(Work, Place, Start) && !wraps(Work, Place, Start)) ||
      Start.constantPart() % Work.vectorBytes() != 0)
    return {};
  if (Work.Kind == SweepKind::Serial &&
      !canAlignEachThread(Start, Work.vectorBytes()))
    return {};
  return Start;
}

/// The stream of \p Work that \p Place belongs to, without its accesses.
static std::optional<Stream> streamOf(const Sweep &Work, const Access &Place,
                                      ArrayRef<Term> Increments) {
  SmallVector<Term, 3> Tried{Term()};
  llvm::append_range(Tried, Increments);
  for (Term Increment : Tried)
    if (const Term Start = startOf(Work, Place, Increment))
      return Stream{
          Start, Place.Bytes, changesWithin(Work, Place, Start), {}, Increment};
  return std::nullopt;
}

/// The address of \p Seed, in the forms in which a team may show in it.
static SmallVector<Term, 2> formsOf(const Access &Seed,
                                    ArrayRef<Term> Increments) {
  SmallVector<Term, 2> Forms{Seed.Address.Value};
  for (Term Increment : Increments)
    if (Seed.Address.Value.mentions(Increment))
      Forms.push_back(Substitution(Increment, Increment.pool().constant(1))(
          Seed.Address.Value));
  // In `row * ld + i % cols`, it is the index that the team shares out.
  for (const Summand &Part : Seed.Address.Value.summands()) {
    Term Index = Part.Monomial;
    while (Index.kind() == TermKind::Mod)
      Index = Index.operands().front();
    if (Index != Part.Monomial && Part.Coefficient == Seed.Bytes)
      Forms.push_back(Index * Seed.Bytes);
  }
  // So it is in `row * ld + i - row * cols`.
  if (Term Row = findPart(Seed.Address.Value, isRowNumber))
    Forms.push_back(Row.operands().front() * Seed.Bytes);
  return Forms;
}

static void addAccess(Sweep &Work, const Access &Place,
                      ArrayRef<Term> Increments) {
  std::optional<Stream> Own = streamOf(Work, Place, Increments);
  if (!Own)
    return Work.Operands.push_back(&Place);
  for (Stream &Array : Work.Streams)
    if (Array.Start == Own->Start && Array.ElementBytes == Place.Bytes &&
        Array.Increment == Own->Increment)
      return Array.Accesses.push_back(&Place);
  Own->Accesses.push_back(&Place);
  Work.Streams.push_back(*Own);
}

/// The `n` of the first condition `Position < n` among \p Tests.
static Term lengthIn(const Sweep &Work, ArrayRef<Term> Tests) {
  for (Term Test : Tests) {
    if (Test.kind() == TermKind::And)
      if (Term Length = lengthIn(Work, Test.operands()))
        return Length;
    if (Test.kind() != TermKind::IsNegative)
      continue;
    Term Excess = Test.operands().front();
    Term Length = Work.Position - Excess;
    // `i / cols < rows` says the same as `i < rows * cols`.
    if (Term Row = findPart(Excess, isRowNumber);
        Row && Row.operands().front() == Work.Position)
      Length = (Row - Excess) * Row.operands().back();

    if (!Work.Threads.varies(Length) &&
        !(Work.Iteration && dependsOn(Length, Work.Iteration->Counter)))
      return Length;
  }
  return {};
}

/// \p Value divided by \p Divisor, if every coefficient divides.
static Term exactQuotient(Term Value, int64_t Divisor) {
  if (Value.constantPart() % Divisor != 0)
    return {};
  Term Quotient = Value.pool().constant(Value.constantPart() / Divisor);
  for (const Summand &Part : Value.summands()) {
    if (Part.Coefficient % Divisor != 0)
      return {};
    Quotient = Quotient + Part.Monomial * (Part.Coefficient / Divisor);
  }
  return Quotient;
}

/// Lets \p Work start where an earlier loop with a multiple of its \p Step has
/// stopped, if \p Start is moved on by such a loop.
static void followUnrolled(Sweep &Work, Term Start, Term Step, unsigned Bytes) {
  constexpr int64_t Deepest = 16;
  const Term Moved = Start - Work.Threads.Rank * Bytes;
  if (!Work.Threads.varies(Moved))
    return;
  for (const Loop &Earlier : Work.Kernel->Loops) {
    if (&Earlier == Work.Iteration)
      return;
    if (!Earlier.Continues || Earlier.Calls != Work.Iteration->Calls ||
        !Work.Threads.varies(Earlier.Continues))
      continue;
    const Term Rounds = trips(Earlier.Counter, Earlier.Continues);
    for (int64_t Depth = 2; Depth <= Deepest; ++Depth)
      if (!Work.Threads.varies(Moved - Rounds * Step * (Depth * Bytes))) {
        Work.Unrolled = &Earlier;
        Work.UnrolledBy = Depth;
        Work.Position = Work.Position + Rounds * Step * Depth;
        return;
      }
  }
}

/// The sweep, without its streams, of which \p Seed is part in \p Iteration.
static std::optional<Sweep> seedLoop(const KernelModel &Kernel,
                                     const Loop &Iteration, const Access &Seed,
                                     Term Form, ArrayRef<Term> Increments) {
  std::optional<Linear> Address = linearIn(Form, Iteration.Counter);
  Term Step = Address ? exactQuotient(Address->Slope, Seed.Bytes) : Term();
  if (!Step)
    return std::nullopt;
  if (Step.is(1)) {
    Sweep Work{SweepKind::Serial, &Kernel, &Iteration, {}, Iteration.Counter};
    if (dependsOnThread(Address->Rest) && streamOf(Work, Seed, Increments))
      return Work;
    return std::nullopt;
  }
  for (const Team &Threads :
       candidateTeams(*Kernel.Arch, Address->Rest, Seed.Bytes, Step)) {
    Sweep Work{SweepKind::Strided, &Kernel, &Iteration, Threads,
               Threads.Rank + Iteration.Counter * Step};
    followUnrolled(Work, Address->Rest, Step, Seed.Bytes);
    if (streamOf(Work, Seed, Increments))
      return Work;
  }
  return std::nullopt;
}

static std::optional<Sweep> findLoopSweep(const KernelModel &Kernel,
                                          unsigned LoopIndex,
                                          ArrayRef<Term> Increments) {
  const Loop &Iteration = Kernel.Loops[LoopIndex];
  for (const Access &Seed : Kernel.Accesses) {
    if (Seed.Loops.empty() || Seed.Loops.back() != LoopIndex ||
        !isScalarGlobalAccess(*Kernel.Arch, Seed))
      continue;
    std::optional<Sweep> Work;
    for (Term Form : formsOf(Seed, Increments))
      Work = Work ? Work : seedLoop(Kernel, Iteration, Seed, Form, Increments);
    if (!Work)
      continue;
    Work->Calls = Iteration.Calls;
    if (Iteration.Continues)
      Work->Length = lengthIn(*Work, Iteration.Continues);
    // A loop over tiles leaves it to its body to mask the last.
    if (!Work->Length && Work->Kind == SweepKind::Strided)
      Work->Length = lengthIn(*Work, Seed.Guard);
    for (const Access &Place : Kernel.Accesses)
      if (llvm::is_contained(Place.Loops, LoopIndex))
        addAccess(*Work, Place, Increments);
    return Work;
  }
  return std::nullopt;
}

/// The calls that lead to the first function around all streams that reads the
/// thread's place in the grid; none if there is no such function.
static CallStack callsToIndex(const Sweep &Work) {
  CallStack Shared = Work.Streams.front().Accesses.front()->Calls;
  for (const Stream &Array : Work.Streams)
    for (const Access *Place : Array.Accesses)
      Shared.truncate(sharedDepth(Shared, Place->Calls));
  const FunctionDecl *Function = Work.Kernel->Function;
  CallStack Calls;
  for (const Expr *Site : Shared) {
    if (!Function || findNode(Function->getBody(), readsPlaceInGrid))
      break;
    Calls.push_back(Site);
    Function = calleeOf(Site);
  }
  return Function && findNode(Function->getBody(), readsPlaceInGrid)
             ? Calls
             : CallStack();
}

static std::optional<Sweep> findPerThreadSweep(const KernelModel &Kernel,
                                               ArrayRef<Term> Increments) {
  for (const Access &Seed : Kernel.Accesses) {
    if (Seed.Kind != AccessKind::Store || !Seed.Loops.empty() ||
        !isScalarGlobalAccess(*Kernel.Arch, Seed))
      continue;
    SmallVector<Team, 4> Teams;
    for (TeamScope Scope : {TeamScope::Grid, TeamScope::Block})
      for (Term Form : formsOf(Seed, Increments))
        for (const Team &Threads :
             candidateTeams(*Kernel.Arch, Form, Seed.Bytes))
          if (Threads.Scope == Scope)
            Teams.push_back(Threads);
    for (const Team &Threads : Teams) {
      Sweep Work{SweepKind::PerThread, &Kernel, nullptr, Threads, Threads.Rank};
      if (!streamOf(Work, Seed, Increments))
        continue;
      Work.Length = lengthIn(Work, Seed.Guard);
      for (const Access &Place : Kernel.Accesses)
        addAccess(Work, Place, Increments);
      Work.Calls = callsToIndex(Work);
      return Work;
    }
  }
  return std::nullopt;
}

std::vector<Sweep> findSweeps(const KernelModel &Kernel,
                              ArrayRef<Term> Increments) {
  std::vector<Sweep> Sweeps;
  if (std::optional<Sweep> Work = findPerThreadSweep(Kernel, Increments))
    Sweeps.push_back(std::move(*Work));
  for (unsigned Index = 0; Index < Kernel.Loops.size(); ++Index)
    if (std::optional<Sweep> Work = findLoopSweep(Kernel, Index, Increments)) {
      // The passes of a loop that was unrolled are no sweeps of their own.
      llvm::erase_if(Sweeps, [&](const Sweep &Other) {
        return Other.Iteration &&
               Work->isUnrolled(*Other.Streams.front().Accesses.front());
      });
      Sweeps.push_back(std::move(*Work));
    }
  llvm::append_range(Sweeps, findWrittenOutSweeps(Kernel));
  return Sweeps;
}

} // namespace cudatidy
