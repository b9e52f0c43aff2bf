#include "analysis/idiom/Uniformity.h"
#include "analysis/idiom/Effects.h"
#include "clang/AST/ASTContext.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;

namespace cudatidy {

Uniformity::Uniformity(const Sweep &Work)
    : Work(Work), Flow(*Work.Kernel->Flow), Values(*Work.Kernel, Work.Threads) {
}

bool Uniformity::varies(const Expr *Test, Calls Around) const {
  const Step *Taken = Flow.find(Test, Around);
  return Taken && Values.divideTeam(Values.of(*Taken));
}

/// After `if (rank >= n) return;`, those that are gone had no element.
bool Uniformity::retiresIdleThreads(const Stmt *Statement) const {
  const auto *If = dyn_cast<IfStmt>(Statement);
  return If && !If->getElse() && Work.Iteration && Work.Length &&
         valueOf(*Work.Kernel, If->getCond()) ==
             lessEqual(Work.Length, Work.Threads.Rank);
}

/// Adds the jumps out of \p Code that only some members take. Unless it \p
/// IsEarlier than the place, it is the body of a loop around it.
void Uniformity::passExits(const Stmt *Code, bool IsEarlier,
                           const FunctionSyntax &Syntax, Calls Around,
                           Arrival &Found) const {
  const Stmt *Exit = findNode(Code, [&](const Stmt *Node) {
    const bool Leaves =
        isa<ReturnStmt, GotoStmt>(Node) ||
        ((isa<BreakStmt>(Node) || (IsEarlier && isa<ContinueStmt>(Node))) &&
         !Syntax.encloses(Code, Syntax.target(Node)));
    for (; Leaves && Node != Code; Node = Syntax.parent(Node))
      if (varies(testFor(Syntax.parent(Node), Node), Around))
        return true;
    return false;
  });
  if (Exit && IsEarlier && retiresIdleThreads(Code))
    Found.RetiresSome = true;
  else if (!Found.Split)
    Found.Split = Exit;
}

Uniformity::Arrival Uniformity::arrivalAt(const Stmt *Place) {
  Arrival Found;
  for (size_t Depth = 0; Depth <= Work.Calls.size(); ++Depth) {
    const FunctionSyntax Syntax(*Work.functionAt(Depth));
    const Calls Around = ArrayRef(Work.Calls).take_front(Depth);
    const Stmt *Goal = Depth < Work.Calls.size() ? Work.Calls[Depth] : Place;
    for (const Stmt *Outer = Syntax.body(); Outer && Outer != Goal;) {
      const Stmt *Next = Syntax.childTowards(Outer, Goal);
      if (isa<CompoundStmt>(Outer))
        for (const Stmt *Earlier : llvm::make_range(
                 Outer->child_begin(), llvm::find(Outer->children(), Next)))
          passExits(Earlier, /*IsEarlier=*/true, Syntax, Around, Found);
      if (loopBody(Outer))
        passExits(loopBody(Outer), /*IsEarlier=*/false, Syntax, Around, Found);
      if (const Expr *Test = testFor(Outer, Next);
          !Found.Split && varies(Test, Around)) {
        const Stmt *Cause = findVaryingIn(Test, {}, {}, Around, {});
        Found.Split = Cause ? Cause : Test;
      }
      Outer = Next;
    }
  }
  return Found;
}

/// Whether \p Taken changes nothing but the variables of the functions that it
/// calls.
static bool onlyComputes(const Step &Taken, const ValueFlow &Flow,
                         const FunctionDecl &Function) {
  auto IsTemporary = [&](MemoryRange Place) {
    const SmallVector<Term, 1> Locals = localsAt(Place.Address);
    const ValueDecl *Variable =
        Locals.size() == 1 ? Locals.front().symbol()->Declaration : nullptr;
    return Locals.size() == 1 &&
           (!Variable || Variable->getDeclContext() != &Function);
  };
  const auto *Value = dyn_cast<Expr>(Taken.Node);
  return Value && Value->isPRValue() && !Value->getType()->isVoidType() &&
         llvm::all_of(Flow.steps().slice(Taken.First,
                                         Flow.idOf(Taken) + 1 - Taken.First),
                      [&](const Step &Part) {
                        return llvm::all_of(Part.Targets, IsTemporary);
                      });
}

const Stmt *Uniformity::findVaryingIn(ArrayRef<const Stmt *> Code,
                                      ArrayRef<const Stmt *> Moved,
                                      ArrayRef<const VarDecl *> Ignored,
                                      Calls Around,
                                      ArrayRef<const Stmt *> Excused) {
  const FunctionDecl &Function = *Work.functionAt(Around.size());
  const llvm::BitVector IsMoved = Flow.stepsIn(Moved, Around);
  auto BringsIn = [&](const Step &Taken) {
    if (Taken.Kind == StepKind::Read)
      return llvm::none_of(localsAt(Taken.Source.Address),
                           [&](Term Base) {
                             return llvm::is_contained(
                                 Ignored, Base.symbol()->Declaration);
                           }) &&
             Values.divideTeam(Values.ofStored(
                 Taken, [&](StepId Writer) { return !IsMoved[Writer]; }));
    // A reference that the moved code or its callees bind is made from what
    // else they read.
    if (const VarDecl *Name =
            isa<DeclRefExpr>(Taken.Node) ? variableOf(Taken.Node) : nullptr;
        Name || isa<CXXThisExpr>(Taken.Node)) {
      const Step *Bound = Name ? Flow.find(Name->getInit(), Around) : nullptr;
      if (Taken.Calls.size() > Around.size() ||
          (Bound && IsMoved[Flow.idOf(*Bound)]))
        return false;
    } else if (Taken.First != Flow.idOf(Taken) &&
               !(Taken.Kind == StepKind::Compute &&
                 Effects(*Work.Kernel, Taken.Node)
                         .where(EffectKind::ThreadIndex) == Taken.Node)) {
      return false;
    }
    return Values.divideTeam(Values.addedBy(Taken));
  };

  const SourceManager &Sources = Function.getASTContext().getSourceManager();
  llvm::BitVector IsAsked = Flow.stepsIn(Code, Around);
  IsAsked.reset(Flow.stepsIn(Excused, Around));
  const Stmt *First = nullptr;
  for (int Id = IsAsked.find_last(); Id >= 0; Id = IsAsked.find_prev(Id)) {
    const Step &Taken = Flow[Id];
    if (Taken.Kind != StepKind::Read && !Values.divideTeam(Values.of(Taken)) &&
        onlyComputes(Taken, Flow, Function)) {
      Id = Taken.First;
      continue;
    }
    const Stmt *Site = Taken.siteAt(Around.size());
    if (BringsIn(Taken) &&
        (!First || Sources.isBeforeInTranslationUnit(Site->getBeginLoc(),
                                                     First->getBeginLoc())))
      First = Site;
  }
  return First;
}

} // namespace cudatidy
