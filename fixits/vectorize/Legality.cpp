#include "fixits/vectorize/Legality.h"

#include "analysis/idiom/Effects.h"
#include "analysis/idiom/Uniformity.h"
#include "clang/AST/ExprCXX.h"

using namespace clang;
using llvm::Error;

namespace cudatidy {

static StringRef describe(EffectKind Kind) {
  switch (Kind) {
  case EffectKind::Barrier:
    return "waits at a barrier";
  case EffectKind::WarpOperation:
    return "takes part in a warp operation";
  case EffectKind::Atomic:
    return "includes an atomic operation";
  case EffectKind::Volatile:
    return "accesses volatile memory";
  case EffectKind::ThreadIndex:
    return "calls a function that reads the thread's index";
  case EffectKind::LaunchOrder:
    return "waits for another launch";
  case EffectKind::Assembly:
    return "includes inline assembly";
  case EffectKind::OpaqueCall:
    return "makes a call whose effects are not known";
  }
  llvm_unreachable("every effect is described");
}

static Error refuseEffects(ArrayRef<const Stmt *> Code, const Sweep &Work) {
  Effects Found(*Work.Kernel, Code);
  for (unsigned Number = 0; Number < EffectCount; ++Number) {
    auto Kind = static_cast<EffectKind>(Number);
    bool Harmless = Kind == EffectKind::ThreadIndex &&
                    Work.Threads.Scope == TeamScope::Thread;
    if (Found.where(Kind) && !Harmless)
      return refuse(Found.where(Kind),
                    "the work on an element " + describe(Kind));
  }
  return Error::success();
}

static bool mayBeGlobal(Term Address) {
  Term Base = baseOf(Address);
  return !Base || !llvm::is_contained(
                      {Storage::Shared, Storage::DynamicShared, Storage::Local},
                      Base.symbol()->Memory.Where);
}

Error checkEffects(const Sweep &Work) {
  const FunctionDecl &Kernel = *Work.Kernel->Function;
  if (!Work.Kernel->Incomplete.empty())
    return refuse(Kernel.getLocation(), "the kernel is only partly analysed: " +
                                            Work.Kernel->Incomplete);
  if (const Stmt *Broken =
          findNode(Work.holder()->getBody(), llvm::IsaPred<RecoveryExpr>))
    return refuse(Broken, "this code has errors");
  if (llvm::any_of(Work.Kernel->Escapes, mayBeGlobal))
    return refuse(Kernel.getLocation(),
                  "the kernel hands a pointer to code that is not seen");
  if (Work.Kind == SweepKind::PerThread) {
    // Fewer threads will run, so this holds outside the body too.
    Effects Whole(*Work.Kernel, Kernel.getBody());
    for (EffectKind Kind :
         {EffectKind::Barrier, EffectKind::WarpOperation, EffectKind::Atomic,
          EffectKind::Assembly, EffectKind::OpaqueCall})
      if (const Stmt *Place = Whole.where(Kind))
        return refuse(Place, "each element's thread " + describe(Kind));
    if (const Stmt *Shape = findCalledNode(Kernel.getBody(), readsBlockShape);
        Shape && Work.Threads.Scope == TeamScope::Block)
      return refuse(Shape, "the block would have to shrink, and this depends "
                           "on its size");
  }
  for (const Access *Operand : Work.Operands)
    if (Operand->Kind == AccessKind::Store &&
        Work.Threads.Scope != TeamScope::Thread &&
        storageOf(*Operand) != Storage::Local && !Work.isOwnSlot(*Operand))
      return refuse(Work.siteOf(*Operand),
                    "this store is not to the element's own position");
  return Error::success();
}

/// Whether \p Node is of a kind that means the same inside a lambda.
static bool isKnownSyntax(const Stmt *Node) {
  return isa<CompoundStmt, DeclStmt, NullStmt, AttributedStmt, IfStmt, ForStmt,
             WhileStmt, DoStmt, SwitchStmt, SwitchCase, BreakStmt, ContinueStmt,
             ReturnStmt>(Node) ||
         isa<IntegerLiteral, FloatingLiteral, CharacterLiteral,
             CXXBoolLiteralExpr, CXXNullPtrLiteralExpr, GNUNullExpr,
             ImplicitValueInitExpr, CXXScalarValueInitExpr,
             UnaryExprOrTypeTraitExpr, TypeTraitExpr, SizeOfPackExpr>(Node) ||
         isa<DeclRefExpr, MemberExpr, CXXThisExpr, ArraySubscriptExpr,
             ParenExpr, UnaryOperator, BinaryOperator, ConditionalOperator,
             CastExpr, CallExpr, CXXConstructExpr, InitListExpr>(Node) ||
         isa<FullExpr, MaterializeTemporaryExpr, CXXDefaultArgExpr,
             CXXDefaultInitExpr, SubstNonTypeTemplateParmExpr, PseudoObjectExpr,
             OpaqueValueExpr, MSPropertyRefExpr>(Node);
}

static StringRef obstacleIn(const Decl &Declared) {
  if (isa<TypedefNameDecl, StaticAssertDecl>(Declared))
    return {};
  if (Declared.getKind() != Decl::Var)
    return "the body declares something other than a variable or an alias";
  const auto &Variable = cast<VarDecl>(Declared);
  if (!isPrivate(&Variable))
    return "the body declares a shared or static variable";
  if (Variable.getType().isDestructedType())
    return "the body has a variable with a destructor";
  return {};
}

/// Why \p Node cannot stand in a lambda, or nothing if it can.
static StringRef obstacleAt(const Stmt *Node, const SweepSyntax &Shape,
                            const FunctionSyntax &Syntax) {
  if (!isKnownSyntax(Node))
    return isa<GotoStmt, LabelStmt>(Node) ? "the body has a 'goto'"
           : isa<LambdaExpr>(Node)
               ? "the body defines a lambda"
               : "the rewrite does not know this syntax; move it to a function";
  if (Shape.Loop &&
      (isa<ReturnStmt>(Node) ||
       (isa<BreakStmt>(Node) && Syntax.target(Node) == Shape.Loop)))
    return "the loop may stop here, before the end of a vector";
  if (const auto *Declaration = dyn_cast<DeclStmt>(Node))
    for (const Decl *Declared : Declaration->decls())
      if (StringRef Obstacle = obstacleIn(*Declared); !Obstacle.empty())
        return Obstacle;
  if (const auto *If = dyn_cast<IfStmt>(Node);
      If && If->isConstexpr() && Syntax.function().isTemplateInstantiation())
    return "the body differs between instantiations";
  if (const auto *Name = dyn_cast<DeclRefExpr>(Node);
      Name && isa<BindingDecl>(Name->getDecl()))
    return "the body uses a structured binding";
  return {};
}

Error checkBody(const Sweep &Work, const SweepSyntax &Shape,
                const FunctionSyntax &Syntax, SourceText &Source) {
  const Stmt *Obstacle = nullptr;
  for (const Stmt *Statement : Shape.Body)
    if (!Obstacle)
      Obstacle = findNode(Statement, [&](const Stmt *Node) {
        return !obstacleAt(Node, Shape, Syntax).empty();
      });
  // An effect says more than unknown syntax does, but less than a declaration.
  if (!isa_and_present<DeclStmt>(Obstacle))
    if (Error Failure = refuseEffects(Shape.Body, Work))
      return Failure;
  if (Obstacle)
    return refuse(Obstacle, obstacleAt(Obstacle, Shape, Syntax));

  // The work of a thread's one element runs on to the end of the function, and
  // so may the uses of what a run declares.
  Span Changed{
      Source.statementSpan(Shape.Replaced.front()).Begin,
      Source.statementSpan(!Shape.Loop ? Syntax.body() : Shape.Replaced.back())
          .End};
  if (Error Failure = Source.takeError())
    return Failure;
  if (SourceLocation Hash = Source.findDirective(Changed); Hash.isValid())
    return refuse(Hash, "the body has a preprocessor directive, so other "
                        "builds may do other work");
  return Error::success();
}

Error checkUniformity(const Sweep &Work, const SweepSyntax &Shape,
                      const FunctionSyntax &Syntax, const Reductions &Carried,
                      ArrayRef<const Stmt *> Gone) {
  Uniformity Team(Work);
  if (const Stmt *Split = Team.arrivalAt(Shape.Replaced.front()).Split)
    return refuse(Split, "some threads may not reach the accesses");

  SmallVector<const VarDecl *, 4> Ignored{Shape.Index};
  for (const Reduction &Combined : Carried)
    Ignored.push_back(Combined.Variable);
  Statements Read = Shape.Body;
  llvm::append_range(Read, Shape.Hoisted);
  llvm::append_range(Read, Shape.OtherTests);
  if (Shape.End)
    Read.append({Shape.End->Limit, Shape.End->Scale});
  for (const Addend &Part : Shape.Origin)
    Read.push_back(Part.Value);
  // A variable is read by the conversion around its name.
  for (const Stmt *&Part : Read)
    while (Part &&
           isa_and_present<ImplicitCastExpr, ParenExpr>(Syntax.parent(Part)))
      Part = Syntax.parent(Part);
  // A thread's slot stays its own, and only what it takes in moves.
  Statements Excused(Gone);
  Statements TakenIn;
  for (const Reduction &Combined : Carried)
    if (Combined.Slot) {
      Excused.push_back(Combined.Update);
      TakenIn.push_back(cast<BinaryOperator>(Combined.Update)->getRHS());
    }
  const Stmt *Differs =
      Team.findVarying(Read, Shape.Replaced, Ignored, Excused);
  if (!Differs)
    Differs = Team.findVarying(TakenIn, Shape.Replaced, Ignored, Gone);
  if (Differs)
    return refuse(Differs, "elements would move between threads, and this "
                           "value may differ between them");
  return Error::success();
}

} // namespace cudatidy
