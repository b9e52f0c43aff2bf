#include "analysis/idiom/Agreement.h"

#include "analysis/idiom/Effects.h"
#include "analysis/idiom/Team.h"
#include "clang/AST/ASTContext.h"

#include "clang/AST/DeclTemplate.h"
#include "clang/AST/ExprCXX.h"

using namespace clang;

namespace cudatidy {
namespace {

constexpr int64_t WarpSize = Target().WarpSize;
constexpr unsigned MaxHelperDepth = 6;

/// Whether \p Group is a tile of cooperative groups that is a whole warp.
bool isWarpTile(const Expr *Group) {
  const auto *Tile = dyn_cast_or_null<ClassTemplateSpecializationDecl>(
      Group->IgnoreParenImpCasts()->getType()->getAsCXXRecordDecl());
  if (!Tile || Tile->getName() != "thread_block_tile")
    return false;
  const TemplateArgument &Size = Tile->getTemplateArgs()[0];
  return Size.getKind() == TemplateArgument::Integral &&
         Size.getAsIntegral() == WarpSize;
}

class SpreadTracker {
public:
  SpreadTracker(const FunctionSyntax &Syntax, Spreads Parameters,
                unsigned Depth)
      : Held(std::move(Parameters)), Syntax(Syntax),
        Context(Syntax.function().getASTContext()), Depth(Depth) {
    forEachNode<DeclRefExpr>(Syntax.body(), [&](const DeclRefExpr *Name) {
      if (isPrivate(variableOf(Name)) && Syntax.useOf(Name) == Use::Escape)
        Escaped.push_back(variableOf(Name));
    });
  }

  Spreads Held;
  Spread Returned;

  void runUpTo(const Stmt *Place) {
    for (const Stmt *Outer = Syntax.body(); Outer && Outer != Place;) {
      const Stmt *Next = Syntax.childTowards(Outer, Place);
      if (isa<CompoundStmt>(Outer))
        for (const Stmt *Earlier : Outer->children()) {
          if (Earlier == Next)
            break;
          run(Earlier);
        }
      else
        spoil(Outer, Everywhere, loopBody(Outer) ? nullptr : Next);
      Outer = Next;
    }
    for (const VarDecl *Variable : Escaped)
      Held[Variable] = Everywhere;
  }

  void run(const Stmt *Statement) {
    if (!Statement)
      return;
    if (const auto *Hinted = dyn_cast<AttributedStmt>(Statement))
      return run(Hinted->getSubStmt());
    if (const auto *Full = dyn_cast<FullExpr>(Statement))
      return run(Full->getSubExpr());
    if (const auto *Block = dyn_cast<CompoundStmt>(Statement)) {
      for (const Stmt *Next : Block->body())
        run(Next);
    } else if (const auto *Declaration = dyn_cast<DeclStmt>(Statement)) {
      for (const Decl *Declared : Declaration->decls())
        if (const auto *Variable = dyn_cast<VarDecl>(Declared))
          set(Variable, Variable->getInit());
    } else if (const auto *If = dyn_cast<IfStmt>(Statement)) {
      runBranches(*If);
    } else if (const auto *Return = dyn_cast<ReturnStmt>(Statement)) {
      Returned |= spreadOf(Return->getRetValue());
    } else if (const auto *Set = dyn_cast<BinaryOperator>(Statement);
               Set && Set->getOpcode() == BO_Assign &&
               variableOf(Set->getLHS())) {
      set(variableOf(Set->getLHS()), Set->getRHS());
    } else if (!runButterfly(Statement)) {
      spoil(Statement, spreadOf(Statement));
    }
  }

private:
  std::optional<int64_t> numberOf(const Expr *Value) const {
    Expr::EvalResult Result;
    return Value && !Value->isValueDependent() &&
                   Value->EvaluateAsInt(Result, Context)
               ? Result.Val.getInt().tryExtValue()
               : std::nullopt;
  }

  void set(const VarDecl *Variable, const Expr *Value) {
    Spread Found = spreadOf(Value);
    spoil(Value, Found);
    if (isPrivate(Variable))
      Held[Variable] = Found;
  }

  /// Adds \p More to all that \p Code, but for its part \p Except, may set.
  void spoil(const Stmt *Code, Spread More, const Stmt *Except = nullptr) {
    forEachNode<Stmt>(Code, [&](const Stmt *Node) {
      if (Except && Syntax.encloses(Except, Node))
        return;
      if (isa<ReturnStmt>(Node))
        Returned |= More;
      if (const auto *Declaration = dyn_cast<DeclStmt>(Node))
        for (const Decl *Declared : Declaration->decls())
          if (const auto *Variable = dyn_cast<VarDecl>(Declared);
              isPrivate(Variable))
            Held[Variable] |= More;
      if (isa<DeclRefExpr>(Node) && isPrivate(variableOf(Node)) &&
          Syntax.useOf(cast<Expr>(Node)) != Use::Read)
        Held[variableOf(Node)] |= More;
    });
  }

  void runBranches(const IfStmt &If) {
    run(If.getInit());
    run(If.getConditionVariableDeclStmt());
    if (std::optional<int64_t> Fixed = numberOf(If.getCond()))
      return run(*Fixed ? If.getThen() : If.getElse());
    Spread Choice = spreadOf(If.getCond());
    Spreads Before = Held;
    run(If.getThen());
    std::swap(Before, Held);
    run(If.getElse());
    for (auto [Variable, Other] : Before)
      Held[Variable] |= Other;
    spoil(&If, Choice);
  }

  /// The variable that \p Loop steps through 16, 8, 4, 2 and 1, in either
  /// order.
  const VarDecl *laneMaskOf(const ForStmt &Loop) const {
    const auto *Step = dyn_cast_or_null<BinaryOperator>(Loop.getInc());
    const auto *Test = dyn_cast_or_null<BinaryOperator>(Loop.getCond());
    const VarDecl *Mask = Step ? variableOf(Step->getLHS()) : nullptr;
    if (!Mask || !Test || variableOf(Test->getLHS()) != Mask ||
        Syntax.declaration(Mask) != Loop.getInit())
      return nullptr;
    auto Is = [&](const BinaryOperator *Part, BinaryOperatorKind Kind,
                  int64_t Right) {
      return Part->getOpcode() == Kind && numberOf(Part->getRHS()) == Right;
    };
    bool Halves = numberOf(Mask->getInit()) == WarpSize / 2 &&
                  (Is(Test, BO_GT, 0) || Is(Test, BO_GE, 1)) &&
                  (Is(Step, BO_ShrAssign, 1) || Is(Step, BO_DivAssign, 2));
    bool Doubles =
        numberOf(Mask->getInit()) == 1 &&
        (Is(Test, BO_LT, WarpSize) || Is(Test, BO_LE, WarpSize / 2)) &&
        (Is(Step, BO_ShlAssign, 1) || Is(Step, BO_MulAssign, 2));
    return Halves || Doubles ? Mask : nullptr;
  }

  /// The variable of `v += __shfl_xor_sync(all, v, mask)` and its like.
  const VarDecl *exchangedBy(const Stmt *Statement, const VarDecl *Mask) const {
    const auto *Value = dyn_cast<Expr>(Statement);
    const auto *Set =
        Value ? dyn_cast<BinaryOperator>(Value->IgnoreImplicit()) : nullptr;
    const VarDecl *Variable =
        Set && Set->isAssignmentOp() ? variableOf(Set->getLHS()) : nullptr;
    if (!Variable)
      return nullptr;
    const Expr *Combined = Set->isCompoundAssignmentOp()
                               ? Set
                               : Set->getRHS()->IgnoreParenImpCasts();
    SmallVector<const Expr *, 2> Sides;
    if (const auto *Binary = dyn_cast<BinaryOperator>(Combined)) {
      StringRef Operator = Binary->getOpcodeStr().rtrim('=');
      if (llvm::is_contained({"+", "*", "&", "|", "^"}, Operator))
        Sides = {Binary->getLHS(), Binary->getRHS()};
    } else if (isMinOrMax(libraryCallee(Combined))) {
      llvm::append_range(Sides, cast<CallExpr>(Combined)->arguments());
    }
    auto IsPartner = [&](const Expr *Side) {
      const auto *Call = dyn_cast<CallExpr>(Side->IgnoreParenImpCasts());
      return libraryCallee(Call) == "__shfl_xor_sync" &&
             variableOf(Call->getArg(1)) == Variable &&
             variableOf(Call->getArg(2)) == Mask &&
             numberOf(Call->getArg(3)) == WarpSize;
    };
    return Sides.size() == 2 && llvm::any_of(Sides, IsPartner) &&
                   llvm::is_contained(
                       {variableOf(Sides[0]), variableOf(Sides[1])}, Variable)
               ? Variable
               : nullptr;
  }

  /// After a butterfly of a commutative operation, all lanes have the same
  /// bits.
  bool runButterfly(const Stmt *Statement) {
    const auto *Loop = dyn_cast<ForStmt>(Statement);
    const VarDecl *Mask = Loop ? laneMaskOf(*Loop) : nullptr;
    if (!Mask)
      return false;
    SmallVector<const VarDecl *, 2> Exchanged;
    for (const Stmt *Step : statementsOf(Loop->getBody()))
      Exchanged.push_back(exchangedBy(Step, Mask));
    if (llvm::is_contained(Exchanged, nullptr))
      return false;
    for (const VarDecl *Variable : Exchanged)
      Held[Variable].ByLane = false;
    return true;
  }

  bool isThreadNumber(const Expr *Value) const {
    if (const VarDecl *Variable = variableOf(Value);
        Variable && !isa<ParmVarDecl>(Variable) && Variable->hasInit() &&
        !Syntax.findChange(Syntax.body(), Variable))
      Value = Variable->getInit();
    const auto *Read = dyn_cast<PseudoObjectExpr>(Value->IgnoreParenCasts());
    return Read && builtinReadBy(Read->getResultExpr()) == "threadIdx" &&
           cast<CallExpr>(Read->getResultExpr())
               ->getDirectCallee()
               ->getName()
               .ends_with("_x");
  }

  /// For the number of a thread's lane or warp.
  std::optional<Spread> spreadOfSplit(const BinaryOperator &Split) const {
    if (!isThreadNumber(Split.getLHS()))
      return std::nullopt;
    std::pair Operation(Split.getOpcode(),
                        numberOf(Split.getRHS()).value_or(0));
    using Form = decltype(Operation);
    if (Operation == Form(BO_Rem, WarpSize) ||
        Operation == Form(BO_And, WarpSize - 1))
      return Spread{.ByLane = true};
    if (Operation == Form(BO_Div, WarpSize) ||
        Operation == Form(BO_Shr, llvm::Log2_64(WarpSize)))
      return Spread{.ByWarp = true};
    return std::nullopt;
  }

  Spread spreadOfHelper(const CallExpr &Call,
                        const FunctionDecl &Helper) const {
    const auto *Method = dyn_cast<CXXMethodDecl>(&Helper);
    if (Depth == MaxHelperDepth || (Method && Method->isInstance()))
      return Everywhere;
    Spreads Arguments;
    for (const ParmVarDecl *Formal : Helper.parameters()) {
      const Expr *Actual = argumentFor(&Call, *Formal);
      Arguments[Formal] = Actual ? spreadOf(Actual) : Everywhere;
    }
    FunctionSyntax Inner(Helper);
    SpreadTracker Tracker(Inner, std::move(Arguments), Depth + 1);
    Tracker.run(Inner.body());
    return Tracker.Returned;
  }

  Spread spreadOfLibrary(const CallExpr &Call) const {
    StringRef Name = libraryCallee(&Call);
    if (Name.starts_with("__reduce_") ||
        (Name == "reduce" && Call.getNumArgs() == 3 &&
         isWarpTile(Call.getArg(0))) ||
        (Name == "__shfl_sync" && numberOf(Call.getArg(2)) &&
         numberOf(Call.getArg(3)) == WarpSize))
      return {.ByWarp = spreadOf(Call.getArg(1)).ByWarp};
    if (const auto *Member =
            dyn_cast<MemberExpr>(Call.getCallee()->IgnoreImplicit());
        Member && Name == "thread_rank" && isWarpTile(Member->getBase()))
      return {.ByLane = true};
    Spread Found = spreadOfParts(&Call);
    if (Name.starts_with("__shfl"))
      return Found |= {.ByLane = true};
    return Effects(&Call).first() ? Everywhere : Found;
  }

  Spread spreadOfParts(const Stmt *Code) const {
    Spread Found;
    for (const Stmt *Part : Code->children())
      Found |= spreadOf(Part);
    return Found;
  }

  Spread spreadOf(const Stmt *Code) const {
    if (!Code || isa<UnaryExprOrTypeTraitExpr>(Code))
      return {};
    if (isa<DeclRefExpr>(Code))
      return llvm::is_contained(Escaped, variableOf(Code))
                 ? Everywhere
                 : Held.lookup(variableOf(Code));
    if (isa<CXXThisExpr, AsmStmt, GotoStmt, LambdaExpr>(Code) ||
        (isa<CXXConstructExpr, CXXDefaultArgExpr>(Code) &&
         Effects(Code).first()))
      return Everywhere;
    if (StringRef Builtin = builtinReadBy(Code); !Builtin.empty())
      return Builtin == "threadIdx" ? Everywhere : Spread();
    if (const auto *Binary = dyn_cast<BinaryOperator>(Code))
      if (std::optional<Spread> Split = spreadOfSplit(*Binary))
        return *Split;
    const auto *Call = dyn_cast<CallExpr>(Code);
    if (!Call)
      return spreadOfParts(Code);
    const FunctionDecl *Helper = calleeOf(Call);
    return Helper && !isLibrary(*Helper) ? spreadOfHelper(*Call, *Helper)
                                         : spreadOfLibrary(*Call);
  }

  const FunctionSyntax &Syntax;
  const ASTContext &Context;
  unsigned Depth;
  /// Reached through a pointer or reference, so any statement may change them.
  SmallVector<const VarDecl *, 4> Escaped;
};

} // namespace

Spreads spreadsAt(const Stmt *Place, const FunctionSyntax &Syntax,
                  Spreads Parameters) {
  SpreadTracker Tracker(Syntax, std::move(Parameters), 0);
  Tracker.runUpTo(Place);
  return std::move(Tracker.Held);
}

} // namespace cudatidy
