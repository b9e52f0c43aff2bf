#include "fixits/vectorize/ReductionUses.h"
#include "analysis/idiom/Spread.h"
#include "fixits/vectorize/PartMemory.h"
#include "clang/AST/ASTContext.h"
#include <deque>

using namespace clang;

namespace cudatidy {
namespace {

/// Whether \p If is `if (part != 0) atomicAdd(total, part);` or its like.
bool skipsZero(const IfStmt &If, const Reduction &Part) {
  Statements Then = statementsOf(If.getThen());
  if (If.getElse() || Then.size() != 1 ||
      !libraryCallee(Then.front()).starts_with("atomic") ||
      !llvm::is_contained({"+", "|", "^"}, Part.Operation))
    return false;
  const Expr *Tested = If.getCond();
  if (const auto *Compare = dyn_cast<BinaryOperator>(Tested->IgnoreParens())) {
    bool IsNonZero = true;
    bool Counts = isa<UnaryOperator>(Part.Update) &&
                  cast<UnaryOperator>(Part.Update)->isIncrementOp();
    bool NeverNegative = Counts || Part.type()->isUnsignedIntegerType();
    if ((Compare->getOpcode() != BO_NE &&
         (Compare->getOpcode() != BO_GT || !NeverNegative)) ||
        !Compare->getRHS()->EvaluateAsBooleanCondition(
            IsNonZero, Part.Variable->getASTContext()) ||
        IsNonZero)
      return false;
    Tested = Compare->getLHS();
  }
  return variableOf(Tested) &&
         variableOf(Tested) ==
             variableOf(cast<CallExpr>(Then.front())->getArg(1));
}

/// Goes through the steps after the loop, in order.
class PartFollower {
public:
  PartFollower(const Reduction &Part, const Sweep &Work)
      : Part(Part), Work(Work), Kernel(*Work.Kernel), Flow(*Kernel.Flow),
        Context(Part.Variable->getASTContext()), Known(Flow.steps().size()),
        Loop(Flow.stepsIn(Work.Iteration->Statement, Work.Calls)),
        Held(Work, Flow[Loop.find_first()].Guard) {}

  PartUses run() {

    const Share Own{rankBits(Work.Threads.Size.constant(), Work.target()) |
                    (Work.Threads.Scope == TeamScope::Grid ? BlocksBit : 0)};

    for (StepId Id : Loop.set_bits())
      for (MemoryRange Place : Flow[Id].Targets)
        if (Term Base = baseOf(Place.Address);
            Base && Base.symbol()->Declaration == Part.Variable)
          hold(Flow[Id], Place, Own);
    for (const Step &Taken : Flow.steps().take_front(Loop.find_first()))
      checkEarlier(Taken);
    findZeroTests();
    for (const Step &Taken : Flow.steps().drop_front(Loop.find_last() + 1)) {
      const MaybeShare Value = Known[Flow.idOf(Taken)] = classify(Taken);
      for (MemoryRange Place : Taken.Targets)
        if (!llvm::is_contained(Found.Atomics, Taken.Node) &&
            !Held.store(Taken, Place, Value))
          reject(Taken.Node);
    }
    return Found;
  }

private:
  /// The loop leaves the thread's part at \p Place.
  void hold(Step Update, MemoryRange Place, Share Own) {
    if (!Part.Slot)
      return Held.set(baseOf(Place.Address), Own);
    // The slot has a part also if the thread has no element.
    Update.Guard = Flow[Loop.find_first()].Guard;
    SlotStores.push_back(std::move(Update));
    if (!Held.store(SlotStores.back(), Place, Own))
      reject(Part.Update);
  }

  MaybeShare reject(const Stmt *Place) {
    Found.Misuse = Found.Misuse ? Found.Misuse : Place;
    return std::nullopt;
  }

  /// Only the whole may be used freely.
  MaybeShare use(MaybeShare Value, const Step &Taken) {
    return isPartial(Value, Taken) ? reject(Taken.Node) : std::nullopt;
  }

  /// Notes \p Value as a seed, unless it is a constant that may be taken in any
  /// number of times.
  void addSeed(const Stmt *Value) {
    const auto *Constant = dyn_cast<Expr>(Value);
    bool IsNonZero = true;
    const bool IsNeutral =
        Constant && Constant->EvaluateAsBooleanCondition(IsNonZero, Context) &&
        (llvm::is_contained({"min", "max", "&", "|"}, Part.Operation) ||
         (Part.Operation != "*" && !IsNonZero));
    if (!IsNeutral && !Found.Seed)
      Found.Seed = Value;
  }

  /// A step in front of the loop may set the seed, or see the part that an
  /// earlier round has left.
  void checkEarlier(const Step &Taken) {
    const StepId First = Loop.find_first();
    if (Taken.Kind == StepKind::Read &&
        Held.has(baseOf(Taken.Source.Address)) &&
        llvm::any_of(Taken.Inputs,
                     [&](StepId Input) { return Input >= First; }))
      reject(Taken.Node);
    if (llvm::any_of(Taken.Targets, [&](MemoryRange Place) {
          return Held.has(baseOf(Place.Address));
        }))
      addSeedOf(Taken);
  }

  void addSeedOf(const Step &Taken) {
    const auto *Set = dyn_cast<BinaryOperator>(Taken.Node);
    if (Set && Set->getOpcode() == BO_Assign && Taken.Kind != StepKind::Copy)
      addSeed(Set->getRHS());
    else
      addSeed(Taken.Kind == StepKind::Copy && Taken.Inputs.size() == 1
                  ? Flow[Taken.Inputs.front()].Node
                  : Taken.Node);
  }

  /// Of an lvalue, what it holds.
  MaybeShare operand(const Step &Whole, const Expr *Written) const {
    // The arguments of a call that was entered are not among its inputs.
    const Step *Taken = Flow.find(Written, Whole.Calls);
    if (!Taken)
      return std::nullopt;
    if (!Written->isGLValue())
      return Known[Flow.idOf(*Taken)];
    Step Read = Whole;
    Read.Source = {Taken->Value,
                   Context.getTypeSizeInCharsIfKnown(Written->getType())
                       .value_or(CharUnits())
                       .getQuantity()};
    return Taken->Value ? Held.load(Read) : std::nullopt;
  }

  MaybeShare classify(const Step &Taken) {
    if (llvm::any_of(Taken.Calls, [](const Expr *Site) {
          return isMinOrMax(libraryCallee(Site));
        }))
      return std::nullopt;
    if (Taken.Kind == StepKind::Read)
      return Held.load(Taken);
    MaybeShare Value;
    for (StepId Input : Taken.Inputs)
      Value = either(Value, Known[Input]);
    if (ZeroTests.contains(Taken.Node))
      return std::nullopt;
    if (Taken.Kind == StepKind::Copy)
      return Value;
    if (Taken.Kind == StepKind::Test)
      return use(Value, Taken);
    if (const auto *Call = dyn_cast<CallExpr>(Taken.Node);
        Call &&
        (Taken.Kind == StepKind::Compute || isMinOrMax(libraryCallee(Call))))
      return call(*Call, Taken, Value);
    if (const auto *Cast = dyn_cast<CastExpr>(Taken.Node))
      return !Value ||
                     keepsParts(Cast->getSubExpr()->getType(), Cast->getType())
                 ? Value
                 : use(Value, Taken);
    if (const auto *Binary = dyn_cast<BinaryOperator>(Taken.Node))
      return operate(*Binary, Taken);
    if (const auto *Choice = dyn_cast<ConditionalOperator>(Taken.Node))
      return choose(*Choice, Taken);
    return Taken.Kind == StepKind::Result ||
                   isa<ParenExpr, FullExpr, MaterializeTemporaryExpr>(
                       Taken.Node)
               ? Value
               : use(Value, Taken);
  }

  void findZeroTests() {
    findCalledNode(Kernel.Function->getBody(), [&](const Stmt *Node) {
      if (const auto *If = dyn_cast<IfStmt>(Node); If && skipsZero(*If, Part)) {
        ZeroSkips.insert(statementsOf(If->getThen()).front());
        forEachNode<Expr>(If->getCond(),
                          [&](const Expr *Part) { ZeroTests.insert(Part); });
      }
      return false;
    });
  }

  /// Whether combining and converting may be done in either order. A sum of
  /// other elements may overflow a part that a wider whole holds.
  bool keepsParts(QualType From, QualType To) const {
    if (To->isVoidType() || ASTContext::hasSameUnqualifiedType(From, To))
      return true;
    if (From->isRealFloatingType())
      return To->isRealFloatingType();
    if (!From->isIntegerType() || !To->isIntegerType() || To->isBooleanType())
      return false;
    const uint64_t Old = Context.getTypeSize(From),
                   New = Context.getTypeSize(To);
    if (isMinOrMax(Part.Operation))
      return New > Old &&
             (From->isUnsignedIntegerType() || To->isSignedIntegerType());
    return New == Old || (Part.Operation != "+" && Part.Operation != "*");
  }

  /// Whether the elements \p Each are folded onto a total that makes up for
  /// what they skip, and has nothing twice. \p Both then loses its \p Own bits.
  bool foldsOnto(Share Each, MaybeShare Own, const Step &Taken,
                 Share &Both) const {
    if (!Each.SkipsFirst)
      return isMinOrMax(Part.Operation) || !Own->Open;
    if (!Own)
      return false;
    if (Own->IsLoaded && Own->Open == Each.Open)
      return true;
    // The first thread's own part is the first element.
    TermPool &Pool = Work.Threads.Rank.pool();
    if ((Own->Open & ~BlocksBit) != Each.Stored ||
        !llvm::is_contained(
            Taken.Guard,
            equal(Pool.builtin(SymbolKind::ThreadIdx, 0), Pool.constant(0))))
      return false;
    Both.Open = Each.Open;
    return true;
  }

  MaybeShare combine(StringRef Operation, const Expr *First, const Expr *Second,
                     const Step &Taken) {
    const MaybeShare Left = operand(Taken, First),
                     Right = operand(Taken, Second);
    MaybeShare Both = either(Left, Right);
    if (!Both || Operation != Part.Operation)
      return use(Both, Taken);
    if (!Left || !Right) {
      // The total that an array is folded into has a seed of its own.
      const VarDecl *Total = Both->IsEach ? variableOf(First) : nullptr;
      addSeed(Total && Total->getInit() ? Total->getInit()
                                        : (Left ? Second : First));
    }
    for (auto [Each, Own] : {std::pair(Left, Right), std::pair(Right, Left)})
      if (Each && Each->IsEach && (Each->SkipsFirst || Own) &&
          !foldsOnto(*Each, Own, Taken, *Both))
        return reject(Taken.Node);
    for (const MaybeShare &Side : {Left, Right})
      if (Side && (Side->IsEach || (Left && Right)))
        Both->Open &= ~Side->Partner;
    return Share{
        .Open = Both->Open, .IsLoaded = Both->IsLoaded, .Awaits = Both->Awaits};
  }

  /// `min` or `max`, if \p Test decides nothing but which of its operands is
  /// kept.
  StringRef operationOfChoice(const BinaryOperator &Test,
                              const Step &Taken) const {
    const FunctionDecl *Function =
        Taken.Calls.empty() ? Kernel.Function : calleeOf(Taken.Calls.back());
    if (!Function)
      return {};
    const FunctionSyntax Syntax(*Function);
    const Stmt *Outer = Syntax.parent(&Test);
    while (isa_and_nonnull<ParenExpr>(Outer) ||
           (isa_and_nonnull<BinaryOperator>(Outer) &&
            cast<BinaryOperator>(Outer)->getOpcode() == BO_LAnd))
      Outer = Syntax.parent(Outer);
    const Expr *IfTrue = nullptr, *IfFalse = nullptr;
    if (const auto *Choice = dyn_cast_or_null<ConditionalOperator>(Outer)) {
      IfTrue = Choice->getTrueExpr();
      IfFalse = Choice->getFalseExpr();
    } else if (const auto *If = dyn_cast_or_null<IfStmt>(Outer);
               If && !If->getElse()) {
      const Statements Then = statementsOf(If->getThen());
      const auto *Set =
          Then.size() == 1 ? dyn_cast<BinaryOperator>(Then.front()) : nullptr;
      if (Set && Set->getOpcode() == BO_Assign) {
        IfTrue = Set->getRHS();
        IfFalse = Set->getLHS();
      }
    }
    const bool IsLess = Test.getOpcode() == BO_LT || Test.getOpcode() == BO_LE;
    for (const bool KeepsLeft : {true, false})
      if (IfTrue &&
          isSameExpression(KeepsLeft ? IfTrue : IfFalse, Test.getLHS(),
                           Context) &&
          isSameExpression(KeepsLeft ? IfFalse : IfTrue, Test.getRHS(),
                           Context))
        return KeepsLeft == IsLess ? "min" : "max";
    return {};
  }

  MaybeShare operate(const BinaryOperator &Binary, const Step &Taken) {
    const MaybeShare Left = operand(Taken, Binary.getLHS()),
                     Right = operand(Taken, Binary.getRHS());
    if (Binary.getOpcode() == BO_Assign)
      return Right && Right->Partner && Compared
                 ? std::exchange(Compared, std::nullopt)
                 : Right;
    if (Binary.isRelationalOp() && isMinOrMax(Part.Operation) &&
        ((Left && Right) || (Left && Left->IsEach) ||
         (Right && Right->IsEach))) {
      Compared = combine(operationOfChoice(Binary, Taken), Binary.getLHS(),
                         Binary.getRHS(), Taken);
      return std::nullopt;
    }
    if (const auto *Update = dyn_cast<CompoundAssignOperator>(&Binary);
        Update &&
        !keepsParts(Update->getComputationResultType(), Update->getType()))
      return use(either(Left, Right), Taken);
    // Scaling each part alike scales their sum, but for rounding.
    const StringRef Operation = Binary.getOpcodeStr().rtrim('=');
    if (Part.Rounds && Part.Operation == "+" &&
        ((Operation == "*" && !(Left && Right)) ||
         (Operation == "/" && !Right)) &&
        isUniform(Left ? Binary.getRHS() : Binary.getLHS(), Taken))
      return either(Left, Right);
    return combine(Operation, Binary.getLHS(), Binary.getRHS(), Taken);
  }

  bool isUniform(const Expr *Value, const Step &Whole) {
    if (!Agreement)
      Agreement.emplace(Kernel, Work.Threads);
    const Step *Taken = Flow.find(Value, Whole.Calls);
    return Taken && !Agreement->divideTeam(Agreement->of(*Taken));
  }

  MaybeShare choose(const ConditionalOperator &Choice, const Step &Taken) {
    const MaybeShare Left = operand(Taken, Choice.getTrueExpr()),
                     Right = operand(Taken, Choice.getFalseExpr());
    MaybeShare Value = either(Left, Right);
    if (Value && Compared) {
      Value = std::exchange(Compared, std::nullopt);
    } else if (Value && !(Left && Right)) {
      // Only the lanes beyond the end of an array may be left out.
      const auto *Test =
          dyn_cast<BinaryOperator>(Choice.getCond()->IgnoreParens());
      if (!(Value->IsLoaded && Test && Test->isRelationalOp()) &&
          !isUniform(Choice.getCond(), Taken))
        return use(Value, Taken);
      addSeed(Left ? Choice.getFalseExpr() : Choice.getTrueExpr());
    }
    if (Choice.isGLValue())
      Held.choose(Taken.Value, Value);
    return Value;
  }

  MaybeShare shuffle(const CallExpr &Call, const Step &Taken, Share Value) {
    auto TermOf = [&](unsigned Position) {
      const Step *Argument = Flow.find(Call.getArg(Position), Taken.Calls);
      return Argument ? Argument->Value : Term();
    };
    const Term Offset = TermOf(2), Width = TermOf(3);
    const StringRef Name = libraryCallee(&Call);
    if (!Offset || !Width || !Width.constant() || Name == "__shfl_up_sync")
      return use(Value, Taken);
    // A broadcast of one lane's part would stand in for those of the others.
    if (Name == "__shfl_sync")
      return Value.Open & rankBits(Width.constant(), Work.target())
                 ? reject(&Call)
                 : Value;
    Value.Partner = partnerBits(Offset, Taken, Kernel) &
                    rankBits(Width.constant(), Work.target());
    if (Value.Partner && !Offset.constant())
      Value.Awaits = Taken.Loops.back();
    return Value;
  }

  MaybeShare addAtomically(const CallExpr &Call, const Step &Taken,
                           Share Value) {
    const Step *Total = Flow.find(Call.getArg(0), Taken.Calls);
    if (!isPartial(Value, Taken))
      return std::nullopt;
    if (!Total || !Total->Value || Work.Threads.varies(Total->Value) ||
        isInExchange(Value, Taken) || operationOfCall(Call) != Part.Operation ||
        (Value.Open & SiftedBit) ||
        !Held.takesAll(ArrayRef(Taken.Guard)
                           .drop_back(ZeroSkips.contains(Taken.Node) &&
                                      !Taken.Guard.empty()),
                       Value.Open))
      return reject(&Call);
    Found.Atomics.push_back(&Call);
    if (const Term Base = baseOf(Total->Value); !isInGlobalMemory(Base)) {
      // Each block's total starts from a seed of its own.
      for (const Step &Earlier : Flow.steps().take_front(Taken.First))
        if (llvm::any_of(Earlier.Targets, [&](MemoryRange Place) {
              return baseOf(Place.Address) == Base;
            }))
          addSeedOf(Earlier);
      Held.set(Base, Share{Value.Open & BlocksBit});
    }
    // What it returns is the sum of the parts that came first.
    return Share{rankBits({}, Work.target()) | BlocksBit};
  }

  MaybeShare call(const CallExpr &Call, const Step &Taken, MaybeShare Value) {
    const StringRef Name = libraryCallee(&Call);
    if (isMinOrMax(Name) && Call.getNumArgs() == 2) {
      Value =
          combine(operationOfCall(Call), Call.getArg(0), Call.getArg(1), Taken);
      // `std::max` gives a reference to one of them.
      if (Call.isGLValue())
        Held.choose(Taken.Value, Value);
      return Value;
    }
    if (!Value)
      return Value;
    if (Name.starts_with("__shfl") && Call.getNumArgs() == 4)
      return shuffle(Call, Taken, *Value);
    if (Name.starts_with("atomic") && Call.getNumArgs() == 2) {
      Value = operand(Taken, Call.getArg(1));
      return Value ? addAtomically(Call, Taken, *Value) : Value;
    }
    const RankBits Reduced = reducedBits(Call, Work.target());
    if (!Reduced || operationOfCall(Call) != Part.Operation)
      return use(Value, Taken);
    return Share{.Open = Value->Open & ~Reduced, .IsLoaded = Value->IsLoaded};
  }

  const Reduction &Part;
  const Sweep &Work;
  const KernelModel &Kernel;
  const ValueFlow &Flow;
  const ASTContext &Context;
  std::vector<MaybeShare> Known;
  PartUses Found;
  const llvm::BitVector Loop;
  PartMemory Held;
  /// Held refers to their guards.
  std::deque<Step> SlotStores;
  /// The greater or lesser of two that were just compared.
  MaybeShare Compared;
  llvm::DenseSet<const Stmt *> ZeroTests, ZeroSkips;
  std::optional<Spreads> Agreement;
};

} // namespace

PartUses followParts(const Reduction &Part, const Sweep &Work) {
  return PartFollower(Part, Work).run();
}

} // namespace cudatidy
