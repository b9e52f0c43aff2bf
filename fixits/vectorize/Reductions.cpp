#include "analysis/syntax/Builds.h"
#include "fixits/vectorize/ReductionUses.h"
#include "clang/AST/ASTContext.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/Sequence.h"

using namespace clang;
using llvm::Error;

namespace cudatidy {
namespace {

/// One statement that folds a value into a variable.
struct Fold {
  /// Folds can be reordered only if they share this.
  StringRef Operation;
  const Expr *Value = nullptr;
  bool Rounds = false;
  /// What the value is multiplied by, if anything.
  const Expr *Factor = nullptr;
};

std::optional<Fold> foldOf(BinaryOperatorKind Kind, const Expr *Value,
                           QualType Total) {
  bool Exact = Total->isIntegerType() && Value->getType()->isIntegerType();
  bool Rounds = Total->isRealFloatingType();
  Kind = Kind == BO_Sub ? BO_Add : Kind;
  if ((!Exact && !Rounds) ||
      !llvm::is_contained({BO_Add, BO_Mul, BO_And, BO_Or, BO_Xor}, Kind))
    return std::nullopt;
  return Fold{BinaryOperator::getOpcodeStr(Kind), Value, Rounds};
}

/// Reads `v = x` as it is done if `x > v`, or unless \p WhenTrue, if not.
std::optional<Fold> foldOfChoice(const Expr *Test, const Expr *Value,
                                 bool WhenTrue, const VarDecl &Variable) {
  const auto *Compare = dyn_cast<BinaryOperator>(Test->IgnoreParenImpCasts());
  if (!Compare || !Compare->isRelationalOp() ||
      !ASTContext::hasSameUnqualifiedType(Compare->getLHS()->getType(),
                                          Variable.getType()))
    return std::nullopt;
  bool OnLeft = variableOf(Compare->getLHS()) == &Variable;
  const Expr *Rival = OnLeft ? Compare->getRHS() : Compare->getLHS();
  if ((!OnLeft && variableOf(Compare->getRHS()) != &Variable) ||
      !Expr::isSameComparisonOperand(Rival, Value))
    return std::nullopt;
  bool Less = Compare->getOpcode() == BO_LT || Compare->getOpcode() == BO_LE;
  // Which of -0 and +0 is kept depends on their order.
  return Fold{(Less == OnLeft) == WhenTrue ? "max" : "min", Value,
              !Variable.getType()->isIntegerType()};
}

/// Reads the right side of `v = v + x` or `v = max(v, x)`.
std::optional<Fold> foldOfValue(const Expr *Value, const VarDecl &Variable) {
  if (!ASTContext::hasSameUnqualifiedType(
          Value->IgnoreParenImpCasts()->getType(), Variable.getType()))
    return std::nullopt;
  Value = Value->IgnoreParenImpCasts();
  if (const auto *Binary = dyn_cast<BinaryOperator>(Value)) {
    if (variableOf(Binary->getLHS()) == &Variable)
      return foldOf(Binary->getOpcode(), Binary->getRHS(), Variable.getType());
    return variableOf(Binary->getRHS()) == &Variable &&
                   Binary->getOpcode() != BO_Sub
               ? foldOf(Binary->getOpcode(), Binary->getLHS(),
                        Variable.getType())
               : std::nullopt;
  }
  if (const auto *Choice = dyn_cast<ConditionalOperator>(Value)) {
    bool KeepsIfTrue = variableOf(Choice->getTrueExpr()) == &Variable;
    if (!KeepsIfTrue && variableOf(Choice->getFalseExpr()) != &Variable)
      return std::nullopt;
    return foldOfChoice(Choice->getCond(),
                        KeepsIfTrue ? Choice->getFalseExpr()
                                    : Choice->getTrueExpr(),
                        !KeepsIfTrue, Variable);
  }
  StringRef Name = libraryCallee(Value);
  if (llvm::is_contained({"fma", "fmaf", "__fmaf_rn"}, Name) &&
      variableOf(cast<CallExpr>(Value)->getArg(2)) == &Variable)
    return Fold{"+", cast<CallExpr>(Value)->getArg(0), true,
                cast<CallExpr>(Value)->getArg(1)};
  if (!isMinOrMax(Name))
    return std::nullopt;
  const auto *Call = cast<CallExpr>(Value);
  if (Call->getNumArgs() != 2)
    return std::nullopt;
  // `std::max` takes references, and its result depends on where a NaN stands.
  bool Rounds =
      Call->getArg(0)->isGLValue() && !Variable.getType()->isIntegerType();
  for (unsigned Side : {0U, 1U})
    if (variableOf(Call->getArg(Side)) == &Variable)
      return Fold{Name.contains("min") ? "min" : "max", Call->getArg(1 - Side),
                  Rounds};
  return std::nullopt;
}

std::optional<Fold> foldAt(const Stmt *Node, const VarDecl &Variable) {
  if (const auto *If = dyn_cast<IfStmt>(Node)) {
    Statements Then = statementsOf(If->getThen());
    const auto *Set =
        Then.size() == 1 ? dyn_cast<BinaryOperator>(Then.front()) : nullptr;
    return Set && !If->getElse() && Set->getOpcode() == BO_Assign &&
                   variableOf(Set->getLHS()) == &Variable
               ? foldOfChoice(If->getCond(), Set->getRHS(), true, Variable)
               : std::nullopt;
  }
  if (const auto *Unary = dyn_cast<UnaryOperator>(Node))
    return Unary->isIncrementDecrementOp() &&
                   variableOf(Unary->getSubExpr()) == &Variable
               ? foldOf(BO_Add, Unary->getSubExpr(), Variable.getType())
               : std::nullopt;
  const auto *Set = dyn_cast<BinaryOperator>(Node);
  if (!Set || !Set->isAssignmentOp() || variableOf(Set->getLHS()) != &Variable)
    return std::nullopt;
  if (!Set->isCompoundAssignmentOp())
    return foldOfValue(Set->getRHS(), Variable);
  return foldOf(BinaryOperator::getOpForCompoundAssignment(Set->getOpcode()),
                Set->getRHS(), Variable.getType());
}

/// The reduction into \p Variable, if \p Body does nothing else with it.
std::optional<Reduction> asReduction(const VarDecl &Variable,
                                     const Statements &Body,
                                     const FunctionSyntax &Syntax) {
  Reduction Found{&Variable, nullptr, false, {}};
  Statements Updates;
  auto IsOtherUse = [&](const Stmt *Node) {
    std::optional<Fold> Step = foldAt(Node, Variable);
    if (Step && !isa<Expr>(Syntax.parent(Node)) &&
        (!Found.Update || Found.Operation == Step->Operation) &&
        (isa<UnaryOperator>(Node) || (!findMention(Step->Value, &Variable) &&
                                      !findMention(Step->Factor, &Variable)))) {
      Found = {&Variable, Node, Found.Rounds || Step->Rounds, Step->Operation};
      Updates.push_back(Node);
    }
    return isa<DeclRefExpr>(Node) && variableOf(Node) == &Variable &&
           (Updates.empty() || !Syntax.encloses(Updates.back(), Node));
  };
  for (const Stmt *Statement : Body)
    if (findNode(Statement, IsOtherUse))
      return std::nullopt;
  return Found;
}

/// The reduction that \p Store makes into the thread's slot, if the loops
/// around it do nothing else with that array.
std::optional<Reduction> asSlotReduction(const Access &Store, const Sweep &Work,
                                         const SweepSyntax &Shape,
                                         const FunctionSyntax &Syntax) {
  const Term Base = baseOf(Store.Address.Value);
  const auto *Array = dyn_cast_or_null<VarDecl>(Base.symbol()->Declaration);
  const auto *Update =
      dyn_cast_or_null<CompoundAssignOperator>(Syntax.parent(Store.Expression));
  const auto *Element = dyn_cast<ArraySubscriptExpr>(Store.Expression);
  if (!Array || !Update || Store.Calls != Work.Calls ||
      isa<Expr>(Syntax.parent(Update)) || !Element ||
      variableOf(Element->getBase()) != Array ||
      !isInvariant(Element->getIdx(), Shape, Syntax) ||
      llvm::any_of(Work.Kernel->Accesses, [&](const Access &Other) {
        return !isInGlobalMemory(Other) && storageOf(Other) != Storage::Local &&
               Other.Expression != Store.Expression &&
               llvm::is_contained(Other.Loops, Store.Loops.front()) &&
               (baseOf(Other.Address.Value) == Base ||
                storageOf(Other) == Storage::DynamicShared);
      }))
    return std::nullopt;
  const std::optional<Fold> Step =
      foldOf(BinaryOperator::getOpForCompoundAssignment(Update->getOpcode()),
             Update->getRHS(), Store.Type);
  if (!Step || Store.Type->isBooleanType())
    return std::nullopt;
  Builds Switches(Array->getASTContext(), Array->getLocation());
  return Reduction{Array, Update,
                   Step->Rounds || Switches.maySwitch(Store.Type) ||
                       Switches.maySwitch(Array->getTypeSpecStartLoc()),
                   Step->Operation, &Store};
}

/// Whether every way through \p Sequence assigns \p Variable before it names it
/// otherwise.
bool setsFirst(const Statements &Sequence, const VarDecl *Variable) {
  const auto *First = llvm::find_if(Sequence, [&](const Stmt *Statement) {
    return findMention(Statement, Variable);
  });
  if (First == Sequence.end())
    return false;
  if (const auto *If = dyn_cast<IfStmt>(*First))
    return If->getElse() && !If->getInit() && !If->getConditionVariable() &&
           !findMention(If->getCond(), Variable) &&
           setsFirst(statementsOf(If->getThen()), Variable) &&
           setsFirst(statementsOf(If->getElse()), Variable);
  const auto *Set = dyn_cast<BinaryOperator>(*First);
  return Set && Set->getOpcode() == BO_Assign &&
         variableOf(Set->getLHS()) == Variable &&
         !findMention(Set->getRHS(), Variable);
}

/// Whether each element sets \p Variable before it reads it, as with the
/// temporaries that C declares at the top of a function.
bool isTemporary(const VarDecl *Variable, const SweepSyntax &Shape,
                 const FunctionSyntax &Syntax) {
  return setsFirst(Shape.Body, Variable) &&
         isOnlyInBody(Variable, Shape, Syntax);
}

/// Each thread's part changes, and only the whole stays the same.
Error checkCombined(const Reduction &Part, const Sweep &Work) {
  const StringRef Name = Part.Variable->getName();
  const QualType Type = Part.type();
  if (llvm::is_contained({"+", "*"}, Part.Operation) &&
      Part.Variable->getASTContext().isPromotableIntegerType(Type))
    return refuse(Part.Update,
                  "a thread would take other elements, which may overflow '" +
                      Name + "'; make it an 'int' or wider");
  if (const Stmt *Misuse = followParts(Part, Work).Misuse)
    return refuse(Misuse, "each thread's part of '" + Name +
                              "' would change, and this is not seen to combine "
                              "all of them, by the operation and in the type "
                              "that made them");
  return Error::success();
}

/// A result for each block or thread, such as a partial sum or a scan, would
/// show which elements it had.
Error checkResultsAreShared(const Sweep &Work) {
  std::vector<Sweep> Others = findSweeps(*Work.Kernel);
  for (const Access &Place : Work.Kernel->Accesses) {
    if (Place.Kind == AccessKind::Load || !isInGlobalMemory(Place) ||
        !Work.Threads.varies(Place.Address.Value) ||
        llvm::any_of(Others, [&](const Sweep &Other) {
          return Other.Kind == SweepKind::Strided && Other.contains(Place) &&
                 !llvm::is_contained(Other.Operands, &Place);
        }))
      continue;
    return refuse(Work.siteOf(Place),
                  "this stores a partial result, which would change");
  }
  return Error::success();
}

bool isDeclaredIn(const Statements &Body, const VarDecl *Variable,
                  const FunctionSyntax &Syntax) {
  const Stmt *Declaration = Syntax.declaration(Variable);
  return Declaration && llvm::any_of(Body, [&](const Stmt *Outer) {
           return Syntax.encloses(Outer, Declaration);
         });
}

/// Whether a pointer, a reference or a lambda may stand for \p Variable.
bool hasAlias(const VarDecl *Variable, const FunctionSyntax &Syntax) {
  return findNode(Syntax.body(), [&](const Stmt *Node) {
    if (isa<LambdaExpr>(Node))
      return findMention(Node, Variable) != nullptr;
    return isa<DeclRefExpr>(Node) && variableOf(Node) == Variable &&
           Syntax.useOf(cast<Expr>(Node)) == Use::Escape;
  });
}

/// A store of the body to an object of the thread that outlives the element,
/// other than to the variables \p Named. It may be behind a pointer, a capture
/// or a `mutable` member.
const Stmt *findHiddenState(const Sweep &Work, const SweepSyntax &Shape,
                            const FunctionSyntax &Syntax,
                            ArrayRef<const VarDecl *> Named) {
  const ValueFlow &Flow = *Work.Kernel->Flow;
  const llvm::BitVector Body = Flow.stepsIn(Shape.Body, Work.Calls);
  auto Outlives = [&](Term Base) {
    const auto *Variable =
        dyn_cast_or_null<VarDecl>(Base.symbol()->Declaration);
    if (!Variable) {
      const Step *Origin = Flow.originOf(Base);
      return Origin && !Body[Flow.idOf(*Origin)];
    }
    return !llvm::is_contained(Named, Variable) &&
           !isDeclaredIn(Shape.Body, Variable, Syntax) &&
           llvm::any_of(llvm::seq_inclusive<size_t>(0, Work.Calls.size()),
                        [&](size_t Depth) {
                          return Variable->getDeclContext() ==
                                 Work.functionAt(Depth);
                        });
  };
  for (StepId Id : Body.set_bits())
    for (MemoryRange Place : Flow[Id].Targets)
      if (llvm::any_of(localsAt(Place.Address), Outlives))
        return Flow[Id].siteAt(Work.Calls.size());
  return nullptr;
}

} // namespace

llvm::Expected<Reductions> findReductions(const Sweep &Work,
                                          const SweepSyntax &Shape,
                                          const FunctionSyntax &Syntax) {
  llvm::SmallMapVector<const VarDecl *, const Stmt *, 4> Carried;
  for (const Stmt *Statement : Shape.Body)
    forEachNode<DeclRefExpr>(Statement, [&](const DeclRefExpr *Name) {
      const VarDecl *Variable = variableOf(Name);
      if (Variable && Variable->hasLocalStorage() &&
          Syntax.useOf(Name) != Use::Read &&
          !isDeclaredIn(Shape.Body, Variable, Syntax))
        Carried.insert({Variable, Name});
    });

  Reductions Found;
  for (auto [Variable, Change] : Carried) {
    if (Variable == Shape.Index || isTemporary(Variable, Shape, Syntax))
      continue;
    std::optional<Reduction> Part =
        Shape.Loop && !Variable->getType()->isReferenceType() &&
                !Variable->getType()->isBooleanType() &&
                !hasAlias(Variable, Syntax)
            ? asReduction(*Variable, Shape.Body, Syntax)
            : std::nullopt;
    if (!Part)
      return refuse(Change, "'" + Variable->getName() +
                                "' would carry a value from one element to "
                                "another thread's");
    // In another build it may be of a floating-point type.
    Builds Switches(Variable->getASTContext(), Variable->getLocation());
    Part->Rounds |= !isMinOrMax(Part->Operation) &&
                    (Switches.maySwitch(Variable->getType()) ||
                     Switches.maySwitch(Variable->getTypeSpecStartLoc()));
    Found.push_back(*Part);
  }
  for (const Access *Operand : Work.Operands) {
    if (Operand->Kind != AccessKind::Store || !Work.isOwnSlot(*Operand))
      continue;
    const std::optional<Reduction> Part =
        asSlotReduction(*Operand, Work, Shape, Syntax);
    if (!Part)
      return refuse(Work.siteOf(*Operand),
                    "this store is not to the element's own position");
    Found.push_back(*Part);
  }
  if (const Stmt *Store =
          findHiddenState(Work, Shape, Syntax, llvm::to_vector(Carried.keys())))
    return refuse(Store, "what this changes would carry a value from one "
                         "element to another thread's");
  if (!Found.empty())
    if (Error Failure = checkResultsAreShared(Work))
      return std::move(Failure);
  for (const Reduction &Part : Found)
    if (Error Failure = checkCombined(Part, Work))
      return std::move(Failure);
  return Found;
}

} // namespace cudatidy
