#include "fixits/vectorize/ReductionUses.h"

#include "analysis/idiom/Effects.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"

using namespace clang;

namespace cudatidy {
namespace {

constexpr unsigned MaxCombiningDepth = 6;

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

/// The variable that \p Place is, or is an element or a member of.
const VarDecl *containerOf(const Expr *Place) {
  return variableOf(findNode(Place, llvm::IsaPred<DeclRefExpr>));
}

class PartFlow {
public:
  PartFlow(PartSource Source, const Reduction &Part, const KernelModel &Kernel)
      : Part(Part), Kernel(Kernel), Context(Part.Variable->getASTContext()),
        SourceCall(dyn_cast<const Expr *>(Source)) {
    if (!SourceCall)
      Held[cast<const VarDecl *>(Source)] = Stage::Own;
  }

  const Stmt *Misuse = nullptr;

  Stage run(const Stmt *Node) {
    if (!Node || isa<UnaryExprOrTypeTraitExpr>(Node))
      return Stage::Unrelated;
    if (Node == SourceCall)
      return Stage::Own;
    if (isa<DeclRefExpr>(Node))
      return Held.lookup(variableOf(Node));
    if (isa<ParenExpr, FullExpr, MaterializeTemporaryExpr>(Node))
      return run(*Node->child_begin());
    if (const auto *Cast = dyn_cast<CastExpr>(Node))
      return convert(*Cast);
    if (const auto *Binary = dyn_cast<BinaryOperator>(Node))
      return operate(*Binary);
    if (const auto *Call = dyn_cast<CallExpr>(Node))
      return call(*Call);
    if (const auto *Element = dyn_cast<ArraySubscriptExpr>(Node)) {
      consume(Element->getIdx());
      return run(Element->getBase());
    }
    if (const auto *Choice = dyn_cast<ConditionalOperator>(Node)) {
      consume(Choice->getCond());
      return std::max(run(Choice->getTrueExpr()), run(Choice->getFalseExpr()));
    }
    runStatement(Node);
    return Stage::Unrelated;
  }

private:
  void runStatement(const Stmt *Node) {
    if (const auto *Declaration = dyn_cast<DeclStmt>(Node)) {
      for (const Decl *Declared : Declaration->decls())
        if (const auto *Variable = dyn_cast<VarDecl>(Declared))
          hold(Variable, run(Variable->getInit()));
    } else if (const auto *Return = dyn_cast<ReturnStmt>(Node)) {
      // Of several returns, one may serve a block that needs no more steps.
      Stage Value = run(Return->getRetValue());
      Returned = Value == Stage::Unrelated ? Returned : Value;
    } else if (const auto *If = dyn_cast<IfStmt>(Node); If && skipsZero(*If)) {
      run(If->getThen());
    } else {
      const Expr *Test = If ? If->getCond() : nullptr;
      for (const Stmt *Next : Node->children())
        if (isa<Expr>(Node) || (Next && Next == Test))
          consume(Next);
        else
          run(Next);
    }
  }

  void hold(const VarDecl *Variable, Stage Value) { Held[Variable] = Value; }

  Stage reject(const Stmt *Place) {
    Misuse = Misuse ? Misuse : Place;
    return Stage::Unrelated;
  }

  void consume(const Stmt *Value) {
    if (run(Value) == Stage::Own)
      reject(Value);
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

  /// A sum of more elements may overflow a part that the wider whole holds.
  Stage convert(const CastExpr &Cast) {
    Stage Value = run(Cast.getSubExpr());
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

  Stage operate(const BinaryOperator &Binary) {
    Stage Right = run(Binary.getRHS());
    if (Binary.getOpcode() == BO_Assign)
      return assign(Binary, Right);
    Stage Left = run(Binary.getLHS());
    StringRef Operation = Binary.getOpcodeStr().rtrim('=');
    // Scaling each part scales their sum, but for rounding.
    bool Scales =
        Part.Rounds && Part.Operation == "+" &&
        ((Operation == "*" && std::min(Left, Right) == Stage::Unrelated) ||
         (Operation == "/" && Right == Stage::Unrelated));
    if (Binary.isRelationalOp() && isMinOrMax(Part.Operation) &&
        std::min(Left, Right) != Stage::Unrelated)
      return Stage::Unrelated;
    Stage Result = Scales && std::max(Left, Right) == Stage::Own
                       ? Stage::Own
                       : combine(Operation, Left, Right, &Binary);
    return Binary.isAssignmentOp() ? assign(Binary, Result) : Result;
  }

  /// Whether \p Set folds the parts in an array into a variable, as
  /// `most = max(most, parts[k])` does.
  bool foldsArray(const BinaryOperator &Set) const {
    const VarDecl *Total = variableOf(Set.getLHS());
    return Total &&
           (Set.isCompoundAssignmentOp() || findMention(Set.getRHS(), Total)) &&
           findNode(Set.getRHS(), [&](const Stmt *Node) {
             const auto *Element = dyn_cast<ArraySubscriptExpr>(Node);
             return Element &&
                    llvm::is_contained(ArraysOfParts, containerOf(Element)) &&
                    !Element->getIdx()->isEvaluatable(Context);
           });
  }

  Stage assign(const BinaryOperator &Set, Stage Value) {
    const Expr *Place = Set.getLHS()->IgnoreParens();
    if (Value == Stage::Unrelated && foldsArray(Set))
      return reject(&Set);
    if (isPrivate(variableOf(Place))) {
      hold(variableOf(Place), Value);
      return Value;
    }
    if (Value == Stage::Unrelated) {
      // The array may serve the next reduction.
      if (Set.getOpcode() == BO_Assign &&
          !Set.getRHS()->isEvaluatable(Context)) {
        hold(containerOf(Place), Value);
        llvm::erase(ArraysOfParts, containerOf(Place));
      }
      return Value;
    }
    if (llvm::any_of(Kernel.Accesses, [&](const Access &Store) {
          return Store.Expression == Place && isInGlobalMemory(Store);
        }))
      return Value == Stage::Own ? reject(&Set) : Value;
    if (const VarDecl *Array = containerOf(Place)) {
      hold(Array, Stage::Combined);
      ArraysOfParts.push_back(Array);
    }
    return Value;
  }

  Stage enter(const CallExpr &Call, const FunctionDecl &Helper) {
    Stage Most = Stage::Unrelated;
    for (const ParmVarDecl *Formal : Helper.parameters()) {
      hold(Formal, run(argumentFor(&Call, *Formal)));
      Most = std::max(Most, Held.lookup(Formal));
    }
    if (Most == Stage::Unrelated)
      return Most;
    if (Depth == MaxCombiningDepth)
      return reject(&Call);
    Stage Outer = std::exchange(Returned, Stage::Unrelated);
    ++Depth;
    run(Helper.getBody());
    --Depth;
    for (const ParmVarDecl *Formal : Helper.parameters())
      if (const VarDecl *Actual = variableOf(argumentFor(&Call, *Formal));
          Actual && Formal->getType()->isReferenceType())
        hold(Actual, Held.lookup(Formal));
    return std::exchange(Returned, Outer);
  }

  Stage call(const CallExpr &Call) {
    if (const FunctionDecl *Helper = calleeOf(&Call);
        Helper && !isLibrary(*Helper))
      return enter(Call, *Helper);
    SmallVector<Stage, 4> Arguments;
    for (const Expr *Argument : Call.arguments())
      Arguments.push_back(run(Argument));
    StringRef Name = libraryCallee(&Call);
    if (isMinOrMax(Name) && Arguments.size() == 2)
      return combine(operationNamed(Name), Arguments[0], Arguments[1], &Call);
    if (Arguments.empty() || *llvm::max_element(Arguments) == Stage::Unrelated)
      return Stage::Unrelated;
    if (Name.contains("shfl"))
      return Stage::Combined;
    Effects Found(&Call);
    if (Found.where(Effect::Atomic) || Found.where(Effect::WarpOperation) ||
        Found.where(Effect::Barrier))
      return operationOf(Call) == Part.Operation ? Stage::Combined
                                                 : reject(&Call);
    return llvm::is_contained(Arguments, Stage::Own) ? reject(&Call)
                                                     : Stage::Unrelated;
  }

  const Reduction &Part;
  const KernelModel &Kernel;
  const ASTContext &Context;
  const Expr *SourceCall;
  llvm::DenseMap<const VarDecl *, Stage> Held;
  SmallVector<const VarDecl *, 2> ArraysOfParts;
  Stage Returned = Stage::Unrelated;
  unsigned Depth = 0;
};

} // namespace

const Stmt *findMisuse(ArrayRef<const Stmt *> Code, PartSource Source,
                       const Reduction &Part, const KernelModel &Kernel) {
  PartFlow Flow(Source, Part, Kernel);
  for (const Stmt *Statement : Code)
    Flow.run(Statement);
  return Flow.Misuse;
}

} // namespace cudatidy
