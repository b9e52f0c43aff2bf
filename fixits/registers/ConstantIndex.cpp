#include "fixits/registers/Remedies.h"

#include "analysis/cost/Instructions.h"
#include "analysis/syntax/Syntax.h"
#include "fixits/edit/Helper.h"
#include "fixits/edit/SourceText.h"
#include "fixits/plan/Obligation.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "llvm/ADT/SetVector.h"

using namespace clang;

namespace cudatidy {

using llvm::Error;

namespace {

// The build makes a string literal of the file.
constexpr HelperPart SelectPart{
    "SELECT",
#include "helper/select.inc"
};

/// Each access costs an instruction or two for each element.
constexpr uint64_t MostElements = 16;

struct Subscript {
  const ArraySubscriptExpr *Element = nullptr;
  const FunctionDecl *Function = nullptr;
  /// What is replaced: the element, or the statement that changes it.
  const Expr *Whole = nullptr;
  StringRef Helper;
  const Expr *Value = nullptr;
};

struct SelectPlan {
  const IndexedArray &Array;
  const KernelModel &Kernel;
  StringRef Namespace;
  Analysis &Unit;
  KernelUses &Uses;
  SmallVector<Subscript, 4> Subscripts;
};

Error checkNoOtherCause(SelectPlan &Planned) {
  if (Planned.Array.HasOtherCause || !Planned.Kernel.Incomplete.empty())
    return refuse(Planned.Array.Variable->getLocation(),
                  "a rolled loop or a pointer to it keeps it in memory too");
  llvm::DenseSet<const ValueDecl *> Locals;
  int64_t Bytes = 0;
  for (const Access &Made : Planned.Kernel.Accesses)
    if (storageOf(Made) == Storage::Local)
      if (const ValueDecl *Named =
              baseOf(Made.Address.Value).symbol()->Declaration;
          Named && Named->getType()->isConstantSizeType() &&
          Locals.insert(Named).second)
        Bytes += Named->getASTContext()
                     .getTypeSizeInChars(Named->getType())
                     .getQuantity();
  if (Bytes > Planned.Kernel.Arch->Costs.MostArrayBytes)
    return refuse(Planned.Array.Variable->getLocation(),
                  "the thread's arrays leave no registers for it");
  return Error::success();
}

/// Whether \p Node is a statement, whose value nothing takes.
bool standsAlone(const Expr &Node, const FunctionSyntax &Syntax) {
  const Stmt *Outer = Syntax.parent(&Node);
  const auto *If = dyn_cast<IfStmt>(Outer);
  return (isa<CompoundStmt>(Outer) &&
          !isa_and_present<StmtExpr>(Syntax.parent(Outer))) ||
         loopBody(Outer) == &Node || (If && If->getCond() != &Node);
}

Error readUse(Subscript &Found) {
  const FunctionSyntax Syntax(*Found.Function);
  const ASTContext &Context = Found.Function->getASTContext();
  const Stmt *Outer = Syntax.parent(Found.Element);
  const auto *Binary = dyn_cast_if_present<BinaryOperator>(Outer);
  const auto *Unary = dyn_cast_if_present<UnaryOperator>(Outer);
  if (const auto *Cast = dyn_cast_if_present<CastExpr>(Outer);
      Cast && Cast->getCastKind() == CK_LValueToRValue) {
    Found.Whole = Found.Element;
    Found.Helper = "pick";
    return Error::success();
  }
  if (Binary && Binary->getLHS() == Found.Element &&
      llvm::is_contained({BO_Assign, BO_AddAssign}, Binary->getOpcode())) {
    Found.Whole = Binary;
    Found.Value = Binary->getRHS();
    Found.Helper = Binary->getOpcode() == BO_Assign ? "put" : "add_to";
  } else if (Unary && Unary->isIncrementOp()) {
    Found.Whole = Unary;
    Found.Helper = "add_to";
  }
  if (!Found.Whole || !standsAlone(*Found.Whole, Syntax))
    return refuse(
        Found.Element,
        "only a read, and '=', '+=' and '++' as statements, are rewritten");
  // The arguments of a call are evaluated in no set order.
  const Expr *Index = Found.Element->getIdx();
  if (Found.Value && ((Index->HasSideEffects(Context, false) &&
                       findNode(Index,
                                [&](const Stmt *Node) {
                                  return variableOf(Node) &&
                                         findMention(Found.Value,
                                                     variableOf(Node));
                                })) ||
                      (Found.Value->HasSideEffects(Context, true) &&
                       findCalledNode(Found.Value, [](const Stmt *Node) {
                         const auto *Step = dyn_cast<UnaryOperator>(Node);
                         const auto *Set = dyn_cast<BinaryOperator>(Node);
                         return (Step && Step->isIncrementDecrementOp()) ||
                                (Set && Set->isAssignmentOp());
                       }))))
    return refuse(Found.Whole,
                  "the index and the value may depend on each other");
  return Error::success();
}

/// The helper reads and writes every element, which would race with other
/// threads if \p Array were ever anything but a thread's own.
bool isAlwaysPrivate(const Expr &Array, const Subscript &Use, Analysis &Unit) {
  if (Use.Function->hasAttr<CUDAHostAttr>())
    return false;
  const Expr *Whole = &Array;
  while (const auto *Member = dyn_cast<MemberExpr>(Whole)) {
    if (Member->isArrow() ||
        Member->getMemberDecl()->getType()->isReferenceType())
      break;
    Whole = Member->getBase()->IgnoreParenImpCasts();
  }
  if (const VarDecl *Named = variableOf(Whole);
      isPrivate(Named) && !Named->getType()->isReferenceType())
    return true;
  const SourceLocation Place = Use.Element->getExprLoc();
  return isOnlyInThisUnit(Place, Unit.context().getSourceManager()) &&
         llvm::all_of(Unit.kernels(), [&](const FunctionDecl *Kernel) {
           const KernelModel &Model = Unit.model(*Kernel);
           return Model.Incomplete.empty() &&
                  llvm::all_of(Model.Accesses, [&](const Access &Made) {
                    return Made.Expression->getExprLoc() != Place ||
                           storageOf(Made) == Storage::Local;
                  });
         });
}

Error readSubscripts(SelectPlan &Planned) {
  llvm::DenseSet<SourceLocation> Seen;
  for (const Access *Made : Planned.Array.Accesses) {
    if (!Seen.insert(Made->Expression->getExprLoc()).second)
      continue;
    Subscript Found{dyn_cast<ArraySubscriptExpr>(Made->Expression),
                    holderOf(*Made, Planned.Kernel)};
    const ASTContext &Context = Planned.Kernel.Function->getASTContext();
    const Expr *Array = Found.Element
                            ? Found.Element->getBase()->IgnoreParenImpCasts()
                            : nullptr;
    const ConstantArrayType *Type =
        Array ? Context.getAsConstantArrayType(Array->getType()) : nullptr;
    if (!Type || !Found.Function ||
        Found.Element->getBase() != Found.Element->getLHS() ||
        findNode(Array, llvm::IsaPred<ArraySubscriptExpr, CallExpr>) ||
        !Type->getElementType()->isArithmeticType() ||
        Type->getElementType().isVolatileQualified())
      return refuse(Made->Expression,
                    "this is no subscript of a plain array of numbers");
    if (Type->getZExtSize() > MostElements)
      return refuse(
          Made->Expression,
          "comparing the index with so many constants would cost more");
    if (!isAlwaysPrivate(*Array, Found, Planned.Unit))
      return refuse(Made->Expression,
                    "this code may serve arrays that threads share");
    if (const auto *Index =
            dyn_cast<BinaryOperator>(Found.Element->getIdx()->IgnoreImpCasts());
        Index && Index->isCommaOp())
      return refuse(Index, "this index would be two arguments");
    if (Error Failure = readUse(Found))
      return Failure;
    Planned.Subscripts.push_back(Found);
  }
  return Error::success();
}

/// In a register, a product may be fused with the sum that it is later part of.
Error checkSelectRounding(SelectPlan &Planned) {
  for (const Subscript &Each : Planned.Subscripts)
    if (Each.Helper == "add_to" && Each.Value &&
        Each.Element->getType()->isFloatingType() &&
        findCalledNode(Each.Function->getBody(), [](const Stmt *Node) {
          const auto *Binary = dyn_cast<BinaryOperator>(Node);
          return Binary && Binary->getType()->isFloatingType() &&
                 llvm::is_contained(
                     {BO_Mul, BO_MulAssign, BO_Div, BO_DivAssign},
                     Binary->getOpcode());
        }))
      return refuse(Each.Whole,
                    "nvcc might fuse a product with this sum in another way");
  return Error::success();
}

llvm::Expected<Edits> printSelects(SelectPlan &Planned) {
  SourceText Source(Planned.Kernel.Function->getASTContext());
  Edits Changes, Definitions;
  // A subscript inside another is shorter, and is printed into it.
  llvm::sort(
      Planned.Subscripts, [&](const Subscript &Left, const Subscript &Right) {
        return Source.text(Left.Whole).size() < Source.text(Right.Whole).size();
      });
  for (const Subscript &Each : Planned.Subscripts) {
    Helper Shared(*Each.Function, Planned.Namespace, Planned.Uses.text());
    llvm::Expected<Edits> Needed =
        Shared.define(SelectPart, {"pick", "put", "add_to"});
    if (!Needed)
      return Needed.takeError();
    for (const SourceEdit &Change : *Needed)
      if (!llvm::is_contained(Definitions, Change))
        Definitions.push_back(Change);
    auto TextOf = [&](const Expr *Part) {
      return Source.text(Source.span(Part), Changes);
    };
    const std::string Call = Shared.qualified(Each.Helper) + "(" +
                             TextOf(Each.Element->getBase()) + ", " +
                             TextOf(Each.Element->getIdx()) +
                             (Each.Value ? ", " + TextOf(Each.Value)
                              : Each.Helper == "pick" ? ""
                                                      : ", 1") +
                             ")";
    const Span Old = Source.span(Each.Whole);
    llvm::erase_if(Changes, [&](const SourceEdit &Inner) {
      return Old.contains(Inner.Begin);
    });
    Changes.push_back({Old.Begin, Old.End, Call});
  }
  if (Error Failure = Source.takeError())
    return Failure;
  llvm::append_range(Changes, Definitions);
  return Changes;
}

constexpr Obligation<SelectPlan> SelectObligations[] = {
    {checkNoOtherCause},
    {readSubscripts},
    {checkSelectRounding, /*IsWaivable=*/true}};

} // namespace

llvm::Expected<Edits> indexByConstants(const IndexedArray &Array,
                                       const KernelModel &Kernel,
                                       StringRef Namespace, Analysis &Unit,
                                       KernelUses &Uses, bool IsUnsafe) {
  SelectPlan Planned{Array, Kernel, Namespace, Unit, Uses};
  return rewrite(Planned, SelectObligations, printSelects, IsUnsafe);
}

} // namespace cudatidy
