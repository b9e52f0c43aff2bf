#include "analysis/judge/LaunchContext.h"

#include "analysis/domain/Congruence.h"
#include "analysis/domain/Logic.h"
#include "analysis/judge/Search.h"
#include "analysis/syntax/Syntax.h"
#include <set>

namespace cudatidy {

/// Iteration `Counter` begins if the first and the previous one continued. That
/// is exact for the bounds that loops have, and for the first three iterations.
static void addBegun(Conditions &Into, Term Counter, Term Continues) {
  const Term Zero = Counter.pool().constant(0);
  for (Term Earlier : {Zero, Counter - 1})
    Into.push_back(
        logicalOr(equal(Counter, Zero),
                  nonZero(Substitution(Counter, Earlier)(Continues))));
}

static bool usesIndex(const KernelModel &Kernel, Term Index) {
  return llvm::any_of(Kernel.Accesses, [&](const Access &Made) {
    return Made.Address.Value.mentions(Index);
  });
}

LaunchContext::LaunchContext(const KernelModel &Kernel) : Kernel(&Kernel) {
  assert(!Kernel.Accesses.empty());
  TermPool &Pool = Kernel.Accesses.front().Address.Value.pool();
  auto Uses = [&](SymbolKind Kind, unsigned Axis) {
    return usesIndex(Kernel, Pool.builtin(Kind, Axis));
  };
  const int64_t Rows = Uses(SymbolKind::ThreadIdx, 1) ? 8 : 1;
  Block = {Pool.constant(256 / Rows), Pool.constant(Rows), Pool.constant(1)};
  for (unsigned Axis = 0; Axis < 3; ++Axis) {
    Grid[Axis] = Pool.constant(Uses(SymbolKind::BlockIdx, Axis) ? 4 : 1);
    Bound.bind(Pool.builtin(SymbolKind::GridDim, Axis), Grid[Axis]);
    Bound.bind(Pool.builtin(SymbolKind::BlockDim, Axis), Block[Axis]);
  }
  Guaranteed = bind(Kernel.Asserted);
}

LaunchContext::LaunchContext(const KernelModel &Kernel, const Launch &Start)
    : Kernel(&Kernel), Start(&Start), Bound(bindLaunch(Kernel, Start)),
      Grid(Start.Grid), Block(Start.Block), Guaranteed(Start.Guard) {
  assert(Start.Trace && "every launch comes from some host trace");
  for (Term Value :
       llvm::concat<const Term>(Start.Grid, Start.Block, Start.Guard))
    HostSymbols.insert_range(Value.symbols());
  for (const Parameter &Formal : Kernel.Parameters)
    HostSymbols.insert_range(bind(Formal.Symbol).symbols());
  llvm::append_range(Guaranteed, bind(Kernel.Asserted));
}

/// What two launches that are judged alike have in common. The layers of a
/// model differ only in which aligned buffers they pass.
static std::vector<unsigned> signatureOf(const Launch &Start) {
  std::vector<unsigned> Parts{Start.Location.getHashValue()};
  llvm::SmallDenseSet<Term, 32> Linked;
  for (Term Value : llvm::concat<const Term>(Start.Grid, Start.Block)) {
    Parts.push_back(Value.id());
    Linked.insert_range(Value.symbols());
  }
  for (const auto &Argument : Start.Arguments) {
    for (const auto &[Offset, Content] : Argument) {
      const Term Base = baseOf(Content.Value);
      Linked.insert_range(Content.Value.symbols());
      Parts.push_back((Base ? Content.Value - Base : Content.Value).id());
      if (!Base)
        continue;
      const Region &Memory = Base.symbol()->Memory;
      Parts.push_back(Memory.Alignment);
      Parts.push_back(Memory.Bytes ? Memory.Bytes.id() : 0);
      Parts.push_back(Content.Casts.empty());
    }
  }
  // `m % 4 == 0` matters to a launch that passes only n, if `n == m`.
  Conditions Left = Start.Guard;
  for (size_t Before = SIZE_MAX; Before != Left.size();) {
    Before = Left.size();
    llvm::erase_if(Left, [&](Term Condition) {
      if (llvm::none_of(Condition.symbols(),
                        [&](Term Symbol) { return Linked.contains(Symbol); }))
        return false;
      Linked.insert_range(Condition.symbols());
      Parts.push_back(Condition.id());
      return true;
    });
  }
  return Parts;
}

std::vector<LaunchContext>
LaunchContext::of(Analysis &Unit, const KernelModel &Kernel, View Of) {
  std::set<std::vector<unsigned>> Seen;
  std::vector<const Launch *> Distinct;
  for (const Launch *Start : Unit.launches(*Kernel.Function, Of))
    if (Seen.insert(signatureOf(*Start)).second)
      Distinct.push_back(Start);
  return of(Unit, Kernel, Distinct, Of);
}

std::vector<LaunchContext>
LaunchContext::ofEvery(Analysis &Unit, const KernelModel &Kernel, View Of) {
  return of(Unit, Kernel, Unit.launches(*Kernel.Function, Of), Of);
}

std::vector<LaunchContext>
LaunchContext::of(Analysis &Unit, const KernelModel &Kernel,
                  llvm::ArrayRef<const Launch *> Starts, View Of) {
  std::vector<LaunchContext> All;
  if (Kernel.Accesses.empty())
    return All;
  All.reserve(Starts.size());
  for (const Launch *Start : Starts)
    All.emplace_back(Kernel, *Start);
  Program &Whole = Unit.tracing().Whole;
  const bool IsOpen = Of == View::Program &&
                      llvm::is_contained(Whole.links().Opened,
                                         Whole.symbolOf(*Kernel.Function));
  if (All.empty() || IsOpen) {
    All.push_back(LaunchContext(Kernel));
    All.back().LaunchIsHidden = !IsOpen && Unit.isNamed(*Kernel.Function);
  }
  if (Of == View::Program && !Whole.assumptions().empty())
    for (LaunchContext &Each : All)
      Each.addAssumptions(Whole.assumptions());
  return All;
}

void LaunchContext::assume(Term Condition) {
  llvm::append_range(Assumed, conjuncts(Condition));
  llvm::append_range(Guaranteed, conjuncts(Condition));
}

/// One that this launch breaks is reported, and not believed.
void LaunchContext::addAssumptions(const Assumptions &Given) {
  llvm::SetVector<Term> Held;
  for (const Claim &Made : Kernel->Claims)
    if (const Term Holds = logicalNot(bind(Made.remainder()));
        !Held.contains(Holds) &&
        !provedRemainder(bind(Made.Value), Made.Assumed->Multiple, Guaranteed))
      Held.insert(Holds);
  for (const Access &Made : Kernel->Accesses)
    for (Term Base : bind(Made.Address.Value).symbols())
      if (const Region &Memory = Base.symbol()->Memory;
          isKind(Base, SymbolKind::Base))
        if (const int64_t Alignment = Given.alignmentOf(Memory.Where);
            Alignment > Memory.Alignment)
          Held.insert(
              logicalNot(floorMod(Base, Base.pool().constant(Alignment))));
  for (Term Condition : Held)
    assume(Condition);
}

void LaunchContext::varyStoredLengths() {
  auto IsInAddress = [&](Term Symbol) {
    return llvm::any_of(Kernel->Accesses, [&](const Access &Made) {
      return !Made.Address.Casts.empty() && Made.Address.Value.mentions(Symbol);
    });
  };
  SymbolSet Lengths;
  for (const Access &Made : Kernel->Accesses)
    for (const unsigned Index : Made.Loops)
      if (const Loop &Around = Kernel->Loops[Index];
          !Made.Address.Casts.empty() && isInGlobalMemory(Made) &&
          Around.Continues.kind() == TermKind::IsNegative &&
          Made.Address.Value.mentions(Around.Counter))
        Lengths.insert_range(Around.Continues.symbols());
  for (Term Length : Lengths) {
    if (!isKind(Length, SymbolKind::Data) || bind(Length) != Length ||
        IsInAddress(Length))
      continue;
    Symbol Free = *Length.symbol();
    Free.Kind = SymbolKind::Input;
    Free.PerThread = false;
    Free.IsFromOutside = true;
    Free.Sources.clear();
    StoredLengths.push_back(Length.pool().symbol(std::move(Free)));
    Bound.bind(Length, StoredLengths.back());
    Substitution Varied(Length, StoredLengths.back());
    rewrite(Guaranteed, Varied);
  }
  Origins.clear();
}

bool LaunchContext::chooseStoredLengths() {
  bool Chose = false;
  for (const Loop &Each : Kernel->Loops)
    if (Each.Continues)
      findPart(Each.Continues, [&](Term Part) {
        if (Part.kind() != TermKind::Select ||
            bind(Part).kind() != TermKind::Select ||
            mentionsIndex(Part.operands().front()))
          return false;
        for (Term Arm : Part.operands().drop_front())
          if (isStoredLength(bind(Arm))) {
            Bound.bind(Part, bind(Arm));
            Chose = true;
          }
        return false;
      });
  return Chose;
}

Conditions LaunchContext::bind(llvm::ArrayRef<Term> Guard) {
  Conditions Parts;
  for (Term Condition : Guard)
    llvm::append_range(Parts, conjuncts(nonZero(Bound(Condition))));
  return Parts;
}

Term LaunchContext::extentOf(Term Index) const {
  for (unsigned Axis = 0; Axis < 3; ++Axis) {
    if (Index == Index.pool().builtin(SymbolKind::ThreadIdx, Axis))
      return Block[Axis];
    if (Index == Index.pool().builtin(SymbolKind::BlockIdx, Axis))
      return Grid[Axis];
  }
  return {};
}

/// Whether \p Condition is about the program's surroundings, as that its files
/// open and are long enough, and says nothing of which sizes it takes.
static bool isCircumstance(Term Condition) {
  constexpr size_t MaxPlainSymbols = 3;
  auto HasInput = [](Term Value) {
    return mentionsKind(Value, SymbolKind::Input);
  };
  auto IsKnown = [](Term Value) {
    return !mentionsKind(Value, SymbolKind::Data) &&
           !mentionsKind(Value, SymbolKind::Opaque);
  };
  auto RestrictsSize = [&](Term Part) {
    if (Part.kind() == TermKind::Mod || Part.kind() == TermKind::BitAnd)
      return HasInput(Part.operands()[0]) ||
             mentionsKind(Part, SymbolKind::Base);
    return Part.kind() == TermKind::IsZero && HasInput(Part) &&
           (Part == Condition ||
            (IsKnown(Part) && !Part.operands()[0].symbol()));
  };
  // What ties a pointer to an unknown is the test that an allocation worked.
  const bool IsPlain =
      (IsKnown(Condition) || (Condition.symbols().size() <= MaxPlainSymbols &&
                              !mentionsKind(Condition, SymbolKind::Base))) &&
      !findPart(Condition,
                [](Term Part) { return Part.kind() == TermKind::Trips; });
  return !IsPlain && !findPart(Condition, RestrictsSize);
}

/// A host loop that repeats one launch adds nothing but its history.
std::optional<Conditions>
LaunchContext::inFirstIteration(llvm::ArrayRef<Term> All, const Loop &Around) {
  auto Counts = [&](Term Value) { return Value.mentions(Around.Counter); };
  if (llvm::any_of(llvm::concat<Term>(Grid, Block), Counts) ||
      llvm::any_of(Kernel->Parameters, [&](const Parameter &Formal) {
        return Counts(bind(Formal.Symbol));
      }))
    return std::nullopt;
  Substitution First(Around.Counter, Around.Counter.pool().constant(0));
  Conditions Left;
  for (Term Condition : All)
    llvm::append_range(Left, conjuncts(nonZero(First(Condition))));
  if (llvm::any_of(Left, [](Term Condition) { return Condition.is(0); }))
    return std::nullopt;
  return Left;
}

Conditions LaunchContext::attempted() {
  TermPool &Pool = Grid[0].pool();
  Conditions All = Guaranteed;
  for (const Loop &Around :
       Start ? llvm::ArrayRef(Start->Loops) : llvm::ArrayRef<Loop>()) {
    if (std::optional<Conditions> First = inFirstIteration(All, Around)) {
      All = std::move(*First);
      continue;
    }
    for (Term Part : conjuncts(Around.Continues))
      addBegun(All, Around.Counter, Part);
  }

  llvm::erase_if(All, isCircumstance);
  All.push_back(lessEqual(Block[0] * Block[1] * Block[2],
                          Pool.constant(Kernel->Arch->MaxBlockThreads)));

  llvm::erase(All, Pool.truth(true));
  return All;
}

Conditions LaunchContext::accepted() {
  Conditions All = attempted();
  for (Term Extent : llvm::concat<Term>(Grid, Block))
    if (const Term Runs = less(Extent.pool().constant(0), Extent); !Runs.is(1))
      All.push_back(Runs);
  return All;
}

bool LaunchContext::isEmpty(Valuation &Values) const {
  return llvm::any_of(llvm::concat<const Term>(Grid, Block),
                      [&](Term Extent) { return Values(Extent) == 0; });
}

Conditions LaunchContext::reaching(const Access &Made) {
  Conditions All = bind(Made.Guard);
  for (const unsigned Index : Made.Loops)
    addBegun(All, Kernel->Loops[Index].Counter,
             bind(Kernel->Loops[Index].Continues));
  TermPool &Pool = Grid[0].pool();
  for (unsigned Axis = 0; Axis < 3; ++Axis) {
    All.push_back(less(Pool.builtin(SymbolKind::ThreadIdx, Axis), Block[Axis]));
    All.push_back(less(Pool.builtin(SymbolKind::BlockIdx, Axis), Grid[Axis]));
  }
  llvm::erase(All, Pool.truth(true));
  return All;
}

CastList LaunchContext::hostCasts(const Access &Made) const {
  CastList Casts;
  if (!Start)
    return Casts;
  for (const Parameter &Formal : Kernel->Parameters)
    if (isKind(Formal.Symbol, SymbolKind::Base) &&
        Made.Address.Value.mentions(Formal.Symbol))
      if (const Scalar *Argument = Start->argument(Formal))
        llvm::append_range(Casts, Argument->Casts);
  return Casts;
}

static bool isUnknown(Term Symbol) {
  return isKind(Symbol, SymbolKind::Data) || isKind(Symbol, SymbolKind::Opaque);
}

bool LaunchContext::isHeld(Term Symbol) const {
  return isUnknown(Symbol) && HostSymbols.contains(Symbol);
}

bool LaunchContext::isUnknownOnDevice(Term Symbol) const {
  return isUnknown(Symbol) && !HostSymbols.contains(Symbol);
}

SymbolSet LaunchContext::origins(Term Value) {
  auto [Entry, IsNew] = Origins.try_emplace(Value);
  SymbolSet &Found = Entry->second;
  if (!IsNew)
    return Found;
  Found.insert_range(Value.symbols());
  for (size_t Next = 0; Next < Found.size(); ++Next)
    if (const Term Symbol = Found[Next];
        isKind(Symbol, SymbolKind::Opaque) || isKind(Symbol, SymbolKind::Input))
      for (Term Source : Symbol.symbol()->Sources)
        Found.insert_range(bind(Source).symbols());
  return Found;
}

Conditions LaunchContext::related(llvm::ArrayRef<Term> All,
                                  llvm::ArrayRef<Term> Seeds) {
  llvm::DenseSet<Term> Linked;
  for (Term Seed : Seeds)
    Linked.insert_range(origins(Seed));
  llvm::SetVector<Term> Kept;
  for (size_t Before = SIZE_MAX; Before != Kept.size();) {
    Before = Kept.size();
    for (Term Condition : All) {
      if (Kept.contains(Condition))
        continue;
      const SymbolSet From = origins(Condition);
      if (From.empty() || llvm::any_of(From, [&](Term Symbol) {
            return Linked.contains(Symbol);
          })) {
        Linked.insert_range(From);
        Kept.insert(Condition);
      }
    }
  }
  return {Kept.begin(), Kept.end()};
}

bool LaunchContext::obscures(llvm::ArrayRef<Term> Terms, Term Symbol) {
  auto IsMadeFromIt = [&](Term Other) {
    return Other != Symbol && isKind(Other, SymbolKind::Opaque) &&
           origins(Other).contains(Symbol);
  };
  // As `n % alignment() == 0` and `n == model->width` do.
  auto EquatesIt = [&](Term Part) {
    return Part.kind() == TermKind::IsZero && Part.mentions(Symbol) &&
           !mentionsIndex(Part) &&
           llvm::any_of(Part.symbols(),
                        [&](Term Other) { return isHeld(Other); });
  };
  // As `x.size(1) % 4 == 0` does for `x.numel()`.
  auto RoundsItsPart = [&](Term Part) {
    return Part.kind() == TermKind::Mod &&
           llvm::any_of(Symbol.symbol()->Sources, [&](Term Source) {
             return Part.operands()[0].mentions(Source);
           });
  };
  const bool HasParts =
      isKind(Symbol, SymbolKind::Input) && !Symbol.symbol()->Sources.empty();
  return llvm::any_of(Terms, [&](Term Value) {
    return llvm::any_of(Value.symbols(), IsMadeFromIt) ||
           (HasParts && findPart(Value, RoundsItsPart)) ||
           (isKind(Symbol, SymbolKind::Input) && Value.mentions(Symbol) &&
            findPart(Value, EquatesIt));
  });
}

bool LaunchContext::guessesWorkPerThread() {
  SymbolSet Passed;
  for (Term Extent : Block)
    Passed.insert_range(Extent.symbols());
  for (const Parameter &Formal : Kernel->Parameters)
    Passed.insert_range(bind(Formal.Symbol).symbols());
  return llvm::any_of(Grid, [&](Term Extent) {
    return static_cast<bool>(findPart(Extent, [&](Term Part) {
      return Part.kind() == TermKind::Div &&
             llvm::any_of(Part.operands()[1].symbols(), [&](Term Symbol) {
               return !Passed.contains(Symbol);
             });
    }));
  });
}

Witness LaunchContext::witness(Valuation &Values, llvm::ArrayRef<Term> Chosen) {
  constexpr uint64_t Steps = 100'000;
  Values.allow(Steps);
  Witness Found;
  for (Term Symbol : Chosen)
    Found.Choices.emplace_back(Symbol, valueOf(Values, Symbol).value_or(0));
  for (unsigned Axis = 0; Axis < 3; ++Axis) {
    Found.Grid[Axis] = valueOf(Values, Grid[Axis]).value_or(0);
    Found.Block[Axis] = valueOf(Values, Block[Axis]).value_or(0);
  }
  if (Start && Start->SharedBytes)
    Found.SharedBytes = valueOf(Values, Start->SharedBytes).value_or(0);
  for (const Parameter &Formal : Kernel->Parameters) {
    const Term Passed = bind(Formal.Symbol);
    const Term Base = baseOf(Passed);
    const bool IsPointer = isKind(Formal.Symbol, SymbolKind::Base);
    if (IsPointer && !Base)
      Found.Arguments.emplace_back();
    else
      Found.Arguments.push_back(
          valueOf(Values, IsPointer ? Passed - Base : Passed));
  }
  return Found;
}

} // namespace cudatidy
