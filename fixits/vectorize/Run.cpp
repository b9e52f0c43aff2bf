// Neighbouring accesses that are written out: `x[i]`, `x[i + 1]`, ...
//
// The statements that hold such a *run* become a lambda of pointers to its
// first elements. The helper calls it with packs if the run is whole and
// aligned, and otherwise with the arrays themselves. No work moves between
// threads.

#include "fixits/vectorize/Draft.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"
#include <map>

using namespace clang;
using llvm::Error;

namespace cudatidy {

static bool declaresNameIn(const Stmt *Statement, const Stmt *User) {
  const auto *Declaration = dyn_cast<DeclStmt>(Statement);
  return Declaration &&
         llvm::any_of(Declaration->decls(), [&](const Decl *Declared) {
           const auto *Variable = dyn_cast<VarDecl>(Declared);
           return !Variable || findMention(User, Variable);
         });
}

llvm::Expected<SweepSyntax> readRun(const Sweep &Work,
                                    const FunctionSyntax &Syntax) {
  Statements Sites;
  for (const Stream &Array : Work.Streams)
    for (const Access *Place : Array.Accesses)
      Sites.push_back(Place->Expression);
  auto HoldsAll = [&](const Stmt *Outer) {
    return llvm::all_of(
        Sites, [&](const Stmt *Site) { return Syntax.encloses(Outer, Site); });
  };
  const Stmt *Block = Sites.front();
  while (Block && !(isa<CompoundStmt>(Block) && HoldsAll(Block)))
    Block = Syntax.parent(Block);
  if (!Block)
    return refuse(Sites.front(), "the accesses are not in one block");

  SweepSyntax Shape{Work.Kernel};
  size_t Length = 0;
  for (const Stmt *Next : Block->children()) {
    bool HasSite = llvm::any_of(
        Sites, [&](const Stmt *Site) { return Syntax.encloses(Next, Site); });
    if (!HasSite && Shape.Body.empty())
      continue;
    // What the lambda declares is not seen after it, and what follows a
    // `return` must be skipped by it.
    bool Belongs =
        HasSite || llvm::any_of(ArrayRef(Shape.Body), [&](const Stmt *Earlier) {
          return declaresNameIn(Earlier, Next) ||
                 findNode(Earlier, llvm::IsaPred<ReturnStmt>);
        });
    Shape.Body.push_back(Next);
    Length = Belongs ? Shape.Body.size() : Length;
  }
  Shape.Body.truncate(Length);
  Shape.Replaced = Shape.Body;
  return Shape;
}

namespace {

/// Finds the tests under which every element of a run is accessed.
class WholeRun {
public:
  WholeRun(Plan &Rewrite, const FunctionSyntax &Syntax)
      : Rewrite(Rewrite), Shape(Rewrite.Shape), Syntax(Syntax) {}

  Error passExits() {
    const FunctionDecl &Function = Syntax.function();
    for (const Stmt *Statement : Shape.Body) {
      const Stmt *Exit = findNode(Statement, [&](const Stmt *Node) {
        return isa<ReturnStmt>(Node) ||
               (isa<BreakStmt, ContinueStmt>(Node) &&
                !Syntax.encloses(Statement, Syntax.target(Node)));
      });
      if (!Exit)
        continue;
      const auto *If = dyn_cast<IfStmt>(Statement);
      if (!If || !isa<ReturnStmt>(Exit) ||
          !isInvariant(If->getCond(), Shape, Syntax) || If->getElse() ||
          Syntax.parent(If) != Syntax.body() ||
          !Function.getReturnType()->isVoidType())
        return refuse(Exit, "the code may leave here, in the middle of the "
                            "accesses");
      require({If->getCond(), /*Negated=*/true});
    }
    return Error::success();
  }

  Error reachEveryLane(const StreamPlan &Array) {
    std::map<unsigned, Statements> ByLane;
    for (auto [Touches, Lane] : llvm::zip_equal(Array.Touches, Array.Lanes))
      llvm::append_range(ByLane[Lane], Touches);
    for (const auto &[Lane, Touches] : ByLane)
      if (llvm::none_of(Shape.Body, [&](const Stmt *Statement) {
            return reaches(Statement, Touches);
          }))
        return refuse(
            Array.Uses[llvm::find(Array.Lanes, Lane) - Array.Lanes.begin()],
            "this element is not always accessed");
    return Error::success();
  }

private:
  /// Whether \p Node evaluates one of \p Uses, under tests that this requires.
  bool reaches(const Stmt *Node, const Statements &Uses) {
    if (!Node)
      return false;
    if (alwaysEvaluates(Node, [&](const Stmt *Part) {
          return llvm::is_contained(Uses, Part);
        }))
      return true;
    if (auto [Test, Then] = branchesOf(Node); Test) {
      if (!isInvariant(Test, Shape, Syntax) || !reaches(Then, Uses))
        return false;
      require({Test});
      return true;
    }
    const auto *Binary = dyn_cast<BinaryOperator>(Node);
    return isa<CompoundStmt, DeclStmt, Expr>(Node) &&
           !isa<LambdaExpr, UnaryExprOrTypeTraitExpr>(Node) &&
           !(Binary && Binary->isLogicalOp()) &&
           llvm::any_of(Node->children(),
                        [&](const Stmt *Part) { return reaches(Part, Uses); });
  }

  /// Whether \p Weak holds whenever \p Strong does, as `i < n` after
  /// `i + 3 < n`. That does not follow where a sum may wrap around.
  bool implies(Addend Strong, Addend Weak) const {
    auto MayWrap = [&](const Stmt *Node) {
      const auto *Cast = dyn_cast<CastExpr>(Node);
      return Cast && (Cast->getCastKind() == CK_IntegralCast ||
                      Cast->getType()->isUnsignedIntegerType());
    };
    auto Excess = [&](Addend Test) {
      Term Value = findNode(Test.Value, MayWrap)
                       ? Term()
                       : valueOf(*Rewrite.Work->Kernel, Test.Value);
      Value = Value && Test.Negated ? logicalNot(Value) : Value;
      return Value && Value.kind() == TermKind::IsNegative
                 ? Value.operands().front()
                 : Term();
    };
    return Strong.Value == Weak.Value ||
           (Excess(Strong) && Excess(Weak) &&
            (Excess(Strong) - Excess(Weak)).constant() >= 0);
  }

  void require(Addend Test) {
    Addends &Tests = Rewrite.WholeIf;
    if (llvm::any_of(Tests, [&](Addend Known) { return implies(Known, Test); }))
      return;
    llvm::erase_if(Tests, [&](Addend Known) { return implies(Test, Known); });
    Tests.push_back(Test);
  }

  Plan &Rewrite;
  const SweepSyntax &Shape;
  const FunctionSyntax &Syntax;
};

} // namespace

Error planWholeRun(Draft &Rewrite) {
  if (!Rewrite.isRun())
    return Error::success();
  WholeRun Finder(Rewrite, Rewrite.Syntax);
  if (Error Failure = Finder.passExits())
    return Failure;
  for (const StreamPlan &Array : Rewrite.Streams)
    if (Error Failure = Finder.reachEveryLane(Array))
      return Failure;
  return Error::success();
}

} // namespace cudatidy
