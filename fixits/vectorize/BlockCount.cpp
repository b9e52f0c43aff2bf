#include "fixits/vectorize/BlockCount.h"

#include "analysis/syntax/Repeatable.h"
#include "fixits/vectorize/Launches.h"
#include "clang/AST/ASTContext.h"

using namespace clang;

namespace cudatidy {
namespace {

SmallVector<const Expr *, 2> mentionsIn(const FunctionDecl &Function,
                                        const VarDecl &Variable) {
  SmallVector<const Expr *, 2> Found;
  auto Add = [&](const DeclRefExpr *Name) {
    if (Name->getDecl() == &Variable)
      Found.push_back(Name);
  };
  forEachNode<DeclRefExpr>(Function.getBody(), Add);
  if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(&Function))
    for (const CXXCtorInitializer *Member : Constructor->inits())
      forEachNode<DeclRefExpr>(Member->getInit(), Add);
  return Found;
}

/// Follows a count through the parameters, variables and fields of a wrapper.
class GridFlow {
public:
  GridFlow(unsigned Axis, KernelUses &Uses) : Axis(Axis), Uses(Uses) {}

  /// Whether \p Value, in \p User, becomes nothing but the grid of a launch.
  bool feedsOnlyGrid(const Expr *Value, const FunctionDecl &User) {
    if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(&User))
      for (const CXXCtorInitializer *Member : Constructor->inits())
        if (Member->getMember() && copiedBy(Member->getInit()) == Value)
          return holdsOnlyGrid(*Member->getMember());
    const FunctionSyntax Syntax(User);
    const Stmt *Outer = Syntax.parent(Value);
    for (; Outer && handsOn(Outer, Value); Outer = Syntax.parent(Outer))
      Value = cast<Expr>(Outer);
    if (const auto *Declaration = dyn_cast_or_null<DeclStmt>(Outer))
      return llvm::any_of(Declaration->decls(), [&](const Decl *Declared) {
        const auto *Variable = dyn_cast<VarDecl>(Declared);
        return Variable && Variable->getInit() == Value &&
               holdsOnlyGrid(*Variable, User);
      });
    if (const auto *Made = dyn_cast_or_null<CXXConstructExpr>(Outer))
      return isPassedOn(Made->getConstructor(),
                        llvm::find(Made->arguments(), Value) -
                            Made->arg_begin());
    const auto *Call = dyn_cast_or_null<CallExpr>(Outer);
    if (!Call || isa<CUDAKernelCallExpr>(Call))
      return false;
    if (const auto *Start =
            dyn_cast_or_null<CUDAKernelCallExpr>(Syntax.parent(Call));
        Start && Start->getConfig() == Call)
      return configurationOf(*Start).front() == Value;
    const size_t Position =
        llvm::find(Call->arguments(), Value) - Call->arg_begin();
    if (const auto *Operator = dyn_cast<CXXOperatorCallExpr>(Call))
      return Operator->getOperator() == OO_Equal && Position == 1 &&
             isGridOfConfiguration(Call->getArg(0)) &&
             servesOneLaunch(Call->getArg(0), Syntax);
    if (libraryCallee(Call) == "cudaLaunchKernel" ||
        libraryCallee(Call) == "cudaLaunchCooperativeKernel")
      return Position == 1;
    return isPassedOn(Call->getDirectCallee(), Position);
  }

private:
  static const Expr *copiedBy(const Expr *Value) {
    const auto *Made = dyn_cast<CXXConstructExpr>(Value->IgnoreImplicit());
    return (Made && Made->getNumArgs() == 1 && isDim3(Made->getType())
                ? Made->getArg(0)
                : Value)
        ->IgnoreParenImpCasts();
  }

  static bool isGridOfConfiguration(const Expr *Target) {
    const auto *Member = dyn_cast<MemberExpr>(Target->IgnoreParenImpCasts());
    const auto *Field =
        Member ? dyn_cast<FieldDecl>(Member->getMemberDecl()) : nullptr;
    return Field && Field->getName() == "gridDim" &&
           Field->getParent()->getName().starts_with("cudaLaunchConfig");
  }

  /// Whether the configuration that \p Grid is part of is only filled in, and
  /// handed to one launch.
  static bool servesOneLaunch(const Expr *Grid, const FunctionSyntax &Syntax) {
    const VarDecl *Whole =
        variableOf(cast<MemberExpr>(Grid->IgnoreParenImpCasts())->getBase());
    if (!Whole)
      return true;
    unsigned Others = 0;
    for (const Expr *Name : mentionsIn(Syntax.function(), *Whole)) {
      const auto *Member = dyn_cast<MemberExpr>(Syntax.parent(Name));
      Others += !Member || (isGridOfConfiguration(Member) &&
                            Member != Grid->IgnoreParenImpCasts());
    }
    return Syntax.declaration(Whole) && Others == 1;
  }

  bool handsOn(const Stmt *Outer, const Expr *Value) const {
    if (const auto *Made = dyn_cast<CXXConstructExpr>(Outer))
      return isDim3(Made->getType()) &&
             Made->getArg(Made->getNumArgs() == 3 ? Axis : 0) == Value;
    if (const auto *Choice = dyn_cast<ConditionalOperator>(Outer))
      return Choice->getCond() != Value;
    return isMinOrMax(libraryCallee(Outer)) ||
           isa<CastExpr, ParenExpr, FullExpr, MaterializeTemporaryExpr>(Outer);
  }

  bool isPassedOn(const FunctionDecl *Callee, size_t Position) {
    const FunctionDecl *Body = Callee ? Callee->getDefinition() : nullptr;
    return Body && Body->getBody() && !isLibrary(*Body) &&
           Position < Body->getNumParams() &&
           holdsOnlyGrid(*Body->getParamDecl(Position), *Body);
  }

  bool holdsOnlyGrid(const VarDecl &Variable, const FunctionDecl &User) {
    return !Followed.insert(&Variable).second ||
           (Uses.unseenPlacesOf(Variable).empty() &&
            llvm::all_of(mentionsIn(User, Variable), [&](const Expr *Name) {
              return feedsOnlyGrid(Name, User);
            }));
  }

  bool holdsOnlyGrid(const FieldDecl &Field) {
    return !Followed.insert(&Field).second ||
           llvm::all_of(Uses.mentionsOf(Field),
                        [&](const KernelUses::Mention &Use) {
                          return Use.User && Use.User->getBody() &&
                                 feedsOnlyGrid(Use.Name, *Use.User);
                        });
  }

  unsigned Axis;
  KernelUses &Uses;
  llvm::DenseSet<const Decl *> Followed;
};

/// Goes from a launch back to where its count is made.
class CountFinder {
public:
  CountFinder(const Sweep &Work, const Launch &Form, Term Blocks,
              KernelUses &Uses)
      : Form(Form), Blocks(Blocks), Axis(Work.Threads.Axis), Uses(Uses),
        Host(*Form.Trace->Root), Context(Host.function().getASTContext()),
        Source(Context) {}

  SmallVector<BlockCount, 2> Found;

  /// With \p IsCount, the integer that \p Value hands on is known to be it.
  void search(const Expr *Value, bool KeepsType, bool IsCount) {
    Value = Value->IgnoreUnlessSpelledInSource();
    if (Value->getType()->isIntegerType() &&
        (IsCount || termOf(Value) == Blocks)) {
      if (Source.find(Value->getSourceRange()) &&
          !(KeepsType && Value->getType()->isEnumeralType()))
        Found.push_back({Value, KeepsType, mayOverflow(Value)});
    } else if (const VarDecl *Variable = variableOf(Value)) {
      if (isOnlyUse(*Variable, *Value))
        search(Variable->getInit(),
               Variable->getType()->getContainedAutoType() ||
                   Variable->getInitStyle() == VarDecl::ListInit,
               IsCount);
    } else if (const auto *Cast = dyn_cast<ExplicitCastExpr>(Value)) {
      search(Cast->getSubExpr(), false, IsCount);
    } else if (const auto *Made = dyn_cast<CXXConstructExpr>(Value)) {
      searchArguments(*Made, IsCount);
    } else if (const auto *Choice = dyn_cast<ConditionalOperator>(Value)) {
      for (const Expr *Arm : {Choice->getTrueExpr(), Choice->getFalseExpr()})
        search(Arm, true, false);
    } else if (isMinOrMax(libraryCallee(Value))) {
      for (const Expr *Argument : cast<CallExpr>(Value)->arguments())
        search(Argument, true, false);
    }
  }

private:
  void searchArguments(const CXXConstructExpr &Made, bool IsCount) {
    // A macro may put its argument in more places.
    if (!Source.find(Made.getEndLoc()))
      return;
    if (isDim3(Made.getType()) && Made.getNumArgs() == 3)
      return search(Made.getArg(Axis), Made.isListInitialization(), IsCount);
    if (!isDim3(Made.getType()) ||
        Made.getConstructor()->isCopyOrMoveConstructor())
      for (const Expr *Argument : Made.arguments())
        search(Argument, true, false);
  }

  Term termOf(const Expr *Value) const {
    Term Known = Form.Trace->Values.lookup(Value);
    const auto *Read = dyn_cast_or_null<ImplicitCastExpr>(Host.parent(Value));
    if (!Known && Read)
      Known = Form.Trace->Values.lookup(Read);
    // A variable that is passed by reference is not read here.
    const Expr *First = Known ? nullptr : onlyValueOf(variableOf(Value));
    return First ? termOf(First) : Known;
  }

  /// The initialiser of \p Variable, if that is a local one that never changes.
  const Expr *onlyValueOf(const VarDecl *Variable) const {
    return Host.declaration(Variable) && !Host.findChange(Host.body(), Variable)
               ? Variable->getInit()
               : nullptr;
  }

  bool isOnlyUse(const VarDecl &Variable, const Expr &Name) const {
    return Host.declaration(&Variable) && Variable.hasInit() &&
           !Variable.getType()->isReferenceType() &&
           Uses.unseenPlacesOf(Variable).empty() &&
           // A macro such as MIN repeats its argument.
           llvm::all_of(mentionsIn(Host.function(), Variable),
                        [&](const Expr *Other) {
                          return Other == &Name || isRepeatedIn(Name, *Other);
                        });
  }

  /// Whether \p Other is \p Name again, in the test of the choice that takes
  /// it.
  bool isRepeatedIn(const Expr &Name, const Expr &Other) const {
    const Stmt *Outer = Host.parent(&Name);
    while (isa_and_nonnull<ParenExpr, ImplicitCastExpr>(Outer))
      Outer = Host.parent(Outer);
    const auto *Choice = dyn_cast_or_null<ConditionalOperator>(Outer);
    return Choice && Host.encloses(Choice->getCond(), &Other);
  }

  /// An unsigned count that wraps was past the largest grid already.
  bool mayOverflow(const Expr *Value) const {
    if (!Value->getType()->isSpecificBuiltinType(BuiltinType::Int))
      return false;
    Value = Value->IgnoreParenImpCasts();
    constexpr int64_t Roomy = INT32_MAX / 2;
    auto NumberOf = [&](const Expr *Operand) {
      Expr::EvalResult Result;
      return !Operand->isValueDependent() &&
                     Operand->EvaluateAsInt(Result, Context)
                 ? Result.Val.getInt().tryExtValue()
                 : std::nullopt;
    };
    if (const std::optional<int64_t> Fixed = NumberOf(Value))
      return *Fixed > Roomy;
    if (const VarDecl *Variable = variableOf(Value))
      return !onlyValueOf(Variable) || mayOverflow(Variable->getInit());
    const auto *Binary = dyn_cast<BinaryOperator>(Value);
    if (!Binary || Context.getTypeSize(Binary->getType()) > 32)
      return true;
    const Term Right = termOf(Binary->getRHS());
    const int64_t Least = Right ? Right.lowest() : 0;
    if (Binary->getOpcode() == BO_Add && NumberOf(Binary->getRHS()) == 1)
      return mayOverflow(Binary->getLHS());
    return !(Binary->getOpcode() == BO_Div && Least > 2) &&
           !(Binary->getOpcode() == BO_Shr && Least > 1);
  }

  const Launch &Form;
  Term Blocks;
  unsigned Axis;
  KernelUses &Uses;
  FunctionSyntax Host;
  const ASTContext &Context;
  SourceText Source;
};

} // namespace

BlockCount findBlockCount(const Sweep &Work, const Launch &Form, Term Blocks,
                          KernelUses &Uses) {
  const CallExpr *Site = launchSite(Form);
  if (!Site)
    return {};
  const bool ShrinksGrid = Work.Threads.Scope == TeamScope::Grid;
  CountFinder Finder(Work, Form, Blocks, Uses);
  if (const auto *Direct = dyn_cast<CUDAKernelCallExpr>(Site)) {
    Finder.search(configurationOf(*Direct)[ShrinksGrid ? 0 : 1], false,
                  Blocks == extentOf(Work, Form));
  } else if (ShrinksGrid) {
    for (const Expr *Argument : Site->arguments())
      Finder.search(Argument, true, false);
    llvm::erase_if(Finder.Found, [&](const BlockCount &Count) {
      return !GridFlow(Work.Threads.Axis, Uses)
                  .feedsOnlyGrid(Count.Value, *Form.Trace->Root);
    });
  }
  return Finder.Found.size() == 1 ? Finder.Found.front() : BlockCount();
}

} // namespace cudatidy
