// Statements, branches and the joining of states.

#include "analysis/trace/Tracer.h"

#include "analysis/domain/Logic.h"
#include "analysis/trace/Loops.h"
#include "clang/AST/StmtCXX.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace cudatidy {

void Tracer::execute(const Stmt *Node) {
  if (!Node)
    return;
  const auto Nested = Limits.nest();
  // A label can be reached when the statement before it cannot.
  if (const auto *Label = dyn_cast<LabelStmt>(Node))
    return executeLabel(*Label);
  if (!Run.step())
    return traceDeadCode(*Node);
  if (const auto *Value = dyn_cast<Expr>(Node)) {
    evaluate(Value);
    return;
  }
  switch (Node->getStmtClass()) {
  case Stmt::DeclStmtClass:
    for (const Decl *Declared : cast<DeclStmt>(Node)->decls())
      if (const auto *Variable = dyn_cast<VarDecl>(Declared)) {
        declare(*Variable);
        recordDestructor(Variable->getType(), *Node);
      }
    return;
  case Stmt::IfStmtClass:
    return executeIf(*cast<IfStmt>(Node));
  case Stmt::SwitchStmtClass:
    return executeSwitch(*cast<SwitchStmt>(Node));
  case Stmt::ForStmtClass:
  case Stmt::WhileStmtClass:
  case Stmt::DoStmtClass:
  case Stmt::CXXForRangeStmtClass:
    return traceLoop(*Node,
                     {Run, Here, Recorded, frame(), Unrolling,
                      [&](const Stmt *Part) { execute(Part); },
                      [&](const Expr *Condition) { return test(Condition); }});
  case Stmt::BreakStmtClass:
    return leaveTo(frame().Breaks);
  case Stmt::ContinueStmtClass:
    return leaveTo(frame().Continues);
  case Stmt::ReturnStmtClass:
    return executeReturn(*cast<ReturnStmt>(Node));
  case Stmt::GotoStmtClass: {
    const LabelDecl *Target = cast<GotoStmt>(Node)->getLabel();
    if (frame().PassedLabels.contains(Target))
      Run.giveUp("it jumps backwards");
    else
      frame().Jumps.emplace_back(Target, Now);
    Now.Reachable = false;
    return;
  }
  case Stmt::GCCAsmStmtClass:
    return executeAssembly(*cast<GCCAsmStmt>(Node));
  case Stmt::CXXTryStmtClass:
    return execute(cast<CXXTryStmt>(Node)->getTryBlock());
  case Stmt::CaseStmtClass:
  case Stmt::DefaultStmtClass:
    Run.giveUp("it has a case label inside a block");
    return execute(cast<SwitchCase>(Node)->getSubStmt());
  case Stmt::CompoundStmtClass:
  case Stmt::AttributedStmtClass:
  case Stmt::NullStmtClass:
    for (const Stmt *Child : Node->children())
      execute(Child);
    return;
  default:
    return Run.giveUp("it has a statement that is not understood");
  }
}

/// Another build may reach it, so a rewrite must know its effects. All else
/// that it does is taken back.
void Tracer::traceDeadCode(const Stmt &Node) {
  if (!Run.Mode.InDetail || Limits.StepsLeft == 0)
    return;
  Log::Mark Before = Recorded.mark();
  const llvm::SaveAndRestore Apart(Now, State());
  const llvm::SaveAndRestore Outer(
      frame(),
      Frame{frame().Function, frame().Variables, frame().Shared, frame().This});
  std::optional<llvm::SaveAndRestore<Budget>> Spare;
  if (!InDeadCode)
    Spare.emplace(Limits, Budget(DeadStepsLeft));
  const llvm::SaveAndRestore Inside(InDeadCode, true);
  execute(&Node);
  if (Spare) {
    DeadStepsLeft = Limits.StepsLeft;
    if (!Limits.incomplete().empty())
      Events.recordEffect(EffectKind::OpaqueCall, Node);
  }
  for (Effect &Dead : llvm::drop_begin(Recorded.Effects, Before.Effects))
    Dead.Guard = {Pool.truth(false)};
  Before.Effects = Recorded.Effects.size();
  Recorded.truncate(Before);
}

void Tracer::executeLabel(const LabelStmt &Label) {
  for (auto &[Target, Jumped] : frame().Jumps)
    if (Target == Label.getDecl())
      Contents.join(std::exchange(Jumped, State::unreachable()));
  frame().PassedLabels.insert(Label.getDecl());
  execute(Label.getSubStmt());
  if (!Here.Loops.empty())
    frame().PassedLabels.erase(Label.getDecl());
}

void Tracer::leaveTo(std::vector<State> *Collected) {
  if (Collected && Now.Reachable)
    Collected->push_back(std::exchange(Now, State::unreachable()));
  Now.Reachable = false;
}

Term Tracer::test(const Expr *Condition) {
  const FlowRecorder::Scope Testing(Run.Flow, StepKind::Test, Condition);
  const Term Holds = nonZero(integer(Condition));
  Events.recordTest(Holds);
  return Holds;
}

void Tracer::executeIf(const IfStmt &If) {
  if (If.isConsteval())
    return execute(If.isNegatedConsteval() ? If.getThen() : If.getElse());
  execute(If.getInit());
  execute(If.getConditionVariableDeclStmt());
  const Term Folded = If.isConstexpr() ? Symbols.fold(*If.getCond()) : Term();
  Run.branch(
      Folded ? Folded : test(If.getCond()), [&] { execute(If.getThen()); },
      [&] { execute(If.getElse()); });
}

void Tracer::executeSwitch(const SwitchStmt &Switch) {
  execute(Switch.getInit());
  execute(Switch.getConditionVariableDeclStmt());
  const Term Value = integer(Switch.getCond());
  auto Matches = [&](const CaseStmt &Case) {
    const Term Low = integer(Case.getLHS());
    if (!Case.getRHS())
      return equal(Value, Low);
    const Term High = integer(Case.getRHS());
    return logicalAnd(lessEqual(Low, Value), lessEqual(Value, High));
  };
  llvm::DenseMap<const SwitchCase *, Term> Conditions;
  Term AnyMatches = Pool.truth(false);
  for (const SwitchCase *Label = Switch.getSwitchCaseList(); Label;
       Label = Label->getNextSwitchCase())
    if (const auto *Case = dyn_cast<CaseStmt>(Label))
      AnyMatches = logicalOr(AnyMatches, Conditions[Case] = Matches(*Case));

  const State Head = std::exchange(Now, State::unreachable());
  auto EnterIf = [&](Term Condition) {
    State Entering = Head;
    Entering.assume(Condition);
    Contents.join(std::move(Entering));
  };
  std::vector<State> Breaks;
  const llvm::SaveAndRestore Inside(frame().Breaks, &Breaks);
  const Stmt *Body = Switch.getBody();
  llvm::SmallVector<const Stmt *> Parts{Body};
  if (const auto *Block = dyn_cast_if_present<CompoundStmt>(Body))
    Parts.assign(Block->body_begin(), Block->body_end());
  bool HasDefault = false;
  for (const Stmt *Part : Parts) {
    while (const auto *Label = dyn_cast_if_present<SwitchCase>(Part)) {
      HasDefault |= isa<DefaultStmt>(Label);
      EnterIf(isa<DefaultStmt>(Label) ? logicalNot(AnyMatches)
                                      : Conditions.lookup(Label));
      Part = Label->getSubStmt();
    }
    execute(Part);
  }
  if (!HasDefault)
    EnterIf(logicalNot(AnyMatches));
  Contents.joinAll(std::move(Breaks));
}

void Tracer::executeReturn(const ReturnStmt &Return) {
  const QualType Type = frame().Function->getReturnType();
  if (const Scalar Result = frame().Result; Result.Value && !Type->isVoidType())
    initialise(Result, Type, Return.getRetValue());
  else
    execute(Return.getRetValue());
  leaveTo(&frame().Returns);
}

void Tracer::declare(const VarDecl &Variable) {
  if (!Variable.hasLocalStorage())
    return;
  const QualType Type = Variable.getType();
  const Expr *Value = Variable.getInit();
  if (Variable.isInvalidDecl())
    Run.giveUp("it has errors");
  if (Type->isReferenceType() && Value) {
    const Scalar Referent = evaluate(Value);
    frame().Variables[&Variable] = Referent;
    return;
  }
  const Scalar Home = Contents.newObject(Type, &Variable);
  frame().Variables[&Variable] = Home;
  initialise(Home, Type, Value);
  if (!Value || !isTracked(Type))
    return;

  Scalar Content = Contents.contentOf(Home.Value, Type);
  if (Run.Mode.FormVariables && Run.Mode.FormVariables->contains(&Variable) &&
      Content.Value.constant()) {
    const int64_t Typical = Content.Value.constantPart();
    Content = Symbols.fresh(Type, SymbolKind::Input);
    Pool.edit(Content.Value).Typical = Typical;
    Contents.setContent(Home.Value, Type, Content);
  }
  Symbols.nameAfter(Content, Variable);
  noteHeld(Content.Value, *Value, &Variable);
  Symbols.raiseAlignment(Content, Symbols.promisedAlignment(Variable));
  Run.claim(Content.Value, Variable, Variable.getLocation());
}

void Tracer::executeAssembly(const GCCAsmStmt &Assembly) {
  const FlowRecorder::Scope Running(Run.Flow, StepKind::Compute, &Assembly);
  llvm::SmallVector<const Expr *> Written(Assembly.outputs());
  llvm::append_range(Written, Assembly.inputs());
  llvm::SmallVector<Scalar> Operands;
  for (const Expr *Operand : Written)
    Operands.push_back(evaluate(Operand));
  modelAssembly(Run, Assembly, Written, Operands);
}

} // namespace cudatidy
