// Calls, and entering the bodies of callees.

#include "analysis/trace/Tracer.h"

#include "analysis/domain/Logic.h"
#include "analysis/syntax/Syntax.h"
#include "analysis/trace/library/Launches.h"
#include "analysis/trace/library/LibraryEffects.h"
#include "analysis/trace/library/Summaries.h"
#include "clang/AST/Attr.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace cudatidy {

constexpr size_t MaxCallDepth = 24;
/// For a host function that launches nothing, with all that it calls.
constexpr uint64_t MaxHelperSteps = 6'000;

void Tracer::evaluateArguments(Call &Made, ArrayRef<const Expr *> Written) {
  for (const Expr *Argument : Written) {
    Made.Written.push_back(Argument);
    Made.Arguments.push_back(evaluate(Argument));
    Made.Steps.push_back(Run.Flow.last());
  }
}

Scalar Tracer::evaluateCall(const CallExpr &Site, const Scalar &Target) {
  Call Made{&Site, Site.getDirectCallee()};
  Made.Target = Target;
  ArrayRef<const Expr *> Written(Site.getArgs(), Site.getNumArgs());
  if (Site.isTypeDependent() && !Made.Callee)
    return callUnresolved(Site, Site.getCallee(), Written);
  if (Made.Callee && Made.Callee->isConstexpr() && Site.isPRValue() &&
      !Run.Mode.FormVariables)
    if (Term Folded = Symbols.fold(Site))
      return {Folded};
  if (Site.isUnevaluatedBuiltinCall(Unit.AST))
    return {Symbols.fold(Site)};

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
    Events.recordAccess(AccessKind::Load, Made.Arguments[0], Copied,
                        *Written[0]);
    Events.recordAccess(AccessKind::Store, Made.This,
                        Type->isPointerType() ? Copied : Type, *Made.Receiver);
    Contents.copy(Made.This, Made.Arguments[0], Copied);
    return Made.This;
  }
  if (!Method || !Made.This.Value || !Run.Models.isAllowed())
    return perform(Made);
  Made.IsResolved = Member && Member->hasQualifier();
  return dispatch(std::move(Made));
}

/// Calls a member function on each object that its receiver may be, and a
/// virtual one as the class of that object has it.
Scalar Tracer::dispatch(Call Made) {
  const auto *Method = cast<CXXMethodDecl>(Made.Callee);
  const int64_t Offset = Made.This.Value.constantPart();
  if (const Term Choice = Made.This.Value - Offset;
      Choice.kind() == TermKind::Select && !Layout.isLibrary(*Method) &&
      Run.step() && Run.Models.begin()) {
    Scalar IfTrue, IfFalse;
    auto On = [&](Term Object, Scalar &Result) {
      Made.This.Value = Object + Offset;
      if (Now.Reachable && !Object.is(0))
        Result = dispatch(Made);
    };
    const ArrayRef<Term> Arms = Choice.operands();
    Run.branch(
        Arms[0], [&] { On(Arms[1], IfTrue); }, [&] { On(Arms[2], IfFalse); });
    if (!IfTrue.Value || !IfFalse.Value)
      return IfTrue.Value ? IfTrue : IfFalse;
    return choose(Arms[0], IfTrue, IfFalse);
  }
  if (!Method->isVirtual())
    return perform(Made);
  const Term Table = Contents.peek(Made.This.Value).Value;
  const auto *Maker = dyn_cast_if_present<CXXConstructorDecl>(
      Table && Table.symbol() ? Table.symbol()->Declaration : nullptr);
  const CXXMethodDecl *Overrider = Method;
  if (!Made.IsResolved && !Method->hasAttr<FinalAttr>() &&
      !Method->getParent()->isEffectivelyFinal())
    Overrider = Maker
                    ? Method->getCorrespondingMethodInClass(Maker->getParent())
                    : nullptr;
  if (Overrider && Run.Models.begin()) {
    Made.Callee = Overrider;
    Made.IsResolved = true;
  } else {
    Unresolved.insert(Method);
  }
  return perform(Made);
}

void Tracer::recordEffectOf(const FunctionDecl *Callee, const Expr &Site,
                            bool IsEntered) {
  if (!Run.Mode.OnDevice || (Callee && Callee->isTrivial()))
    return;
  std::optional<EffectKind> Kind = EffectKind::OpaqueCall;
  if (Callee && isLibrary(*Callee)) {
    auto [Known, IsNew] = Unit.LibraryEffects.try_emplace(Callee);
    if (IsNew)
      Known->second = effectOfLibrary(*Callee);
    Kind = Known->second;
  }
  // A body that is entered speaks for itself, and a kernel's own reads of its
  // place are only values.
  if (!Kind || (Kind == EffectKind::OpaqueCall && IsEntered) ||
      (Here.Calls.empty() && Here.Defaults.empty() && readsPlaceInGrid(&Site)))
    return;
  Events.recordEffect(*Kind, Site);
}

Scalar Tracer::perform(const Call &Made) {
  const unsigned Alignment =
      Made.Callee ? Symbols.promisedAlignment(*Made.Callee) : 0;
  const bool Aborts = Made.Callee && Made.Callee->isNoReturn();
  const FunctionDecl *Body =
      Made.Callee && !Aborts && !Alignment ? bodyToEnter(Made) : nullptr;
  recordEffectOf(Made.Callee, *Made.Site, Body);
  if (Aborts) {
    Run.abortProgram();
    return {};
  }
  Modelled Result = Made.Callee ? model(Made, Alignment) : std::nullopt;
  const Modelled Returned =
      !Result && Body ? enterWithinBudget(Made, *Body) : std::nullopt;
  if (!Result)
    Result = Returned ? *Returned : callOutOfSight(Made, Alignment);
  if (Made.Callee && Made.Site->isPRValue())
    Run.claim(Result->Value, *Made.Callee, Made.Site->getExprLoc());
  if (Returned)
    return *Returned;
  if (const Scalar &Built =
          isa<CXXConstructExpr>(Made.Site) ? Made.This : Made.Target;
      Built.Value)
    Run.Flow.write(Built.Value, Layout.sizeOf(Made.Site->getType()));
  return *Result;
}

void Tracer::normaliseLaunches(size_t From) {
  if (!Run.Models.isAllowed())
    return;
  for (Launch &Start : llvm::drop_begin(Recorded.Launches, From)) {
    for (const auto [Index, Earlier] : llvm::enumerate(UnseenCalls))
      if (llvm::all_of(Earlier.Guard, [&](Term Condition) {
            return llvm::is_contained(Start.Guard, Condition);
          }))
        Start.Preceding.push_back(Index);
    Models.normalise(Start);
  }
}

Modelled Tracer::model(const Call &Made, unsigned PromisedAlignment) {
  if (Modelled Result = Run.Models.isAllowed() ? Models.tensors().model(Made)
                                               : std::nullopt) {
    Symbols.raiseAlignment(*Result, PromisedAlignment);
    return Result;
  }
  // Euclid's loop has no closed form, and many projects write their own.
  const bool IsGcd = nameOf(*Made.Callee).equals_insensitive("gcd") &&
                     Made.Written.size() == 2 && Run.Models.isAllowed();
  if (PromisedAlignment || (!IsGcd && !Layout.isLibrary(*Made.Callee) &&
                            !Made.Callee->getBuiltinID()))
    return std::nullopt;
  if (Modelled Result = makeOwned(Made))
    return Result;
  const size_t Launches = Recorded.Launches.size();
  Modelled Result = Models.model(Made);
  normaliseLaunches(Launches);
  return Result;
}

/// The callee may be in another file, which the program's links tell of.
Scalar Tracer::callOutOfSight(const Call &Made, unsigned PromisedAlignment) {
  const auto *Method = dyn_cast_if_present<CXXMethodDecl>(Made.Callee);
  if (!Run.Models.isAllowed() || !Made.Callee || Made.Callee->isDefined() ||
      Layout.isLibrary(*Made.Callee) || !Made.Callee->isExternallyVisible() ||
      Made.Callee->isImplicit() ||
      (Method && Method->isVirtual() && !Made.IsResolved))
    return callUnknown(Made, PromisedAlignment);
  if (Unit.Whole.watched(*Made.Callee) && Run.Models.begin()) {
    recordCall(Run, Made);
    normaliseLaunches(Recorded.Launches.size() - 1);
  }
  if (const FunctionSummary *Summary = Unit.Whole.summaryOf(*Made.Callee);
      Summary && !PromisedAlignment && Run.Models.begin())
    if (Modelled Result = applySummary(Run, Made, *Summary))
      return *Result;
  const Scalar Result = callUnknown(Made, PromisedAlignment);
  if (!PromisedAlignment)
    UnseenCalls.push_back(describeUnseen(Run, Made, Result));
  return Result;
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
    if ((Method->isVirtual() && !Made.IsResolved) ||
        Method->isLambdaStaticInvoker())
      return nullptr;
  if (Frames.size() > MaxCallDepth ||
      llvm::any_of(Frames,
                   [&](const Frame &Open) { return Open.Function == Body; }))
    return nullptr;
  if (Run.Mode.OnDevice)
    return Body;
  // A tensor library is the same whether or not its folder is a system one.
  if (!Body->isConstexpr() && Unit.Whole.roleOf(*Body) &&
      !Unit.Index.mayLaunch(*Body))
    return nullptr;
  if (Run.Mode.FormVariables &&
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
Modelled Tracer::enterWithinBudget(const Call &Made, const FunctionDecl &Body) {
  const bool MayLaunch =
      Unit.Index.mayLaunch(Body) ||
      (Made.Receiver && isCallable(Made.Receiver->getType())) ||
      llvm::any_of(Made.Written, [](const Expr *Argument) {
        return isCallable(Argument->getType());
      });
  if (Run.Mode.OnDevice || InHelper || MayLaunch ||
      Limits.StepsLeft <= MaxHelperSteps)
    return enter(Made, Body);

  const llvm::SaveAndRestore Inside(InHelper, true);
  const uint64_t Reserved = Limits.StepsLeft - MaxHelperSteps;
  const State Before = Now;
  const Log::Mark Start = Recorded.mark();
  Limits.StepsLeft = MaxHelperSteps;
  Scalar Result = enter(Made, Body);
  const bool RanOut = Limits.StepsLeft == 0;
  Limits.StepsLeft += Reserved;
  if (RanOut) {
    Unit.TooCostly.insert(&Body);
    Now = Before;
    Recorded.truncate(Start);
    return std::nullopt;
  }
  // An accessor whose body ends in code that is not followed.
  if (Result.Value && Made.This.Value && Made.Site->isPRValue() &&
      Body.getReturnType()->isIntegerType() && Result.Value.symbol() &&
      Unknown.isCallerObject(Made.This.Value) &&
      Result.Value.symbol()->Kind == SymbolKind::Opaque)
    return Unknown.accessorResult(Made);
  return Result;
}

void Tracer::bindArguments(const Call &Made) {
  for (auto [Formal, Argument, Written, Step] :
       llvm::zip(frame().Function->parameters(), Made.Arguments, Made.Written,
                 Made.Steps)) {
    const QualType Type = Formal->getType();
    if (Type->isReferenceType() || isAggregate(Type)) {
      frame().Variables[Formal] = Argument;
      continue;
    }
    const FlowRecorder::Scope Passing(Run.Flow, StepKind::Copy, Made.Site,
                                      Step);
    const Scalar Home = Contents.newObject(Type, Formal);
    frame().Variables[Formal] = Home;
    // A call with an error in it has no conversions.
    const Scalar Value =
        Written && Written->isGLValue() && !Written->getType()->isFunctionType()
            ? Contents.contentOf(Argument.Value, Written->getType())
            : Argument;
    Contents.setContent(Home.Value, Type, Value);
    Symbols.raiseAlignment(Value, Symbols.promisedAlignment(*Formal));
    Run.claim(Value.Value, *Formal,
              (Written ? Written : Made.Site)->getExprLoc());
  }
}

void Tracer::bindCaptures(const CXXMethodDecl &Operator) {
  const Scalar Closure = std::exchange(frame().This, {});
  if (!Closure.Value)
    return;
  auto Captured = [&](const FieldDecl &Field, bool HoldsAddress) {
    Scalar Member = Closure;
    Contents.adjustToField(Member, Field);
    return HoldsAddress ? Contents.contentOf(Member.Value, Field.getType())
                        : Member;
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
      Contents.adjustToField(Target, *Field);
      Type = Field->getType();
    } else if (const auto *Nested = Initialiser->getIndirectMember()) {
      for (const NamedDecl *Link : Nested->chain())
        Contents.adjustToField(Target, *cast<FieldDecl>(Link));
      Type = Nested->getType();
    } else if (const auto *Base = Type->getAsCXXRecordDecl()) {
      Target.Value =
          Target.Value + Layout.offsetOf(*Constructor.getParent(), *Base);
    }
    initialise(Target, Type, Initialiser->getInit());
    if (const FieldDecl *Field = Initialiser->getAnyMember();
        Field && isTracked(Type))
      Run.claim(Contents.peek(Target.Value).Value, *Field,
                Initialiser->getInit()->getExprLoc());
  }
}

Scalar Tracer::enter(const Call &Made, const FunctionDecl &Body) {
  const QualType ResultType = Body.getReturnType();
  Entered.insert(Body.getCanonicalDecl());
  Here.Calls.push_back(Made.Site);
  const size_t OuterLocals = Contents.localCount();
  Frames.emplace_back().Function = &Body;
  frame().This = Made.This;
  if (!ResultType->isVoidType())
    frame().Result =
        Made.Target.Value ? Made.Target : Contents.newObject(ResultType);
  bindArguments(Made);
  if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(&Body))
    runMemberInitialisers(*Constructor);
  else if (const auto *Method = dyn_cast<CXXMethodDecl>(&Body);
           Method && Method->getParent()->isLambda())
    bindCaptures(*Method);

  execute(Body.getBody());
  Contents.joinAll(std::move(frame().Returns));
  Scalar Result;
  if (frame().Result.Value && Now.Reachable)
    Result = Contents.contentOf(frame().Result.Value, ResultType);
  Contents.freeLocals(OuterLocals);
  Frames.pop_back();
  Here.Calls.pop_back();
  return Result;
}

/// A lambda that is handed to unknown code is taken to be called by it.
void Tracer::runCallback(const Call &Made, size_t Index) {
  const CXXRecordDecl *Closure =
      Made.Written[Index]->getType()->getAsCXXRecordDecl();
  if (!Closure || !Closure->isLambda() || Closure->isGenericLambda())
    return;
  const CXXMethodDecl *Operator = Closure->getLambdaCallOperator();
  if (!Run.Mode.OnDevice && Operator->hasAttr<CUDADeviceAttr>() &&
      !Operator->getAttr<CUDADeviceAttr>()->isImplicit())
    return;
  Call Callback{Made.Site, Operator, nullptr, Made.Arguments[Index]};
  for (const ParmVarDecl *Formal : Operator->parameters()) {
    const QualType Type = Formal->getType();
    Callback.Written.push_back(nullptr);
    Callback.Steps.emplace_back();
    Callback.Arguments.push_back(isAggregate(Type)
                                     ? Contents.newObject(Type)
                                     : Symbols.fresh(Type, SymbolKind::Opaque));
  }
  if (const FunctionDecl *Body = bodyToEnter(Callback))
    Run.branch(
        nonZero(Symbols.fresh(Unit.AST.BoolTy, SymbolKind::Opaque).Value),
        [&] { enter(Callback, *Body); }, [] {});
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

Scalar Tracer::callUnknown(const Call &Made, unsigned PromisedAlignment) {
  return Unknown.call(Made, PromisedAlignment,
                      [&](size_t Index) { runCallback(Made, Index); });
}

Scalar Tracer::callUnresolved(const Expr &Site, const Expr *Callee,
                              ArrayRef<const Expr *> Written) {
  Events.recordEffect(EffectKind::OpaqueCall, Site);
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
  return Unknown.callUnresolved(Site, Callee, std::move(Operands),
                                *frame().Function);
}

std::array<Term, 3> Tracer::evaluateShape(const Expr *Node) {
  if (isAggregate(Node->getType()))
    return shapeAt(Run, evaluate(Node));
  return {integer(Node), Pool.constant(1), Pool.constant(1)};
}

void Tracer::evaluateLaunch(const CUDAKernelCallExpr &Site) {
  Events.recordEffect(EffectKind::OpaqueCall, Site);
  Launch Start;
  Start.Expression = &Site;
  const ArrayRef<const Expr *> Configuration = configurationOf(Site);
  if (Configuration.size() < 2)
    return;
  const Term Kernel = read(Site.getCallee()).Value;
  Start.Grid = evaluateShape(Configuration[0]);
  Start.Block = evaluateShape(Configuration[1]);
  Start.SharedBytes =
      Configuration.size() > 2 ? integer(Configuration[2]) : Pool.constant(0);
  Call Made{&Site};
  evaluateArguments(Made, {Site.getArgs(), Site.getNumArgs()});
  if (Run.Mode.OnDevice) {
    for (const Scalar &Argument : Made.Arguments)
      Events.recordEscape(Argument.Value);
  } else if (Kernel) {
    const size_t Launches = Recorded.Launches.size();
    recordLaunch(Run, std::move(Start), Kernel, [&](const ParmVarDecl &Formal) {
      return passArgument(Run, Unknown, Made, Formal.getFunctionScopeIndex(),
                          Formal.getType());
    });
    normaliseLaunches(Launches);
  }
}

} // namespace cudatidy
