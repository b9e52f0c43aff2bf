#include "analysis/judge/Overflow.h"

#include "analysis/judge/Search.h"
#include "analysis/judge/SizeSearch.h"
#include "analysis/syntax/Syntax.h"

using namespace clang;

namespace cudatidy {

namespace {

/// An unknown of the host, such as a count of multiprocessors, must not decide.
constexpr std::array<int64_t, 2> UnknownValues = {16, 1024};

/// Whether \p Value is computed from the product with which \p Part ends.
bool isFedBy(Term Value, Term Part) {
  auto Has = [&](const Summand &Product) {
    return findPart(Value, [&](Term Sum) {
      return llvm::any_of(Sum.summands(), [&](const Summand &Other) {
        return Other.Monomial == Product.Monomial &&
               Other.Coefficient >= Product.Coefficient;
      });
    });
  };
  return Value && llvm::any_of(Part.summands(), [&](const Summand &Product) {
           return (Product.Monomial.kind() == TermKind::Product ||
                   Product.Coefficient > 1) &&
                  Has(Product);
         });
}

/// The addition that takes the index of loop \p Number to its next value.
const WidthEvent *stepOf(const KernelModel &Kernel, unsigned Number) {
  const Loop &Around = Kernel.Loops[Number];
  const auto *For = dyn_cast<ForStmt>(Around.Statement);
  const auto *While = dyn_cast<WhileStmt>(Around.Statement);
  const auto *Test =
      dyn_cast_if_present<BinaryOperator>(For     ? For->getCond()
                                          : While ? While->getCond()
                                                  : nullptr);
  if (!Test || Around.Continues.kind() != TermKind::IsNegative)
    return nullptr;
  const Term Next = Substitution(Around.Counter, Around.Counter + 1)(
      Around.Continues.operands().front());
  for (const WidthEvent &Each : llvm::reverse(Kernel.Widths))
    if (Each.Role == WidthRole::Computed &&
        Each.Value.mentions(Around.Counter) &&
        (isa<CompoundAssignOperator>(Each.Expression) ||
         (For && findNode(For->getInc(),
                          [&](const Stmt *Node) {
                            return Node == Each.Expression;
                          }))) &&
        !mentionsIndex(Next - Each.Value))
      // A negative index fails an unsigned test, and so ends the loop.
      return Each.Largest == INT32_MAX &&
                     Test->getLHS()->getType()->isUnsignedIntegerType()
                 ? nullptr
                 : &Each;
  return nullptr;
}

bool isWorthJudging(const Access &Made) {
  return Made.Kind != AccessKind::Promise && isInGlobalMemory(Made) &&
         storageOf(Made) != Storage::Global && baseOf(Made.Address.Value);
}

/// Whether the template has a parameter for the type of \p Cause's operands, so
/// that the host may choose it by a test that is not seen.
bool hasChosenType(const WidthEvent &Cause) {
  return findNode(Cause.Expression, [](const Stmt *Node) {
    const auto *Name = dyn_cast<DeclRefExpr>(Node);
    return Name && Name->getType()->getAs<SubstTemplateTypeParmType>();
  });
}

/// The nodes of \p Value, of its variables' initialisers and of its callees.
llvm::SetVector<const Stmt *> sourcesOf(const Expr &Value) {
  llvm::SetVector<const Stmt *> Nodes;
  Nodes.insert(&Value);
  for (size_t Next = 0; Next < Nodes.size(); ++Next) {
    const Stmt *Node = Nodes[Next];
    if (!Node)
      continue;
    Nodes.insert_range(Node->children());
    if (const VarDecl *Variable = variableOf(Node))
      Nodes.insert(Variable->getInit());
    if (const FunctionDecl *Callee = calleeOf(Node);
        Callee && !isLibrary(*Callee))
      Nodes.insert(Callee->getBody());
  }
  return Nodes;
}

class OverflowJudge {
public:
  OverflowJudge(LaunchContext &Run, OverflowVerdicts &Found)
      : Run(Run), Kernel(Run.kernel()), Start(*Run.launch()),
        OnHost(Start.Trace->Widths), Found(Found), Signs(Run) {}

  void run() {
    const auto First = llvm::find_if(Kernel.Accesses, isWorthJudging);
    if (First == Kernel.Accesses.end() || !Signs.mayShowIntent())
      return;
    collectLimits();
    judgeHost(*First);
    for (const WidthEvent &Use : Kernel.Widths)
      if (Use.Role == WidthRole::Widened)
        if (const Access *Made = accessAfter(Use))
          judgeDevice(OverflowKind::Index, Use, *Made);
    llvm::SmallDenseSet<unsigned, 4> Stepped;
    for (const Access &Made : Kernel.Accesses)
      for (const unsigned Number : Made.Loops)
        if (isWorthJudging(Made) &&
            Made.Address.Value.mentions(Kernel.Loops[Number].Counter) &&
            Stepped.insert(Number).second)
          if (const WidthEvent *Step = stepOf(Kernel, Number))
            judgeDevice(OverflowKind::Step, *Step, Made);
  }

private:
  /// Whether \p Noted cuts a 64-bit variable as the launch passes it.
  bool cutsArgument(const WidthEvent &Noted) const {
    const auto *Site = dyn_cast_if_present<CallExpr>(Start.Expression);
    const VarDecl *Length = variableOf(Noted.Expression);
    return Site && Noted.Role == WidthRole::Narrowed && Length &&
           isWrittenWide(*Length) &&
           llvm::is_contained(Site->arguments(), Noted.Expression);
  }

  void collectLimits() {
    const Target &Arch = *Kernel.Arch;
    auto Limit = [](Conditions &Into, Term Value, int64_t Most) {
      if (Value && Value.highest() > Most)
        if (const Term Fits = lessEqual(Value, Value.pool().constant(Most));
            !llvm::is_contained(Into, Fits))
          Into.push_back(Fits);
    };
    Possible = Run.accepted();
    for (const auto [Extent, Most] : llvm::zip_equal(Start.Grid, Arch.MaxGrid))
      Limit(Possible, Extent, Most);
    Limit(Possible, Start.SharedBytes, Arch.MaxSharedBytes);
    llvm::append_range(Launched, Start.Grid);
    for (const Parameter &Formal : Kernel.Parameters) {
      const Term Passed = Run.bind(Formal.Symbol);
      if (const Term Base = baseOf(Passed)) {
        Limit(Possible, Base.symbol()->Memory.Bytes, Arch.LargestAllocation);
        if (const Term Bytes = Signs.allocatedBytes(Passed))
          Allocated.push_back(Bytes);
      } else if (isKind(Formal.Symbol, SymbolKind::Input)) {
        Limit(Passable, Passed, Formal.Symbol.highest());
        Launched.push_back(Passed);
      }
    }
    for (const WidthEvent &Noted : OnHost) {
      if (Noted.Role == WidthRole::Held || Noted.Role == WidthRole::Weighed ||
          mentionsIndex(Noted.Value))
        continue;
      // A size that the host itself cannot hold is none that it means to.
      const bool IsBound =
          Noted.Role == WidthRole::Narrowed
              ? !cutsArgument(Noted)
              : Noted.Role == WidthRole::Widened && !lateCastOf(Noted, OnHost);
      if (IsBound || (Noted.Role != WidthRole::Narrowed &&
                      (feeds(Launched, Noted) ||
                       (lateUseOf(Noted) && feeds(Allocated, Noted)))))
        Limit(IsBound ? Possible : Exact, Noted.Value, Noted.Largest);
    }
  }

  static bool feeds(ArrayRef<Term> Values, const WidthEvent &Noted) {
    return llvm::any_of(
        Values, [&](Term Value) { return isFedBy(Value, Noted.Value); });
  }

  /// The first access after \p Use whose address may be made from it.
  const Access *accessAfter(const WidthEvent &Use) const {
    if (!mentionsKind(Use.Value, SymbolKind::BlockIdx) &&
        !mentionsKind(Use.Value, SymbolKind::Counter) &&
        !mentionsKind(Use.Value, SymbolKind::Data) &&
        !lateCastOf(Use, Kernel.Widths))
      return nullptr;
    for (const Access &Made :
         ArrayRef(Kernel.Accesses)
             .drop_front(std::min(Use.Earlier, Kernel.Accesses.size())))
      if (isWorthJudging(Made) && mentionsAll(Made.Address.Value, Use.Value))
        return &Made;
    return nullptr;
  }

  /// The inputs that decide how far \p Wanted's value gets: first those that
  /// bound its indices.
  void chooseSizes(Growth &Wanted, bool MayChooseData) const {
    auto Add = [&](Term Value) {
      for (Term Symbol : Value.symbols())
        if (Symbol.highest() >= INT32_MAX &&
            (isKind(Symbol, SymbolKind::Input) ||
             (MayChooseData && isKind(Symbol, SymbolKind::Data) &&
              Symbol.symbol()->PerThread && Wanted.Value.mentions(Symbol))))
          Wanted.Sizes.insert(Symbol);
    };
    for (const SymbolKind Kind : {SymbolKind::BlockIdx, SymbolKind::Counter})
      for (Term Index : Wanted.Value.symbols())
        if (isKind(Index, Kind))
          for (Term Test : llvm::reverse(Wanted.Reached))
            if (Test.mentions(Index))
              Add(Test);
    Add(Wanted.Value);
  }

  /// A witness for \p Wanted that rests on nothing unknown.
  std::optional<Valuation> search(Growth &Wanted) {
    Conditions Seeds = Wanted.Reached;
    Seeds.push_back(Wanted.Value);
    Wanted.Accepted = Run.related(Wanted.Accepted, Seeds);
    Conditions All = Wanted.Accepted;
    llvm::append_range(All, Seeds);
    for (Term Symbol : llvm::concat<const Term>(Wanted.Sizes.getArrayRef(),
                                                Wanted.Value.symbols()))
      if ((isIndex(Symbol) || Wanted.Sizes.contains(Symbol)) &&
          Run.obscures(isIndex(Symbol) ? Conditions{Wanted.Value}
                                       : Wanted.Accepted,
                       Symbol))
        return std::nullopt;
    // Such a test is not followed, and may bound the size.
    for (const WidthEvent &Noted : OnHost)
      if (Noted.Role == WidthRole::Weighed &&
          llvm::any_of(Wanted.Sizes,
                       [&](Term Size) { return Noted.Value.mentions(Size); }))
        return std::nullopt;
    std::optional<Valuation> Values = growPastLimit(Run, Wanted);
    if (!Values)
      return std::nullopt;
    SymbolSet Unknowns;
    for (Term Part : All)
      if (Part == Wanted.Value ||
          llvm::any_of(Wanted.Sizes,
                       [&](Term Size) { return Part.mentions(Size); }) ||
          mentionsIndex(Part))
        for (Term Symbol : Part.symbols())
          if (Run.isHeld(Symbol) && Symbol.highest() >= UnknownValues.back())
            Unknowns.insert(Symbol);
    for (Term Unknown : Unknowns)
      for (const int64_t Value : UnknownValues) {
        Valuation Other = *Values;
        Other.set(Unknown, Value);
        if (!passesLimit(Run, Wanted, Other))
          return std::nullopt;
      }
    return Values;
  }

  /// How far into its buffer \p Made ends; nothing if no buffer is so long.
  std::optional<int64_t> endOf(const Access &Made, Valuation &Values) {
    const Term Own = baseOf(Made.Address.Value);
    const Term Base = baseOf(Run.bind(Own));
    const std::optional<int64_t> Offset = valueOf(
        Values, Run.bind(Made.Address.Value) - (Base ? Base : Run.bind(Own)));
    const Term Bytes = Base ? Base.symbol()->Memory.Bytes : Term();
    const int64_t Room = Bytes ? valueOf(Values, Bytes).value_or(0)
                               : Kernel.Arch->LargestAllocation;
    if (!Offset || *Offset > Room - Made.Bytes)
      return std::nullopt;
    return *Offset + Made.Bytes;
  }

  /// The first access from \p First on whose address may be made from \p Use,
  /// and that lies at least so many \p Bytes into a buffer.
  const Access *findMisled(const WidthEvent &Use, const Access &First,
                           int64_t Bytes, const Valuation &Witness) {
    for (const Access &Made :
         ArrayRef(Kernel.Accesses)
             .drop_front(&First - Kernel.Accesses.data())) {
      if (!isWorthJudging(Made) ||
          (&Made != &First && !mentionsAll(Made.Address.Value, Use.Value)))
        continue;
      Valuation Values = Witness;
      const Conditions Reached = Run.reaching(Made);
      fillIn(Values, Reached, 0);
      if (allHold(Values, Reached) && endOf(Made, Values) >= Bytes)
        return &Made;
    }
    return nullptr;
  }

  /// Grows the inputs of \p Room until \p Made lies in it, if they may be so
  /// large.
  void makeRoom(const Access &Made, Term Room, Growth &Wanted,
                Valuation &Values) {
    for (Term Size : Room.symbols()) {
      if (!isKind(Size, SymbolKind::Input) || Wanted.Value.mentions(Size))
        continue;
      Valuation Grown = Values;
      fillIn(Grown, Possible, AnySize);
      for (int64_t Value =
               std::max<int64_t>(valueOf(Grown, Size).value_or(1), 1);
           Value <=
               std::min(Size.highest(), Kernel.Arch->LargestAllocation) / 2 &&
           !endOf(Made, Grown);)
        Grown.set(Size, Value *= 2);
      auto Holds = [&](Term Test) {
        return !Test.mentions(Size) || Grown.holds(Test);
      };
      if (endOf(Made, Grown) &&
          llvm::all_of(
              llvm::concat<Term>(Possible, Exact, Passable, Wanted.Reached),
              Holds)) {
        Values = Grown;
        Wanted.Sizes.insert(Size);
        Wanted.Accepted.push_back(
            lessEqual(Size.pool().constant(Values(Size).value_or(0)), Size));
        return;
      }
    }
  }

  bool fitsMemory(Valuation Values) {
    return llvm::all_of(Kernel.Accesses, [&](const Access &Made) {
      if (!isWorthJudging(Made))
        return true;
      const Term Offset =
          Run.bind(Made.Address.Value - baseOf(Made.Address.Value));
      const Conditions Reached = Run.reaching(Made);
      fillIn(Values, Offset, 0);
      fillIn(Values, Reached, 0);
      return Values(Offset) <= Kernel.Arch->LargestAllocation ||
             !allHold(Values, Reached);
    });
  }

  bool isKnown(const WidthEvent &Cause) const {
    return llvm::any_of(Found.Refuted, [&](const Overflow &Other) {
      return Other.Cause->Expression == Cause.Expression;
    });
  }

  /// Finds the cause of \p Fault among the \p Events that end in its use.
  void report(Overflow Fault, ArrayRef<WidthEvent> Events, const Growth &Wanted,
              Valuation &Values) {
    const WidthEvent &Last = Events.back();
    const int64_t Final = Values(Wanted.Value).value_or(0);
    const llvm::SetVector<const Stmt *> Sources = sourcesOf(*Last.Expression);
    for (const WidthEvent &Each : Events) {
      if ((Each.Role != WidthRole::Computed &&
           Each.Role != WidthRole::Narrowed) ||
          !mentionsAll(Last.Value, Each.Value))
        continue;
      const int64_t Value = Values(Run.bind(Each.Value)).value_or(0);
      if (Value > INT32_MAX)
        Fault.Large.insert(Each.Expression);
      if (Value > Each.Largest && Value <= Final && !Fault.Cause &&
          Sources.contains(Each.Expression)) {
        Fault.Cause = &Each;
        Fault.Value = Value;
      }
    }
    if (Fault.Kind != OverflowKind::Index || !Fault.Cause) {
      Fault.Cause = &Last;
      Fault.Value = Final;
    }
    if (isKnown(*Fault.Cause) || (hasChosenType(*Fault.Cause) &&
                                  llvm::any_of(Start.Guard, [](Term Test) {
                                    return mentionsKind(Test,
                                                        SymbolKind::Opaque);
                                  })))
      return;
    SymbolSet Chosen = Wanted.Sizes;
    Chosen.remove_if([&](Term Size) {
      Valuation Least = Values;
      Least.set(Size, 1);
      return Values(Size) > 1 && Least(Wanted.Value) == Final &&
             allHold(Least, Wanted.Accepted) && allHold(Least, Wanted.Reached);
    });
    for (Term Index : Wanted.Value.symbols())
      if (isKind(Index, SymbolKind::BlockIdx))
        Chosen.insert(Index);
    Fault.Failing = Run.witness(Values, Chosen.getArrayRef());
    Found.Refuted.push_back(std::move(Fault));
  }

  Occurrence occurrenceOf(const Access &Made) {
    return {&Kernel, &Made, &Start, baseOf(Run.bind(Made.Address.Value))};
  }

  void judgeDevice(OverflowKind Kind, const WidthEvent &Use,
                   const Access &Made) {
    Growth Wanted{Run.bind(Use.Value), Use.Largest, Possible,
                  Run.reaching(Made)};
    if (Wanted.Value.highest() <= Use.Largest ||
        Hopeless.contains(Wanted.Value))
      return;
    llvm::append_range(Wanted.Accepted, llvm::concat<Term>(Exact, Passable));
    for (Term Test : Run.bind(Use.Guard))
      if (!llvm::is_contained(Wanted.Reached, Test))
        Wanted.Reached.push_back(Test);
    const WidthEvent *Cast = lateCastOf(Use, Kernel.Widths);
    // A cast of a plain variable is how the overflow is avoided.
    if (Cast && !isa<BinaryOperator>(Use.Expression->IgnoreParenImpCasts()))
      Cast = nullptr;
    // A table may lead to any part of a buffer.
    const Term Room = Signs.allocatedBytes(Run.bind(Made.Address.Value));
    chooseSizes(Wanted, /*MayChooseData=*/Cast || Room);
    std::optional<Valuation> Values = search(Wanted);
    if (!Values) {
      Hopeless.insert(Wanted.Value);
      return;
    }
    Values->allow(UINT32_MAX);
    const int64_t Value = (*Values)(Wanted.Value).value_or(0);
    if (Room && mentionsKind(Wanted.Value, SymbolKind::Data))
      makeRoom(Made, Room, Wanted, *Values);
    const Access *Misled =
        findMisled(Use, Made, Kind == OverflowKind::Index ? Value : 0, *Values);
    if (!Misled || !fitsMemory(*Values))
      return;
    std::optional<Intent> Meant;
    if (Cast)
      Meant = IntentFinder::lateCast(*Cast, Value);
    if (!Meant)
      Meant = Signs.findAllocation(Run.bind(Misled->Address.Value), *Values);
    if (!Meant)
      Meant = Signs.findWideValue(Wanted, *Values, /*OnlyOnHost=*/false);
    if (!Meant)
      Meant = Signs.findWideFactor(Use, Made, *Values);
    if (Meant)
      report({.Kind = Kind,
              .Where = occurrenceOf(*Misled),
              .Use = &Use,
              .Meant = *Meant},
             {Kernel.Widths.data(), &Use + 1}, Wanted, *Values);
  }

  void judgeHost(const Access &First) {
    llvm::DenseSet<Term> Tried;
    for (const WidthEvent &Noted : OnHost) {
      const bool IsCut = cutsArgument(Noted);
      if ((!IsCut && (Noted.Role != WidthRole::Computed ||
                      (!feeds(Launched, Noted) &&
                       !(lateUseOf(Noted) && feeds(Allocated, Noted))))) ||
          mentionsIndex(Noted.Value) || !Tried.insert(Noted.Value).second)
        continue;
      const Access *Made = IsCut ? accessBoundBy(Noted.Value) : &First;
      if (!Made)
        continue;
      Growth Wanted{Noted.Value, Noted.Largest, Possible};
      // A 64-bit variable between 32-bit arithmetic and a 32-bit parameter is
      // only a habit.
      if (IsCut || lateUseOf(Noted))
        llvm::append_range(Wanted.Accepted, IsCut ? Exact : Passable);
      chooseSizes(Wanted, /*MayChooseData=*/false);
      std::optional<Valuation> Values = search(Wanted);
      if (!Values)
        continue;
      Values->allow(UINT32_MAX);
      Overflow Fault{IsCut ? OverflowKind::Argument : OverflowKind::HostSize,
                     occurrenceOf(*Made)};
      if (std::optional<Intent> Meant =
              intentOnHost(Noted, Fault, Wanted, *Values)) {
        Fault.Meant = *Meant;
        report(std::move(Fault), {OnHost.data(), &Noted + 1}, Wanted, *Values);
      }
    }
  }

  /// An access whose index runs up to the parameter that is passed \p Length.
  const Access *accessBoundBy(Term Length) {
    for (const Parameter &Formal : Kernel.Parameters)
      for (const Access &Made : Kernel.Accesses)
        if (Run.bind(Formal.Symbol) == Length && isWorthJudging(Made) &&
            llvm::any_of(Made.Guard, [&](Term Test) {
              if (Test.kind() != TermKind::IsNegative)
                return false;
              const Term Index = Test.operands().front() + Formal.Symbol;
              return mentionsIndex(Index) && !Index.mentions(Formal.Symbol) &&
                     !mentionsIndex(Made.Address.Value - Index * Made.Bytes);
            }))
          return &Made;
    return nullptr;
  }

  /// Where the host widens the result of \p Cause for a cast, or null.
  const WidthEvent *lateUseOf(const WidthEvent &Cause) const {
    for (const WidthEvent &Use : OnHost.drop_front(&Cause - OnHost.data()))
      if (lateCastOf(Use, OnHost) &&
          findNode(Use.Expression,
                   [&](const Stmt *Node) { return Node == Cause.Expression; }))
        return &Use;
    return nullptr;
  }

  std::optional<Intent> intentOnHost(const WidthEvent &Cause, Overflow &Fault,
                                     const Growth &Wanted, Valuation &Values) {
    const int64_t Value = Values(Cause.Value).value_or(0);
    if (Value >
        Kernel.Arch->LargestAllocation / std::max(Fault.Where.Made->Bytes, 1U))
      return std::nullopt;
    if (Fault.Kind == OverflowKind::Argument) {
      const VarDecl &Length = *variableOf(Cause.Expression);
      return Intent{Intent::Sign::WideValue, Length.getLocation(),
                    Length.getNameAsString(), Value};
    }
    if (const WidthEvent *Use = lateUseOf(Cause)) {
      Fault.Use = Use;
      for (const WidthEvent &Between : ArrayRef(&Cause, Use))
        Fault.Large.insert(Between.Expression);
      return IntentFinder::lateCast(*lateCastOf(*Use, OnHost), Value);
    }
    for (const Parameter &Formal : Kernel.Parameters) {
      const Term Passed = Run.bind(Formal.Symbol);
      if (const Term Bytes = Signs.allocatedBytes(Passed);
          Bytes &&
          isFedBy(
              Bytes,
              Cause.Value *
                  std::max(baseOf(Passed).symbol()->Memory.ElementBytes, 1U)))
        return Signs.findAllocation(Passed, Values);
    }
    // Any count of bytes is as large as a small multiple of the count.
    if (Cause.Value.symbols().size() > 1)
      return Signs.findWideValue(Wanted, Values, /*OnlyOnHost=*/true);
    return std::nullopt;
  }

  LaunchContext &Run;
  const KernelModel &Kernel;
  const Launch &Start;
  const ArrayRef<WidthEvent> OnHost;
  OverflowVerdicts &Found;
  IntentFinder Signs;
  /// What holds of every launch that takes place; of one up to which the host
  /// has computed right; and of one whose arguments fit their parameters.
  Conditions Possible, Exact, Passable;
  /// Its grid and its integers; the sizes of its buffers.
  Conditions Launched, Allocated;
  llvm::DenseSet<Term> Hopeless;
};

} // namespace

OverflowVerdicts judgeOverflows(Analysis &Unit, const KernelModel &Kernel,
                                View Of) {
  OverflowVerdicts Found;
  for (LaunchContext &Run : LaunchContext::of(Unit, Kernel, Of))
    if (Run.launch())
      OverflowJudge(Run, Found).run();
  return Found;
}

} // namespace cudatidy
