// Calls, and entering the bodies of callees.

#include "analysis/trace/Tracer.h"

#include "analysis/domain/Logic.h"
#include "clang/AST/Attr.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace cudatidy {

constexpr size_t MaxCallDepth = 24;
/// For a host function that launches nothing, with all that it calls.
constexpr uint64_t MaxHelperSteps = 6'000;

Scalar Tracer::functionValue(const FunctionDecl &Function, const Expr &Site) {
  Term &Value = FunctionValues[&Site];
  if (!Value) {
    Value = newRegion({Storage::Global}, Function.getNameAsString(),
                      Site.getExprLoc());
    Pool.edit(Value).Declaration = &Function;
  }
  return {Value};
}

void Tracer::evaluateArguments(Call &Made, ArrayRef<const Expr *> Written) {
  for (const Expr *Argument : Written) {
    Made.Written.push_back(Argument);
    Made.Arguments.push_back(evaluate(Argument));
  }
}

Scalar Tracer::evaluateCall(const CallExpr &Site, const Scalar &Target) {
  Call Made{&Site, Site.getDirectCallee()};
  Made.Target = Target;
  ArrayRef<const Expr *> Written(Site.getArgs(), Site.getNumArgs());
  if (Site.isTypeDependent() && !Made.Callee)
    return callUnresolved(Site, Site.getCallee(), Written);
  if (Made.Callee && Made.Callee->isConstexpr() && Site.isPRValue() &&
      !Options.FormVariables)
    if (Term Folded = fold(Site))
      return {Folded};
  if (Site.isUnevaluatedBuiltinCall(Unit.AST))
    return {fold(Site)};

  const auto *Method = dyn_cast_if_present<CXXMethodDecl>(Made.Callee);
  const auto *Member =
      dyn_cast<MemberExpr>(Site.getCallee()->IgnoreParenImpCasts());
  if (Method && isa<CXXOperatorCallExpr>(Site) &&
      !Method->isExplicitObjectMemberFunction())
    Made.Receiver = Written.consume_front();
  else if (Method && Member)
    Made.Receiver = Member->getBase();
  if (Made.Receiver && Method->isInstance())
    Made.This = evaluate(Made.Receiver);
  if (!Made.Callee)
    if (const Symbol *Pointer = evaluate(Site.getCallee()).Value.symbol())
      Made.Callee = dyn_cast_if_present<FunctionDecl>(Pointer->Declaration);
  evaluateArguments(Made, Written);
  if (!Now.Reachable)
    return {};

  if (Method && Made.This.Value && copiesBits(*Method) && Written.size() == 1) {
    const QualType Type = Made.Receiver->IgnoreParenImpCasts()->getType();
    const QualType Copied = Method->getFunctionObjectParameterType();
    recordAccess(AccessKind::Load, Made.Arguments[0], Copied, *Written[0]);
    recordAccess(AccessKind::Store, Made.This,
                 Type->isPointerType() ? Copied : Type, *Made.Receiver);
    copy(Made.This, Made.Arguments[0], Copied);
    return Made.This;
  }
  return perform(Made);
}

Scalar Tracer::perform(const Call &Made) {
  if (!Made.Callee)
    return callUnknown(Made);
  if (Made.Callee->isNoReturn()) {
    abortProgram();
    return {};
  }
  if (const unsigned Alignment = promisedAlignment(*Made.Callee))
    return callUnknown(Made, Alignment);
  if (Layout.isLibrary(*Made.Callee) || Made.Callee->getBuiltinID())
    if (Modelled Result = modelLibrary(Made))
      return *Result;
  if (const FunctionDecl *Body = bodyToEnter(Made))
    if (Modelled Result = enterWithinBudget(Made, *Body))
      return *Result;
  return callUnknown(Made);
}

const FunctionDecl *Tracer::bodyToEnter(const Call &Made) const {
  const FunctionDecl *Body = nullptr;
  if (!Made.Callee->hasBody(Body) || !Body->getBody() ||
      Body->isInvalidDecl() || Body->isDependentContext() || isKernel(*Body) ||
      Body->getNumParams() > Made.Arguments.size())
    return nullptr;
  // Other library bodies may not have been parsed, and nothing may depend on
  // whether they were.
  if (Layout.isLibrary(*Body) && !Body->isConstexpr())
    return nullptr;
  if (const auto *Method = dyn_cast<CXXMethodDecl>(Body))
    if (Method->isVirtual() || Method->isLambdaStaticInvoker())
      return nullptr;
  if (Frames.size() > MaxCallDepth ||
      llvm::any_of(Frames,
                   [&](const Frame &Open) { return Open.Function == Body; }))
    return nullptr;
  if (OnDevice)
    return Body;
  if (Options.FormVariables &&
      Unit.Index.leadingToKernels().contains(Body->getCanonicalDecl()))
    return nullptr;
  if (!Unit.Index.mayLaunch(*Body) && parsesInput(*Body))
    return nullptr;
  return Unit.TooCostly.contains(Body) ? nullptr : Body;
}

static bool isCallable(QualType Type) {
  const CXXRecordDecl *Record = Type->getAsCXXRecordDecl();
  return Type->isFunctionPointerType() || Type->isFunctionType() ||
         (Record && Record->isLambda());
}

/// Host code that leads to no launch gets few steps, and past them is unknown.
Tracer::Modelled Tracer::enterWithinBudget(const Call &Made,
                                           const FunctionDecl &Body) {
  const bool MayLaunch =
      Unit.Index.mayLaunch(Body) ||
      (Made.Receiver && isCallable(Made.Receiver->getType())) ||
      llvm::any_of(Made.Written, [](const Expr *Argument) {
        return isCallable(Argument->getType());
      });
  if (OnDevice || InHelper || MayLaunch || StepsLeft <= MaxHelperSteps)
    return enter(Made, Body);

  const llvm::SaveAndRestore Inside(InHelper, true);
  const uint64_t Reserved = StepsLeft - MaxHelperSteps;
  const State Before = Now;
  const Log::Mark Start = Recorded.mark();
  StepsLeft = MaxHelperSteps;
  Scalar Result = enter(Made, Body);
  const bool RanOut = StepsLeft == 0;
  StepsLeft += Reserved;
  if (RanOut) {
    Unit.TooCostly.insert(&Body);
    Now = Before;
    Recorded.truncate(Start);
    return std::nullopt;
  }
  // An accessor whose body ends in code that is not followed.
  if (Result.Value && Made.This.Value && Made.Site->isPRValue() &&
      Body.getReturnType()->isIntegerType() && Result.Value.symbol() &&
      CallerObjects.contains(Made.This.Value) &&
      Result.Value.symbol()->Kind == SymbolKind::Opaque)
    return accessorResult(Made);
  return Result;
}

void Tracer::bindArguments(const Call &Made) {
  for (auto [Formal, Argument, Written] : llvm::zip(
           frame().Function->parameters(), Made.Arguments, Made.Written)) {
    const QualType Type = Formal->getType();
    if (Type->isReferenceType() || isAggregate(Type)) {
      frame().Variables[Formal] = Argument;
      continue;
    }
    const Scalar Home = newObject(Type, Formal);
    frame().Variables[Formal] = Home;
    // A call with an error in it has no conversions.
    const Scalar Value =
        Written && Written->isGLValue() && !Written->getType()->isFunctionType()
            ? contentOf(Argument.Value, Written->getType())
            : Argument;
    setContent(Home.Value, Type, Value);
    raiseAlignment(Value, promisedAlignment(*Formal));
  }
}

void Tracer::bindCaptures(const CXXMethodDecl &Operator) {
  const Scalar Closure = std::exchange(frame().This, {});
  if (!Closure.Value)
    return;
  auto Captured = [&](const FieldDecl &Field, bool HoldsAddress) {
    Scalar Member = Closure;
    adjustToField(Member, Field);
    return HoldsAddress ? contentOf(Member.Value, Field.getType()) : Member;
  };
  llvm::DenseMap<const ValueDecl *, FieldDecl *> Fields;
  FieldDecl *This = nullptr;
  Operator.getParent()->getCaptureFields(Fields, This);
  for (const LambdaCapture &Capture : Operator.getParent()->captures())
    if (const FieldDecl *Field = Capture.capturesVariable()
                                     ? Fields.lookup(Capture.getCapturedVar())
                                     : nullptr)
      frame().Variables[Capture.getCapturedVar()] =
          Captured(*Field, Field->getType()->isReferenceType());
  if (This)
    frame().This = Captured(*This, This->getType()->isPointerType());
}

void Tracer::runMemberInitialisers(const CXXConstructorDecl &Constructor) {
  for (const CXXCtorInitializer *Initialiser : Constructor.inits()) {
    Scalar Target = frame().This;
    QualType Type = Initialiser->getInit()->getType();
    if (const FieldDecl *Field = Initialiser->getMember()) {
      adjustToField(Target, *Field);
      Type = Field->getType();
    } else if (const auto *Nested = Initialiser->getIndirectMember()) {
      for (const NamedDecl *Link : Nested->chain())
        adjustToField(Target, *cast<FieldDecl>(Link));
      Type = Nested->getType();
    } else if (const auto *Base = Type->getAsCXXRecordDecl()) {
      Target.Value =
          Target.Value + Layout.offsetOf(*Constructor.getParent(), *Base);
    }
    initialise(Target, Type, Initialiser->getInit());
  }
}

Scalar Tracer::enter(const Call &Made, const FunctionDecl &Body) {
  const QualType ResultType = Body.getReturnType();
  Entered.insert(Body.getCanonicalDecl());
  Calls.push_back(Made.Site);
  Frames.emplace_back().Function = &Body;
  frame().This = Made.This;
  if (!ResultType->isVoidType())
    frame().Result = Made.Target.Value ? Made.Target : newObject(ResultType);
  bindArguments(Made);
  if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(&Body))
    runMemberInitialisers(*Constructor);
  else if (const auto *Method = dyn_cast<CXXMethodDecl>(&Body);
           Method && Method->getParent()->isLambda())
    bindCaptures(*Method);

  execute(Body.getBody());
  joinAll(std::move(frame().Returns));
  Scalar Result;
  if (frame().Result.Value && Now.Reachable)
    Result = contentOf(frame().Result.Value, ResultType);
  for (Term Local : frame().Objects)
    Now.forget(Local);
  Frames.pop_back();
  Calls.pop_back();
  return Result;
}

} // namespace cudatidy
