#include "analysis/shape/Effects.h"
#include "fixits/vectorize/Legality.h"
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

/// Reads the right side of `v = v + x` or `v = max(v, x)`.
std::optional<Fold> foldOfValue(const Expr *Value, const VarDecl &Variable) {
  if (!ASTContext::hasSameUnqualifiedType(
          Value->IgnoreParenImpCasts()->getType(), Variable.getType()))
    return std::nullopt;
  Value = Value->IgnoreParenImpCasts();
  if (const auto *Binary = dyn_cast<BinaryOperator>(Value))
    return variableOf(Binary->getLHS()) == &Variable
               ? foldOf(Binary->getOpcode(), Binary->getRHS(), Variable)
               : std::nullopt;
  StringRef Name = libraryCallee(Value);
  if (!llvm::is_contained({"min", "max", "fmin", "fmax", "fminf", "fmaxf"},
                          Name))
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
  Reduction Found{&Variable, nullptr, false};
  StringRef Operation;
  Statements Updates;
  auto IsOtherUse = [&](const Stmt *Node) {
    std::optional<Fold> Step = foldAt(Node, Variable);
    if (Step && !isa<Expr>(Syntax.parent(Node)) &&
        (Operation.empty() || Operation == Step->Operation) &&
        (isa<UnaryOperator>(Node) || !findMention(Step->Value, &Variable))) {
      Operation = Step->Operation;
      Found = {&Variable, Node, Found.Rounds || Step->Rounds};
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

/// Whether \p Statement hands something to other threads.
bool shares(const Stmt *Statement, const Sweep &Work,
            const FunctionSyntax &Syntax) {
  Effects Found(Statement);
  return Found.where(Effect::Barrier) || Found.where(Effect::WarpOperation) ||
         Found.where(Effect::Atomic) ||
         llvm::any_of(Work.Kernel->Accesses, [&](const Access &Place) {
           return Place.Kind == AccessKind::Store &&
                  llvm::is_contained({Storage::Shared, Storage::DynamicShared},
                                     storageOf(Place)) &&
                  Syntax.encloses(Statement, outermostSite(Place));
         });
}

/// Each thread's part changes, and only the whole stays the same.
Error checkCombined(const Reduction &Part, const Sweep &Work,
                    const Outline &Shape, const FunctionSyntax &Syntax) {
  const Stmt *Loop = Shape.Replaced.front();
  Statements Block = statementsOf(Syntax.parent(Loop));
  const auto *Next = std::find_if(
      llvm::find(Block, Loop), Block.end(), [&](const Stmt *Later) {
        return Later != Loop && findMention(Later, Part.Variable);
      });
  if (Next != Block.end() && shares(*Next, Work, Syntax))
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
    return refuse(outermostSite(Place),
                  "this stores a partial result, which would change");
  }
  return Error::success();
}

} // namespace

llvm::Expected<Reductions> findReductions(const Sweep &Work,
                                          const Outline &Shape,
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
    std::optional<Reduction> Part =
        Shape.Loop && !Variable->getType()->isReferenceType() &&
                !Variable->getType()->isBooleanType()
            ? asReduction(*Variable, Shape.Body, Syntax)
            : std::nullopt;
    if (!Part)
      return refuse(Change, "'" + Variable->getName() +
                                "' would carry a value from one element to "
                                "another thread's");
    if (Error Failure = checkCombined(*Part, Work, Shape, Syntax))
      return std::move(Failure);
    Found.push_back(*Part);
  }
  if (!Found.empty())
    if (Error Failure = checkResultsAreShared(Work))
      return std::move(Failure);
  return Found;
}

} // namespace cudatidy
