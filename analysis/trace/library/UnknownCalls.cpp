#include "analysis/trace/library/UnknownCalls.h"

#include "analysis/domain/Logic.h"
#include "clang/AST/Attr.h"

using namespace clang;

namespace cudatidy {

Scalar UnknownCalls::remembered(std::string Key, ArrayRef<Term> Operands,
                                llvm::function_ref<Scalar()> Make) {
  std::vector<unsigned> Ids;
  for (Term Operand : Operands)
    Ids.push_back(Operand ? Operand.id() : 0);
  Scalar &Known = Remembered[{std::move(Key), std::move(Ids)}];
  if (!Known.Value)
    Known = Make();
  return Known;
}

/// What is asked of a whole object, as `numel()`, may be made of what is asked
/// of its parts, as `size(1)`.
void UnknownCalls::relateAccessor(Term Owner, Term Result, bool IsOfWhole) {
  auto &[Wholes, Parts] = Accessors[Owner];
  (IsOfWhole ? Wholes : Parts).push_back(Result);
  for (Term Whole : Wholes)
    Run.Pool.edit(Whole).Sources = Parts;
}

/// A const member function gives the same for the same object. For an object
/// from the root's caller, such as a tensor, its integers are inputs.
Scalar UnknownCalls::accessorResult(const Call &Made) {
  const QualType Type = Made.Site->getType();
  const Term Owner = baseOf(Made.This.Value);
  llvm::SmallVector<Term, 4> Operands{
      Made.This.Value,
      Run.Pool.constant(Owner ? Run.Contents.versionOf(Owner) : 0)};
  for (const Scalar &Argument : Made.Arguments)
    Operands.push_back(Argument.Value);
  const bool IsInput = !Run.Mode.OnDevice && Run.Mode.FreeParameters && Owner &&
                       CallerObjects.contains(Owner) && Type->isIntegerType() &&
                       !Type->isBooleanType();
  return remembered(Made.Callee->getNameAsString(), Operands, [&] {
    const Scalar Result = Run.Symbols.fresh(
        Type, IsInput ? SymbolKind::Input : SymbolKind::Opaque,
        Run.Symbols.textOf(*Made.Site), IsInput ? ArrayRef<Term>() : Operands);
    Run.Pool.edit(Result.Value).Location = Made.Site->getExprLoc();
    Run.Pool.edit(Result.Value).IsFromOutside = IsInput;
    if (IsInput)
      relateAccessor(Owner, Result.Value, Made.Arguments.empty());
    return Result;
  });
}

/// An object that the callee gets by reference.
void UnknownCalls::affectObject(const Call &Made, const Scalar &Address,
                                QualType Type, const Expr &Site) {
  const bool IsAssigned = Made.Callee && &Site == Made.Receiver &&
                          Made.Callee->getOverloadedOperator() == OO_Equal;
  const bool IsValue = Run.Layout.isLibraryValue(Type) || !isAggregate(Type);
  if (Run.Mode.OnDevice && IsValue && Made.Callee &&
      Run.Layout.isLibrary(*Made.Callee)) {
    // As the operators and conversions of `__half` do.
    if (!IsAssigned)
      Run.Events.recordAccess(AccessKind::Load, Address, Type, Site);
    if (!Type.isConstQualified())
      Run.Events.recordAccess(AccessKind::Store, Address, Type, Site);
  } else if (Run.Mode.OnDevice) {
    Run.Flow.read(Address.Value, Type);
    if (const Term Base = baseOf(Address.Value);
        !Base || !Run.Contents.isFollowed(Base))
      Run.Events.recordEscape(Address.Value);
  }
  if (!Type.isConstQualified())
    Run.Flow.write(Address.Value, IsAssigned ? Run.Layout.sizeOf(Type) : 0);
  if (!Type.isConstQualified() && !Run.Layout.leaves(Type).empty())
    Run.Contents.overwrite(Address.Value, Run.Layout.sizeOf(Type));
}

static bool readsInput(const FunctionDecl &Function) {
  return nameOf(Function).ends_with("scanf") ||
         Function.getOverloadedOperator() == OO_GreaterGreater;
}

void UnknownCalls::affectArgument(const Call &Made, size_t Index,
                                  unsigned Alignment, ArrayRef<Term> Sources) {
  const Expr &Written = *Made.Written[Index];
  const Scalar &Argument = Made.Arguments[Index];
  QualType Type = Written.getType();
  if (Type->isPointerType() && Written.isPRValue()) {
    Run.Flow.read(Argument.Value, /*Bytes=*/0);
    if (Run.Mode.OnDevice && !holdsText(Type))
      Run.Events.recordEscape(Argument.Value);
    if (Type->getPointeeType().isConstQualified() ||
        Type->isFunctionPointerType())
      return;
    // `(void **)&pointer` still sets a typed pointer.
    const QualType Inner = Written.IgnoreParenCasts()->getType();
    const auto *AddressOf = dyn_cast<UnaryOperator>(Written.IgnoreParenCasts());
    if (!AddressOf || AddressOf->getOpcode() != UO_AddrOf ||
        isa<ArraySubscriptExpr>(AddressOf->getSubExpr()->IgnoreParens()))
      return Run.Contents.overwrite(Argument.Value, 0);
    Type = Inner->getPointeeType();
  } else if (!Written.isGLValue() || Type->isFunctionType()) {
    return;
  }
  if (Run.Mode.OnDevice || !isTracked(Type) || Type.isConstQualified()) {
    if (Written.isGLValue())
      return affectObject(Made, Argument, Type, Written);
    return Run.Contents.overwrite(Argument.Value, Run.Layout.sizeOf(Type));
  }
  const bool IsInput = Made.Callee && readsInput(*Made.Callee);
  const Scalar Value =
      Run.Symbols.fresh(Type, IsInput ? SymbolKind::Input : SymbolKind::Opaque,
                        StringRef(Run.Symbols.textOf(Written)).ltrim('&').str(),
                        IsInput ? ArrayRef<Term>() : Sources);
  Run.Pool.edit(Value.Value).Location = Made.Site->getExprLoc();
  Run.Symbols.raiseAlignment(Value, Alignment);
  Run.Contents.setContent(Argument.Value, Type, Value);
}

Scalar UnknownCalls::call(const Call &Made, unsigned PromisedAlignment,
                          llvm::function_ref<void(size_t Argument)> CallBack) {
  if (Run.Mode.OnDevice &&
      (!Made.Callee ||
       (Made.Callee->hasBody() && !Run.Layout.isLibrary(*Made.Callee) &&
        !PromisedAlignment)))
    Run.giveUp(
        "it makes a call that is recursive, too deep or through a pointer");
  llvm::SmallVector<Term, 4> Sources;
  bool ReadsText = false;
  for (size_t I = 0; I < Made.Arguments.size(); ++I) {
    const QualType Type = Made.Written[I]->getType();
    ReadsText |= holdsText(Type);
    if (isTracked(Type))
      Sources.push_back(argumentValue(Run, Made, I).Value);
  }
  for (size_t I = 0; I < Made.Arguments.size(); ++I) {
    CallBack(I);
    affectArgument(Made, I, PromisedAlignment, Sources);
  }
  const auto *Method = dyn_cast_if_present<CXXMethodDecl>(Made.Callee);
  if (Method && Made.This.Value)
    affectObject(Made, Made.This, Method->getFunctionObjectParameterType(),
                 Made.Receiver ? *Made.Receiver : *Made.Site);
  if (Made.Target.Value && !Run.Layout.leaves(Made.Site->getType()).empty())
    Run.Contents.overwrite(Made.Target.Value,
                           Run.Layout.sizeOf(Made.Site->getType()));

  const QualType Type = Made.Site->getType();
  if (Made.Site->isGLValue())
    return Method && Made.This.Value && isAggregate(Type) &&
                   Type->getAsCXXRecordDecl() == Method->getParent()
               ? Made.This
               : Run.Symbols.fresh(Run.Unit.AST.getPointerType(Type),
                                   SymbolKind::Opaque);
  if (!isTracked(Type))
    return {};
  Scalar Result;
  if (Method && Made.This.Value && Method->isConst()) {
    Result = accessorResult(Made);
  } else if (Type->isEnumeralType() && Made.Callee) {
    Result = status(Run, Made);
  } else {
    const bool IsInput = !Run.Mode.OnDevice && ReadsText && Made.Callee &&
                         (parsesInput(*Made.Callee) ||
                          (Run.Layout.isLibrary(*Made.Callee) &&
                           Type->isIntegerType() && !Type->isBooleanType()));
    Result = Run.Symbols.fresh(
        Type, IsInput ? SymbolKind::Input : SymbolKind::Opaque,
        Run.Mode.OnDevice ? "" : Run.Symbols.textOf(*Made.Site),
        IsInput ? ArrayRef<Term>() : Sources);
    Run.Pool.edit(Result.Value).Location = Made.Site->getExprLoc();
  }
  Run.Symbols.raiseAlignment(Result, PromisedAlignment);
  if (const auto *Promise =
          Made.Callee ? Made.Callee->getAttr<AllocAlignAttr>() : nullptr)
    if (const unsigned Index = Promise->getParamIndex().getASTIndex();
        Index < Made.Arguments.size())
      Run.Symbols.raiseAlignment(
          Result, Made.Arguments[Index].Value.constant().value_or(0));
  return Result;
}

Scalar UnknownCalls::asPointer(const Scalar &Value) {
  if (!Value.Value || !Unresolved.contains(Value.Value))
    return Value.Value && baseOf(Value.Value)
               ? Value
               : Run.Symbols.fresh(Run.Unit.AST.VoidPtrTy, SymbolKind::Opaque);
  return remembered("pointer", Value.Value, [&] {
    const Symbol &Call = *Value.Value.symbol();
    const Scalar Pointer = Run.Symbols.fresh(Run.Unit.AST.VoidPtrTy,
                                             SymbolKind::Opaque, Call.Name);
    Run.Pool.edit(Pointer.Value).Location = Call.Location;
    Run.Symbols.raiseAlignment(Pointer, Unresolved.lookup(Value.Value));
    return Pointer;
  });
}

/// A call that a missing header left unresolved, such as `tensor.size(1)` or
/// `TORCH_CHECK(cols % 4 == 0)`.
Scalar UnknownCalls::callUnresolved(const Expr &Site, const Expr *Callee,
                                    llvm::SmallVector<Term, 4> Operands,
                                    const FunctionDecl &Caller) {
  const bool HasArguments = !Operands.empty();
  // Whatever takes a condition first is most likely a check of it.
  if (HasArguments && Operands[0] && Operands[0].kind() >= TermKind::IsNegative)
    Run.branch(Operands[0], [] {}, [&] { Run.abortProgram(); });

  const auto *Member =
      dyn_cast<CXXDependentScopeMemberExpr>(Callee->IgnoreParens());
  const std::string Text = Run.Symbols.textOf(Site);
  auto Make = [&] {
    const bool IsInput =
        Member && !Run.Mode.OnDevice && Run.Mode.FreeParameters;
    const Scalar Result = Run.Symbols.fresh(
        Run.Unit.AST.LongTy, IsInput ? SymbolKind::Input : SymbolKind::Opaque,
        Text, IsInput ? ArrayRef<Term>() : Operands);
    Run.Pool.edit(Result.Value).Location = Site.getBeginLoc();
    Run.Pool.edit(Result.Value).IsFromOutside = IsInput;
    const std::string Name = Member ? Member->getMember().getAsString()
                                    : Run.Symbols.textOf(*Callee);
    Unresolved[Result.Value] =
        Run.Unit.Trusted.alignmentOf(Name, /*Resolved=*/false);
    return Result;
  };
  if (!Member || Member->isImplicitAccess())
    return Make();
  // The object's name is spelled in the caller when a macro does the call.
  const std::string Owner = Run.Symbols.textOf(*Member->getBase());
  Operands.push_back(Run.Pool.constant(Caller.getID()));
  if (Owner.empty())
    return Make();
  const Scalar Object = remembered(Owner, Operands.back(), [&] {
    return Run.Symbols.fresh(Run.Unit.AST.LongTy, SymbolKind::Opaque);
  });
  return remembered(
      Owner + "." + Member->getMember().getAsString(), Operands, [&] {
        Scalar Result = Make();
        if (Result.Value.symbol()->Kind == SymbolKind::Input)
          relateAccessor(Object.Value, Result.Value, !HasArguments);
        return Result;
      });
}

} // namespace cudatidy
