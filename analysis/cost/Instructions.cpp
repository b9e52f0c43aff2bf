#include "analysis/cost/Instructions.h"

#include "analysis/syntax/Syntax.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/ExprCXX.h"

using namespace clang;

namespace cudatidy {
namespace {

/// Estimates stop growing here, so that nested loops cannot overflow them.
constexpr int64_t Ceiling = 1 << 24;
constexpr unsigned MaxCallDepth = 12;
constexpr int64_t DivisionCost = 4;
/// What runs of one by a variable, which the code has once as a subroutine.
constexpr int64_t RunDivisionCost = 12;
constexpr int64_t AccessCost = 2;

struct MathFunction {
  llvm::StringLiteral Name;
  int64_t Instructions;
};

/// Roughly the length of each function in single precision.
constexpr MathFunction MathFunctions[] = {
    {"exp", 11},     {"exp2", 2},     {"exp10", 12},          {"expm1", 25},
    {"log", 29},     {"log2", 29},    {"log10", 30},          {"log1p", 33},
    {"pow", 100},    {"sin", 100},    {"cos", 100},           {"tan", 100},
    {"sincos", 120}, {"sinpi", 30},   {"cospi", 30},          {"asin", 30},
    {"acos", 30},    {"atan", 30},    {"atan2", 60},          {"sinh", 30},
    {"cosh", 20},    {"tanh", 17},    {"asinh", 60},          {"acosh", 60},
    {"atanh", 50},   {"erf", 24},     {"erfc", 55},           {"erfinv", 45},
    {"cbrt", 25},    {"fmod", 70},    {"hypot", 25},          {"lgamma", 250},
    {"tgamma", 150}, {"normcdf", 80}, {"sqrt", DivisionCost},
};

int64_t libraryCost(const CallExpr &Call) {
  StringRef Name = libraryCallee(&Call);
  if (Name.starts_with("curand"))
    return 60;
  bool Double = Call.getType()->isSpecificBuiltinType(BuiltinType::Double);
  for (const MathFunction &Known : MathFunctions)
    if (Name == Known.Name ||
        (Name.ends_with("f") && Name.drop_back() == Known.Name))
      return Known.Instructions * (Double ? 2 : 1);
  return 1;
}

class Estimator {
public:
  Estimator(Repeats CopiesOf, bool CountsRun)
      : CopiesOf(CopiesOf), CountsRun(CountsRun) {}

  int64_t total(const Stmt *Code) {
    if (!Code || isa<PseudoObjectExpr, UnaryExprOrTypeTraitExpr, LambdaExpr,
                     ConstantExpr>(Code))
      return 0;
    if (const Stmt *Body = loopBody(Code))
      return std::min(Ceiling, total(Body) * std::min(Ceiling, CopiesOf(Code)));
    if (const auto *Switch = dyn_cast<SwitchStmt>(Code); Switch && CountsRun) {
      int64_t Cases = 1;
      for (const SwitchCase *Each = Switch->getSwitchCaseList(); Each;
           Each = Each->getNextSwitchCase())
        ++Cases;
      return llvm::Log2_64(Cases) + total(Switch->getBody()) / Cases;
    }
    if (const auto *If = dyn_cast<IfStmt>(Code);
        If && If->getElse() && CountsRun)
      return 1 + total(If->getCond()) +
             (total(If->getThen()) + total(If->getElse())) / 2;
    int64_t Sum = own(Code);
    for (const Stmt *Part : Code->children())
      Sum = std::min(Ceiling, Sum + total(Part));
    return Sum;
  }

private:
  int64_t own(const Stmt *Node) {
    if (const auto *Call = dyn_cast<CallExpr>(Node))
      return call(*Call);
    if (const auto *Element = dyn_cast<ArraySubscriptExpr>(Node))
      return Element->getBase()->IgnoreParenImpCasts()->getType()->isArrayType()
                 ? 0
                 : AccessCost;
    const auto *Binary = dyn_cast<BinaryOperator>(Node);
    if (!Binary)
      return isa<IfStmt, ConditionalOperator>(Node);
    if (llvm::is_contained({BO_Div, BO_DivAssign, BO_Rem, BO_RemAssign},
                           Binary->getOpcode()))
      return !CountsRun ? DivisionCost
             : isa<IntegerLiteral, SubstNonTypeTemplateParmExpr>(
                   Binary->getRHS()->IgnoreParenCasts()) &&
                     Binary->getType()->isIntegerType()
                 ? DivisionCost / 2
                 : RunDivisionCost;
    return Binary->getOpcode() != BO_Assign;
  }

  int64_t call(const CallExpr &Call) {
    const FunctionDecl *Callee = Call.getDirectCallee();
    if (!Callee || isLibrary(*Callee))
      return libraryCost(Call);
    if (Depth == MaxCallDepth)
      return 1;
    if (auto Known = Callees.find(Callee); Known != Callees.end())
      return Known->second;
    ++Depth;
    int64_t Inlined = total(Callee->getBody());
    --Depth;
    return Callees[Callee] = Inlined;
  }

  Repeats CopiesOf;
  const bool CountsRun;
  llvm::DenseMap<const FunctionDecl *, int64_t> Callees;
  unsigned Depth = 0;
};

} // namespace

const FunctionDecl *holderOf(const Loop &Iteration, const KernelModel &Kernel) {
  return Iteration.Calls.empty() ? Kernel.Function
                                 : calleeOf(Iteration.Calls.back());
}

const FunctionDecl *holderOf(const Access &Made, const KernelModel &Kernel) {
  return Made.Calls.empty() ? Kernel.Function : calleeOf(Made.Calls.back());
}

const LoopHintAttr *unrollPragmaOf(const Loop &Iteration,
                                   const KernelModel &Kernel) {
  const FunctionDecl *Holder = holderOf(Iteration, Kernel);
  if (!Holder || isLibrary(*Holder))
    return nullptr;
  const auto *Hinted = cast_or_null<AttributedStmt>(
      findNode(Holder->getBody(), [&](const Stmt *Node) {
        const auto *Outer = dyn_cast<AttributedStmt>(Node);
        return Outer && Outer->getSubStmt() == Iteration.Statement;
      }));
  return Hinted ? getSpecificAttr<const LoopHintAttr>(Hinted->getAttrs())
                : nullptr;
}

std::optional<int64_t> constantTrips(const Loop &Iteration) {
  if (!Iteration.Continues)
    return std::nullopt;
  return trips(Iteration.Counter, Iteration.Continues).constant();
}

int64_t estimateInstructions(const Stmt *Code, Repeats CopiesOf) {
  return Estimator(CopiesOf, /*CountsRun=*/false).total(Code);
}

int64_t estimateExecuted(const Stmt *Code, Repeats CopiesOf) {
  return Estimator(CopiesOf, /*CountsRun=*/true).total(Code);
}

} // namespace cudatidy
