// A loop that was unrolled by hand, and the plain loop that takes what it
// leaves.
//
// The helper is given the plain loop's body for all elements, and both loops
// stay for the cases in which it cannot take packs. So the unrolled loop must
// be that same body, for several elements in turn. It may fetch them all first,
// which changes nothing where the arrays are apart or the very same.

#include "fixits/vectorize/Draft.h"

#include "analysis/cost/Instructions.h"
#include "analysis/domain/Substitution.h"
#include "fixits/plan/OtherBuilds.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"

using namespace clang;

namespace cudatidy {

namespace {

/// Compares the unrolled loop's work on one element with that of the sweep.
class Rerolling {
public:
  explicit Rerolling(Draft &Rewrite)
      : Work(*Rewrite.Work), Shape(Rewrite.Shape), Syntax(Rewrite.Syntax),
        Context(Rewrite.Unit.context()) {}

  /// The first part of the unrolled loop that is not seen to match, or null.
  const Stmt *findMismatch() {
    const auto *Outer = dyn_cast<ForStmt>(Work.Unrolled->Statement);
    const auto *Step =
        Outer ? dyn_cast_or_null<CompoundAssignOperator>(Outer->getInc())
              : nullptr;
    if (!Step || Outer->getInit() || Outer->getConditionVariable() ||
        !Outer->getCond() || !isPure(Outer->getCond(), Shape, Syntax) ||
        variableOf(Step->getLHS()) != Shape.Index ||
        !isInvariant(Step->getRHS(), Shape, Syntax) || !staysBelowEnd())
      return Work.Unrolled->Statement;
    for (const Stmt *Statement : statementsOf(Outer->getBody()))
      if (!readPass(Statement))
        return Statement;
    const Expr *Own = nullptr;
    for (const Stmt *Statement : Shape.Body) {
      if (Own)
        return Statement;
      if (readsElements(Statement, Copies))
        continue;
      Own = dyn_cast<Expr>(Statement);
      if (!Own)
        return Statement;
    }
    return Own && Unrolled && areSame(Unrolled, Own) ? nullptr
           : Unrolled                                ? Unrolled
                                                     : Work.Unrolled->Statement;
  }

private:
  using Values = llvm::DenseMap<const VarDecl *, const Expr *>;

  /// Whether each round of the unrolled loop has all its elements.
  bool staysBelowEnd() const {
    if (!Work.Length)
      return false;
    const Term Size = Work.Threads.Size, Round = Size * Work.UnrolledBy;
    // An unsigned `n - n % round` does not wrap around.
    Substitution NoWrap;
    if (const Term Wraps = less(Work.Length, floorMod(Work.Length, Round));
        !Wraps.constant() && Work.Length.lowest() >= 0)
      NoWrap.bind(Wraps, Size.pool().truth(false));
    const Term Test = NoWrap(Work.Unrolled->Continues);
    if (Test.kind() != TermKind::IsNegative)
      return false;
    const Term Limit = Work.Threads.Rank + Work.Unrolled->Counter * Round -
                       Test.operands().front();
    const Term Spare = Work.Length - Limit - (Round - Size);
    return Spare.lowest() >= 0 || (Spare - Size + 1).lowest() >= 0 ||
           Limit == Work.Length - floorMod(Work.Length, Round) ||
           Limit == floorDiv(Work.Length, Round) * Round;
  }

  /// Whether \p Value is an element of a stream, at most converted.
  static bool isElement(const Expr *Value) {
    return isa<ArraySubscriptExpr>(withoutCopies(Value)->IgnoreParenCasts());
  }

  /// Takes variables that only hold elements.
  bool readsElements(const Stmt *Statement, Values &Into) const {
    const auto *Declaration = dyn_cast<DeclStmt>(Statement);
    return Declaration &&
           llvm::all_of(Declaration->decls(), [&](const Decl *Declared) {
             const auto *Variable = dyn_cast<VarDecl>(Declared);
             if (!isPrivate(Variable) ||
                 Variable->getType()->isReferenceType() ||
                 !Variable->hasInit() ||
                 Syntax.findChange(Syntax.body(), Variable))
               return false;
             Into[Variable] = Variable->getInit();
             return isElement(Variable->getInit()) ||
                    isPureDeclaration(Statement, Shape, Syntax);
           });
  }

  /// Reads an array for the elements of a round, or one pass over them.
  bool readPass(const Stmt *Statement) {
    if (const auto *Declaration = dyn_cast<DeclStmt>(Statement))
      return llvm::all_of(Declaration->decls(), [](const Decl *Declared) {
        const auto *Array = dyn_cast<VarDecl>(Declared);
        return isPrivate(Array) && Array->getType()->isConstantArrayType() &&
               !Array->getType().isDestructedType() &&
               (!Array->hasInit() ||
                (isa<CXXConstructExpr>(Array->getInit()) &&
                 cast<CXXConstructExpr>(Array->getInit())->getNumArgs() == 0));
      });
    if (const auto *Hinted = dyn_cast<AttributedStmt>(Statement))
      Statement = Hinted->getSubStmt();
    const auto *Pass = dyn_cast<ForStmt>(Statement);
    if (!Pass || Unrolled || !countsLanes(*Pass))
      return false;
    return llvm::all_of(statementsOf(Pass->getBody()), [&](const Stmt *Part) {
      return !Unrolled && (readsElements(Part, Copies) || holdsElement(Part) ||
                           (Unrolled = dyn_cast<Expr>(Part)));
    });
  }

  /// `for (int k = 0; k < Depth; ++k)`.
  bool countsLanes(const ForStmt &Pass) {
    const auto *Start = dyn_cast_or_null<DeclStmt>(Pass.getInit());
    const auto *Lane = Start && Start->isSingleDecl()
                           ? dyn_cast<VarDecl>(Start->getSingleDecl())
                           : nullptr;
    const auto *Next = dyn_cast_or_null<UnaryOperator>(Pass.getInc());
    const auto *Traced = llvm::find_if(
        llvm::ArrayRef(Work.Kernel->Loops), [&](const Loop &Each) {
          return Each.Statement == &Pass && Each.Calls == Work.Calls;
        });
    if (!Lane || !Lane->hasInit() || !Next || !Next->isIncrementOp() ||
        variableOf(Next->getSubExpr()) != Lane ||
        Syntax.findChange(Pass.getBody(), Lane) ||
        !isPure(Pass.getCond(), Shape, Syntax) ||
        valueOf(*Work.Kernel, Lane->getInit()) !=
            Work.Position.pool().constant(0) ||
        Traced == llvm::ArrayRef(Work.Kernel->Loops).end() ||
        constantTrips(*Traced) != Work.UnrolledBy)
      return false;
    Lanes.insert(Lane);
    return true;
  }

  /// The array, if \p Value is `held[k]` for one that the unrolled loop
  /// declares.
  const VarDecl *heldIn(const Expr *Value) const {
    const auto *Element =
        dyn_cast<ArraySubscriptExpr>(Value->IgnoreParenImpCasts());
    const VarDecl *Array = Element ? variableOf(Element->getBase()) : nullptr;
    return Array && Array->getType()->isConstantArrayType() &&
                   Lanes.contains(variableOf(Element->getIdx())) &&
                   isInside(Shape.Unrolled, Syntax.declaration(Array), Syntax)
               ? Array
               : nullptr;
  }

  /// `held[k] = in[...]`.
  bool holdsElement(const Stmt *Statement) {
    const auto *Set = dyn_cast<BinaryOperator>(Statement);
    const auto *Call = dyn_cast<CXXOperatorCallExpr>(Statement);
    const bool IsCopy = Call && Call->getOperator() == OO_Equal &&
                        Call->getDirectCallee() &&
                        Call->getDirectCallee()->isTrivial();
    if (!IsCopy && !(Set && Set->getOpcode() == BO_Assign))
      return false;
    const VarDecl *Array = heldIn(Set ? Set->getLHS() : Call->getArg(0));
    const Expr *Value = Set ? Set->getRHS() : Call->getArg(1);
    return Array && isElement(Value) && Held.try_emplace(Array, Value).second;
  }

  static const Expr *withoutCopies(const Expr *Value) {
    while (true) {
      Value = Value->IgnoreParens();
      const auto *Cast = dyn_cast<ImplicitCastExpr>(Value);
      const auto *Made = dyn_cast<CXXConstructExpr>(Value);
      if (Cast &&
          llvm::is_contained({CK_LValueToRValue, CK_NoOp}, Cast->getCastKind()))
        Value = Cast->getSubExpr();
      else if (Made && Made->getConstructor()->isCopyOrMoveConstructor() &&
               Made->getConstructor()->isTrivial())
        Value = Made->getArg(0);
      else if (isa<FullExpr, MaterializeTemporaryExpr>(Value))
        Value = cast<Expr>(*Value->child_begin());
      else
        return Value;
    }
  }

  /// What \p Value is, if it only names a copy. One that may change is none.
  const Expr *resolved(const Expr *Value) const {
    Value = withoutCopies(Value);
    const Expr *Source =
        isa<DeclRefExpr>(Value) ? Copies.lookup(variableOf(Value))
        : isa<ArraySubscriptExpr>(Value) && Syntax.useOf(Value) == Use::Read
            ? Held.lookup(heldIn(Value))
            : nullptr;
    return Source ? resolved(Source) : Value;
  }

  /// `k * step`.
  bool isLaneOffset(const Expr *Value) const {
    const auto *Product =
        dyn_cast<BinaryOperator>(Value->IgnoreParenImpCasts());
    auto Fits = [&](const Expr *Lane, const Expr *Step) {
      return Lanes.contains(variableOf(Lane)) &&
             isSameExpression(Step, Shape.Step, Context);
    };
    return Product && Product->getOpcode() == BO_Mul &&
           (Fits(Product->getLHS(), Product->getRHS()) ||
            Fits(Product->getRHS(), Product->getLHS()));
  }

  /// Whether \p Theirs is \p Own with the lane's offset added to each index.
  /// With
  /// \p IsOffset, that has been done.
  bool areSame(const Expr *Theirs, const Expr *Own,
               bool IsOffset = false) const {
    Theirs = resolved(Theirs);
    Own = resolved(Own);
    // The offset may give an index another type, but not another value.
    if (const auto *Element = dyn_cast<ArraySubscriptExpr>(Own)) {
      const auto *Other = dyn_cast<ArraySubscriptExpr>(Theirs);
      return Other && areSame(Other->getBase(), Element->getBase(), IsOffset) &&
             areSameIndex(Other->getIdx(), Element->getIdx(), IsOffset);
    }
    if (Theirs->getStmtClass() != Own->getStmtClass() ||
        !ASTContext::hasSameUnqualifiedType(Theirs->getType(), Own->getType()))
      return false;
    if (isa<DeclRefExpr>(Own) && variableOf(Own) == Shape.Index)
      return IsOffset && variableOf(Theirs) == Shape.Index;
    if (Own->children().empty() || isa<PseudoObjectExpr>(Own))
      return isSameExpression(Theirs, Own, Context);
    if (operationOf(Theirs) != operationOf(Own) || !operationOf(Own) ||
        llvm::range_size(Theirs->children()) !=
            llvm::range_size(Own->children()))
      return false;
    return llvm::all_of(llvm::zip_equal(Theirs->children(), Own->children()),
                        [&](const auto &Pair) {
                          return areSame(cast<Expr>(std::get<0>(Pair)),
                                         cast<Expr>(std::get<1>(Pair)),
                                         IsOffset);
                        });
  }

  bool areSameIndex(const Expr *Theirs, const Expr *Own, bool IsOffset) const {
    auto Bare = [&](const Expr *Index) {
      return resolved(Index->IgnoreParenImpCasts())->IgnoreParenImpCasts();
    };
    const auto *Sum = dyn_cast<BinaryOperator>(Bare(Theirs));
    if (!IsOffset && Sum && Sum->getOpcode() == BO_Add &&
        splitOffIndex(Bare(Own), Shape, Syntax))
      for (const auto &[Offset, Rest] :
           {std::pair(Sum->getRHS(), Sum->getLHS()),
            std::pair(Sum->getLHS(), Sum->getRHS())})
        if (isLaneOffset(Offset))
          return areSame(Bare(Rest), Bare(Own), true);
    return areSame(Theirs, Own, IsOffset);
  }

  /// What tells \p Node from others of its class with the same children.
  static std::optional<std::pair<int, const Decl *>>
  operationOf(const Expr *Node) {
    if (const auto *Binary = dyn_cast<BinaryOperator>(Node))
      return {{Binary->getOpcode(), nullptr}};
    if (const auto *Unary = dyn_cast<UnaryOperator>(Node))
      return {{Unary->getOpcode(), nullptr}};
    if (const auto *Cast = dyn_cast<CastExpr>(Node))
      return {{Cast->getCastKind(), nullptr}};
    if (const auto *Member = dyn_cast<MemberExpr>(Node))
      return {{0, Member->getMemberDecl()}};
    if (const auto *Made = dyn_cast<CXXConstructExpr>(Node))
      return {{0, Made->getConstructor()}};
    if (isa<CallExpr, ConditionalOperator, SubstNonTypeTemplateParmExpr>(Node))
      return {{0, nullptr}};
    return std::nullopt;
  }

  const Sweep &Work;
  const SweepSyntax &Shape;
  const FunctionSyntax &Syntax;
  const ASTContext &Context;
  llvm::SmallPtrSet<const VarDecl *, 2> Lanes;
  /// What the variables and the arrays of both loops hold.
  Values Copies, Held;
  /// The one statement of the unrolled loop that does more than fetch.
  const Expr *Unrolled = nullptr;
};

} // namespace

llvm::Error checkUnrolled(Draft &Rewrite) {
  const SweepSyntax &Shape = Rewrite.Shape;
  if (!Shape.Unrolled)
    return llvm::Error::success();
  if (!Rewrite.Barriers.empty() || !Shape.Hoisted.empty())
    return refuse(Shape.Loop, "a barrier or a declaration would have to stand "
                              "between this loop and the unrolled one");
  const Stmt *Mismatch = Rerolling(Rewrite).findMismatch();
  const Span Both{Rewrite.Source.statementSpan(Shape.Unrolled).Begin,
                  Rewrite.Source.span(Shape.Loop).Begin};
  if (!Mismatch && Rewrite.Source.findDirective(Both).isValid())
    Mismatch = Shape.Unrolled;
  if (Mismatch)
    return refuse(Mismatch, "the unrolled loop is not seen to do the same as "
                            "the one that takes the rest");
  return checkNoHiddenWork(Shape.Unrolled, *Rewrite.Work->Kernel->Function, {});
}

} // namespace cudatidy
