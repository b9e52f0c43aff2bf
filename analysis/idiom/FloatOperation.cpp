#include "analysis/idiom/FloatOperation.h"

#include "clang/AST/ASTContext.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;

namespace cudatidy {

std::optional<llvm::APFloat> floatConstant(const Stmt *Node,
                                           const ASTContext &Context) {
  const auto *Value = dyn_cast_or_null<Expr>(Node);
  Expr::EvalResult Result;
  if (!Value || !Value->getType()->isRealFloatingType() ||
      Value->isValueDependent() || !Value->EvaluateAsRValue(Result, Context) ||
      Result.HasSideEffects || !Result.Val.isFloat())
    return std::nullopt;
  return Result.Val.getFloat();
}

/// The role of the library's function \p Name. The lists are those of the
/// machine code for sm_90, with and without fast math.
static FloatRole roleOfFunction(StringRef Name) {
  static constexpr std::pair<FloatRole, llvm::StringLiteral> Functions[] = {
      {FloatRole::Sum, "__hadd __hsub __hadd2 __hsub2 __hadd_sat __hsub_sat"},
      {FloatRole::Product,
       "__hmul __hmul2 log log10 pow tan normcdf fdivide __log "
       "__log10 __tan __fdivide"},
      {FloatRole::Scaling, "exp exp10"},
      {FloatRole::Passes, "__hneg __hneg2 move forward"},
      {FloatRole::Sealed,
       "abs acos asin atan atan2 cbrt ceil copysign cos cosh erf erfc exp2 "
       "expm1 fabs floor fma fmax fmin fmod hypot isfinite isinf isnan log1p "
       "log2 max min nearbyint rint round rsqrt signbit sin sinh sqrt tanh "
       "trunc __cos __exp __exp10 __log2 __pow __saturate __sin __habs __hdiv "
       "__heq __hfma __hfma2 __hge __hgt __hle __hlt __hmax __hmin __hne hexp "
       "__shfl_sync __shfl_down_sync __shfl_up_sync __shfl_xor_sync"}};
  for (auto [Role, Names] : Functions)
    for (StringRef Known : llvm::split(Names, ' '))
      if (Name == Known || (Name.ends_with("f") && Name.drop_back() == Known))
        return Role;
  // An operation with a rounding mode is never fused. Nor is a conversion, a
  // load, a store or an atomic.
  for (StringRef Mode : {"_rn", "_rz", "_ru", "_rd"})
    if (Name.starts_with("__") && Name.ends_with(Mode))
      return FloatRole::Sealed;
  for (StringRef Prefix :
       {"__half2", "__float2", "__bfloat162", "__double2", "__low2", "__high2",
        "__nv_cvt_", "__ld", "__st", "atomic"})
    if (Name.starts_with(Prefix))
      return FloatRole::Sealed;
  return Name.contains("_as_") || Name.starts_with("make_")
             ? FloatRole::Chooses
             : FloatRole::Unknown;
}

/// Whether the library's function \p Name is a few instructions in a row.
static bool isBranchless(StringRef Name) {
  static constexpr llvm::StringLiteral Functions =
      "abs ceil copysign expf exp2f fabs floor fma fmax fmin forward max min "
      "move nearbyint rint rsqrt sqrt trunc";
  return Name.starts_with("__") || Name.starts_with("make_") ||
         llvm::any_of(llvm::split(Functions, ' '), [&](StringRef Known) {
           return Name == Known ||
                  (Name.ends_with("f") && Name.drop_back() == Known);
         });
}

static FloatOperation readArithmetic(BinaryOperatorKind Kind, const Expr *Left,
                                     const Expr *Right, QualType Type,
                                     const ASTContext &Context) {
  if (Kind == BO_Assign || Kind == BO_Comma)
    return {FloatRole::Passes, {}, {Right}};
  if (BinaryOperator::isCompoundAssignmentOp(Kind))
    Kind = BinaryOperator::getOpForCompoundAssignment(Kind);
  FloatOperation Found{
      FloatRole::Sealed, BinaryOperator::getOpcodeStr(Kind), {Left, Right}};
  if (Type->isIntegralOrEnumerationType() || Type->isPointerType())
    return Found;
  if (BinaryOperator::isAdditiveOp(Kind))
    Found.Role = FloatRole::Sum;
  if (Kind != BO_Mul && Kind != BO_Div)
    return Found;

  auto ExponentOf = [&](const Expr *Factor) {
    std::optional<llvm::APFloat> Value = floatConstant(Factor, Context);
    return Value ? Value->getExactLog2Abs() : INT_MIN;
  };
  const bool Divides = Kind == BO_Div;
  if (ExponentOf(Right) != INT_MIN || (!Divides && ExponentOf(Left) != INT_MIN))
    Found.Role = FloatRole::Scaling;
  else if (!Divides || (Type->isRealFloatingType() && ExponentOf(Left) != 0))
    Found.Role = FloatRole::Product;
  return Found;
}

/// Whether \p Value is made of several numbers that its operators may mix, as a
/// complex one is.
static bool isCompound(const Expr *Value) {
  const RecordDecl *Record = Value->getType()->getAsRecordDecl();
  return Record && !llvm::hasSingleElement(Record->fields()) &&
         Record->getName() != "__half2" &&
         Record->getName() != "__nv_bfloat162";
}

bool mayMixOperands(const Stmt &Node) {
  unsigned Numbers = 0;
  for (const Stmt *Child : Node.children())
    if (const auto *Operand = dyn_cast_or_null<Expr>(Child);
        Operand && !(isa<AsmStmt>(Node) && Operand->isGLValue()) &&
        (Operand->getType()->isRealFloatingType() ||
         Operand->getType()->isRecordType()))
      Numbers += isCompound(Operand) ? 2 : 1;
  return Numbers > 1;
}

static FloatOperation readCall(const CallExpr &Call,
                               const ASTContext &Context) {
  const FunctionDecl *Callee = Call.getDirectCallee();
  if (!Callee || !(isLibrary(*Callee) || Callee->isTrivial()))
    return {FloatRole::Unknown};
  if (isa<CXXConversionDecl>(Callee))
    return {FloatRole::Sealed, "convert"};
  if (const auto *Operator = dyn_cast<CXXOperatorCallExpr>(&Call)) {
    if (Operator->getOperator() == OO_Equal &&
        !ASTContext::hasSameUnqualifiedType(Call.getArg(0)->getType(),
                                            Call.getArg(1)->getType()))
      return {FloatRole::Sealed, "convert", {Call.getArg(1)}};
    if (Operator->getOperator() != OO_Equal &&
        llvm::any_of(Call.arguments(), isCompound))
      return {FloatRole::Unknown};
    if (Operator->isInfixBinaryOp())
      return readArithmetic(
          BinaryOperator::getOverloadedOpcode(Operator->getOperator()),
          Call.getArg(0), Call.getArg(1), Call.getType(), Context);
    return {Operator->getOperator() == OO_Minus ? FloatRole::Passes
                                                : FloatRole::Unknown};
  }
  const StringRef Name = libraryCallee(&Call);
  FloatOperation Found{roleOfFunction(Name), Name};
  Found.MayBranch = !isBranchless(Name);
  if (Found.Role == FloatRole::Sum)
    Found.Operands.assign({Call.getArg(0), Call.getArg(1)});
  return Found;
}

FloatOperation readFloatOperation(const Stmt &Node, const ASTContext &Context) {
  if (const auto *Binary = dyn_cast<BinaryOperator>(&Node)) {
    const auto *Update = dyn_cast<CompoundAssignOperator>(Binary);
    return readArithmetic(
        Binary->getOpcode(), Binary->getLHS(), Binary->getRHS(),
        Update ? Update->getComputationResultType() : Binary->getType(),
        Context);
  }
  if (const auto *Call = dyn_cast<CallExpr>(&Node))
    return readCall(*Call, Context);
  if (const auto *Unary = dyn_cast<UnaryOperator>(&Node)) {
    if (Unary->isIncrementDecrementOp() &&
        Unary->getType()->isRealFloatingType())
      return {FloatRole::Sum, "++", {Unary->getSubExpr(), nullptr}};
    if (Unary->getOpcode() == UO_Minus || Unary->getOpcode() == UO_Plus)
      return {};
    return {FloatRole::Sealed, UnaryOperator::getOpcodeStr(Unary->getOpcode())};
  }
  if (const auto *Cast = dyn_cast<CastExpr>(&Node)) {
    const bool Converts = llvm::is_contained(
        {CK_FloatingToIntegral, CK_FloatingToBoolean, CK_IntegralToFloating},
        Cast->getCastKind());
    return Converts ? FloatOperation{FloatRole::Sealed, "convert"}
                    : FloatOperation();
  }
  if (const auto *Made = dyn_cast<CXXConstructExpr>(&Node))
    return Made->getConstructor()->isCopyOrMoveConstructor() ||
                   !isLibrary(*Made->getConstructor())
               ? FloatOperation()
               : FloatOperation{FloatRole::Sealed, "convert"};
  if (isa<AbstractConditionalOperator, InitListExpr>(Node))
    return {FloatRole::Chooses};
  if (isa<ArraySubscriptExpr>(Node))
    return {FloatRole::Sealed, "[]"};
  return {isa<Expr>(Node) ? FloatRole::Passes : FloatRole::Unknown};
}

} // namespace cudatidy
