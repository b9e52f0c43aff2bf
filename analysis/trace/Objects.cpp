// Building and copying structs, arrays and closures, in place.

#include "analysis/trace/Tracer.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace cudatidy {

static bool isDim3(QualType Type) {
  const RecordDecl *Record = Type.isNull() ? nullptr : Type->getAsRecordDecl();
  return Record && nameOf(*Record) == "dim3";
}

void Tracer::adjustToField(Scalar &Object, const FieldDecl &Field) {
  const std::optional<int64_t> Offset = Layout.offsetOf(Field);
  // A bit-field gets an address of its own, where nothing is ever found.
  Object.Value =
      Offset ? Object.Value + *Offset : newObject(Field.getType()).Value;
}

void Tracer::initialise(const Scalar &Target, QualType Type,
                        const Expr *Value) {
  if (!Value)
    return;
  if (isAggregate(Type))
    return build(Target, *Value);
  Scalar Content = Type->isReferenceType() ? evaluate(Value) : read(Value);
  if (Type->isPointerType() && isUnresolved(Value->getType()))
    Content = castPointer(asPointer(Content), {}, Type->getPointeeType(),
                          Value->getBeginLoc());
  if (Now.Reachable)
    setContent(Target.Value, Type,
               isTracked(Value->getType()) || Type->isReferenceType()
                   ? Content
                   : Scalar());
}

/// What \p Node only wraps, or null.
static const Expr *unwrap(const Expr &Node) {
  if (const auto *Cast = dyn_cast<CastExpr>(&Node)) {
    const CastKind Kind = Cast->getCastKind();
    return Kind == CK_NoOp || Kind == CK_ConstructorConversion ||
                   Kind == CK_UserDefinedConversion
               ? Cast->getSubExpr()
               : nullptr;
  }
  if (const auto *Full = dyn_cast<FullExpr>(&Node))
    return Full->getSubExpr();
  if (const auto *Parens = dyn_cast<ParenExpr>(&Node))
    return Parens->getSubExpr();
  if (const auto *Bound = dyn_cast<CXXBindTemporaryExpr>(&Node))
    return Bound->getSubExpr();
  if (const auto *Default = dyn_cast<CXXDefaultArgExpr>(&Node))
    return Default->getExpr();
  if (const auto *Default = dyn_cast<CXXDefaultInitExpr>(&Node))
    return Default->getExpr();
  if (const auto *Literal = dyn_cast<CompoundLiteralExpr>(&Node))
    return Literal->getInitializer();
  if (const auto *List = dyn_cast<InitListExpr>(&Node))
    return List->isSemanticForm() && !List->isTypeDependent() &&
                   List->isTransparent()
               ? List->getInit(0)
               : nullptr;
  return nullptr;
}

void Tracer::build(const Scalar &Target, const Expr &Value) {
  const llvm::SaveAndRestore Nested(Depth, Depth + 1);
  if (!step())
    return;
  const QualType Type = Value.getType();
  const ValueDecl *Variable = baseOf(Target.Value)
                                  ? baseOf(Target.Value).symbol()->Declaration
                                  : nullptr;
  if (const Expr *Inner = unwrap(Value))
    return build(Target, *Inner);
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
  if (isa<ImplicitValueInitExpr>(Value))
    return zero(Target, Type);
  if (const auto *Site = dyn_cast<CallExpr>(&Value);
      Site && Value.isPRValue()) {
    evaluateCall(*Site, Target);
  } else if (const auto *Choice = dyn_cast<ConditionalOperator>(&Value);
             Choice && Value.isPRValue()) {
    branch(
        test(Choice->getCond()), [&] { build(Target, *Choice->getTrueExpr()); },
        [&] { build(Target, *Choice->getFalseExpr()); });
  } else if (Value.isGLValue() && isAggregate(Type)) {
    const Scalar Source = evaluate(&Value);
    recordAccess(AccessKind::Load, Source, Type, Value);
    copy(Target, Source, Type);
  } else {
    evaluateUnknown(Value);
    overwrite(Target.Value, Layout.sizeOf(Type));
  }
}

void Tracer::buildShape(const Scalar &Target, ArrayRef<const Expr *> Extents) {
  const QualType Extent = Unit.AST.UnsignedIntTy;
  if (Extents.size() == 1 && isDim3(Extents[0]->getType()))
    return copy(Target, evaluate(Extents[0]), Extents[0]->getType());
  for (size_t Axis = 0; Axis < 3; ++Axis)
    setContent(Target.Value + Axis * Layout.sizeOf(Extent), Extent,
               Axis < Extents.size() ? Scalar{integer(Extents[Axis])}
                                     : constant(1));
}

void Tracer::buildList(const Scalar &Target, QualType Type,
                       ArrayRef<const Expr *> Values,
                       const FieldDecl *UnionMember) {
  if (const ArrayType *Array =
          Type.isNull() ? nullptr : Unit.AST.getAsArrayType(Type)) {
    const QualType Element = Array->getElementType();
    zero(Target, Type);
    for (auto [Index, Value] :
         llvm::enumerate(Values.take_front(Types::MaxLeaves)))
      initialise(advance(Target, Element, Pool.constant(Index)), Element,
                 Value);
    return;
  }
  const CXXRecordDecl *Record =
      Layout.sizeOf(Type) ? Type->getAsCXXRecordDecl() : nullptr;
  if (!Record) {
    for (const Expr *Value : Values)
      evaluate(Value);
    return overwrite(Target.Value, 0);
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
    adjustToField(Member, *Field);
    initialise(Member, Field->getType(), Values.consume_front());
  }
}

void Tracer::buildClosure(const Scalar &Target, const LambdaExpr &Lambda) {
  for (auto [Field, Value] :
       llvm::zip(Lambda.getLambdaClass()->fields(), Lambda.capture_inits())) {
    Scalar Member = Target;
    adjustToField(Member, *Field);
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
  if (copiesBits(Constructor) && !Written.empty()) {
    const Scalar Source = evaluate(Written[0]);
    recordAccess(AccessKind::Load, Source, Type, *Written[0]);
    return copy(Target, Source, Type);
  }
  if (New.requiresZeroInitialization())
    zero(Target, Type);
  if (Constructor.isTrivial() || Type->isArrayType())
    return;
  if (isDim3(Type) && Layout.isLibrary(Constructor) && Written.size() == 3)
    return buildShape(Target, Written);
  Call Made{&New, &Constructor, nullptr, Target};
  evaluateArguments(Made, Written);
  perform(Made);
}

void Tracer::copy(const Scalar &To, const Scalar &From, QualType Type) {
  const ArrayRef<Leaf> Parts = Layout.leaves(Type);
  llvm::SmallVector<Scalar, 4> Values;
  for (const Leaf &Part : Parts)
    Values.push_back(contentOf(From.Value + Part.Offset, Part.Type));
  if (Parts.empty())
    return setContent(To.Value, Unit.AST.FloatTy, {});
  if (Parts.size() == Types::MaxLeaves)
    overwrite(To.Value, Layout.sizeOf(Type));
  for (auto [Part, Value] : llvm::zip(Parts, Values))
    setContent(To.Value + Part.Offset, Part.Type, Value);
}

void Tracer::zero(const Scalar &Target, QualType Type) {
  for (const Leaf &Part : Layout.leaves(Type))
    setContent(Target.Value + Part.Offset, Part.Type, constant(0));
}

} // namespace cudatidy
