#include "fixits/unroll/Unroll.h"

#include "analysis/cost/Instructions.h"
#include "analysis/syntax/Builds.h"
#include "analysis/syntax/Syntax.h"
#include "analysis/unit/Analysis.h"
#include "fixits/edit/TypeSpelling.h"
#include "fixits/plan/Fusion.h"
#include "fixits/plan/Obligation.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/TypeLoc.h"

using namespace clang;
using llvm::Error;

namespace cudatidy {
namespace {

struct UnrolledLoop {
  RolledLoop Facts;
  /// Where a bound is added: the variable that counts up from 0.
  const VarDecl *Counter = nullptr;
  /// Only the device pass gets the pragma.
  bool HidesPragma = false;
};

/// Either all loops over an array, in full, or one loop by a factor.
struct UnrollPlan {
  Analysis &Unit;
  SmallVector<UnrolledLoop, 2> Loops;
  const VarDecl *Array = nullptr;
  /// That of the array, as it is written.
  const Expr *Extent = nullptr;
  const StalledLoop *Stalled = nullptr;
  /// A pragma that is to get this smaller factor.
  const LoopHintAttr *Pragma = nullptr;
  int64_t Factor = 0;
};

} // namespace

/// The variable that \p Start declares or assigns, and its value; else nulls.
static std::pair<const VarDecl *, const Expr *> settingOf(const Stmt *Start) {
  if (const auto *Set = dyn_cast_or_null<BinaryOperator>(Start);
      Set && Set->getOpcode() == BO_Assign)
    return {variableOf(Set->getLHS()), Set->getRHS()};
  const auto *Declaration = dyn_cast_or_null<DeclStmt>(Start);
  const auto *Variable = Declaration && Declaration->isSingleDecl()
                             ? dyn_cast<VarDecl>(Declaration->getSingleDecl())
                             : nullptr;
  return {Variable, Variable ? Variable->getInit() : nullptr};
}

/// The variable of `for (k = 0; ...; ++k)`, or null.
static const VarDecl *counterOf(const RolledLoop &Loop) {
  auto [Counter, First] = settingOf(Loop.Statement->getInit());
  if (!Counter || !First || !Loop.Statement->getCond() ||
      FunctionSyntax(*Loop.Function)
          .findChange(Loop.Statement->getBody(), Counter))
    return nullptr;
  auto Is = [&](const Expr *Value, int Wanted) {
    std::optional<llvm::APSInt> Number =
        Value->getIntegerConstantExpr(Counter->getASTContext());
    return Number && *Number == Wanted;
  };
  const Expr *Step = Loop.Statement->getInc();
  const auto *Unary = dyn_cast_or_null<UnaryOperator>(Step);
  const auto *Binary = dyn_cast_or_null<BinaryOperator>(Step);
  bool CountsUp = Unary ? Unary->isIncrementOp() &&
                              variableOf(Unary->getSubExpr()) == Counter
                        : Binary && Binary->getOpcode() == BO_AddAssign &&
                              variableOf(Binary->getLHS()) == Counter &&
                              Is(Binary->getRHS(), 1);
  return CountsUp && Is(First, 0) ? Counter : nullptr;
}

static Error checkLoopsAreWritten(UnrollPlan &Planned) {
  for (const UnrolledLoop &Loop : Planned.Loops)
    if (Loop.Facts.Statement->getForLoc().isMacroID())
      return refuse(Loop.Facts.Statement, "the loop is part of a macro");
  return Error::success();
}

/// Unless it says otherwise, a lambda runs where its function does.
static bool runsOnHost(const FunctionDecl &Function) {
  const auto *Host = Function.getAttr<CUDAHostAttr>();
  const auto *Outer =
      dyn_cast_or_null<FunctionDecl>(Function.getParentFunctionOrMethod());
  return Host && (!Host->isImplicit() || !Outer || runsOnHost(*Outer));
}

/// The host's compiler warns of a pragma that it does not know.
static Error hidePragmasFromHost(UnrollPlan &Planned) {
  for (UnrolledLoop &Loop : Planned.Loops)
    Loop.HidesPragma = runsOnHost(*Loop.Facts.Function);
  return Error::success();
}

/// Whether each name in \p Extent means the same inside \p Loop.
static bool meansTheSameIn(const Expr &Extent, const RolledLoop &Loop) {
  llvm::StringMap<const Decl *> Names;
  forEachNode<DeclRefExpr>(&Extent, [&](const DeclRefExpr *Name) {
    Names[Name->getDecl()->getNameAsString()] = Name->getDecl();
  });
  forEachNode<SubstNonTypeTemplateParmExpr>(&Extent, [&](const auto *Name) {
    Names[Name->getParameter()->getNameAsString()] = Name->getParameter();
  });
  return !findNode(Loop.Function->getBody(), [&](const Stmt *Node) {
    const auto *Declaration = dyn_cast<DeclStmt>(Node);
    return Declaration &&
           llvm::any_of(Declaration->decls(), [&](const Decl *Declared) {
             const auto *Named = dyn_cast<NamedDecl>(Declared);
             const Decl *Meant =
                 Named ? Names.lookup(Named->getNameAsString()) : nullptr;
             return Meant && Meant != Declared;
           });
  });
}

/// In every build and instantiation, each iteration accesses the element of
/// \p Array that has its number, and so the loop cannot outrun it.
static Error checkStaysWithin(const UnrolledLoop &Loop, const VarDecl &Array) {
  const ASTContext &Context = Array.getASTContext();
  const auto Branches =
      Builds(Context, Array.getLocation()).branchesIn(*Loop.Facts.Function);
  if (!Branches.empty())
    return refuse(
        Branches.front().getBegin(),
        "in another build, the loop may go on past the extent that '" +
            Array.getName() + "' has here");
  if (alwaysEvaluates(Loop.Facts.Statement->getBody(), [&](const Stmt *Node) {
        const auto *Element = dyn_cast<ArraySubscriptExpr>(Node);
        return Element && variableOf(Element->getBase()) == &Array &&
               variableOf(Element->getIdx()) == Loop.Counter;
      }))
    return Error::success();
  return refuse(Loop.Facts.Statement,
                "the loop's counter is not itself the subscript of '" +
                    Array.getName() + "', so its extent may be no bound");
}

/// The array's extent can stand in front of a loop's own condition, which is
/// then evaluated less often.
static Error planBounds(UnrollPlan &Planned) {
  for (UnrolledLoop &Loop : Planned.Loops) {
    if (!Loop.Facts.NeedsBound)
      continue;
    const VarDecl &Array = *Planned.Array;
    const Expr *Condition = Loop.Facts.Statement->getCond();
    auto IsCall = [](const Stmt *Node) {
      return isa<CallExpr>(Node) && builtinReadBy(Node).empty();
    };
    Loop.Counter = counterOf(Loop.Facts);
    if (!Loop.Counter || findNode(Condition, IsCall) ||
        Loop.Facts.Statement->getConditionVariable() ||
        Condition->HasSideEffects(Array.getASTContext(), false))
      return refuse(Loop.Facts.Statement,
                    "the loop does not simply count up from 0");
    auto Type =
        Array.getTypeSourceInfo()->getTypeLoc().getAsAdjusted<ArrayTypeLoc>();
    Planned.Extent = Type ? Type.getSizeExpr() : nullptr;
    if (!Planned.Extent || Type.getElementLoc().getType()->isArrayType() ||
        Array.getDeclContext() != Loop.Facts.Function ||
        !meansTheSameIn(*Planned.Extent, Loop.Facts))
      return refuse(Loop.Facts.Statement, "the extent of '" + Array.getName() +
                                              "' cannot be named here");
    if (Error Failure = checkStaysWithin(Loop, Array))
      return Failure;
  }
  return Error::success();
}

/// Unrolling puts the end of one iteration next to the start of another, and
/// the elements of the array in registers. Each kernel that runs the loops
/// counts.
static Error checkUnrolledRounding(UnrollPlan &Planned) {
  auto IsUnrolled = [&](const Loop &Any) {
    return llvm::any_of(Planned.Loops, [&](const UnrolledLoop &Each) {
      return Each.Facts.Statement->getForLoc() == Any.Statement->getBeginLoc();
    });
  };
  for (const FunctionDecl *Kernel : Planned.Unit.sampledKernels()) {
    if (llvm::none_of(Planned.Unit.model(*Kernel).Loops, IsUnrolled))
      continue;
    const KernelModel &Model = Planned.Unit.model(*Kernel, {});
    MovedCode Code{Model, llvm::BitVector(Model.Flow->steps().size())};
    for (const Loop &Repeated :
         llvm::make_filter_range(Model.Loops, IsUnrolled)) {
      const llvm::BitVector Steps =
          Model.Flow->stepsIn(Repeated.Statement, Repeated.Calls);
      if (Steps.any())
        llvm::append_range(Code.Guard, (*Model.Flow)[Steps.find_first()].Guard);
      Code.Steps |= Steps;
    }
    auto IsElement = [&](MemoryRange Place) {
      const Term Base = Place.Address ? baseOf(Place.Address) : Term();
      const ValueDecl *Variable = Base ? Base.symbol()->Declaration : nullptr;
      return Planned.Array && Variable &&
             Variable->getLocation() == Planned.Array->getLocation();
    };
    // A product that is stored to the array may meet its sum in a register.
    for (const Step &Taken : Model.Flow->steps())
      if (llvm::any_of(Taken.Targets, IsElement))
        Code.Steps.set(Model.Flow->idOf(Taken));
    if (Error Failure = checkFusion(Code))
      return Failure;
  }
  return Error::success();
}

static SourceEdit insertPragma(const UnrolledLoop &Loop, SourceText &Source,
                               StringRef Factor) {
  SourceLocation Start = Source.span(Loop.Facts.Statement->getForLoc()).Begin;
  std::string Break = "\n" + Source.indentAt(Start).str();
  std::string Text = "#pragma unroll" + Factor.str() + Break;
  if (Loop.HidesPragma)
    Text = "#ifdef __CUDA_ARCH__" + Break + Text + "#endif" + Break;
  return {Start, Start, (Source.startsLine(Start) ? "" : Break) + Text};
}

static SourceEdit addBound(const UnrolledLoop &Loop, const Expr &Extent,
                           SourceText &Source) {
  const Expr *Condition = Loop.Facts.Statement->getCond();
  const auto *Binary = dyn_cast<BinaryOperator>(Condition->IgnoreImplicit());
  Span Old = Source.span(Condition);
  return {Old.Begin, Old.End,
          Loop.Counter->getName().str() + " < " + Source.addend(&Extent) +
              " && " +
              (Binary && Binary->isComparisonOp() ? Source.text(Condition)
                                                  : Source.factor(Condition))};
}

static llvm::Expected<Edits> printUnrolling(UnrollPlan &Planned) {
  SourceText Source(Planned.Unit.context());
  Edits Changes;
  auto Add = [&](const SourceEdit &Change) {
    if (!llvm::is_contained(Changes, Change))
      Changes.push_back(Change);
  };
  for (const UnrolledLoop &Loop : Planned.Loops) {
    if (!Loop.Facts.HasPragma)
      Add(insertPragma(Loop, Source,
                       Planned.Stalled ? " " + std::to_string(StalledLoopFactor)
                                       : ""));
    if (Loop.Counter)
      Add(addBound(Loop, *Planned.Extent, Source));
  }
  // The signed sum has the value that the unsigned one had. It overflows only
  // where that took the index below zero, and the loop went on.
  if (const StalledLoop *Loop = Planned.Stalled) {
    Span Step = Source.span(Loop->Step);
    Add({Step.Begin, Step.End,
         "(" + spellType(*Loop->Index, Source) + ")" +
             Source.factor(Loop->Step)});
  }
  if (Error Failure = Source.takeError())
    return Failure;
  return Changes;
}

static llvm::Expected<Edits> printFactor(UnrollPlan &Planned) {
  const SourceText Source(Planned.Unit.context());
  const SourceLocation Name = Planned.Pragma->getLocation();
  const std::optional<Span> Word =
      Name.isFileID() ? Source.find(Name) : std::nullopt;
  const std::optional<Span> Whole = Source.find(Planned.Pragma->getRange());
  if (!Word || !Whole)
    return refuse(Name, "the pragma is part of a macro");
  if (Planned.Loops.front().Facts.Function->isTemplateInstantiation() &&
      namesTemplateArgument(Planned.Pragma->getValue()))
    return refuse(Name, "other instantiations may ask for a smaller factor");
  const std::optional<Span> Loop =
      Source.find(Planned.Loops.front().Facts.Statement->getForLoc());
  const StringRef Line =
      Source.text({Word->Begin, Loop ? Loop->Begin : Whole->End})
          .take_until([](char Each) { return Each == '\n' || Each == '\r'; });
  const size_t Start = Line.find("unroll");
  if (Start == StringRef::npos || Line.contains("/*") || Line.ends_with("\\"))
    return refuse(Name, "the pragma is not a plain '#pragma unroll'");
  return Edits{{Word->Begin.getLocWithOffset(static_cast<int>(Start)),
                Word->Begin.getLocWithOffset(
                    static_cast<int>(Line.split("//").first.rtrim().size())),
                "unroll " + std::to_string(Planned.Factor)}};
}

static constexpr Obligation<UnrollPlan> UnrollObligations[] = {
    {checkLoopsAreWritten},
    {hidePragmasFromHost},
    {planBounds},
    {checkUnrolledRounding, /*IsWaivable=*/true},
};

llvm::Expected<Edits> unrollLoop(const StalledLoop &Loop, Analysis &Unit,
                                 bool IsUnsafe) {
  UnrollPlan Planned{.Unit = Unit, .Stalled = &Loop};
  Planned.Loops.push_back({{Loop.Statement, Loop.Function}});
  return rewrite(Planned, UnrollObligations, printUnrolling, IsUnsafe);
}

llvm::Expected<Edits> unrollLoops(const SpilledArray &Array, Analysis &Unit,
                                  bool IsUnsafe) {
  UnrollPlan Planned{.Unit = Unit, .Array = Array.Variable};
  for (const RolledLoop &Loop : Array.Loops)
    Planned.Loops.push_back({Loop});
  return rewrite(Planned, UnrollObligations, printUnrolling, IsUnsafe);
}

llvm::Expected<Edits> unrollLess(const ForcedUnrolling &Forced,
                                 const KernelModel &Kernel, int64_t Factor,
                                 Analysis &Unit, bool IsUnsafe) {
  const auto *For = dyn_cast<ForStmt>(Forced.Iteration->Statement);
  if (!For)
    return refuse(Forced.Iteration->Statement, "this is no 'for' loop");
  UnrollPlan Planned{.Unit = Unit, .Pragma = Forced.Pragma, .Factor = Factor};
  Planned.Loops.push_back({{For, holderOf(*Forced.Iteration, Kernel)}});
  return rewrite(Planned, UnrollObligations, printFactor, IsUnsafe);
}

} // namespace cudatidy
