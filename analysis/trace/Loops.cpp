// A loop is traced once, for an arbitrary iteration.
//
// Each cell that the loop changes is *carried*: it starts the iteration as a
// placeholder. Its value at the end of the iteration then says what the
// placeholder stands for, and that is put into everything that was recorded.
// Which cells are carried is guessed from the syntax, and the pass is repeated
// if it changes others.

#include "analysis/trace/Loops.h"

#include "analysis/domain/Congruence.h"
#include "analysis/domain/Logic.h"
#include "clang/AST/StmtCXX.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace cudatidy {

constexpr unsigned MaxPasses = 4;
constexpr int64_t MaxUnrolledTrips = 16;
/// The largest alignment that is carried through a loop with uneven steps.
constexpr unsigned MaxStride = 32;

namespace {

struct LoopParts {
  llvm::SmallVector<const Stmt *, 4> Setup;
  const Stmt *ConditionVariable = nullptr;
  const Expr *Condition = nullptr;
  const Stmt *Element = nullptr;
  const Stmt *Body = nullptr;
  const Expr *Increment = nullptr;
  bool TestsLast = false;
};

struct Carried {
  Term Base;
  Cell Start;
  Term Placeholder;
  /// The part of the value that is not the placeholder: a pointer keeps its
  /// base in view.
  Term Fixed;
  Term Next;
  /// Set if every iteration adds the same.
  Term Step;
  unsigned Stride = MaxStride;
};

LoopParts partsOf(const Stmt &Node) {
  if (const auto *For = dyn_cast<ForStmt>(&Node))
    return {{For->getInit()}, For->getConditionVariableDeclStmt(),
            For->getCond(),   nullptr,
            For->getBody(),   For->getInc()};
  if (const auto *While = dyn_cast<WhileStmt>(&Node))
    return {{},
            While->getConditionVariableDeclStmt(),
            While->getCond(),
            nullptr,
            While->getBody()};
  if (const auto *Do = dyn_cast<DoStmt>(&Node))
    return {{}, nullptr, Do->getCond(), nullptr, Do->getBody(), nullptr, true};
  const auto &Range = cast<CXXForRangeStmt>(Node);
  return {{Range.getInit(), Range.getRangeStmt(), Range.getBeginStmt(),
           Range.getEndStmt()},
          nullptr,
          Range.getCond(),
          Range.getLoopVarStmt(),
          Range.getBody(),
          Range.getInc()};
}

class LoopTrace {
public:
  LoopTrace(const LoopContext &Trace, const Stmt &Node)
      : Trace(Trace), Now(Trace.Here.Now), Pool(Trace.Run.Pool), Node(Node),
        Parts(partsOf(Node)) {}

  void run();

private:
  void iterate();
  void leaveUnless(const Expr *Condition);
  void guessCarried();
  void carry(Term Base, const Cell &Like);
  void beginPass();
  bool carryChanges();
  void restart();
  bool isInvariant(Term Value) const;
  bool isChosenFreely(Term Value, const Carried &Variable) const;
  void findStrides();
  void findDerivedSteps();
  std::vector<std::pair<Term, Object>>
  filledTables(Substitution &Resolved) const;
  Substitution resolve();
  void finish(Substitution &Resolved, Term Trips);
  bool isWorthUnrolling(Term Trips) const;
  void unroll(int64_t Trips);

  const LoopContext &Trace;
  State &Now;
  TermPool &Pool;
  const Stmt &Node;
  const LoopParts Parts;

  State Entry;
  State Head;
  Log::Mark Start{};
  size_t ReturnsBefore = 0;
  size_t JumpsBefore = 0;
  Term Counter;
  std::vector<Carried> Cells;
  llvm::SetVector<Term> Overwritten;
  /// The addresses of the cells that those objects lose.
  llvm::DenseSet<Term> Lost;
  std::vector<State> Exits;
  /// An iteration can end other than by the loop's own condition.
  bool HasOtherExit = false;
};

void LoopTrace::leaveUnless(const Expr *Condition) {
  if (!Condition || !Now.Reachable)
    return;
  const Term Holds = Trace.Test(Condition);
  State Leaving = Now;
  Leaving.assume(logicalNot(Holds));
  if (Leaving.Reachable)
    Exits.push_back(std::move(Leaving));
  Now.assume(Holds);
}

void LoopTrace::iterate() {
  std::vector<State> Continues;
  const llvm::SaveAndRestore Break(Trace.Current.Breaks, &Exits);
  const llvm::SaveAndRestore Continue(Trace.Current.Continues, &Continues);
  Trace.Execute(Parts.ConditionVariable);
  if (!Parts.TestsLast)
    leaveUnless(Parts.Condition);
  const size_t PathLength = Now.Path.size();
  Trace.Execute(Parts.Element);
  Trace.Execute(Parts.Body);
  Trace.Run.Contents.joinAll(std::move(Continues));
  HasOtherExit = !Now.Reachable || Now.Path.size() != PathLength;
  Trace.Execute(Parts.Increment);
  if (Parts.TestsLast)
    leaveUnless(Parts.Condition);
}

void LoopTrace::carry(Term Base, const Cell &Like) {
  if (llvm::any_of(Cells, [&](const Carried &Known) {
        return Known.Base == Base && Known.Start.Offset == Like.Offset;
      }))
    return;
  Carried Variable{Base, Like};
  const Object &Before = Entry.object(Base);
  const Cell *Held = Before.find(Like.Offset);
  Variable.Start.Content =
      Held ? Held->Content
           : Trace.Run.Contents.unwritten(Base + Like.Offset, Before.Version,
                                          Like.Type, nullptr);
  Cells.push_back(std::move(Variable));
}

void LoopTrace::guessCarried() {
  llvm::SmallVector<const Stmt *, 32> Pending{Parts.Condition, Parts.Body,
                                              Parts.Increment};
  while (!Pending.empty()) {
    const Stmt *Part = Pending.pop_back_val();
    if (!Part)
      continue;
    llvm::append_range(Pending, Part->children());
    const Expr *Target = nullptr;
    if (const auto *Binary = dyn_cast<BinaryOperator>(Part))
      Target = Binary->isAssignmentOp() ? Binary->getLHS() : nullptr;
    else if (const auto *Unary = dyn_cast<UnaryOperator>(Part))
      Target = Unary->isIncrementDecrementOp() ? Unary->getSubExpr() : nullptr;
    const auto *Name =
        Target ? dyn_cast<DeclRefExpr>(Target->IgnoreParens()) : nullptr;
    const Term Home =
        Name ? Trace.Current.Variables.lookup(Name->getDecl()).Value : Term();
    if (const Cell *Held = Home ? Entry.object(Home).find(0) : nullptr)
      carry(Home, *Held);
  }
}

void LoopTrace::beginPass() {
  Trace.Recorded.Loops.push_back({&Node, Trace.Here.Calls, Counter});
  for (Term Base : Overwritten) {
    Trace.Run.Contents.forget(Base, 0);
    // A loop that fills one array of a struct leaves its other members alone.
    if (Trace.Run.Models.isAllowed())
      for (const Cell &Held : Entry.object(Base).Cells)
        if (!Lost.contains(Base + Held.Offset))
          Now.modify(Base).put(Held);
  }
  for (Carried &Variable : Cells) {
    Variable.Placeholder = Pool.opaque(Counter);
    Pool.edit(Variable.Placeholder).Name = Variable.Base.symbol()->Name;
    Pool.edit(Variable.Placeholder).PerThread = Trace.Run.Mode.OnDevice;
    Variable.Fixed = isAddress(Variable.Start.Type)
                         ? Variable.Start.Content.Value
                         : Pool.constant(0);
    Cell Held = Variable.Start;
    Held.Content.Value = Variable.Fixed + Variable.Placeholder;
    Now.modify(Variable.Base).put(std::move(Held));
  }
  Head = Now;
}

/// Carries what the pass changed unexpectedly. False if there was nothing.
bool LoopTrace::carryChanges() {
  if (!Now.Reachable)
    return false;
  const bool KeepsCells = Trace.Run.Models.isAllowed();
  const size_t Known = Cells.size() + Overwritten.size() + Lost.size();
  for (Term Base : Now.differences(Head)) {
    if (Base.id() > Counter.id() || (Overwritten.contains(Base) && !KeepsCells))
      continue;
    const Object &Before = Head.object(Base);
    const Object &After = Now.object(Base);
    if (Before.Version != After.Version)
      Overwritten.insert(Base);
    for (const Cell &Held : After.Cells) {
      const Cell *Old = Before.find(Held.Offset);
      if (!Old || Old->Content.Value != Held.Content.Value)
        carry(Base, Held);
    }
    if (KeepsCells && Overwritten.contains(Base))
      for (const Cell &Held : Before.Cells)
        if (!After.find(Held.Offset))
          Lost.insert(Base + Held.Offset);
  }
  return Cells.size() + Overwritten.size() + Lost.size() != Known;
}

void LoopTrace::restart() {
  Now = Entry;
  Exits.clear();
  Trace.Recorded.truncate(Start);
  Trace.Current.Returns.resize(ReturnsBefore);
  Trace.Current.Jumps.resize(JumpsBefore);
}

bool LoopTrace::isInvariant(Term Value) const {
  return llvm::all_of(Value.symbols(),
                      [&](Term Symbol) { return Symbol.id() < Counter.id(); });
}

/// As in a loop over the command line, or a product of a tensor's extents.
bool LoopTrace::isChosenFreely(Term Value, const Carried &Variable) const {
  if (const Symbol *Alone = Value.symbol())
    return Value == Variable.Placeholder ||
           (Alone->Kind == SymbolKind::Input && !isInvariant(Value));
  if (Value.kind() != TermKind::Select && Value.kind() != TermKind::Product)
    return false;
  return llvm::all_of(
      Value.operands().drop_front(Value.kind() == TermKind::Select),
      [&](Term Part) { return isChosenFreely(Part, Variable); });
}

/// For each cell with uneven steps, the largest power of two that it provably
/// moves by a multiple of, given the same of all the others.
void LoopTrace::findStrides() {
  // On the host the path is long, and says little about a loop.
  constexpr size_t MaxHostSymbols = 6;
  const Conditions Facts = Trace.Run.Mode.OnDevice ? Now.guard() : Conditions();
  for (bool Lowered = true; Lowered;) {
    Lowered = false;
    Substitution Assumed;
    for (const Carried &Variable : Cells)
      Assumed.bind(Variable.Placeholder,
                   Variable.Start.Content.Value - Variable.Fixed +
                       (Variable.Step
                            ? Variable.Step * Counter
                            : Variable.Placeholder * Variable.Stride));
    for (Carried &Variable : Cells) {
      if (Variable.Step || Variable.Stride == 1)
        continue;
      const Term Moved = Assumed(Variable.Next) - Variable.Start.Content.Value;
      const bool IsTried =
          Trace.Run.Mode.OnDevice || Moved.symbols().size() <= MaxHostSymbols;
      unsigned Stride = 1;
      while (IsTried && Stride < Variable.Stride &&
             provablyMultiple(Moved, 2 * Stride, Facts))
        Stride *= 2;
      Lowered |= std::exchange(Variable.Stride, Stride) != Stride;
    }
  }
}

/// `offset = 2 * i`, before the loop and at the end of its body, steps with
/// `i`.
void LoopTrace::findDerivedSteps() {
  Substitution Stepped;
  for (const Carried &Variable : Cells)
    if (Variable.Step)
      Stepped.bind(Variable.Placeholder, Variable.Start.Content.Value -
                                             Variable.Fixed +
                                             Variable.Step * Counter);
  for (Carried &Variable : Cells)
    if (const auto Line = Variable.Step
                              ? std::nullopt
                              : linearIn(Stepped(Variable.Next), Counter);
        Line && isInvariant(Line->Slope) &&
        Line->Rest - Line->Slope == Variable.Start.Content.Value)
      Variable.Step = Line->Slope;
}

/// The tables that each iteration stores a formula of its count in.
std::vector<std::pair<Term, Object>>
LoopTrace::filledTables(Substitution &Resolved) const {
  std::vector<std::pair<Term, Object>> Tables;
  for (Term Base : Overwritten) {
    Object Table = Now.object(Base);
    if (!Now.Reachable || !Table.FillOffset || Table.FillIndex)
      continue;
    Table.FillIndex = Pool.opaque();
    Substitution AtIndex(Counter, Table.FillIndex),
        Without(Table.FillIndex, Pool.constant(0));
    Table.FillOffset = AtIndex(Resolved(Table.FillOffset));
    Term &Value = Table.Fill.Content.Value;
    Value = AtIndex(Resolved(Value));
    if (const auto Line = linearIn(Table.FillOffset, Table.FillIndex);
        Line && Line->Slope.constant() > 0 && isInvariant(Line->Rest) &&
        isInvariant(Without(Value)))
      Tables.emplace_back(Base, std::move(Table));
  }
  return Tables;
}

Substitution LoopTrace::resolve() {
  for (Carried &Variable : Cells) {
    const Cell *Held = Now.object(Variable.Base).find(Variable.Start.Offset);
    const Term Before = Variable.Fixed + Variable.Placeholder;
    if (!Now.Reachable)
      Variable.Next = Before;
    else
      Variable.Next = Held ? Held->Content.Value : Pool.opaque(Counter);
    if (isInvariant(Variable.Next - Before))
      Variable.Step = Variable.Next - Before;
  }
  findDerivedSteps();
  findStrides();
  Substitution Resolved;
  for (const Carried &Variable : Cells) {
    const Term First = Variable.Start.Content.Value;
    Term Value;
    if (Variable.Step) {
      Value = First + Variable.Step * Counter;
    } else if (!Trace.Run.Mode.OnDevice &&
               isChosenFreely(Variable.Next, Variable)) {
      Value = Trace.Run.Symbols
                  .fresh(Variable.Start.Type, SymbolKind::Input,
                         Variable.Base.symbol()->Name)
                  .Value;
      Pool.edit(Value).IsFromOutside =
          llvm::any_of(Variable.Next.symbols(), [](Term Symbol) {
            return Symbol.symbol()->IsFromOutside;
          });
    } else {
      const Term Steps = Pool.opaque({First, Variable.Next, Counter});
      Pool.edit(Steps).PerThread = Trace.Run.Mode.OnDevice;
      Trace.Recorded.Loops[Start.Loops].Drifts.push_back(Steps);
      Value = First + Steps * Variable.Stride;
    }
    // Opaque symbols made in the loop name the placeholder as their source.
    llvm::append_range(Pool.edit(Variable.Placeholder).Sources,
                       First.symbols());
    Resolved.bind(Variable.Placeholder, Value - Variable.Fixed);
  }
  return Resolved;
}

void LoopTrace::finish(Substitution &Resolved, Term Trips) {
  Substitution Last(Counter, Trips);
  auto Leave = [&](State &Exit) {
    Exit.rewrite(Resolved, Entry);
    Exit.rewrite(Last, Entry);
  };
  Frame &Current = Trace.Current;
  llvm::for_each(llvm::drop_begin(Current.Returns, ReturnsBefore), Leave);
  for (auto &Jump : llvm::drop_begin(Current.Jumps, JumpsBefore))
    Leave(Jump.second);
  const bool OnlyBreaks = Current.Returns.size() == ReturnsBefore &&
                          Current.Jumps.size() == JumpsBefore &&
                          (Exits.size() > 1 || !HasOtherExit);
  llvm::for_each(Exits, Leave);
  Now = State::unreachable();
  Trace.Run.Contents.joinAll(std::move(Exits));
  if (!OnlyBreaks || !Now.Reachable)
    return;

  // That the loop ended says nothing new, unless it ended on an equation.
  Conditions Learnt = Now.guard(Entry.Path.size());
  Now.Path = Entry.Path;
  for (Term Condition : Learnt)
    if (Condition.kind() == TermKind::IsZero)
      Now.assume(Condition);
}

/// A short host loop that fills a table or checks its entries.
bool LoopTrace::isWorthUnrolling(Term Trips) const {
  const bool LostDetail =
      HasOtherExit || !Overwritten.empty() ||
      llvm::any_of(Cells, [](const Carried &Cell) { return !Cell.Step; });
  return !Trace.Run.Mode.OnDevice && LostDetail && Trips.constant() &&
         Trips.constantPart() <= MaxUnrolledTrips &&
         Trace.Recorded.Launches.size() == Start.Launches &&
         (Trace.Unrolling == 0 ||
          (Trace.Unrolling == 1 && !Overwritten.empty() &&
           Trace.Run.Models.begin()));
}

void LoopTrace::unroll(int64_t Trips) {
  const llvm::SaveAndRestore Deeper(Trace.Unrolling, Trace.Unrolling + 1);
  restart();
  for (int64_t Done = 0; Done <= Trips && Now.Reachable; ++Done)
    iterate();
  Now = State::unreachable();
  Trace.Run.Contents.joinAll(std::move(Exits));
}

void LoopTrace::run() {
  for (const Stmt *Part : Parts.Setup)
    Trace.Execute(Part);
  // `do { ... } while (0)` is a block.
  if (Parts.TestsLast)
    if (Term Repeats = Trace.Run.Symbols.fold(*Parts.Condition);
        Repeats && Repeats.is(0)) {
      iterate();
      return Trace.Run.Contents.joinAll(std::move(Exits));
    }

  Entry = Now;
  Start = Trace.Recorded.mark();
  ReturnsBefore = Trace.Current.Returns.size();
  JumpsBefore = Trace.Current.Jumps.size();
  Symbol Description;
  Description.Kind = SymbolKind::Counter;
  Description.Name = "k" + std::to_string(Trace.Here.Loops.size());
  Description.Location = Node.getBeginLoc();
  Description.Lowest = 0;
  Counter = Pool.symbol(std::move(Description));

  guessCarried();
  Trace.Here.Loops.push_back(Start.Loops);
  for (unsigned Pass = 1;; ++Pass) {
    beginPass();
    iterate();
    if (Pass == MaxPasses) {
      Trace.Run.giveUp("a loop's effects did not settle");
      break;
    }
    if (!carryChanges())
      break;
    restart();
  }
  Trace.Here.Loops.pop_back();

  Substitution Resolved = resolve();
  const Term Continues =
      Now.Reachable
          ? nonZero(Resolved(allOf(Pool, Now.guard(Entry.Path.size()))))
          : Pool.truth(false);
  const Term Trips = trips(Counter, Continues);
  // A check in the body hides a constant bound.
  const Term Bound = Now.Reachable && Now.Path.size() > Entry.Path.size()
                         ? trips(Counter, Resolved(Now.Path[Entry.Path.size()]))
                         : Trips;
  if (isWorthUnrolling(Bound))
    return unroll(Bound.constantPart());
  Trace.Recorded.Loops[Start.Loops].Continues = Continues;
  for (Launch &Inner :
       llvm::drop_begin(Trace.Recorded.Launches, Start.Launches))
    Inner.Loops.insert(Inner.Loops.begin(), Trace.Recorded.Loops[Start.Loops]);
  Trace.Recorded.rewrite(Start, Resolved);
  const auto Tables = filledTables(Resolved);
  finish(Resolved, Trips);
  for (const auto &[Base, Filled] : Tables) {
    Object &Table = Now.modify(Base);
    Table.FillOffset = Filled.FillOffset;
    Table.FillIndex = Filled.FillIndex;
    Table.Fill = Filled.Fill;
  }
}

} // namespace

void traceLoop(const Stmt &Node, const LoopContext &Trace) {
  LoopTrace(Trace, Node).run();
}

} // namespace cudatidy
