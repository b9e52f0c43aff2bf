// Building and copying structs, arrays and closures, in place.

#include "analysis/trace/Tracer.h"

#include "analysis/syntax/Syntax.h"
#include "analysis/trace/library/Holders.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace cudatidy {

static bool isDim3(QualType Type) {
  const RecordDecl *Record = Type.isNull() ? nullptr : Type->getAsRecordDecl();
  return Record && nameOf(*Record) == "dim3";
}

void Tracer::initialise(const Scalar &Target, QualType Type,
                        const Expr *Value) {
  if (!Value)
    return;
  if (isAggregate(Type))
    return build(Target, *Value);
  const FlowRecorder::Scope Copying(Run.Flow, StepKind::Copy, Value);
  Scalar Content = Type->isReferenceType() ? evaluate(Value) : read(Value);
  if (Type->isPointerType() && isUnresolved(Value->getType()))
    Content = Symbols.castPointer(Unknown.asPointer(Content), {},
                                  Type->getPointeeType(), Value->getBeginLoc());
  if (Now.Reachable)
    Contents.setContent(Target.Value, Type,
                        isTracked(Value->getType()) || Type->isReferenceType()
                            ? Content
                            : Scalar());
}

/// Destructors are not followed.
void Tracer::recordDestructor(QualType Type, const Stmt &Node) {
  const CXXRecordDecl *Record =
      Run.Mode.OnDevice && !Type.isNull() && Type.isDestructedType()
          ? Unit.AST.getBaseElementType(Type)->getAsCXXRecordDecl()
          : nullptr;
  if (Record && !Layout.isLibrary(*Record))
    Events.recordEffect(EffectKind::OpaqueCall, Node);
}

void Tracer::build(const Scalar &Target, const Expr &Value) {
  const auto Nested = Limits.nest();
  if (!Run.step())
    return traceDeadCode(Value);
  const QualType Type = Value.getType();
  const ValueDecl *Variable = baseOf(Target.Value)
                                  ? baseOf(Target.Value).symbol()->Declaration
                                  : nullptr;
  if (const Expr *Inner = wrappedBy(Value)) {
    const size_t Outer = Here.Defaults.size();
    if (isa<CXXDefaultArgExpr, CXXDefaultInitExpr>(Value))
      Here.Defaults.push_back(&Value);
    if (isa<CXXBindTemporaryExpr>(Value))
      recordDestructor(Type, Value);
    build(Target, *Inner);
    return Here.Defaults.truncate(Outer);
  }
  const FlowRecorder::Scope Computing(Run.Flow, StepKind::Compute, &Value);
  if (const auto *New = dyn_cast<CXXConstructExpr>(&Value))
    return construct(Target, *New);
  // An error in an extent leaves the arguments of `dim3` unconverted.
  if (Value.containsErrors() && !isa<CallExpr>(Value) && Value.isPRValue() &&
      (isDim3(Type) || (Variable && isDim3(Variable->getType())))) {
    llvm::SmallVector<const Expr *, 3> Extents;
    if (isa<ParenListExpr, InitListExpr, RecoveryExpr, CastExpr,
            CXXUnresolvedConstructExpr>(Value))
      for (const Stmt *Child : Value.children())
        Extents.push_back(cast<Expr>(Child));
    else
      Extents.push_back(&Value);
    return buildShape(Target, Extents);
  }
  if (const auto *List = dyn_cast<InitListExpr>(&Value))
    return buildList(Target, Type, List->inits(),
                     List->getInitializedFieldInUnion());
  if (const auto *List = dyn_cast<CXXParenListInitExpr>(&Value))
    return buildList(Target, Type, List->getInitExprs(),
                     List->getInitializedFieldInUnion());
  if (const auto *Lambda = dyn_cast<LambdaExpr>(&Value))
    return buildClosure(Target, *Lambda);
  if (const auto *List = dyn_cast<CXXStdInitializerListExpr>(&Value);
      List && Run.Models.isAllowed()) {
    const Elements Listed = elementsOf(Run, evaluate(List->getSubExpr()),
                                       List->getSubExpr()->getType());
    return Contents.setElements(Target, Type,
                                {Listed.Begin.Value, Listed.Count});
  }
  if (isa<ImplicitValueInitExpr>(Value))
    return Contents.zero(Target, Type);
  if (const auto *Site = dyn_cast<CallExpr>(&Value);
      Site && Value.isPRValue()) {
    evaluateCall(*Site, Target);
  } else if (const auto *Choice = dyn_cast<ConditionalOperator>(&Value);
             Choice && Value.isPRValue()) {
    Run.branch(
        test(Choice->getCond()), [&] { build(Target, *Choice->getTrueExpr()); },
        [&] { build(Target, *Choice->getFalseExpr()); });
  } else if (Value.isGLValue() && isAggregate(Type)) {
    const Scalar Source = evaluate(&Value);
    Events.recordAccess(AccessKind::Load, Source, Type, Value);
    Contents.copy(Target, Source, Type);
  } else {
    evaluateUnknown(Value);
    Contents.overwrite(Target.Value, Layout.sizeOf(Type));
  }
}

void Tracer::buildShape(const Scalar &Target, ArrayRef<const Expr *> Extents) {
  const QualType Extent = Unit.AST.UnsignedIntTy;
  if (Extents.size() == 1 && isDim3(Extents[0]->getType()))
    return Contents.copy(Target, evaluate(Extents[0]), Extents[0]->getType());
  for (size_t Axis = 0; Axis < 3; ++Axis)
    Contents.setContent(Target.Value + Axis * Layout.sizeOf(Extent), Extent,
                        Axis < Extents.size() ? Scalar{integer(Extents[Axis])}
                                              : Symbols.constant(1));
}

void Tracer::buildList(const Scalar &Target, QualType Type,
                       ArrayRef<const Expr *> Values,
                       const FieldDecl *UnionMember) {
  if (const ArrayType *Array =
          Type.isNull() ? nullptr : Unit.AST.getAsArrayType(Type)) {
    const QualType Element = Array->getElementType();
    Contents.zero(Target, Type);
    for (auto [Index, Value] :
         llvm::enumerate(Values.take_front(Types::MaxLeaves)))
      initialise(Symbols.advance(Target, Element, Pool.constant(Index)),
                 Element, Value);
    return;
  }
  const CXXRecordDecl *Record =
      Layout.sizeOf(Type) ? Type->getAsCXXRecordDecl() : nullptr;
  if (!Record) {
    for (const Expr *Value : Values)
      evaluate(Value);
    return Contents.overwrite(Target.Value, 0);
  }
  for (const CXXBaseSpecifier &Base : Record->bases())
    if (const auto *Inner = Base.getType()->getAsCXXRecordDecl();
        Inner && !Values.empty())
      initialise({Target.Value + Layout.offsetOf(*Record, *Inner)},
                 Base.getType(), Values.consume_front());
  for (const FieldDecl *Field : Record->fields()) {
    if (Values.empty() || Field->isUnnamedBitField() ||
        (Record->isUnion() && Field != UnionMember))
      continue;
    Scalar Member = Target;
    Contents.adjustToField(Member, *Field);
    initialise(Member, Field->getType(), Values.consume_front());
  }
}

void Tracer::buildClosure(const Scalar &Target, const LambdaExpr &Lambda) {
  for (auto [Field, Value] :
       llvm::zip(Lambda.getLambdaClass()->fields(), Lambda.capture_inits())) {
    Scalar Member = Target;
    Contents.adjustToField(Member, *Field);
    initialise(Member, Field->getType(), Value);
  }
}

/// Whether a copy constructor or assignment does no more than copy the bits.
bool Tracer::copiesBits(const CXXMethodDecl &Method) const {
  const auto *Constructor = dyn_cast<CXXConstructorDecl>(&Method);
  const bool Copies = Constructor ? Constructor->isCopyOrMoveConstructor()
                                  : Method.isCopyAssignmentOperator() ||
                                        Method.isMoveAssignmentOperator();
  return Copies &&
         (Method.isTrivial() || Method.isDefaulted() ||
          Layout.isLibraryValue(Method.getFunctionObjectParameterType()));
}

void Tracer::construct(const Scalar &Target, const CXXConstructExpr &New) {
  const CXXConstructorDecl &Constructor = *New.getConstructor();
  const QualType Type = New.getType();
  const ArrayRef<const Expr *> Written(New.getArgs(), New.getNumArgs());
  // Destructors are not traced.
  if (const CXXDestructorDecl *End = Constructor.getParent()->getDestructor())
    recordEffectOf(End, New, /*IsEntered=*/End->hasTrivialBody());
  if (copiesBits(Constructor) && !Written.empty()) {
    const Scalar Source = evaluate(Written[0]);
    Events.recordAccess(AccessKind::Load, Source, Type, *Written[0]);
    return Contents.copy(Target, Source, Type);
  }
  if (New.requiresZeroInitialization())
    Contents.zero(Target, Type);
  if (Constructor.isTrivial() || Type->isArrayType())
    return recordEffectOf(&Constructor, New,
                          /*IsEntered=*/Constructor.isDefaulted() ||
                              Constructor.hasTrivialBody());
  if (isDim3(Type) && Layout.isLibrary(Constructor) && Written.size() == 3)
    return buildShape(Target, Written);
  Call Made{&New, &Constructor, nullptr, Target};
  evaluateArguments(Made, Written);
  runConstructor(Made);
  // As the temporary of a failed `CHECK(...) << "why"` does.
  if (!Run.Mode.OnDevice &&
      Constructor.getParent()->isAnyDestructorNoReturn() && Run.Models.begin())
    Run.abortProgram();
}

void Tracer::runConstructor(const Call &Made) {
  const auto &Constructor = *cast<CXXConstructorDecl>(Made.Callee);
  perform(Made);
  if (Constructor.getParent()->isPolymorphic() && Run.Models.isAllowed() &&
      !Layout.isLibrary(Constructor))
    Contents.setContent(Made.This.Value, Unit.AST.VoidPtrTy,
                        Symbols.virtualTable(Constructor));
}

Scalar Tracer::evaluateNew(const CXXNewExpr &New) {
  if (New.getNumPlacementArgs() > 0 || New.containsErrors() ||
      !Run.Models.begin())
    return evaluateUnknown(New);
  const Scalar Object = Contents.newOnHeap(New.getBeginLoc());
  if (!New.isArray()) {
    initialise(Object, New.getAllocatedType(), New.getInitializer());
    return Object;
  }
  evaluate(New.getArraySize().value_or(nullptr));
  if (New.hasInitializer())
    Contents.overwrite(Object.Value, 0);
  return Object;
}

/// The constructor of \p Class that takes arguments like \p Given, if only one
/// may. The library's bodies, which would tell, are not parsed.
static const CXXConstructorDecl *constructorFor(const CXXRecordDecl &Class,
                                                ArrayRef<const Expr *> Given) {
  const CXXConstructorDecl *Found = nullptr;
  for (const CXXConstructorDecl *Each : Class.ctors()) {
    if (Each->getMinRequiredArguments() > Given.size() ||
        Each->getNumParams() < Given.size() ||
        llvm::any_of(
            llvm::zip(Each->parameters(), Given), [](const auto &Pair) {
              const QualType Formal =
                  std::get<0>(Pair)->getType().getNonReferenceType();
              const QualType Type = std::get<1>(Pair)->getType();
              return Formal->isArithmeticType() != Type->isArithmeticType() ||
                     (Formal->isRecordType() && Type->isRecordType() &&
                      !ASTContext::hasSameUnqualifiedType(Formal, Type));
            }))
      continue;
    if (std::exchange(Found, Each))
      return nullptr;
  }
  return Found;
}

/// `make_unique` and `make_shared`.
Modelled Tracer::makeOwned(const Call &Made) {
  const CXXRecordDecl *Class =
      Made.Target.Value ? classMadeBy(*Made.Callee) : nullptr;
  const CXXConstructorDecl *Constructor =
      Class ? constructorFor(*Class, Made.Written) : nullptr;
  if (!Constructor || Layout.isLibrary(*Class) || !Run.Models.begin())
    return std::nullopt;
  Call Building = Made;
  Building.Callee = Constructor;
  Building.This = Contents.newOnHeap(Made.Site->getBeginLoc());
  Building.Target = {};
  for (const auto [Formal, Written, Argument] :
       llvm::zip(Constructor->parameters(), Made.Written, Building.Arguments)) {
    // A conversion on the way is not followed.
    const QualType Type = Formal->getType().getNonReferenceType();
    if (isAggregate(Type) &&
        !ASTContext::hasSameUnqualifiedType(Type, Written->getType())) {
      Argument = Contents.newObject(Type);
      Contents.overwrite(Argument.Value, 0);
    }
  }
  for (const ParmVarDecl *Formal :
       Constructor->parameters().drop_front(Made.Written.size()))
    if (!Formal->hasUninstantiatedDefaultArg() &&
        !Formal->hasUnparsedDefaultArg())
      evaluateArguments(Building, Formal->getDefaultArg());
  runConstructor(Building);
  Contents.setContent(Made.Target.Value, Unit.AST.VoidPtrTy, Building.This);
  return Scalar();
}

} // namespace cudatidy
