#include "analysis/idiom/Divergence.h"

#include "analysis/idiom/Effects.h"

#include "clang/AST/ExprCXX.h"

using namespace clang;

namespace cudatidy {

Divergence::Divergence(const Sweep &Work, const FunctionSyntax &Syntax,
                       const Stmt *Place, size_t Depth)
    : Work(Work), Syntax(Syntax) {
  if (Depth != 0)
    inheritFromCaller(Depth - 1);
  // What a caller's team agrees on, other warps need not.
  Spreads Parameters;
  if (Depth != 0)
    for (const ParmVarDecl *Formal : Syntax.function().parameters())
      Parameters[Formal] =
          Varying.contains(Formal)
              ? Everywhere
              : Spread{.ByWarp = Work.Threads.isWithinWarp(Work.target())};
  forEachNode<DeclRefExpr>(Syntax.body(), [&](const DeclRefExpr *Name) {
    if (isPrivate(variableOf(Name)) && Syntax.useOf(Name) == Use::Escape)
      Escaped.insert(variableOf(Name));
  });
  for (const Stmt *Outer = Syntax.body(); Outer && Outer != Place;) {
    const Stmt *Next = Syntax.childTowards(Outer, Place);
    enter(Outer, Next);
    Outer = Next;
  }
  forgetAgreed(Place, Parameters);
}

void Divergence::inheritFromCaller(size_t Depth) {
  const Expr *Site = Work.Calls[Depth];
  FunctionSyntax CallerSyntax(*Work.functionAt(Depth));
  Divergence Caller(Work, CallerSyntax, Site, Depth);
  Split = Caller.Split;
  Retires = Caller.Retires;
  ObjectVaries = Caller.findVarying(isa<CXXOperatorCallExpr>(Site)
                                        ? cast<CallExpr>(Site)->getArg(0)
                                        : cast<CallExpr>(Site)->getCallee());
  for (const ParmVarDecl *Formal : Syntax.function().parameters())
    if (const Expr *Actual = argumentFor(Site, *Formal);
        !Actual || Caller.findVarying(Actual))
      Varying.insert(Formal);
}

static bool choosesPart(const Stmt *Node) {
  const auto *Binary = dyn_cast<BinaryOperator>(Node);
  return !isa<Expr, DeclStmt>(Node) || isa<AbstractConditionalOperator>(Node) ||
         (Binary && Binary->isLogicalOp());
}

/// Runs what \p Outer does before control passes to its child \p Next.
void Divergence::enter(const Stmt *Outer, const Stmt *Next) {
  if (isa<CompoundStmt>(Outer)) {
    for (const Stmt *Earlier : Outer->children()) {
      if (Earlier == Next)
        return;
      run(Earlier);
    }
  }
  if (loopBody(Outer)) {
    // An earlier iteration has run the whole body.
    markChanged(Next);
    if (!Split)
      Split = findNode(Next, [&](const Stmt *Node) {
        return isa<ReturnStmt, GotoStmt>(Node) ||
               (isa<BreakStmt>(Node) && Syntax.target(Node) == Outer);
      });
  }
  const auto *If = dyn_cast<IfStmt>(Outer);
  for (const Stmt *Part : Outer->children()) {
    if (!Part || Part == Next ||
        (If && (Part == If->getThen() || Part == If->getElse())))
      continue;
    if (!Split && !isa<DeclStmt>(Part) && choosesPart(Outer))
      Split = findVarying(Part);
    run(Part);
  }
}

void Divergence::assign(const VarDecl *Variable, const Expr *Value) {
  bool Differs = findVarying(Value);
  if (Differs) {
    markChanged(Value);
    Varying.insert(Variable);
  } else {
    Varying.erase(Variable);
  }
}

void Divergence::run(const Stmt *Statement) {
  if (const auto *Declaration = dyn_cast<DeclStmt>(Statement)) {
    for (const Decl *Declared : Declaration->decls())
      if (const auto *Variable = dyn_cast<VarDecl>(Declared))
        assign(Variable, Variable->getInit());
    return;
  }
  if (const auto *Value = dyn_cast<Expr>(Statement))
    if (const auto *Set = dyn_cast<BinaryOperator>(Value->IgnoreImplicit());
        Set && Set->getOpcode() == BO_Assign && variableOf(Set->getLHS()))
      return assign(variableOf(Set->getLHS()), Set->getRHS());
  if (!findVarying(Statement))
    return;
  markChanged(Statement);
  const Stmt *Exit = findNode(Statement, [&](const Stmt *Node) {
    return isa<ReturnStmt, GotoStmt>(Node) ||
           (isa<BreakStmt, ContinueStmt>(Node) &&
            !Syntax.encloses(Statement, Syntax.target(Node)));
  });
  if (Exit && retiresIdleThreads(Statement))
    Retires = true;
  else if (Exit && !Split)
    Split = Exit;
}

/// After `if (rank >= n) return;`, those that are gone had no element.
bool Divergence::retiresIdleThreads(const Stmt *Statement) const {
  const auto *If = dyn_cast<IfStmt>(Statement);
  return If && !If->getElse() && Work.Iteration && Work.Length &&
         valueOf(*Work.Kernel, If->getCond()) ==
             lessEqual(Work.Length, Work.Threads.Rank);
}

void Divergence::markChanged(const Stmt *Code) {
  forEachNode<DeclRefExpr>(Code, [&](const DeclRefExpr *Name) {
    if (isPrivate(variableOf(Name)) && Syntax.useOf(Name) != Use::Read)
      Varying.insert(variableOf(Name));
  });
}

/// Drops the variables that the members have made the same by combining them.
void Divergence::forgetAgreed(const Stmt *Place, const Spreads &Parameters) {
  if (Work.Threads.Scope == TeamScope::Grid)
    return;
  for (auto [Variable, Found] : spreadsAt(Place, Syntax, Parameters))
    if (!Found.ByLane &&
        (!Found.ByWarp || Work.Threads.isWithinWarp(Work.target())))
      Varying.erase(Variable);
}

/// Each thread has its own memory behind one local address.
static bool isFollowed(Term Part) {
  const Symbol &Description = *Part.symbol();
  if (Description.Kind == SymbolKind::Base)
    return Description.Memory.Where != Storage::Local;
  return !llvm::is_contained(
      {SymbolKind::Opaque, SymbolKind::Data, SymbolKind::Counter},
      Description.Kind);
}

const Stmt *Divergence::findVarying(const Stmt *Code) const {
  if (!Code || isa<UnaryExprOrTypeTraitExpr>(Code))
    return nullptr;
  if (const auto *Value = dyn_cast<Expr>(Code)) {
    // A term that is followed in full says more than its syntax does.
    Term Known = Work.Kernel->Values.lookup(Value);
    if (Known && llvm::all_of(Known.symbols(), isFollowed) &&
        !Work.Threads.varies(Known))
      return nullptr;
  }
  if (isa<CXXThisExpr>(Code))
    return ObjectVaries ? Code : nullptr;
  if (isa<DeclRefExpr>(Code)) {
    const VarDecl *Variable = variableOf(Code);
    bool Differs = Varying.contains(Variable) || Escaped.contains(Variable);
    return Differs && !Ignored.contains(Variable) ? Code : nullptr;
  }
  if (readsPlaceInGrid(Code) || isa<AsmStmt>(Code))
    return Code;
  for (const Stmt *Part : Code->children())
    if (const Stmt *Found = findVarying(Part))
      return isa<PseudoObjectExpr>(Code) ? Code : Found;
  if (isa<CallExpr, CXXConstructExpr>(Code) &&
      !Effects(Code).onlyOrdersLaunches())
    return Code;
  return nullptr;
}

} // namespace cudatidy
