// Statements, branches and the joining of states.

#include "analysis/trace/Tracer.h"

#include "analysis/domain/Logic.h"
#include "clang/AST/StmtCXX.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace cudatidy {

void Tracer::execute(const Stmt *Node) {
  if (!Node)
    return;
  const llvm::SaveAndRestore Nested(Depth, Depth + 1);
  // A label can be reached when the statement before it cannot.
  if (const auto *Label = dyn_cast<LabelStmt>(Node))
    return executeLabel(*Label);
  if (!step())
    return;
  if (const auto *Value = dyn_cast<Expr>(Node)) {
    evaluate(Value);
    return;
  }
  switch (Node->getStmtClass()) {
  case Stmt::DeclStmtClass:
    for (const Decl *Declared : cast<DeclStmt>(Node)->decls())
      if (const auto *Variable = dyn_cast<VarDecl>(Declared))
        declare(*Variable);
    return;
  case Stmt::IfStmtClass:
    return executeIf(*cast<IfStmt>(Node));
  case Stmt::SwitchStmtClass:
    return executeSwitch(*cast<SwitchStmt>(Node));
  case Stmt::ForStmtClass:
  case Stmt::WhileStmtClass:
  case Stmt::DoStmtClass:
  case Stmt::CXXForRangeStmtClass:
    return executeLoop(*Node);
  case Stmt::BreakStmtClass:
    return leaveTo(frame().Breaks);
  case Stmt::ContinueStmtClass:
    return leaveTo(frame().Continues);
  case Stmt::ReturnStmtClass:
    return executeReturn(*cast<ReturnStmt>(Node));
  case Stmt::GotoStmtClass: {
    const LabelDecl *Target = cast<GotoStmt>(Node)->getLabel();
    if (frame().PassedLabels.contains(Target))
      giveUp("it jumps backwards");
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
    giveUp("it has a case label inside a block");
    return execute(cast<SwitchCase>(Node)->getSubStmt());
  case Stmt::CompoundStmtClass:
  case Stmt::AttributedStmtClass:
  case Stmt::NullStmtClass:
    for (const Stmt *Child : Node->children())
      execute(Child);
    return;
  default:
    return giveUp("it has a statement that is not understood");
  }
}

void Tracer::executeLabel(const LabelStmt &Label) {
  for (auto &[Target, Jumped] : frame().Jumps)
    if (Target == Label.getDecl())
      join(std::exchange(Jumped, State::unreachable()));
  frame().PassedLabels.insert(Label.getDecl());
  execute(Label.getSubStmt());
  if (!OpenLoops.empty())
    frame().PassedLabels.erase(Label.getDecl());
}

void Tracer::leaveTo(std::vector<State> *Collected) {
  if (Collected && Now.Reachable)
    Collected->push_back(std::exchange(Now, State::unreachable()));
  Now.Reachable = false;
}

void Tracer::abortProgram() {
  if (OnDevice && Now.Reachable && !Now.Path.empty()) {
    auto IsUniform = [](Term Condition) {
      return llvm::all_of(Condition.symbols(), [](Term Symbol) {
        return !Symbol.symbol()->PerThread &&
               Symbol.symbol()->Kind != SymbolKind::Counter;
      });
    };
    // One thread that fails an assert is enough to reject the launch.
    if (IsUniform(Now.Path.back())) {
      Conditions Fails = Now.guard();
      llvm::erase_if(Fails, std::not_fn(IsUniform));
      Recorded.Asserted.push_back(logicalNot(allOf(Pool, Fails)));
    }
  }
  Now.Reachable = false;
}

Term Tracer::test(const Expr *Condition) {
  const Term Holds = nonZero(integer(Condition));
  if (OnDevice && !Holds.constant())
    Recorded.Tests.push_back(Holds);
  return Holds;
}

void Tracer::branch(Term Condition, llvm::function_ref<void()> IfTrue,
                    llvm::function_ref<void()> IfFalse) {
  if (Condition.constant())
    return Condition.is(0) ? IfFalse() : IfTrue();
  State Other = Now;
  Now.assume(Condition);
  IfTrue();
  std::swap(Now, Other);
  Now.assume(logicalNot(Condition));
  IfFalse();
  std::swap(Now, Other);
  join(std::move(Other));
}

void Tracer::joinObject(Term Base, Term Tells, const State &Other) {
  const Object Mine = Now.object(Base);
  const Object &Theirs = Other.object(Base);
  const bool IsLocal = Base.symbol()->Memory.Where == Storage::Local;
  // Reading a variable that one side left uninitialised is not valid there.
  auto ContentIn = [&](const Object &Side, const Cell &Like) {
    const Cell *Held = Side.find(Like.Offset);
    if (Held && Held->Bytes == Like.Bytes)
      return Held->Content;
    if (IsLocal && Side.Version == 0 && !Held)
      return Like.Content;
    return unwritten(Base + Like.Offset, Side.Version, Like.Type, nullptr);
  };
  Object Joined;
  Joined.Version =
      Mine.Version == Theirs.Version ? Mine.Version : ++LastVersion;
  for (const Cell &Held : llvm::concat<const Cell>(Mine.Cells, Theirs.Cells)) {
    if (Joined.find(Held.Offset))
      continue;
    const Scalar IfMine = ContentIn(Mine, Held);
    Joined.put({Held.Offset, Held.Type, Held.Bytes,
                choose(Tells, IfMine, ContentIn(Theirs, Held))});
  }
  Now.modify(Base) = std::move(Joined);
}

void Tracer::join(State Other) {
  if (!Other.Reachable)
    return;
  if (!Now.Reachable) {
    Now = std::move(Other);
    return;
  }
  const Term Tells = joinPaths(Now, Other, Pool);
  for (Term Base : Now.differences(Other))
    joinObject(Base, Tells, Other);
}

void Tracer::joinAll(std::vector<State> Others) {
  // The last exit shares the longest path with what falls through.
  for (State &Other : llvm::reverse(Others)) {
    std::swap(Now, Other);
    join(std::move(Other));
  }
}

void Tracer::executeIf(const IfStmt &If) {
  if (If.isConsteval())
    return execute(If.isNegatedConsteval() ? If.getThen() : If.getElse());
  execute(If.getInit());
  execute(If.getConditionVariableDeclStmt());
  const Term Folded = If.isConstexpr() ? fold(*If.getCond()) : Term();
  branch(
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
    join(std::move(Entering));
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
  joinAll(std::move(Breaks));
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
    giveUp("it has errors");
  if (Type->isReferenceType() && Value) {
    const Scalar Referent = evaluate(Value);
    frame().Variables[&Variable] = Referent;
    return;
  }
  const Scalar Home = newObject(Type, &Variable);
  frame().Variables[&Variable] = Home;
  initialise(Home, Type, Value);
  if (!Value || !isTracked(Type))
    return;

  Scalar Content = contentOf(Home.Value, Type);
  if (Options.FormVariables && Options.FormVariables->contains(&Variable) &&
      Content.Value.constant()) {
    const int64_t Typical = Content.Value.constantPart();
    Content = fresh(Type, SymbolKind::Input);
    Pool.edit(Content.Value).Typical = Typical;
    setContent(Home.Value, Type, Content);
  }
  nameAfter(Content, Variable);
  raiseAlignment(Content, promisedAlignment(Variable));
}

} // namespace cudatidy
