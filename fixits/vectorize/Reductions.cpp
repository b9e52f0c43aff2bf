#include "analysis/idiom/Effects.h"
#include "fixits/vectorize/ReductionUses.h"
#include "clang/AST/ASTContext.h"
#include "llvm/ADT/MapVector.h"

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
                           const VarDecl &Variable) {
  bool Exact =
      Variable.getType()->isIntegerType() && Value->getType()->isIntegerType();
  bool Rounds = Variable.getType()->isRealFloatingType();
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
      return foldOf(Binary->getOpcode(), Binary->getRHS(), Variable);
    return variableOf(Binary->getRHS()) == &Variable &&
                   Binary->getOpcode() != BO_Sub
               ? foldOf(Binary->getOpcode(), Binary->getLHS(), Variable)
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
               ? foldOf(BO_Add, Unary->getSubExpr(), Variable)
               : std::nullopt;
  const auto *Set = dyn_cast<BinaryOperator>(Node);
  if (!Set || !Set->isAssignmentOp() || variableOf(Set->getLHS()) != &Variable)
    return std::nullopt;
  if (!Set->isCompoundAssignmentOp())
    return foldOfValue(Set->getRHS(), Variable);
  return foldOf(BinaryOperator::getOpForCompoundAssignment(Set->getOpcode()),
                Set->getRHS(), Variable);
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

/// Whether each element sets \p Variable before it reads it, as with the
/// temporaries that C declares at the top of a function.
bool isTemporary(const VarDecl *Variable, const SweepSyntax &Shape,
                 const FunctionSyntax &Syntax) {
  const auto *Set = dyn_cast<BinaryOperator>(
      *llvm::find_if(Shape.Body, [&](const Stmt *Statement) {
        return findMention(Statement, Variable);
      }));
  return Set && Set->getOpcode() == BO_Assign &&
         variableOf(Set->getLHS()) == Variable &&
         !findMention(Set->getRHS(), Variable) &&
         isOnlyInBody(Variable, Shape, Syntax);
}

/// Whether \p Statement hands something to other threads.
bool shares(const Stmt *Statement, const Sweep &Work,
            const FunctionSyntax &Syntax) {
  Effects Found(*Work.Kernel, Statement);
  return Found.where(EffectKind::Barrier) ||
         Found.where(EffectKind::WarpOperation) ||
         Found.where(EffectKind::Atomic) ||
         llvm::any_of(Work.Kernel->Accesses, [&](const Access &Place) {
           return Place.Kind == AccessKind::Store &&
                  llvm::is_contained({Storage::Shared, Storage::DynamicShared},
                                     storageOf(Place)) &&
                  Syntax.encloses(Statement, Work.siteOf(Place));
         });
}

/// Whether what follows \p Place, in the function \p Depth calls deep, next
/// uses \p Variable to combine it with the other threads' parts.
bool isCombinedAfter(const Stmt *Place, const VarDecl *Variable, size_t Depth,
                     const Sweep &Work) {
  FunctionSyntax Syntax(*Work.functionAt(Depth));
  Statements Block = statementsOf(Syntax.parent(Place));
  auto *Next = std::find_if(
      llvm::find(Block, Place), Block.end(), [&](const Stmt *Later) {
        return Later != Place && findMention(Later, Variable);
      });
  if (Next == Block.end()) {
    // The loop may be one of two branches.
    const Stmt *Outer = Syntax.parent(Place);
    return isa_and_nonnull<CompoundStmt, IfStmt>(Outer) &&
           Syntax.parent(Outer) &&
           isCombinedAfter(Outer, Variable, Depth, Work);
  }
  if (shares(*Next, Work, Syntax))
    return true;
  const auto *Return = dyn_cast<ReturnStmt>(*Next);
  if (!Return || Depth == 0 || variableOf(Return->getRetValue()) != Variable)
    return false;

  FunctionSyntax Caller(*Work.functionAt(Depth - 1));
  const Stmt *User = Work.Calls[Depth - 1];
  do
    User = Caller.parent(User);
  while (isa<ParenExpr, ImplicitCastExpr, FullExpr>(User));
  if (const auto *Declaration = dyn_cast<DeclStmt>(User))
    return Declaration->isSingleDecl() &&
           isCombinedAfter(User, cast<VarDecl>(Declaration->getSingleDecl()),
                           Depth - 1, Work);
  return isa<CallExpr>(User) && shares(User, Work, Caller);
}

/// Each thread's part changes, and only the whole stays the same.
Error checkCombined(const Reduction &Part, const Sweep &Work,
                    const SweepSyntax &Shape) {
  if (isCombinedAfter(Shape.Replaced.front(), Part.Variable, Work.Calls.size(),
                      Work) &&
      !findMisuse(Part, Work))
    return Error::success();
  return refuse(Part.Update, "each thread's part of '" +
                                 Part.Variable->getName() +
                                 "' would change, and the threads are not seen "
                                 "to combine them");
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

} // namespace

llvm::Expected<Reductions> findReductions(const Sweep &Work,
                                          const SweepSyntax &Shape,
                                          const FunctionSyntax &Syntax) {
  llvm::SmallMapVector<const VarDecl *, const Stmt *, 4> Carried;
  for (const Stmt *Statement : Shape.Body)
    forEachNode<DeclRefExpr>(Statement, [&](const DeclRefExpr *Name) {
      const VarDecl *Variable = variableOf(Name);
      const Stmt *Declaration = Syntax.declaration(Variable);
      if (Variable && Variable->hasLocalStorage() &&
          Syntax.useOf(Name) != Use::Read &&
          !(Declaration && llvm::any_of(Shape.Body, [&](const Stmt *Outer) {
              return Syntax.encloses(Outer, Declaration);
            })))
        Carried.insert({Variable, Name});
    });

  Reductions Found;
  for (auto [Variable, Change] : Carried) {
    if (isTemporary(Variable, Shape, Syntax))
      continue;
    std::optional<Reduction> Part =
        Shape.Loop && !Variable->getType()->isReferenceType() &&
                !Variable->getType()->isBooleanType()
            ? asReduction(*Variable, Shape.Body, Syntax)
            : std::nullopt;
    if (!Part)
      return refuse(Change, "'" + Variable->getName() +
                                "' would carry a value from one element to "
                                "another thread's");
    if (Error Failure = checkCombined(*Part, Work, Shape))
      return std::move(Failure);
    Found.push_back(*Part);
  }
  if (!Found.empty())
    if (Error Failure = checkResultsAreShared(Work))
      return std::move(Failure);
  return Found;
}

} // namespace cudatidy
