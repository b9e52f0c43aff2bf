// Expressions: the dispatch, and those that name or select a value.

#include "analysis/trace/Tracer.h"

#include "analysis/syntax/Syntax.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace cudatidy {

Scalar Tracer::evaluate(const Expr *Node) {
  if (!Node)
    return {Pool.opaque()};
  const auto Nested = Limits.nest();
  if (!Run.step()) {
    traceDeadCode(*Node);
    return Symbols.constant(0);
  }
  if (Node->containsErrors() && Run.Mode.OnDevice)
    Run.giveUp("it has errors");
  const QualType Type = Node->getType();
  if (Node->isPRValue() && isAggregate(Type)) {
    const FlowRecorder::Scope Building(Run.Flow, StepKind::Result, Node);
    const Scalar Temporary = Contents.newObject(Type);
    build(Temporary, *Node);
    Run.Flow.read(Temporary.Value, Type);
    return Temporary;
  }
  if (Run.Mode.OnDevice && !Type.isNull() && Type.isVolatileQualified())
    Events.recordEffect(EffectKind::Volatile, *Node);
  FlowRecorder::Scope Computing(Run.Flow, StepKind::Compute, Node);
  Scalar Result = evaluateNode(*Node);
  const bool IsValue = Node->isPRValue() && isTracked(Type);
  if (!Result.Value)
    Result = IsValue || Node->isGLValue()
                 ? Symbols.fresh(Type, SymbolKind::Opaque)
                 : Symbols.constant(0);
  if (IsValue || Node->isGLValue())
    Computing.Value = Result.Value;
  if ((Run.Mode.OnDevice || Run.Mode.FormVariables) && IsValue &&
      ArrayRef(Focus).take_front(Here.Calls.size()) == ArrayRef(Here.Calls))
    Recorded.Values.emplace_back(Node, Result.Value);
  return Result;
}

Scalar Tracer::read(const Expr *Node) {
  Scalar Result = evaluate(Node);
  if (!Node || !Node->isGLValue() || isAggregate(Node->getType()) ||
      Node->getType()->isFunctionType())
    return Result;
  return Run.load(Result, Node->getType(), *Node);
}

Term Tracer::integer(const Expr *Node) {
  const Term Value = read(Node).Value;
  return Value && Node && isTracked(Node->getType()) ? Value : Pool.opaque();
}

Scalar Tracer::evaluateNode(const Expr &Node) {
  if (const auto *Cast = dyn_cast<CastExpr>(&Node))
    return evaluateCast(*Cast);
  if (const auto *Start = dyn_cast<CUDAKernelCallExpr>(&Node)) {
    evaluateLaunch(*Start);
    return {};
  }
  if (const auto *Site = dyn_cast<CallExpr>(&Node))
    return evaluateCall(*Site, {});
  if (const auto *Binary = dyn_cast<BinaryOperator>(&Node))
    return evaluateBinary(*Binary);
  if (const auto *Choice = dyn_cast<AbstractConditionalOperator>(&Node))
    return evaluateConditional(*Choice);
  switch (Node.getStmtClass()) {
  case Stmt::DeclRefExprClass:
    return evaluateReference(cast<DeclRefExpr>(Node));
  case Stmt::MemberExprClass:
    return evaluateMember(cast<MemberExpr>(Node));
  case Stmt::ArraySubscriptExprClass:
    return evaluateSubscript(cast<ArraySubscriptExpr>(Node));
  case Stmt::UnaryOperatorClass:
    return evaluateUnary(cast<UnaryOperator>(Node));
  case Stmt::ParenExprClass:
    return evaluate(cast<ParenExpr>(Node).getSubExpr());
  case Stmt::ExprWithCleanupsClass:
  case Stmt::ConstantExprClass:
    if (Term Folded = isa<ConstantExpr>(Node) && Node.isPRValue()
                          ? Symbols.fold(Node)
                          : Term())
      return {Folded};
    return evaluate(cast<FullExpr>(Node).getSubExpr());
  case Stmt::SubstNonTypeTemplateParmExprClass:
    return evaluate(cast<SubstNonTypeTemplateParmExpr>(Node).getReplacement());
  case Stmt::CXXDefaultArgExprClass:
  case Stmt::CXXDefaultInitExprClass: {
    Here.Defaults.push_back(&Node);
    const Scalar Value = evaluate(wrappedBy(Node));
    Here.Defaults.pop_back();
    return Value;
  }
  case Stmt::CXXRewrittenBinaryOperatorClass:
    return evaluate(cast<CXXRewrittenBinaryOperator>(Node).getSemanticForm());
  case Stmt::PseudoObjectExprClass:
    // `threadIdx.x`: the call needs nothing of the object.
    return evaluate(cast<PseudoObjectExpr>(Node).getResultExpr());
  case Stmt::OpaqueValueExprClass:
    return frame().Shared.lookup(cast<OpaqueValueExpr>(&Node));
  case Stmt::MaterializeTemporaryExprClass: {
    const Scalar Temporary = Contents.newObject(Node.getType());
    initialise(Temporary, Node.getType(),
               cast<MaterializeTemporaryExpr>(Node).getSubExpr());
    return Temporary;
  }
  case Stmt::InitListExprClass: {
    const auto &List = cast<InitListExpr>(Node);
    return List.getNumInits() == 0 ? Symbols.constant(0)
                                   : evaluate(List.getInit(0));
  }
  case Stmt::StmtExprClass:
    return evaluateStatements(cast<StmtExpr>(Node));
  case Stmt::CXXThisExprClass:
    return frame().This;
  case Stmt::CXXNullPtrLiteralExprClass:
  case Stmt::GNUNullExprClass:
  case Stmt::ImplicitValueInitExprClass:
  case Stmt::CXXScalarValueInitExprClass:
    return Symbols.constant(0);
  case Stmt::CXXThrowExprClass:
    Run.abortProgram();
    return {};
  case Stmt::CXXNewExprClass:
    return evaluateNew(cast<CXXNewExpr>(Node));
  case Stmt::StringLiteralClass:
    return Run.Models.isAllowed()
               ? Symbols.stringValue(cast<clang::StringLiteral>(Node))
               : evaluateUnknown(Node);
  case Stmt::FloatingLiteralClass:
    return {};
  default:
    return evaluateUnknown(Node);
  }
}

Scalar Tracer::evaluateUnknown(const Expr &Node) {
  if (Term Folded = Node.isPRValue() ? Symbols.fold(Node) : Term())
    return {Folded};
  if (isa<UnaryExprOrTypeTraitExpr, CXXNoexceptExpr, CXXTypeidExpr>(Node))
    return {};
  if (isa<AtomicExpr>(Node))
    Events.recordEffect(EffectKind::Atomic, Node);
  if (isa<RecoveryExpr, CXXNewExpr, CXXDeleteExpr>(Node))
    Events.recordEffect(EffectKind::OpaqueCall, Node);
  if (const auto *Broken = dyn_cast<RecoveryExpr>(&Node);
      Broken && !Broken->subExpressions().empty()) {
    ArrayRef<const Expr *> Parts = Broken->subExpressions();
    return callUnresolved(Node, Parts.front(), Parts.drop_front());
  }
  if (const auto *Overloads = dyn_cast<OverloadExpr>(&Node);
      Overloads && Overloads->getNumDecls() == 1)
    if (const auto *Only = dyn_cast<FunctionDecl>(*Overloads->decls_begin()))
      return Symbols.functionValue(*Only, Node);
  llvm::SmallVector<Term, 4> Operands;
  for (const Stmt *Child : Node.children())
    if (const auto *Operand = dyn_cast_if_present<Expr>(Child))
      Operands.push_back(evaluate(Operand).Value);
  return Symbols.fresh(Node.getType(), SymbolKind::Opaque, "", Operands);
}

Scalar Tracer::evaluateReference(const DeclRefExpr &Reference) {
  const ValueDecl *Named = Reference.getDecl();
  if (auto Found = frame().Variables.find(Named);
      Found != frame().Variables.end())
    return Found->second;
  if (const auto *Function = dyn_cast<FunctionDecl>(Named))
    return Symbols.functionValue(*Function, Reference);
  if (const auto *Binding = dyn_cast<BindingDecl>(Named))
    return evaluate(Binding->getBinding());
  // This includes a constant that a lambda uses without capturing it.
  if (const auto *Variable = dyn_cast<VarDecl>(Named))
    return addressOfStatic(*Variable);
  return {Reference.isPRValue() ? Symbols.fold(Reference) : Term()};
}

Scalar Tracer::evaluateMember(const MemberExpr &Member) {
  const ValueDecl *Named = Member.getMemberDecl();
  if (const auto *Variable = dyn_cast<VarDecl>(Named))
    return addressOfStatic(*Variable);
  if (isa<EnumConstantDecl>(Named))
    return {Symbols.fold(Member)};
  const Expr *Owner = Member.getBase();
  Scalar Address = Member.isArrow() ? read(Owner) : evaluate(Owner);
  const auto *Field = dyn_cast<FieldDecl>(Named);
  if (!Field || !Address.Value)
    return {};
  // The compiler may join the members' accesses into one of the whole struct.
  const QualType Whole =
      Member.isArrow() ? Owner->getType()->getPointeeType() : Owner->getType();
  if (Run.Mode.OnDevice && Layout.isOverAligned(Whole)) {
    const Term Base = baseOf(Address.Value);
    if (!Address.Casts.empty() || (Base && !Contents.isFollowed(Base)))
      Events.recordAccess(AccessKind::Promise, Address, Whole, Member);
  }
  // The model has no address for a bit-field, and so no access to it.
  if (Field->isBitField() && !Contents.isInRegister(Address))
    Events.recordEffect(EffectKind::OpaqueCall, Member);
  if (Scalar Attribute = Run.Models.isAllowed()
                             ? Models.tensors().member(Address, Member)
                             : Scalar();
      Attribute.Value)
    return Attribute;
  Contents.adjustToField(Address, *Field);
  if (Field->getType()->isReferenceType())
    return Contents.contentOf(Address.Value, Field->getType());
  return Address;
}

Scalar Tracer::evaluateSubscript(const ArraySubscriptExpr &Subscript) {
  const Scalar Pointer = read(Subscript.getBase());
  const Term Index = integer(Subscript.getIdx());
  if (!Pointer.Value)
    return {};
  noteWidth(WidthRole::Widened, Index, *Subscript.getIdx());
  Scalar Element = Symbols.advance(Pointer, Subscript.getType(), Index);
  if (Run.Models.isAllowed() && !Index.constant())
    if (const ConstantArrayType *Array = Unit.AST.getAsConstantArrayType(
            Subscript.getBase()->IgnoreParenImpCasts()->getType()))
      Contents.noteArray(Element.Value, Pointer.Value,
                         Layout.sizeOf(Subscript.getType()),
                         Array->getSExtSize());
  return Element;
}

Scalar Tracer::evaluateConditional(const AbstractConditionalOperator &Choice) {
  if (const auto *Short = dyn_cast<BinaryConditionalOperator>(&Choice)) {
    const Scalar Common = evaluate(Short->getCommon());
    frame().Shared[Short->getOpaqueValue()] = Common;
  }
  const Term Condition = test(Choice.getCond());
  Scalar IfTrue, IfFalse;
  auto Arm = [&](const Expr *Node, Scalar &Result) {
    const Scalar Value = Choice.isPRValue() ? read(Node) : evaluate(Node);
    if (Now.Reachable)
      Result = Value;
  };
  Run.branch(
      Condition, [&] { Arm(Choice.getTrueExpr(), IfTrue); },
      [&] { Arm(Choice.getFalseExpr(), IfFalse); });
  if (!IfTrue.Value || !IfFalse.Value)
    return IfTrue.Value ? IfTrue : IfFalse;
  return choose(Condition, IfTrue, IfFalse);
}

Scalar Tracer::evaluateStatements(const StmtExpr &Block) {
  Scalar Last;
  for (const Stmt *Part : Block.getSubStmt()->body()) {
    if (const auto *Value = dyn_cast<Expr>(Part))
      Last = evaluate(Value);
    else
      execute(Part);
  }
  return Last;
}

Scalar Tracer::addressOfStatic(const VarDecl &Variable) {
  if (auto Found = Statics.find(Variable.getCanonicalDecl());
      Found != Statics.end())
    return Found->second;
  const QualType Type = Variable.getType().getNonReferenceType();
  const Scalar Home = Contents.newStatic(Variable);
  Statics[Variable.getCanonicalDecl()] = Home;

  const Expr *Value = Variable.getAnyInitializer();
  // A table of kernels is seldom declared constant.
  auto IsFixedTable = [&] {
    return Run.Models.isAllowed() && isAggregate(Type) &&
           !Unit.Index.isChanged(Variable) &&
           findNode(Value,
                    [](const Stmt *Node) {
                      const auto *Name = dyn_cast<DeclRefExpr>(Node);
                      return Name && Name->getDecl()->hasAttr<CUDAGlobalAttr>();
                    }) &&
           Run.Models.begin();
  };
  if (!Value || isa<ParmVarDecl>(Variable) || Variable.isInvalidDecl() ||
      (!Type.isConstant(Unit.AST) && !IsFixedTable()) ||
      Variable.getType()->isReferenceType() || Layout.leaves(Type).empty())
    return Home;
  // A constant is set up once, on no particular path.
  const llvm::SaveAndRestore Apart(Now, State());
  const Log::Mark Before = Recorded.mark();
  const Scalar Draft = Contents.newObject(Type);
  if (Term Folded = Symbols.fold(*Value)) {
    Scalar Content{Folded};
    if (Run.Mode.FormVariables && Run.Mode.FormVariables->contains(&Variable)) {
      Content = Symbols.fresh(Type, SymbolKind::Input);
      Pool.edit(Content.Value).Typical = Folded.constant();
      Symbols.nameAfter(Content, Variable);
    }
    Contents.setContent(Draft.Value, Type, Content);
  } else if (!Variable.isLocalVarDecl() || Variable.isConstexpr() ||
             IsFixedTable()) {
    initialise(Draft, Type, Value);
  }
  Recorded.truncate(Before);
  Contents.freeze(Home.Value, Now.object(Draft.Value));
  return Home;
}

} // namespace cudatidy
