#include "fixits/vectorize/SweepSyntax.h"

#include "analysis/idiom/Effects.h"
#include "clang/AST/ASTContext.h"

using namespace clang;
using llvm::Error;

namespace cudatidy {
namespace {

using Operands = SmallVector<const Expr *, 4>;

/// The operands of a chain of \p Operator.
void flatten(const Expr *Chain, BinaryOperatorKind Operator, Operands &Parts) {
  const auto *Binary = dyn_cast<BinaryOperator>(Chain->IgnoreParenImpCasts());
  if (!Binary || Binary->getOpcode() != Operator)
    return Parts.push_back(Chain);
  flatten(Binary->getLHS(), Operator, Parts);
  flatten(Binary->getRHS(), Operator, Parts);
}

/// The jump that is all that \p If does, or null.
const Stmt *soleJump(const IfStmt &If) {
  Statements Then = statementsOf(If.getThen());
  return !If.getElse() && Then.size() == 1 &&
                 isa<ReturnStmt, BreakStmt, ContinueStmt>(Then.front())
             ? Then.front()
             : nullptr;
}

bool declaresNamesake(const DeclStmt &Declaration, const NamedDecl &Named) {
  return llvm::any_of(Declaration.decls(), [&](const Decl *Other) {
    return Other != &Named && isa<NamedDecl>(Other) &&
           cast<NamedDecl>(Other)->getDeclName() == Named.getDeclName();
  });
}

class SweepReader {
public:
  SweepReader(const Sweep &Work, const FunctionSyntax &Syntax)
      : Shape{Work.Kernel, Work.Threads.Rank}, Work(Work), Syntax(Syntax) {}

  SweepSyntax Shape;

  /// \p Declaration, a statement of the function's own block, sets \p Index.
  Error readKernel(const VarDecl &Index, const Stmt *Declaration) {
    Shape.Index = &Index;
    Statements All = statementsOf(Syntax.body());
    Shape.Replaced = fromFirstMention(
        ArrayRef(std::next(llvm::find(All, Declaration)), All.end()));
    if (Shape.Replaced.empty())
      return refuse(Index.getLocation(), "the accesses do not use this index");
    if (valueOf(*Work.Kernel, Index.getInit()) != Work.Threads.Rank)
      if (Error Failure = readOrigin())
        return Failure;
    divide(Shape.Replaced);
    if (Error Failure = readPeeling())
      return Failure;
    if (Work.Length && !Shape.End)
      return refuse(Shape.Replaced.front(),
                    "the work is not all under one test 'index < length'");
    return Error::success();
  }

  Error readLoop() {
    Shape.Loop = Work.Iteration->Statement;
    const Stmt *Outer = Syntax.parent(Shape.Loop);
    Shape.Replaced = {isa<AttributedStmt>(Outer) ? Outer : Shape.Loop};
    Statements Body = statementsOf(loopBody(Shape.Loop));
    if (!readHeader(Body))
      return refuse(Shape.Loop, "the loop is not of the form 'for (i = first; "
                                "i < end; i += step)'");
    for (const Stmt *Statement : Body)
      if (const Stmt *Change = Syntax.findChange(Statement, Shape.Index))
        return refuse(Change, "the index changes here");
    if (Work.Unrolled)
      if (Error Failure = readUnrolled())
        return Failure;
    if (Error Failure = readFirst())
      return Failure;
    Shape.StopsEarly = Shape.Early.has_value();
    divide(Body);
    if (Work.Kind == SweepKind::Serial && !Shape.Early)
      findInnerTest();
    if (Shape.CountsTiles && !Shape.Guard && !addsOnlyUnderMask())
      return refuse(Shape.Loop, "the work on a tile is not all under one test "
                                "'tile + thread < length'");
    return Error::success();
  }

private:
  Error readUnrolled() {
    Shape.Unrolled = Work.Unrolled->Statement;
    if (isa<AttributedStmt>(Syntax.parent(Shape.Unrolled)))
      Shape.Unrolled = Syntax.parent(Shape.Unrolled);
    const Statements Block =
        statementsOf(Syntax.parent(Shape.Replaced.front()));
    const auto *Own = llvm::find(Block, Shape.Replaced.front());
    if (Shape.First || Own == Block.begin() || Own == Block.end() ||
        *std::prev(Own) != Shape.Unrolled)
      return refuse(
          Shape.Loop,
          "this loop does not go straight on where the unrolled one stops");
    return Error::success();
  }

  /// Takes \p Test if it asks whether the element of a tile is below the End.
  bool takeMask(const Expr *Test, bool Leaves) {
    const std::optional<Cutoff> Mask = asCutoff(Test, Leaves);
    auto IsUnsigned = [](const Cutoff &Bound) {
      return Bound.Test->getLHS()->getType()->isUnsignedIntegerType();
    };
    if (!Mask || !Mask->Offset.empty() || Mask->Inclusive || Mask->Scale ||
        Shape.End->Inclusive ||
        (IsUnsigned(*Shape.End) && !IsUnsigned(*Mask)) ||
        !isSameExpression(Mask->Limit, Shape.End->Limit,
                          Syntax.function().getASTContext()))
      return false;
    Shape.TileRank = Mask->Rank;
    return true;
  }

  /// Whether all that the Body does is like `sum += tile + t < n ? x[...] : 0`.
  bool addsOnlyUnderMask() {
    return llvm::all_of(
               Shape.Body,
               [&](const Stmt *Statement) {
                 if (isPureDeclaration(Statement, Shape, Syntax))
                   return true;
                 const auto *Update =
                     dyn_cast<CompoundAssignOperator>(Statement);
                 const auto *Choice =
                     Update ? dyn_cast<ConditionalOperator>(
                                  Update->getRHS()->IgnoreParenImpCasts())
                            : nullptr;
                 bool AddsOther = true;
                 if (!Choice || Update->getOpcode() != BO_AddAssign ||
                     !takeMask(Choice->getCond(), false) ||
                     !Choice->getFalseExpr()->EvaluateAsBooleanCondition(
                         AddsOther, Syntax.function().getASTContext()))
                   return false;
                 Shape.InnerTest = Choice->getCond();
                 return !AddsOther;
               }) &&
           Shape.TileRank;
  }

  /// The Body may take the index apart, by statements such as `i /= cols`.
  Error readPeeling() {
    Statements Peels;
    for (const Stmt *Statement : Shape.Body) {
      if (!Peels.empty())
        Shape.Reindexed.push_back(Statement);
      const auto *Set = dyn_cast<BinaryOperator>(Statement);
      if (Set && Set->isAssignmentOp() &&
          variableOf(Set->getLHS()) == Shape.Index &&
          divisorOfIndex(Set->isCompoundAssignmentOp()
                             ? Set
                             : Set->getRHS()->IgnoreParenImpCasts(),
                         Shape, Syntax))
        Peels.push_back(Set);
    }
    const Stmt *Change = findNode(Syntax.body(), [&](const Stmt *Node) {
      return isa<DeclRefExpr>(Node) && variableOf(Node) == Shape.Index &&
             Syntax.useOf(cast<Expr>(Node)) != Use::Read &&
             !isInside(Peels, Node, Syntax);
    });
    return Change ? refuse(Change, "the index changes here") : Error::success();
  }

  /// Reads `i = offset + rank`.
  Error readOrigin() {
    if (Error Failure = splitFirst(Shape.Index->getInit()))
      return Failure;
    Shape.Rank.clear();
    for (const Addend &Part : Shape.Origin)
      if (!neverChanges(Part.Value))
        return refuse(Part.Value, "this part of the index may change");
    return Error::success();
  }

  /// \p Sequence from the first statement that needs the index. A closing `if`
  /// on something else, such as the row, is entered.
  Statements fromFirstMention(ArrayRef<const Stmt *> Sequence) const {
    Sequence = Sequence.drop_until(
        [&](const Stmt *Next) { return findMention(Next, Shape.Index); });
    const auto *If =
        Sequence.size() == 1 ? dyn_cast<IfStmt>(Sequence.front()) : nullptr;
    if (If && !If->getElse() && !If->getInit() &&
        isa<CompoundStmt>(If->getThen()) &&
        !findMention(If->getCond(), Shape.Index))
      return fromFirstMention(statementsOf(If->getThen()));
    return Statements(Sequence);
  }

  /// Reads `i += step`, `i = i + step` or `++i`.
  bool readIncrement(const Stmt *Increment) {
    if (const auto *Unary = dyn_cast_or_null<UnaryOperator>(Increment)) {
      Shape.Index = variableOf(Unary->getSubExpr());
      return Shape.Index && Unary->isIncrementOp();
    }
    const auto *Binary = dyn_cast_or_null<BinaryOperator>(Increment);
    Shape.Index = Binary ? variableOf(Binary->getLHS()) : nullptr;
    if (!Shape.Index)
      return false;
    Shape.Step = Binary->getRHS();
    if (Binary->getOpcode() == BO_AddAssign)
      return true;
    const auto *Sum =
        dyn_cast<BinaryOperator>(Shape.Step->IgnoreParenImpCasts());
    if (Binary->getOpcode() != BO_Assign || !Sum || Sum->getOpcode() != BO_Add)
      return false;
    Shape.Step = Sum->getRHS();
    return variableOf(Sum->getLHS()) == Shape.Index;
  }

  /// Whether the index is named only in loops that set it first, so that no
  /// value of it outlives its loop.
  bool isOnlyCounter() const {
    auto SetsIndex = [&](const Stmt *Node) {
      const auto *For = dyn_cast<ForStmt>(Node);
      const auto *Set =
          For ? dyn_cast_or_null<BinaryOperator>(For->getInit()) : nullptr;
      return Set && Set->getOpcode() == BO_Assign &&
             variableOf(Set->getLHS()) == Shape.Index &&
             !findMention(Set->getRHS(), Shape.Index);
    };
    return Syntax.declaration(Shape.Index) &&
           !findNode(Syntax.body(), [&](const Stmt *Node) {
             if (variableOf(Node) != Shape.Index)
               return false;
             unsigned Loops = 0;
             for (; Node; Node = Syntax.parent(Node))
               Loops += SetsIndex(Node);
             return Loops != 1;
           });
  }

  bool readInitialisation(const Stmt *Start) {
    const auto *Declaration = dyn_cast_or_null<DeclStmt>(Start);
    if (const auto *Set = dyn_cast_or_null<BinaryOperator>(Start)) {
      Shape.First = Set->getRHS();
      return Set->getOpcode() == BO_Assign &&
             variableOf(Set->getLHS()) == Shape.Index && isOnlyCounter();
    }
    if (!Declaration)
      return !Start;
    Shape.First = Shape.Index->getInit();
    return Declaration->isSingleDecl() && Shape.First &&
           Declaration->getSingleDecl() == Shape.Index;
  }

  /// Takes the increment of a `while` loop off \p Body.
  bool readHeader(Statements &Body) {
    const Expr *Condition = nullptr;
    if (const auto *For = dyn_cast<ForStmt>(Shape.Loop)) {
      if (!readIncrement(For->getInc()) || !readInitialisation(For->getInit()))
        return false;
      Condition = For->getConditionVariable() ? nullptr : For->getCond();
    } else if (const auto *While = dyn_cast<WhileStmt>(Shape.Loop)) {
      if (findNode(While, llvm::IsaPred<ContinueStmt>) || Body.empty() ||
          !readIncrement(Body.pop_back_val()))
        return false;
      Condition = While->getCond();
    }
    if (!Condition || !Shape.Index->getType()->isIntegerType())
      return false;
    if (Shape.Step && (!isInvariant(Shape.Step, Shape, Syntax) ||
                       valueOf(*Work.Kernel, Shape.Step) != expectedStep()))
      return false;
    if (!Shape.Step && Work.Kind != SweepKind::Serial)
      return false;
    Operands Tests;
    flatten(Condition, BO_LAnd, Tests);
    return llvm::all_of(
               Tests,
               [&](const Expr *Test) { return takeBound(Test, false); }) &&
           Shape.End.has_value();
  }

  Term expectedStep() const {
    return Work.Kind == SweepKind::Serial ? Work.Position.pool().constant(1)
                                          : Work.Threads.Size;
  }

  /// An index that the loop does not declare must serve this loop alone.
  Error checkIndexIsPrivate() const {
    const Stmt *Loop = Shape.Replaced.front();
    const Stmt *Declaration = Syntax.declaration(Shape.Index);
    bool Private = Declaration && Shape.Index->hasInit() &&
                   Syntax.parent(Declaration) == Syntax.parent(Loop);
    if (Private)
      for (const Stmt *Other : Syntax.parent(Loop)->children())
        Private &= Other == Loop || Other == Shape.Unrolled ||
                   !findMention(Other, Shape.Index);
    return Private
               ? Error::success()
               : refuse(Shape.Loop, "the index is also used outside the loop");
  }

  Error readFirst() {
    if (!Shape.First)
      if (Error Failure = checkIndexIsPrivate())
        return Failure;
    Term Start = valueOf(*Work.Kernel,
                         Shape.First ? Shape.First : Shape.Index->getInit());
    bool Serial = Work.Kind == SweepKind::Serial;
    if (Shape.First ? !isInvariant(Shape.First, Shape, Syntax)
                    : !Serial && Start != Work.Threads.Rank)
      return refuse(Shape.Loop, "the first index is not a plain offset plus "
                                "the thread's number");
    Shape.CountsTiles = Shape.First && !Serial && Start && Start.is(0) &&
                        !Shape.Early && !Shape.End->Scale;
    if (!Shape.First || Shape.CountsTiles || (Serial && Start && Start.is(0)))
      return Error::success();
    if (Serial || Start == Work.Threads.Rank) {
      (Serial ? Shape.Origin : Shape.Rank).push_back({Shape.First});
      return Error::success();
    }
    return splitFirst(Shape.First);
  }

  /// The parts of \p Sum, where `start` after `start = offset + rank` is two.
  void flattenSum(const Expr *Sum, Operands &Parts) const {
    Operands Outer;
    flatten(Sum, BO_Add, Outer);
    for (const Expr *Part : Outer) {
      const VarDecl *Variable = variableOf(Part);
      Term Value = valueOf(*Work.Kernel, Part);
      if (Variable && Syntax.declaration(Variable) && Variable->hasInit() &&
          Value && Work.Threads.varies(Value) && Value != Work.Threads.Rank &&
          !Work.Threads.varies(Value - Work.Threads.Rank) &&
          neverChanges(Part) && neverChanges(Variable->getInit()) &&
          !hasHiddenName(Variable->getInit()))
        flattenSum(Variable->getInit(), Parts);
      else
        Parts.push_back(Part);
    }
  }

  /// Whether \p Value names something that a local variable may hide elsewhere.
  bool hasHiddenName(const Expr *Value) const {
    bool Hidden = false;
    forEachNode<DeclRefExpr>(Value, [&](const DeclRefExpr *Name) {
      forEachNode<DeclStmt>(Syntax.body(), [&](const DeclStmt *Declaration) {
        Hidden |= declaresNamesake(*Declaration, *Name->getDecl());
      });
    });
    return Hidden;
  }

  bool neverChanges(const Expr *Value) const {
    return isInvariant(Value, Shape, Syntax) &&
           !findNode(Value, [&](const Stmt *Node) {
             return variableOf(Node) &&
                    Syntax.findChange(Syntax.body(), variableOf(Node));
           });
  }

  Error splitFirst(const Expr *First) {
    Operands Parts;
    flattenSum(First, Parts);
    Term Rank = Work.Position.pool().constant(0);
    for (const Expr *Part : Parts) {
      Term Value = valueOf(*Work.Kernel, Part);
      bool InRank = Value && Work.Threads.varies(Value);
      Rank = InRank ? Rank + Value : Rank;
      (InRank ? Shape.Rank : Shape.Origin).push_back({Part});
    }
    if (Rank == Work.Threads.Rank)
      return Error::success();
    return refuse(First, "the first index is not a plain offset plus the "
                         "thread's number");
  }

  /// \p Test as a bound on the index; if it \p Leaves, its opposite.
  std::optional<Cutoff> asCutoff(const Expr *Test, bool Leaves) const {
    const auto *Compare = dyn_cast<BinaryOperator>(Test->IgnoreParenImpCasts());
    if (!Compare || !Compare->isRelationalOp() ||
        !Compare->getLHS()->getType()->isIntegerType())
      return std::nullopt;
    BinaryOperatorKind Kind =
        Leaves ? BinaryOperator::negateComparisonOp(Compare->getOpcode())
               : Compare->getOpcode();
    bool Rises = Kind == BO_LT || Kind == BO_LE;
    const Expr *Low = Rises ? Compare->getLHS() : Compare->getRHS();
    const Expr *High = Rises ? Compare->getRHS() : Compare->getLHS();
    const BinaryOperator *Row = divisionIn(Low, BO_Div);
    std::optional<IndexSum> Sum =
        splitOffIndex(Row ? Row->getLHS() : Low, Shape, Syntax);
    if (!Sum || !isInvariant(High, Shape, Syntax))
      return std::nullopt;
    const QualType Type = Low->IgnoreParenImpCasts()->getType();
    // The helper adds the offset in one type.
    if (Sum->Wraps &&
        (Row || !Sum->Exact.empty() ||
         !ASTContext::hasSameUnqualifiedType(Sum->Wraps->getType(), Type)))
      return std::nullopt;
    return Cutoff{Compare,
                  Sum->Wraps ? Sum->Wrapped : Sum->Exact,
                  Type.getUnqualifiedType(),
                  High->IgnoreParenImpCasts(),
                  Kind == BO_LE || Kind == BO_GE,
                  Row ? Row->getRHS() : nullptr,
                  Sum->Rank};
  }

  /// The quotient or remainder by an invariant that \p Value is, or that a
  /// variable of the body holds in full.
  const BinaryOperator *divisionIn(const Expr *Value,
                                   BinaryOperatorKind Operator) const {
    const auto *Division = dyn_cast<BinaryOperator>(
        definitionOf(Value, Shape, Syntax)->IgnoreParenImpCasts());
    return Division && Division->getOpcode() == Operator &&
                   Syntax.function().getASTContext().getTypeSize(
                       Value->IgnoreParenImpCasts()->getType()) >= 32 &&
                   isInvariant(Division->getRHS(), Shape, Syntax)
               ? Division
               : nullptr;
  }

  /// Whether \p Test asks if `i % cols` is below `cols`.
  bool isIdle(const Expr *Test, bool Leaves) const {
    const auto *Compare = dyn_cast<BinaryOperator>(Test->IgnoreParenImpCasts());
    if (!Compare || Compare->getOpcode() != (Leaves ? BO_GE : BO_LT))
      return false;
    const BinaryOperator *Column = divisionIn(Compare->getLHS(), BO_Rem);
    Term Limit = valueOf(*Work.Kernel, Compare->getRHS());
    return Column && Limit && Limit == valueOf(*Work.Kernel, Column->getRHS());
  }

  bool takeBound(const Expr *Test, bool Leaves) {
    if (Shape.CountsTiles)
      return takeMask(Test, Leaves);
    std::optional<Cutoff> Bound = asCutoff(Test, Leaves);
    if (Bound && !Shape.End && Bound->Offset.empty())
      Shape.End = Bound;
    else if (Bound && !Shape.Early && Work.Kind == SweepKind::Serial &&
             !Bound->Inclusive && !Bound->Scale &&
             absorbsIndex(Bound->SumType, Shape))
      Shape.Early = Bound;
    else
      return false;
    return true;
  }

  /// Finds the test in `v[k] = first + k < n ? x[first + k] : 0`.
  void findInnerTest() {
    for (const Stmt *Statement : Shape.Body)
      forEachNode<Stmt>(Statement, [&](const Stmt *Node) {
        const Expr *Test = branchesOf(Node).first;
        if (Test && !Shape.Early && takeBound(Test, false))
          Shape.InnerTest = Test;
      });
  }

  /// Takes \p Statement as the Guard, if it is one.
  bool takeGuard(const Stmt *Statement, bool IsLast) {
    const auto *If = dyn_cast<IfStmt>(Statement);
    if (!If || Shape.Guard || If->getElse() || If->getInit() ||
        If->getConditionVariable() ||
        (Work.Kind == SweepKind::Strided && !Shape.CountsTiles))
      return false;
    const Stmt *Jump = soleJump(*If);
    if (Jump ? Shape.Loop && isa<ReturnStmt>(Jump) && !loopEndsFunction()
             : !IsLast)
      return false;
    Operands Tests;
    flatten(If->getCond(), Jump ? BO_LOr : BO_LAnd, Tests);
    llvm::erase_if(Tests, [&](const Expr *Test) { return isIdle(Test, Jump); });
    Operands Bounds;
    Operands Others;
    for (const Expr *Test : Tests)
      (!Shape.Loop && isInvariant(Test, Shape, Syntax) ? Others : Bounds)
          .push_back(Test);
    if (Bounds.size() != 1 || !takeBound(Bounds.front(), Jump))
      return false;
    Shape.OtherTests.assign(Others);
    Shape.Guard = If;
    Shape.GuardLeaves = Jump;
    Shape.StopsEarly =
        Shape.Loop && !Shape.CountsTiles && Jump && !isa<ContinueStmt>(Jump);
    return true;
  }

  bool loopEndsFunction() const {
    return statementsOf(Syntax.body()).back() == Shape.Replaced.front();
  }

  /// Moved into an outer block, it must not hide or repeat a name.
  bool hasUniqueName(const VarDecl &Variable) const {
    auto IsNamesake = [&](const NamedDecl *Other) {
      return Other != &Variable &&
             Other->getDeclName() == Variable.getDeclName();
    };
    const Stmt *Block = Syntax.parent(Shape.Replaced.front());
    return llvm::none_of(Syntax.function().parameters(), IsNamesake) &&
           !findNode(Block, [&](const Stmt *Node) {
             if (const auto *Name = dyn_cast<DeclRefExpr>(Node))
               return IsNamesake(Name->getDecl()) &&
                      isInside(Shape.Replaced, Name, Syntax);
             const auto *Declaration = dyn_cast<DeclStmt>(Node);
             return Declaration && Syntax.parent(Node) == Block &&
                    declaresNamesake(*Declaration, Variable);
           });
  }

  /// An address or a count that the streams may be built from.
  bool isInvariantDeclaration(const Stmt *Statement) const {
    return isPureDeclaration(Statement, Shape, Syntax) &&
           llvm::all_of(
               cast<DeclStmt>(Statement)->decls(), [&](const Decl *Declared) {
                 const auto &Variable = *cast<VarDecl>(Declared);
                 return (Variable.getType()->isIntegerType() ||
                         Variable.getType()->isPointerType()) &&
                        Variable.hasInit() &&
                        isInvariant(Variable.getInit(), Shape, Syntax) &&
                        !Syntax.findChange(Syntax.body(), &Variable) &&
                        hasUniqueName(Variable);
               });
  }

  /// What a thread does once: a return that all elements share, or a call such
  /// as `cudaGridDependencySynchronize()`, which must precede the loads.
  bool isPreamble(const Stmt *Statement) const {
    if (const auto *If = dyn_cast<IfStmt>(Statement))
      return soleJump(*If) && !If->getInit() && !If->getConditionVariable() &&
             isInvariant(If->getCond(), Shape, Syntax);
    const auto *Call = dyn_cast<CallExpr>(Statement);
    return Call && Call->getStmtClass() == Stmt::CallExprClass &&
           Call->getNumArgs() == 0 &&
           Effects(*Work.Kernel, Statement).onlyOrdersLaunches();
  }

  /// Deals \p Sequence out to Hoisted, Guard and Body.
  void divide(ArrayRef<const Stmt *> Sequence) {
    for (const Stmt *Statement : Sequence) {
      bool Idle = llvm::all_of(Shape.Body, [&](const Stmt *Earlier) {
        return isPureDeclaration(Earlier, Shape, Syntax);
      });
      if (isInvariantDeclaration(Statement) ||
          (Idle && !Shape.Loop && isPreamble(Statement)))
        Shape.Hoisted.push_back(Statement);
      else if (!Idle || !takeGuard(Statement, Statement == Sequence.back()))
        Shape.Body.push_back(Statement);
      else if (!Shape.GuardLeaves)
        divide(statementsOf(Shape.Guard->getThen()));
    }
  }

  const Sweep &Work;
  const FunctionSyntax &Syntax;
};

} // namespace

/// Tries each variable that holds the thread's number, plus perhaps an offset.
static llvm::Expected<SweepSyntax> readThread(const Sweep &Work,
                                              const FunctionSyntax &Syntax) {
  Error FirstFailure = Error::success();
  for (const Stmt *Statement : Syntax.body()->children()) {
    const auto *Declaration = dyn_cast<DeclStmt>(Statement);
    if (!Declaration)
      continue;
    for (const Decl *Declared : Declaration->decls()) {
      const auto *Index = dyn_cast<VarDecl>(Declared);
      Term Value = Index && Index->getType()->isIntegerType()
                       ? valueOf(*Work.Kernel, Index->getInit())
                       : Term();
      if (!Value || Work.Threads.varies(Value - Work.Threads.Rank))
        continue;
      SweepReader Reader(Work, Syntax);
      Error Failure = Reader.readKernel(*Index, Statement);
      if (!Failure) {
        llvm::consumeError(std::move(FirstFailure));
        return std::move(Reader.Shape);
      }
      if (FirstFailure)
        llvm::consumeError(std::move(Failure));
      else
        FirstFailure = std::move(Failure);
    }
  }
  if (FirstFailure)
    return std::move(FirstFailure);
  return refuse(Syntax.function().getLocation(),
                "no variable holds the thread's index");
}

llvm::Expected<SweepSyntax> readSweep(const Sweep &Work,
                                      const FunctionSyntax &Syntax) {
  if (Work.Kind == SweepKind::WrittenOut)
    return readRun(Work, Syntax);
  if (!Work.Iteration)
    return readThread(Work, Syntax);
  SweepReader Reader(Work, Syntax);
  if (Error Failure = Reader.readLoop())
    return std::move(Failure);
  return std::move(Reader.Shape);
}

} // namespace cudatidy
