#include "fixits/rejoin/Rejoin.h"

#include "analysis/domain/Congruence.h"
#include "analysis/judge/LaunchContext.h"
#include "analysis/syntax/Syntax.h"
#include "fixits/edit/FreshNames.h"
#include "fixits/edit/TypeSpelling.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/TypeLoc.h"
#include "llvm/Support/FormatVariadic.h"

using namespace clang;

namespace cudatidy {

using llvm::Error;

Error checkAligned(const KernelModel &Kernel, Term Address,
                   ArrayRef<Term> Guard, unsigned Alignment,
                   SourceLocation Place, Analysis &Unit, KernelUses &Uses) {
  if (!Kernel.Incomplete.empty())
    return refuse(Place, "the kernel is only partly analysed");
  if (provablyMultiple(Address, Alignment, Guard))
    return Error::success();
  if (Error Failure = Uses.checkLaunchesAreSeen(*Kernel.Function))
    return Failure;
  for (LaunchContext &Run : LaunchContext::ofEvery(Unit, Kernel))
    if (!Run.launch() ||
        !provablyMultiple(Run.bind(Address), Alignment, Run.bind(Guard)))
      return refuse(Place, "this address is not proved to be " +
                               Twine(Alignment) +
                               "-byte aligned under every launch");
  return Error::success();
}

/// A helper has other callers, and a template other arguments.
static Error checkIsOwnCode(const Narrowing &Split, const KernelModel &Kernel) {
  if (!Split.Made->Calls.empty() || Kernel.Function->isTemplateInstantiation())
    return refuse(Split.Made->Expression,
                  "this code is shared by more than one kernel or type");
  return Error::success();
}

/// The variable of `&v`, if a plain assignment moves all its \p Bytes at once.
static const VarDecl *wholeVariable(const Expr &Pointer, unsigned Bytes) {
  const auto *Address = dyn_cast<UnaryOperator>(Pointer.IgnoreParenImpCasts());
  const VarDecl *Variable = Address && Address->getOpcode() == UO_AddrOf
                                ? variableOf(Address->getSubExpr())
                                : nullptr;
  if (!isPrivate(Variable) || Variable->getType()->getContainedAutoType())
    return nullptr;
  const ASTContext &Context = Variable->getASTContext();
  const QualType Type = Variable->getType();
  const TypeInfoChars Layout = Context.getTypeInfoInChars(Type);
  return !Type->isArrayType() && !Type->isPointerType() &&
                 Type.isTrivialType(Context) &&
                 Layout.Width.getQuantity() == Bytes &&
                 Layout.Align == Layout.Width
             ? Variable
             : nullptr;
}

static llvm::Expected<Edits> replaceCopy(const Narrowing &Split,
                                         const KernelModel &Kernel,
                                         Analysis &Unit, KernelUses &Uses) {
  const auto &Call = *cast<CallExpr>(Split.Made->Expression);
  const FunctionSyntax Syntax(*Kernel.Function);
  const unsigned Bytes = Split.Bytes;
  if (Bytes > Kernel.Arch->MaxVectorBytes)
    return refuse(&Call, "no one access is so wide");
  if (!isa<CompoundStmt, IfStmt, ForStmt>(Syntax.parent(&Call)) ||
      testFor(Syntax.parent(&Call), &Call) == &Call)
    return refuse(&Call, "the result of the call is used");
  const auto Size = Call.getArg(2)->getIntegerConstantExpr(Unit.context());
  if (!Size)
    return refuse(Call.getArg(2), "the size is not written as a constant");
  bool IsGlobal[2] = {false, false};
  for (const Access &Side : Kernel.Accesses) {
    if (Side.Expression != &Call || storageOf(Side) == Storage::Local)
      continue;
    IsGlobal[Side.Kind == AccessKind::Load] = true;
    if (Error Failure = checkAligned(Kernel, Side.Address.Value, Side.Guard,
                                     Bytes, Call.getBeginLoc(), Unit, Uses))
      return Failure;
  }

  SourceText Source(Unit.context());
  const Expr &Local = *Call.getArg(IsGlobal[0]);
  const VarDecl *Whole =
      IsGlobal[0] && IsGlobal[1] ? nullptr : wholeVariable(Local, Bytes);
  const std::string Type = Whole        ? spellType(*Whole, Source)
                           : Bytes == 4 ? "unsigned"
                           : Bytes == 8 ? "uint2"
                                        : "uint4";
  const std::string To =
      "*reinterpret_cast<" + Type + " *>(" + Source.text(Call.getArg(0)) + ")";
  const std::string From = "*reinterpret_cast<const " + Type + " *>(" +
                           Source.text(Call.getArg(1)) + ")";
  const std::string Bits =
      FreshNames(*Kernel.Function, Source, Uses.text()).take({"bits"});
  std::string Text;
  if (IsGlobal[0] && IsGlobal[1])
    Text = To + " = " + From + ";";
  else if (Whole)
    Text = (IsGlobal[0] ? To + " = " + Whole->getName()
                        : Whole->getName() + " = " + From)
               .str() +
           ";";
  else
    Text = llvm::formatv(
        IsGlobal[0] ? "{{ {0} {1}; memcpy(&{1}, {2}, {3}); {4} = {1}; }"
                    : "{{ const {0} {1} = {4}; memcpy({2}, &{1}, {3}); }",
        Type, Bits, Source.text(&Local), Source.text(Call.getArg(2)),
        IsGlobal[0] ? To : From);
  const Span Old = Source.statementSpan(&Call);
  if (Error Failure = Source.takeError())
    return Failure;
  return Edits{{Old.Begin, Old.End, Text}};
}

/// Whether no store of \p Kernel can reach the buffer of \p Load in any launch.
static bool isNeverStored(const Access &Load, const KernelModel &Kernel,
                          Analysis &Unit) {
  return Kernel.Escapes.empty() &&
         llvm::none_of(Kernel.Effects,
                       [](const Effect &Done) {
                         return Done.Kind == EffectKind::OpaqueCall ||
                                Done.Kind == EffectKind::Assembly ||
                                Done.Kind == EffectKind::LaunchOrder;
                       }) &&
         llvm::all_of(
             LaunchContext::ofEvery(Unit, Kernel), [&](LaunchContext &Run) {
               auto AllocationOf = [&](const Access &Made) {
                 const Term Base = baseOf(Run.bind(Made.Address.Value));
                 return Base && Base.symbol()->Memory.Where != Storage::Unknown
                            ? Base
                            : Term();
               };
               const Term Own = AllocationOf(Load);
               return Own &&
                      llvm::all_of(Kernel.Accesses, [&](const Access &Other) {
                        return Other.Kind == AccessKind::Load ||
                               Other.Kind == AccessKind::Promise ||
                               (AllocationOf(Other) &&
                                AllocationOf(Other) != Own);
                      });
             });
}

/// Turns `const float4 &v = ...` into a copy.
static llvm::Expected<Edits> copyVector(const Narrowing &Split,
                                        const KernelModel &Kernel,
                                        Analysis &Unit, KernelUses &Uses) {
  const Access &First = *Split.Made;
  const FunctionSyntax Syntax(*Kernel.Function);
  const VarDecl *Vector =
      variableOf(cast<MemberExpr>(First.Expression)->getBase());
  const DeclStmt *Declaration = Vector ? Syntax.declaration(Vector) : nullptr;
  const auto Reference = Declaration ? Vector->getTypeSourceInfo()
                                           ->getTypeLoc()
                                           .getAs<LValueReferenceTypeLoc>()
                                     : LValueReferenceTypeLoc();
  if (First.Kind != AccessKind::Load || !Reference)
    return refuse(First.Expression,
                  First.Kind == AccessKind::Load
                      ? "load the whole vector into a variable first"
                      : "fill a variable, and store that as a whole");
  if (const Stmt *Other = findNode(Syntax.body(), [&](const Stmt *Node) {
        const auto *Member =
            dyn_cast_if_present<MemberExpr>(Syntax.parent(Node));
        return isa<DeclRefExpr>(Node) && variableOf(Node) == Vector &&
               (!Member || Syntax.useOf(Member) != Use::Read);
      }))
    return refuse(Other, "this does more with the vector than read a member");
  const Statements Block = statementsOf(Syntax.parent(Declaration));
  const auto *Here = llvm::find(Block, Declaration);
  if (Here == Block.end() ||
      !alwaysEvaluates(ArrayRef(Here, Block.end()), [&](const Stmt *Node) {
        return Node == First.Expression;
      }))
    return refuse(Declaration,
                  "a copy would also be loaded where no member is");
  if (Error Failure =
          checkAligned(Kernel, Split.Address, First.Guard, Split.Bytes,
                       Vector->getLocation(), Unit, Uses))
    return Failure;
  if (Error Failure = Uses.checkLaunchesAreSeen(*Kernel.Function))
    return Failure;
  if (!isNeverStored(First, Kernel, Unit))
    return refuse(
        Split.Between->Expression,
        "this is not proved to leave the vector as it is; if it does, "
        "copy the vector or declare the pointers __restrict__");
  SourceText Source(Unit.context());
  const Span Sign = Source.span(Reference.getAmpLoc());
  const Span Type = Source.span(Reference.getPointeeLoc().getSourceRange());
  if (Error Failure = Source.takeError())
    return Failure;
  const Span Gap{Type.End, Source.span(Vector->getLocation()).Begin};
  if (Source.text(Gap).trim() == "&")
    return Edits{{Gap.Begin, Gap.End, " "}};
  return Edits{{Sign.Begin, Sign.End, " "}};
}

llvm::Expected<Edits> rejoin(const Narrowing &Split, const KernelModel &Kernel,
                             Analysis &Unit, KernelUses &Uses) {
  if (Split.Kind == NarrowingKind::Triple)
    return refuse(
        Split.Made->Expression,
        "that takes another layout: four members, or an array for each");
  if (Split.Kind == NarrowingKind::Pack)
    return alignRecord(*Split.Made->Type->getAsCXXRecordDecl(), Unit, Uses);
  if (Error Failure = checkIsOwnCode(Split, Kernel))
    return Failure;
  return Split.Kind == NarrowingKind::Copy
             ? replaceCopy(Split, Kernel, Unit, Uses)
             : copyVector(Split, Kernel, Unit, Uses);
}

} // namespace cudatidy
