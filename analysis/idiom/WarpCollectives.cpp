#include "analysis/idiom/WarpCollectives.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclTemplate.h"

using namespace clang;

namespace cudatidy {

namespace {

class WarpIdioms {
public:
  explicit WarpIdioms(const KernelModel &Kernel)
      : Context(Kernel.Function->getASTContext()),
        WarpSize(Kernel.Arch->WarpSize) {}

  std::optional<int64_t> numberOf(const Expr *Value) const {
    Expr::EvalResult Result;
    return Value && !Value->isValueDependent() &&
                   Value->EvaluateAsInt(Result, Context)
               ? Result.Val.getInt().tryExtValue()
               : std::nullopt;
  }

  /// Whether \p Group is a tile of cooperative groups that is a whole warp.
  bool isWarpTile(const Expr *Group) const {
    const auto *Tile = dyn_cast_or_null<ClassTemplateSpecializationDecl>(
        Group->IgnoreParenImpCasts()->getType()->getAsCXXRecordDecl());
    if (!Tile || Tile->getName() != "thread_block_tile")
      return false;
    const TemplateArgument &Size = Tile->getTemplateArgs()[0];
    return Size.getKind() == TemplateArgument::Integral &&
           Size.getAsIntegral() == WarpSize;
  }

  /// The variable that \p Loop steps through 16, 8, 4, 2 and 1, in either
  /// order.
  const VarDecl *laneMaskOf(const ForStmt &Loop) const {
    const auto *Step = dyn_cast_or_null<BinaryOperator>(Loop.getInc());
    const auto *Test = dyn_cast_or_null<BinaryOperator>(Loop.getCond());
    const auto *Declaration = dyn_cast_or_null<DeclStmt>(Loop.getInit());
    const VarDecl *Mask = Step ? variableOf(Step->getLHS()) : nullptr;
    if (!Mask || !Test || variableOf(Test->getLHS()) != Mask || !Declaration ||
        !llvm::is_contained(Declaration->decls(), Mask))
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

private:
  const ASTContext &Context;
  const int64_t WarpSize;
};

} // namespace

bool isButterfly(const Stmt &Loop, const KernelModel &Kernel) {
  const WarpIdioms Warp(Kernel);
  const auto *For = dyn_cast<ForStmt>(&Loop);
  const VarDecl *Mask = For ? Warp.laneMaskOf(*For) : nullptr;
  return Mask &&
         llvm::all_of(statementsOf(For->getBody()), [&](const Stmt *Part) {
           return Warp.exchangedBy(Part, Mask);
         });
}

const Expr *sharedAcrossWarp(const CallExpr &Call, const KernelModel &Kernel) {
  const WarpIdioms Warp(Kernel);
  const StringRef Name = libraryCallee(&Call);
  const bool Shares = Name.starts_with("__reduce_") ||
                      (Name == "reduce" && Call.getNumArgs() == 3 &&
                       Warp.isWarpTile(Call.getArg(0))) ||
                      (Name == "__shfl_sync" && Warp.numberOf(Call.getArg(2)) &&
                       Warp.numberOf(Call.getArg(3)) == Kernel.Arch->WarpSize);
  return Shares ? Call.getArg(1) : nullptr;
}

} // namespace cudatidy
