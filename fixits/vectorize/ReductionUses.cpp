#include "fixits/vectorize/ReductionUses.h"
#include "analysis/idiom/Effects.h"
#include "clang/AST/ASTContext.h"

using namespace clang;

namespace cudatidy {

namespace {

/// What a value has to do with the reduction.
enum class Stage : uint8_t {
  Unrelated,
  /// Made from the parts of several threads. It is taken to be the whole once
  /// the code does anything else with it.
  Combined,
  /// One thread's part.
  Own,
};

/// The operation that a library's function or functor is named after.
StringRef operationNamed(StringRef Name) {
  static constexpr std::pair<llvm::StringLiteral, llvm::StringLiteral> Words[] =
      {{"add", "+"},   {"sub", "+"},       {"sum", "+"},   {"plus", "+"},
       {"max", "max"}, {"greater", "max"}, {"min", "min"}, {"less", "min"},
       {"xor", "^"},   {"and", "&"},       {"all", "&"},   {"or", "|"},
       {"any", "|"}};
  for (auto [Word, Operation] : Words)
    if (Name.contains_insensitive(Word))
      return Operation;
  return {};
}

StringRef operationOf(const CallExpr &Call) {
  StringRef Found = operationNamed(libraryCallee(&Call));
  for (const Expr *Argument : Call.arguments())
    if (const CXXRecordDecl *Functor =
            Argument->getType()->getAsCXXRecordDecl();
        Found.empty() && Functor && Functor->isEmpty())
      Found = operationNamed(Functor->getName());
  return Found;
}

/// The stage of each step after the loop, in order.
class PartStages {
public:
  PartStages(const Reduction &Part, const Sweep &Work)
      : Part(Part), Kernel(*Work.Kernel), Flow(*Kernel.Flow),
        Context(Part.Variable->getASTContext()), Known(Flow.steps().size()) {
    const llvm::BitVector Loop =
        Flow.stepsIn(Work.Iteration->Statement, Work.Calls);
    for (StepId Id : Loop.set_bits())
      for (MemoryRange Place : Flow[Id].Targets)
        if (Term Base = baseOf(Place.Address);
            Base && Base.symbol()->Declaration == Part.Variable)
          Held[Base] = Stage::Own;
    findZeroTests();
    for (const Step &Taken : Flow.steps().drop_front(Loop.find_last() + 1)) {
      const Stage Value = Known[Flow.idOf(Taken)] = classify(Taken);
      for (MemoryRange Place : Taken.Targets)
        store(Taken, Place, Value);
    }
  }

  const Stmt *Misuse = nullptr;

private:
  Stage reject(const Stmt *Place) {
    Misuse = Misuse ? Misuse : Place;
    return Stage::Unrelated;
  }

  Stage heldAt(Term Address) const {
    if (auto Found = Chosen.find(Address); Found != Chosen.end())
      return Found->second;
    Stage Most = Stage::Unrelated;
    for (Term Base : Address ? Address.symbols() : ArrayRef<Term>())
      Most = std::max(Most, Held.lookup(Base));
    return Most;
  }

  /// Of an lvalue, that of what it holds.
  Stage operand(const Step &Whole, const Expr *Written) const {
    // The arguments of a call that was entered are not among its inputs.
    const Step *Taken = Flow.find(Written, Whole.Calls);
    if (!Taken)
      return Stage::Unrelated;
    return Written->isGLValue() ? heldAt(Taken->Value)
                                : Known[Flow.idOf(*Taken)];
  }

  Stage classify(const Step &Taken) {
    if (llvm::any_of(Taken.Calls, [](const Expr *Site) {
          return isMinOrMax(libraryCallee(Site));
        }))
      return Stage::Unrelated;
    if (Taken.Kind == StepKind::Read)
      return heldAt(Taken.Source.Address);
    Stage Most = Stage::Unrelated;
    for (StepId Input : Taken.Inputs)
      Most = std::max(Most, Known[Input]);
    if (Taken.Kind == StepKind::Copy || ZeroTests.contains(Taken.Node))
      return Most;
    if (Taken.Kind != StepKind::Test) {
      if (const auto *Call = dyn_cast<CallExpr>(Taken.Node);
          Call &&
          (Taken.Kind == StepKind::Compute || isMinOrMax(libraryCallee(Call))))
        return call(*Call, Taken, Most);
      if (const auto *Cast = dyn_cast<CastExpr>(Taken.Node))
        return convert(*Cast, Most);
      if (const auto *Binary = dyn_cast<BinaryOperator>(Taken.Node))
        return operate(*Binary, Taken);
      if (Taken.Kind == StepKind::Result ||
          isa<ParenExpr, FullExpr, MaterializeTemporaryExpr,
              ConditionalOperator>(Taken.Node))
        return Most;
    }
    return Most == Stage::Own ? reject(Taken.Node) : Stage::Unrelated;
  }

  /// Whether \p If is `if (part != 0) atomicAdd(total, part);` or its like.
  bool skipsZero(const IfStmt &If) const {
    Statements Then = statementsOf(If.getThen());
    if (If.getElse() || Then.size() != 1 ||
        !libraryCallee(Then.front()).starts_with("atomic") ||
        !llvm::is_contained({"+", "|", "^"}, Part.Operation))
      return false;
    const Expr *Tested = If.getCond();
    if (const auto *Compare =
            dyn_cast<BinaryOperator>(Tested->IgnoreParens())) {
      bool IsNonZero = true;
      bool Counts = isa<UnaryOperator>(Part.Update) &&
                    cast<UnaryOperator>(Part.Update)->isIncrementOp();
      bool NeverNegative =
          Counts || Part.Variable->getType()->isUnsignedIntegerType();
      if ((Compare->getOpcode() != BO_NE &&
           (Compare->getOpcode() != BO_GT || !NeverNegative)) ||
          !Compare->getRHS()->EvaluateAsBooleanCondition(IsNonZero, Context) ||
          IsNonZero)
        return false;
      Tested = Compare->getLHS();
    }
    return variableOf(Tested) &&
           variableOf(Tested) ==
               variableOf(cast<CallExpr>(Then.front())->getArg(1));
  }

  void findZeroTests() {
    findCalledNode(Kernel.Function->getBody(), [&](const Stmt *Node) {
      if (const auto *If = dyn_cast<IfStmt>(Node); If && skipsZero(*If))
        forEachNode<Expr>(If->getCond(),
                          [&](const Expr *Part) { ZeroTests.insert(Part); });
      return false;
    });
  }

  /// A sum of more elements may overflow a part that the wider whole holds.
  Stage convert(const CastExpr &Cast, Stage Value) {
    QualType From = Cast.getSubExpr()->getType();
    bool Widens =
        Cast.getCastKind() == CK_IntegralToFloating ||
        (Cast.getCastKind() == CK_IntegralCast &&
         Context.getTypeSize(Cast.getType()) > Context.getTypeSize(From));
    bool Truncates = llvm::is_contained(
        {CK_FloatingToIntegral, CK_IntegralToBoolean, CK_FloatingToBoolean},
        Cast.getCastKind());
    if (Value != Stage::Own || !llvm::is_contained({"+", "*"}, Part.Operation))
      return Value;
    return Widens || Truncates ? reject(&Cast) : Value;
  }

  Stage combine(StringRef Operation, Stage Left, Stage Right,
                const Stmt *Place) {
    if (Operation == Part.Operation)
      return Left == Stage::Combined || Right == Stage::Combined
                 ? Stage::Combined
                 : std::max(Left, Right);
    return std::max(Left, Right) == Stage::Own ? reject(Place)
                                               : Stage::Unrelated;
  }

  Stage operate(const BinaryOperator &Binary, const Step &Taken) {
    const Stage Right = operand(Taken, Binary.getRHS());
    if (Binary.getOpcode() == BO_Assign)
      return Right;
    const Stage Left = operand(Taken, Binary.getLHS());
    StringRef Operation = Binary.getOpcodeStr().rtrim('=');
    // Scaling each part scales their sum, but for rounding.
    bool Scales =
        Part.Rounds && Part.Operation == "+" &&
        ((Operation == "*" && std::min(Left, Right) == Stage::Unrelated) ||
         (Operation == "/" && Right == Stage::Unrelated));
    if (Binary.isRelationalOp() && isMinOrMax(Part.Operation) &&
        std::min(Left, Right) != Stage::Unrelated)
      return Stage::Unrelated;
    return Scales && std::max(Left, Right) == Stage::Own
               ? Stage::Own
               : combine(Operation, Left, Right, &Binary);
  }

  Stage call(const CallExpr &Call, const Step &Taken, Stage Most) {
    const StringRef Name = libraryCallee(&Call);
    if (isMinOrMax(Name) && Call.getNumArgs() == 2) {
      const Stage Result =
          combine(operationNamed(Name), operand(Taken, Call.getArg(0)),
                  operand(Taken, Call.getArg(1)), &Call);
      // `std::max` gives a reference to one of them.
      if (Call.isGLValue())
        Chosen[Taken.Value] = Result;
      return Result;
    }
    if (Most == Stage::Unrelated)
      return Most;
    if (Name.contains("shfl"))
      return Stage::Combined;
    const Effects Found(Kernel, &Call);
    if (Found.where(EffectKind::Atomic) ||
        Found.where(EffectKind::WarpOperation) ||
        Found.where(EffectKind::Barrier))
      return operationOf(Call) == Part.Operation ? Stage::Combined
                                                 : reject(&Call);
    return Most == Stage::Own ? reject(&Call) : Stage::Unrelated;
  }

  /// Whether \p Taken folds the parts in an array into the object \p Total, as
  /// `most = max(most, parts[k])` does.
  bool foldsArray(const Step &Taken, Term Total) const {
    auto Reads = [&](auto Matches) {
      return llvm::any_of(
          Flow.steps().slice(Taken.First, Flow.idOf(Taken) - Taken.First),
          [&](const Step &Inner) {
            return Inner.Kind == StepKind::Read &&
                   Matches(Inner.Source.Address);
          });
    };
    return Reads([&](Term Address) { return Address == Total; }) &&
           Reads([&](Term Address) {
             return ArraysOfParts.contains(baseOf(Address)) &&
                    Address.symbols().size() > 1;
           });
  }

  void store(const Step &Taken, MemoryRange Place, Stage Value) {
    const Term Base = baseOf(Place.Address);
    if (Value == Stage::Unrelated && Base && foldsArray(Taken, Base))
      reject(Taken.Node);
    if (!Base || isInGlobalMemory(Base)) {
      if (Value == Stage::Own)
        reject(Taken.Node);
      return;
    }
    Stage &Content = Held[Base];
    const ValueDecl *Variable = Base.symbol()->Declaration;
    if (Place.Bytes == 0) {
      Content = std::max(Content, Value);
    } else if (!Variable) {
      // Of several returns, one may serve a block that needs no more steps.
      Content = Value == Stage::Unrelated ? Content : Value;
    } else if (Base.symbol()->Memory.Where == Storage::Local &&
               Variable->getType()->isScalarType()) {
      Content = Value;
    } else if (Value != Stage::Unrelated) {
      Content = Stage::Combined;
      ArraysOfParts.insert(Base);
    } else if (const auto *Set = dyn_cast<BinaryOperator>(Taken.Node);
               Set && Set->getOpcode() == BO_Assign &&
               !Set->getRHS()->isEvaluatable(Context)) {
      // The array serves the next reduction.
      Content = Value;
      ArraysOfParts.erase(Base);
    }
  }

  const Reduction &Part;
  const KernelModel &Kernel;
  const ValueFlow &Flow;
  const ASTContext &Context;
  std::vector<Stage> Known;
  /// By base, what was stored last. Threads read each other's shared memory,
  /// which the flow does not follow.
  llvm::DenseMap<Term, Stage> Held;
  llvm::DenseMap<Term, Stage> Chosen;
  llvm::DenseSet<Term> ArraysOfParts;
  llvm::DenseSet<const Stmt *> ZeroTests;
};

} // namespace

const Stmt *findMisuse(const Reduction &Part, const Sweep &Work) {
  return PartStages(Part, Work).Misuse;
}

} // namespace cudatidy
