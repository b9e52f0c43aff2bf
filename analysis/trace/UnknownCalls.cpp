// Calls whose body is not seen: what they may change, and what their result
// stands for. A result is an Input only where the program's user chooses it;
// a witness may vary nothing else.

#include "analysis/trace/Tracer.h"

#include "analysis/domain/Logic.h"
#include "clang/AST/Attr.h"

using namespace clang;

namespace cudatidy {

unsigned Tracer::promisedAlignment(const NamedDecl &Declaration) const {
  const Expr *Promise = nullptr;
  if (const auto *Result = Declaration.getAttr<AssumeAlignedAttr>())
    Promise = Result->getOffset() ? nullptr : Result->getAlignment();
  else if (const auto *Value = Declaration.getAttr<AlignValueAttr>())
    Promise = Value->getAlignment();
  if (Promise && !Promise->isValueDependent())
    if (std::optional<llvm::APSInt> Bytes =
            Promise->getIntegerConstantExpr(Unit.AST))
      return Bytes->getLimitedValue(1U << 30);
  if (Unit.Trusted.empty() || !isa<FunctionDecl, FieldDecl>(Declaration))
    return 0;
  // Without template arguments, so that one entry serves every instantiation.
  std::string Name = Declaration.getNameAsString();
  for (const DeclContext *Scope = Declaration.getDeclContext(); Scope;
       Scope = Scope->getParent())
    if (const auto *Named = dyn_cast<NamedDecl>(Scope);
        Named && !Scope->isInlineNamespace() && Named->getIdentifier())
      Name.insert(0, nameOf(*Named).str() + "::");
  return Unit.Trusted.alignmentOf(Name);
}

void Tracer::raiseAlignment(const Scalar &Pointer, unsigned Alignment) {
  const Symbol *Alone = Pointer.Value ? Pointer.Value.symbol() : nullptr;
  if (Alone && Alone->Kind == SymbolKind::Base &&
      Alone->Memory.Where == Storage::Unknown &&
      Alignment > Alone->Memory.Alignment)
    Pool.edit(Pointer.Value).Memory.Alignment = Alignment;
}

Scalar Tracer::remembered(std::string Key, ArrayRef<Term> Operands,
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
void Tracer::relateAccessor(Term Owner, Term Result, bool IsOfWhole) {
  auto &[Wholes, Parts] = Accessors[Owner];
  (IsOfWhole ? Wholes : Parts).push_back(Result);
  for (Term Whole : Wholes)
    Pool.edit(Whole).Sources = Parts;
}

/// A const member function gives the same for the same object. For an object
/// from the root's caller, such as a tensor, its integers are inputs.
Scalar Tracer::accessorResult(const Call &Made) {
  const QualType Type = Made.Site->getType();
  const Term Owner = baseOf(Made.This.Value);
  llvm::SmallVector<Term, 4> Operands{
      Made.This.Value, Pool.constant(Owner ? Now.object(Owner).Version : 0)};
  for (const Scalar &Argument : Made.Arguments)
    Operands.push_back(Argument.Value);
  const bool IsInput = !OnDevice && Options.FreeParameters && Owner &&
                       CallerObjects.contains(Owner) && Type->isIntegerType() &&
                       !Type->isBooleanType();
  return remembered(Made.Callee->getNameAsString(), Operands, [&] {
    const Scalar Result =
        fresh(Type, IsInput ? SymbolKind::Input : SymbolKind::Opaque,
              textOf(*Made.Site), IsInput ? ArrayRef<Term>() : Operands);
    Pool.edit(Result.Value).Location = Made.Site->getExprLoc();
    if (IsInput)
      relateAccessor(Owner, Result.Value, Made.Arguments.empty());
    return Result;
  });
}

/// An object that the callee gets by reference.
void Tracer::affectObject(const Call &Made, const Scalar &Address,
                          QualType Type, const Expr &Site) {
  const bool IsAssigned = Made.Callee && &Site == Made.Receiver &&
                          Made.Callee->getOverloadedOperator() == OO_Equal;
  const bool IsValue = Layout.isLibraryValue(Type) || !isAggregate(Type);
  if (OnDevice && IsValue && Made.Callee && Layout.isLibrary(*Made.Callee)) {
    // As the operators and conversions of `__half` do.
    if (!IsAssigned)
      recordAccess(AccessKind::Load, Address, Type, Site);
    if (!Type.isConstQualified())
      recordAccess(AccessKind::Store, Address, Type, Site);
  } else if (const Term Base = baseOf(Address.Value);
             OnDevice && (!Base || !isFollowed(Base))) {
    Recorded.Escapes.push_back(Address.Value);
  }
  if (!Type.isConstQualified() && !Layout.leaves(Type).empty())
    overwrite(Address.Value, Layout.sizeOf(Type));
}

static bool readsInput(const FunctionDecl &Function) {
  return nameOf(Function).ends_with("scanf") ||
         Function.getOverloadedOperator() == OO_GreaterGreater;
}

void Tracer::affectArgument(const Call &Made, size_t Index, unsigned Alignment,
                            ArrayRef<Term> Sources) {
  const Expr &Written = *Made.Written[Index];
  const Scalar &Argument = Made.Arguments[Index];
  QualType Type = Written.getType();
  if (Type->isPointerType() && Written.isPRValue()) {
    if (OnDevice && !holdsText(Type))
      Recorded.Escapes.push_back(Argument.Value);
    if (Type->getPointeeType().isConstQualified() ||
        Type->isFunctionPointerType())
      return;
    // `(void **)&pointer` still sets a typed pointer.
    const QualType Inner = Written.IgnoreParenCasts()->getType();
    const auto *AddressOf = dyn_cast<UnaryOperator>(Written.IgnoreParenCasts());
    if (!AddressOf || AddressOf->getOpcode() != UO_AddrOf ||
        isa<ArraySubscriptExpr>(AddressOf->getSubExpr()->IgnoreParens()))
      return overwrite(Argument.Value, 0);
    Type = Inner->getPointeeType();
  } else if (!Written.isGLValue() || Type->isFunctionType()) {
    return;
  }
  if (OnDevice || !isTracked(Type) || Type.isConstQualified()) {
    if (Written.isGLValue())
      return affectObject(Made, Argument, Type, Written);
    return overwrite(Argument.Value, Layout.sizeOf(Type));
  }
  const bool IsInput = Made.Callee && readsInput(*Made.Callee);
  const Scalar Value =
      fresh(Type, IsInput ? SymbolKind::Input : SymbolKind::Opaque,
            StringRef(textOf(Written)).ltrim('&').str(),
            IsInput ? ArrayRef<Term>() : Sources);
  Pool.edit(Value.Value).Location = Made.Site->getExprLoc();
  raiseAlignment(Value, Alignment);
  setContent(Argument.Value, Type, Value);
}

/// A lambda that is handed to unknown code is taken to be called by it.
void Tracer::runCallback(const Call &Made, size_t Index) {
  const CXXRecordDecl *Closure =
      Made.Written[Index]->getType()->getAsCXXRecordDecl();
  if (!Closure || !Closure->isLambda() || Closure->isGenericLambda())
    return;
  const CXXMethodDecl *Operator = Closure->getLambdaCallOperator();
  if (!OnDevice && Operator->hasAttr<CUDADeviceAttr>() &&
      !Operator->getAttr<CUDADeviceAttr>()->isImplicit())
    return;
  Call Callback{Made.Site, Operator, nullptr, Made.Arguments[Index]};
  for (const ParmVarDecl *Formal : Operator->parameters()) {
    const QualType Type = Formal->getType();
    Callback.Written.push_back(nullptr);
    Callback.Arguments.push_back(
        isAggregate(Type) ? newObject(Type) : fresh(Type, SymbolKind::Opaque));
  }
  if (const FunctionDecl *Body = bodyToEnter(Callback))
    branch(
        nonZero(fresh(Unit.AST.BoolTy, SymbolKind::Opaque).Value),
        [&] { enter(Callback, *Body); }, [] {});
}

Scalar Tracer::callUnknown(const Call &Made, unsigned PromisedAlignment) {
  if (OnDevice &&
      (!Made.Callee || (Made.Callee->hasBody() &&
                        !Layout.isLibrary(*Made.Callee) && !PromisedAlignment)))
    giveUp("it makes a call that is recursive, too deep or through a pointer");
  llvm::SmallVector<Term, 4> Sources;
  bool ReadsText = false;
  for (size_t I = 0; I < Made.Arguments.size(); ++I) {
    const QualType Type = Made.Written[I]->getType();
    ReadsText |= holdsText(Type);
    if (isTracked(Type))
      Sources.push_back(argumentValue(Made, I).Value);
  }
  for (size_t I = 0; I < Made.Arguments.size(); ++I) {
    runCallback(Made, I);
    affectArgument(Made, I, PromisedAlignment, Sources);
  }
  const auto *Method = dyn_cast_if_present<CXXMethodDecl>(Made.Callee);
  if (Method && Made.This.Value)
    affectObject(Made, Made.This, Method->getFunctionObjectParameterType(),
                 Made.Receiver ? *Made.Receiver : *Made.Site);
  if (Made.Target.Value && !Layout.leaves(Made.Site->getType()).empty())
    overwrite(Made.Target.Value, Layout.sizeOf(Made.Site->getType()));

  const QualType Type = Made.Site->getType();
  if (Made.Site->isGLValue())
    return Method && Made.This.Value && isAggregate(Type) &&
                   Type->getAsCXXRecordDecl() == Method->getParent()
               ? Made.This
               : fresh(Unit.AST.getPointerType(Type), SymbolKind::Opaque);
  if (!isTracked(Type))
    return {};
  Scalar Result;
  if (Method && Made.This.Value && Method->isConst()) {
    Result = accessorResult(Made);
  } else if (Type->isEnumeralType() && Made.Callee) {
    Result = status(Made);
  } else {
    const bool IsInput = !OnDevice && ReadsText && Made.Callee &&
                         (parsesInput(*Made.Callee) ||
                          (Layout.isLibrary(*Made.Callee) &&
                           Type->isIntegerType() && !Type->isBooleanType()));
    Result = fresh(Type, IsInput ? SymbolKind::Input : SymbolKind::Opaque,
                   OnDevice ? "" : textOf(*Made.Site),
                   IsInput ? ArrayRef<Term>() : Sources);
    Pool.edit(Result.Value).Location = Made.Site->getExprLoc();
  }
  raiseAlignment(Result, PromisedAlignment);
  if (const auto *Promise =
          Made.Callee ? Made.Callee->getAttr<AllocAlignAttr>() : nullptr)
    if (const unsigned Index = Promise->getParamIndex().getASTIndex();
        Index < Made.Arguments.size())
      raiseAlignment(Result,
                     Made.Arguments[Index].Value.constant().value_or(0));
  return Result;
}

Scalar Tracer::asPointer(const Scalar &Value) {
  if (!Value.Value || !Unresolved.contains(Value.Value))
    return Value.Value && baseOf(Value.Value)
               ? Value
               : fresh(Unit.AST.VoidPtrTy, SymbolKind::Opaque);
  return remembered("pointer", Value.Value, [&] {
    const Symbol &Call = *Value.Value.symbol();
    const Scalar Pointer =
        fresh(Unit.AST.VoidPtrTy, SymbolKind::Opaque, Call.Name);
    Pool.edit(Pointer.Value).Location = Call.Location;
    raiseAlignment(Pointer, Unresolved.lookup(Value.Value));
    return Pointer;
  });
}

/// The one plain function that \p Callee can mean, or null.
static const FunctionDecl *soleCandidate(const Expr &Callee) {
  const Expr *Name = Callee.IgnoreParenImpCasts();
  if (const auto *Reference = dyn_cast<DeclRefExpr>(Name))
    return dyn_cast<FunctionDecl>(Reference->getDecl());
  const auto *Overloads = dyn_cast<OverloadExpr>(Name);
  if (!Overloads || Overloads->getNumDecls() != 1)
    return nullptr;
  return dyn_cast<FunctionDecl>(*Overloads->decls_begin());
}

/// A call that a missing header left unresolved, such as `tensor.size(1)` or
/// `TORCH_CHECK(cols % 4 == 0)`.
Scalar Tracer::callUnresolved(const Expr &Site, const Expr *Callee,
                              ArrayRef<const Expr *> Written) {
  if (const FunctionDecl *Function = soleCandidate(*Callee);
      Function && !isa<CXXMethodDecl>(Function) && !isKernel(*Function) &&
      Function->getNumParams() == Written.size()) {
    Call Made{&Site, Function};
    evaluateArguments(Made, Written);
    return isAggregate(Function->getReturnType()) ? Scalar() : perform(Made);
  }
  llvm::SmallVector<Term, 4> Operands;
  for (const Expr *Argument : Written)
    Operands.push_back(read(Argument).Value);
  // Whatever takes a condition first is most likely a check of it.
  if (!Written.empty() && Operands[0] &&
      Operands[0].kind() >= TermKind::IsNegative)
    branch(Operands[0], [] {}, [&] { abortProgram(); });

  const auto *Member =
      dyn_cast<CXXDependentScopeMemberExpr>(Callee->IgnoreParens());
  const std::string Text = textOf(Site);
  auto Make = [&] {
    const bool IsInput = Member && !OnDevice && Options.FreeParameters;
    const Scalar Result =
        fresh(Unit.AST.LongTy, IsInput ? SymbolKind::Input : SymbolKind::Opaque,
              Text, IsInput ? ArrayRef<Term>() : Operands);
    Pool.edit(Result.Value).Location = Site.getBeginLoc();
    const std::string Name =
        Member ? Member->getMember().getAsString() : textOf(*Callee);
    Unresolved[Result.Value] =
        Unit.Trusted.alignmentOf(Name, /*Resolved=*/false);
    return Result;
  };
  if (!Member || Member->isImplicitAccess())
    return Make();
  // The object's name is spelled in the caller when a macro does the call.
  const std::string Owner = textOf(*Member->getBase());
  Operands.push_back(Pool.constant(frame().Function->getID()));
  if (Owner.empty())
    return Make();
  const Scalar Object = remembered(Owner, Operands.back(), [&] {
    return fresh(Unit.AST.LongTy, SymbolKind::Opaque);
  });
  return remembered(
      Owner + "." + Member->getMember().getAsString(), Operands, [&] {
        Scalar Result = Make();
        if (Result.Value.symbol()->Kind == SymbolKind::Input)
          relateAccessor(Object.Value, Result.Value, Written.empty());
        return Result;
      });
}

} // namespace cudatidy
