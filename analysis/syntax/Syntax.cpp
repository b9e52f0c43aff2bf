#include "analysis/syntax/Syntax.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/Mangle.h"
#include "clang/AST/StmtCXX.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace clang;

namespace cudatidy {

using Predicate = llvm::function_ref<bool(const Stmt *)>;

const Stmt *findNode(const Stmt *Root, Predicate Matches) {
  // Iterative, because generated code has very long operator chains.
  SmallVector<const Stmt *, 32> Pending{Root};
  while (!Pending.empty()) {
    const Stmt *Node = Pending.pop_back_val();
    if (!Node)
      continue;
    if (Matches(Node))
      return Node;
    size_t Siblings = Pending.size();
    llvm::append_range(Pending, Node->children());
    std::reverse(Pending.begin() + Siblings, Pending.end());
  }
  return nullptr;
}

const FunctionDecl *calleeOf(const Stmt *Site) {
  const auto *Call = dyn_cast<CallExpr>(Site);
  const FunctionDecl *Callee = Call ? Call->getDirectCallee() : nullptr;
  return Callee && Callee->getBody(Callee) ? Callee : nullptr;
}

const Stmt *findCalledNode(const Stmt *Root, Predicate Matches) {
  llvm::SmallSetVector<const Stmt *, 8> Bodies;
  Bodies.insert(Root);
  for (size_t Next = 0; Next < Bodies.size(); ++Next)
    if (const Stmt *Found = findNode(Bodies[Next], [&](const Stmt *Node) {
          if (const FunctionDecl *Callee = calleeOf(Node);
              Callee && !isLibrary(*Callee))
            Bodies.insert(Callee->getBody());
          return Matches(Node);
        }))
      return Found;
  return nullptr;
}

const FunctionDecl *patternOf(const FunctionDecl &Function) {
  const FunctionDecl *Pattern = Function.getTemplateInstantiationPattern();
  return (Pattern ? Pattern : &Function)->getCanonicalDecl();
}

const Expr *argumentFor(const Expr *Site, const ParmVarDecl &Formal) {
  const FunctionDecl *Callee = calleeOf(Site);
  if (!Callee || Formal.getDeclContext() != Callee || Callee->isVariadic())
    return nullptr;
  // A member operator has its object in front of its parameters.
  const auto *Call = cast<CallExpr>(Site);
  return Call->getArg(Call->getNumArgs() - Callee->getNumParams() +
                      Formal.getFunctionScopeIndex());
}

const VarDecl *variableOf(const Stmt *Node) {
  const auto *Value = dyn_cast_or_null<Expr>(Node);
  const auto *Name =
      Value ? dyn_cast<DeclRefExpr>(Value->IgnoreParenImpCasts()) : nullptr;
  if (!Name)
    return nullptr;
  if (const auto *Binding = dyn_cast<BindingDecl>(Name->getDecl()))
    return dyn_cast_or_null<VarDecl>(Binding->getDecomposedDecl());
  return dyn_cast<VarDecl>(Name->getDecl());
}

bool isPrivate(const VarDecl *Variable) {
  return Variable && Variable->hasLocalStorage() &&
         !Variable->hasAttr<CUDASharedAttr>();
}

const Stmt *findMention(const Stmt *Root, const VarDecl *Variable) {
  return findNode(Root, [&](const Stmt *Node) {
    return isa<DeclRefExpr>(Node) && variableOf(Node) == Variable;
  });
}

Statements statementsOf(const Stmt *Node) {
  if (const auto *Block = dyn_cast<CompoundStmt>(Node))
    return Statements(Block->body());
  return {Node};
}

std::pair<const Expr *, const Stmt *> branchesOf(const Stmt *Node) {
  if (const auto *If = dyn_cast<IfStmt>(Node))
    return {If->getCond(), If->getThen()};
  if (const auto *Choice = dyn_cast<ConditionalOperator>(Node))
    return {Choice->getCond(), Choice->getTrueExpr()};
  return {};
}

const Stmt *loopBody(const Stmt *Node) {
  if (const auto *For = dyn_cast<ForStmt>(Node))
    return For->getBody();
  if (const auto *While = dyn_cast<WhileStmt>(Node))
    return While->getBody();
  if (const auto *Do = dyn_cast<DoStmt>(Node))
    return Do->getBody();
  if (const auto *Range = dyn_cast<CXXForRangeStmt>(Node))
    return Range->getBody();
  return nullptr;
}

static bool followsPointer(const Expr *LValue) {
  LValue = LValue->IgnoreParenImpCasts();
  if (const auto *Member = dyn_cast<MemberExpr>(LValue))
    return Member->isArrow() || followsPointer(Member->getBase());
  if (const auto *Unary = dyn_cast<UnaryOperator>(LValue))
    return Unary->getOpcode() == UO_Deref;
  return isa<ArraySubscriptExpr, CallExpr>(LValue);
}

bool readsMemory(const Stmt *Root) {
  auto IsIndirect = [](const Expr *Argument) {
    return Argument->getType()->isPointerType() ||
           (Argument->isLValue() && followsPointer(Argument));
  };
  return findNode(Root, [&](const Stmt *Node) {
    if (const auto *Call = dyn_cast<CallExpr>(Node))
      return llvm::any_of(Call->arguments(), IsIndirect);
    const auto *Cast = dyn_cast<CastExpr>(Node);
    return Cast && Cast->getCastKind() == CK_LValueToRValue &&
           followsPointer(Cast->getSubExpr());
  });
}

bool writesMemory(const Stmt *Node) {
  if (const auto *Binary = dyn_cast<BinaryOperator>(Node))
    return Binary->isAssignmentOp() && followsPointer(Binary->getLHS());
  const auto *Unary = dyn_cast<UnaryOperator>(Node);
  return Unary && Unary->isIncrementDecrementOp() &&
         followsPointer(Unary->getSubExpr());
}

bool isSameExpression(const Expr *Left, const Expr *Right,
                      const ASTContext &Context) {
  llvm::FoldingSetNodeID First, Second;
  Left->IgnoreParenImpCasts()->Profile(First, Context, /*Canonical=*/true);
  Right->IgnoreParenImpCasts()->Profile(Second, Context, /*Canonical=*/true);
  return First == Second;
}

bool isLibrary(const FunctionDecl &Function) {
  const SourceManager &Sources = Function.getASTContext().getSourceManager();
  return Function.getBuiltinID() != 0 ||
         Sources.isInSystemHeader(Function.getLocation());
}

StringRef libraryCallee(const Stmt *Node) {
  const auto *Call = dyn_cast_or_null<CallExpr>(Node);
  const FunctionDecl *Callee = Call ? Call->getDirectCallee() : nullptr;
  if (!Callee || !Callee->getIdentifier() || !isLibrary(*Callee))
    return {};
  return apiName(Callee->getName());
}

StringRef apiName(StringRef Name) {
  return Name.starts_with("cu") &&
                 (Name.ends_with("_ptsz") || Name.ends_with("_ptds"))
             ? Name.rsplit('_').first
             : Name;
}

bool isMinOrMax(StringRef Name) {
  return llvm::is_contained({"min", "max", "fmin", "fmax", "fminf", "fmaxf"},
                            Name);
}

static bool nodeAlwaysEvaluates(const Stmt *Node, Predicate Matches) {
  if (!Node || isa<LambdaExpr, UnaryExprOrTypeTraitExpr>(Node))
    return false;
  if (Matches(Node))
    return true;
  auto Always = [&](const Stmt *Part) {
    return nodeAlwaysEvaluates(Part, Matches);
  };
  if (isa<CompoundStmt>(Node))
    return alwaysEvaluates(statementsOf(Node), Matches);
  if (const auto *If = dyn_cast<IfStmt>(Node))
    return Always(If->getCond()) ||
           (Always(If->getThen()) && Always(If->getElse()));
  if (const auto *Choice = dyn_cast<AbstractConditionalOperator>(Node))
    return Always(Choice->getCond()) ||
           (Always(Choice->getTrueExpr()) && Always(Choice->getFalseExpr()));
  if (const auto *Switch = dyn_cast<SwitchStmt>(Node))
    return Always(Switch->getCond());
  if (const auto *Binary = dyn_cast<BinaryOperator>(Node))
    if (Binary->isLogicalOp())
      return Always(Binary->getLHS());
  return !loopBody(Node) && llvm::any_of(Node->children(), Always);
}

/// Whether a path may jump out of \p Node before it evaluates a match.
static bool mayLeave(const Stmt *Node, Predicate Matches) {
  if (!Node || isa<LambdaExpr>(Node) ||
      (isa<CompoundStmt>(Node) && nodeAlwaysEvaluates(Node, Matches)))
    return false;
  if (loopBody(Node))
    return findNode(Node, llvm::IsaPred<ReturnStmt, GotoStmt>);
  return isa<ReturnStmt, GotoStmt, BreakStmt, ContinueStmt>(Node) ||
         llvm::any_of(Node->children(), [&](const Stmt *Part) {
           return mayLeave(Part, Matches);
         });
}

bool alwaysEvaluates(ArrayRef<const Stmt *> Sequence, Predicate Matches) {
  for (const Stmt *Statement : Sequence) {
    if (nodeAlwaysEvaluates(Statement, Matches))
      return true;
    if (mayLeave(Statement, Matches))
      return false;
  }
  return false;
}

FunctionSyntax::FunctionSyntax(const FunctionDecl &Function)
    : Function(Function), Parents(Function.getBody()) {
  forEachNode<DeclStmt>(body(), [&](const DeclStmt *Statement) {
    for (const Decl *Declared : Statement->decls())
      if (const auto *Variable = dyn_cast<VarDecl>(Declared))
        Declarations[Variable] = Statement;
  });
}

const Stmt *FunctionSyntax::childTowards(const Stmt *Outer,
                                         const Stmt *Inner) const {
  while (Inner && parent(Inner) != Outer)
    Inner = parent(Inner);
  return Inner;
}

const Stmt *FunctionSyntax::target(const Stmt *Jump) const {
  const Stmt *Outer = parent(Jump);
  while (Outer && !loopBody(Outer) &&
         !(isa<SwitchStmt>(Outer) && isa<BreakStmt>(Jump)))
    Outer = parent(Outer);
  return Outer;
}

/// Functors often leave out the `const` that their call operator could have.
static bool onlyReadsObject(const FunctionDecl *Callee) {
  const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Callee);
  if (!Method)
    return false;
  if (Method->isConst() || Method->isStatic() || Method->getParent()->isEmpty())
    return true;
  const FunctionDecl *Definition = Method->getDefinition();
  if (!Definition || !Definition->getBody())
    return false;
  FunctionSyntax Syntax(*Definition);
  return !findNode(Syntax.body(), [&](const Stmt *Node) {
    if (!isa<CXXThisExpr>(Node))
      return false;
    const auto *Member = dyn_cast_or_null<MemberExpr>(Syntax.parent(Node));
    return !Member || !isa<FieldDecl>(Member->getMemberDecl()) ||
           Syntax.useOf(Member) != Use::Read;
  });
}

static Use useOfWhole(Use OfPart) {
  return OfPart == Use::Write ? Use::Update : OfPart;
}

Use FunctionSyntax::useOf(const Expr *LValue) const {
  const ASTContext &Context = Function.getASTContext();
  if (Context.getBaseElementType(LValue->getType()).isConstQualified())
    return Use::Read;
  const auto *Outer = dyn_cast_or_null<Expr>(parent(LValue));
  if (!Outer)
    return Use::Escape;
  if (isa<ParenExpr, ConditionalOperator>(Outer))
    return useOf(Outer);
  if (const auto *Cast = dyn_cast<CastExpr>(Outer)) {
    if (Cast->getCastKind() != CK_ArrayToPointerDecay)
      return Cast->isGLValue() ? useOf(Cast) : Use::Read;
    const auto *Element = dyn_cast_or_null<ArraySubscriptExpr>(parent(Cast));
    return Element ? useOfWhole(useOf(Element)) : Use::Escape;
  }
  if (const auto *Member = dyn_cast<MemberExpr>(Outer)) {
    if (const auto *Method = dyn_cast<FunctionDecl>(Member->getMemberDecl()))
      return onlyReadsObject(Method) ? Use::Read : Use::Update;
    return useOfWhole(useOf(Member));
  }
  if (const auto *Binary = dyn_cast<BinaryOperator>(Outer))
    if (Binary->isAssignmentOp())
      return Binary->getOpcode() == BO_Assign ? Use::Write : Use::Update;
  if (const auto *Unary = dyn_cast<UnaryOperator>(Outer))
    return Unary->isIncrementDecrementOp() ? Use::Update : Use::Escape;
  if (const auto *Operator = dyn_cast<CXXOperatorCallExpr>(Outer);
      Operator && Operator->getArg(0) == LValue) {
    if (Operator->getOperator() == OO_Equal)
      return Use::Write;
    if (Operator->getOperator() == OO_Call &&
        onlyReadsObject(Operator->getDirectCallee()))
      return Use::Read;
  }
  if (isa<UnaryExprOrTypeTraitExpr>(Outer))
    return Use::Read;
  return isa<CallExpr>(Outer) ? Use::Update : Use::Escape;
}

const Stmt *FunctionSyntax::findChange(const Stmt *Root,
                                       const VarDecl *Variable) const {
  return findNode(Root, [&](const Stmt *Node) {
    return isa<DeclRefExpr>(Node) && variableOf(Node) == Variable &&
           useOf(cast<Expr>(Node)) != Use::Read;
  });
}

llvm::ArrayRef<const Expr *> configurationOf(const CUDAKernelCallExpr &Site) {
  const CallExpr *Call = Site.getConfig();
  if (!Call)
    return {};
  // In a function that may run on the device, as a lambda may, Clang puts the
  // kernel and its parameters first.
  const llvm::ArrayRef<const Expr *> Arguments(Call->getArgs(),
                                               Call->getNumArgs());
  const FunctionDecl *Callee = Call->getDirectCallee();
  const bool OnDevice = Callee && Callee->getNumParams() > 2 &&
                        Arguments.size() > 2 &&
                        Callee->getParamDecl(0)->getType()->isPointerType();
  return Arguments.drop_front(OnDevice ? 2 : 0);
}

StringRef builtinReadBy(const FunctionDecl &Function) {
  const auto *Method = dyn_cast<CXXMethodDecl>(&Function);
  StringRef Owner = Method ? Method->getParent()->getName() : "";
  return Owner.consume_front("__cuda_builtin_") ? Owner.split('_').first : "";
}

StringRef builtinReadBy(const Stmt *Node) {
  const auto *Call = dyn_cast<CallExpr>(Node);
  return Call && Call->getDirectCallee()
             ? builtinReadBy(*Call->getDirectCallee())
             : "";
}

bool readsBlockShape(const Stmt *Node) {
  return builtinReadBy(Node) == "blockDim";
}

bool readsPlaceInGrid(const Stmt *Node) {
  return !builtinReadBy(Node).empty() && !readsBlockShape(Node);
}

const Expr *wrappedBy(const Expr &Node) {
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

const Expr *testFor(const Stmt *Outer, const Stmt *Part) {
  const Expr *Test =
      llvm::TypeSwitch<const Stmt *, const Expr *>(Outer)
          .Case<IfStmt, SwitchStmt, ForStmt, WhileStmt, DoStmt, CXXForRangeStmt,
                AbstractConditionalOperator>(
              [](const auto *Choice) { return Choice->getCond(); })
          .Case([](const BinaryOperator *Binary) {
            return Binary->isLogicalOp() ? Binary->getLHS() : nullptr;
          })
          .Default(nullptr);
  return Test == Part && !loopBody(Outer) ? nullptr : Test;
}

std::string mangledName(const FunctionDecl &Function) {
  const std::unique_ptr<MangleContext> Mangler(
      Function.getASTContext().createMangleContext());
  if (Function.isInvalidDecl() || !Mangler->shouldMangleDeclName(&Function))
    return Function.getNameAsString();
  std::string Name;
  llvm::raw_string_ostream Out(Name);
  if (const auto *Begin = dyn_cast<CXXConstructorDecl>(&Function))
    Mangler->mangleName(GlobalDecl(Begin, Ctor_Complete), Out);
  else if (const auto *End = dyn_cast<CXXDestructorDecl>(&Function))
    Mangler->mangleName(GlobalDecl(End, Dtor_Complete), Out);
  else if (Function.hasAttr<CUDAGlobalAttr>())
    Mangler->mangleName(GlobalDecl(&Function, KernelReferenceKind::Kernel),
                        Out);
  else
    Mangler->mangleName(GlobalDecl(&Function), Out);
  return Name;
}

std::string scopedName(const NamedDecl &Declaration) {
  std::string Name =
      isa<CXXConstructorDecl>(Declaration)
          ? cast<CXXConstructorDecl>(Declaration).getParent()->getNameAsString()
          : Declaration.getNameAsString();
  for (const DeclContext *Scope = Declaration.getDeclContext(); Scope;
       Scope = Scope->getParent())
    if (const auto *Named = dyn_cast<NamedDecl>(Scope);
        Named && !Scope->isInlineNamespace() && Named->getIdentifier())
      Name.insert(0, Named->getName().str() + "::");
  return Name;
}

bool isWrittenWide(const ValueDecl &Variable) {
  const QualType Type = Variable.getType();
  return !Variable.isInvalidDecl() && !Type->getContainedAutoType() &&
         Type->isBuiltinType() && Type->isIntegerType() &&
         Variable.getASTContext().getIntWidth(Type) == 64;
}

bool isOnlyInThisUnit(SourceLocation Place, const SourceManager &Sources) {
  return Place.isFileID() && Sources.isInMainFile(Place) &&
         Sources.getFilename(Place).ends_with_insensitive(".cu");
}

bool namesTemplateArgument(const Expr *Value) {
  return findNode(Value, [](const Stmt *Node) {
    const auto *Name = dyn_cast<DeclRefExpr>(Node);
    return isa<SubstNonTypeTemplateParmExpr, UnaryExprOrTypeTraitExpr,
               CallExpr>(Node) ||
           (Name && (Name->hasQualifier() || Name->hasExplicitTemplateArgs() ||
                     !Name->getDecl()
                          ->getDeclContext()
                          ->getRedeclContext()
                          ->isFileContext()));
  });
}

} // namespace cudatidy
