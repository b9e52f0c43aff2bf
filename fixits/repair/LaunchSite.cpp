#include "fixits/repair/LaunchSite.h"

#include "fixits/repair/Extent.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ASTLambda.h"
#include "clang/AST/Attr.h"
#include "clang/AST/StmtCXX.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Lex/Lexer.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;

namespace cudatidy {

/// The members by which containers and tensors tell where and how large they
/// are.
static bool isAccessorName(StringRef Name) {
  return llvm::is_contained({"data", "get", "size", "data_ptr",
                             "const_data_ptr", "mutable_data_ptr", "numel",
                             "stride", "dim", "raw_pointer_cast"},
                            Name);
}

/// PyTorch's headers are seldom given as system headers.
static bool isOfKnownLibrary(const FunctionDecl &Function) {
  for (const DeclContext *Scope = Function.getDeclContext(); Scope;
       Scope = Scope->getParent())
    if (const auto *Space = dyn_cast<NamespaceDecl>(Scope);
        Space && llvm::is_contained({"at", "c10"}, Space->getName()))
      return true;
  return isLibrary(Function);
}

static bool isPure(const Stmt *Root, unsigned Depth = 0);

static bool isPureCall(const CallExpr &Call, unsigned Depth) {
  constexpr unsigned MaxDepth = 4;
  const FunctionDecl *Callee = Call.getDirectCallee();
  // Only a missing header leaves a member unresolved.
  if (const auto *Member =
          dyn_cast<CXXDependentScopeMemberExpr>(Call.getCallee()))
    return isAccessorName(Member->getMember().getAsString());
  if (!Callee)
    return false;
  if (isOfKnownLibrary(*Callee))
    return Callee->getIdentifier() &&
           (isAccessorName(Callee->getName()) || isMinOrMax(Callee->getName()));
  const auto *Method = dyn_cast<CXXMethodDecl>(Callee);
  const auto *Body = dyn_cast_if_present<CompoundStmt>(Callee->getBody());
  return Body && Depth < MaxDepth && !(Method && Method->isVirtual()) &&
         Body->size() == 1 && isa<ReturnStmt>(Body->body_front()) &&
         isPure(cast<ReturnStmt>(Body->body_front())->getRetValue(), Depth + 1);
}

/// Whether evaluating \p Root once more changes nothing, and gives the same.
static bool isPure(const Stmt *Root, unsigned Depth) {
  return !findNode(Root, [&](const Stmt *Node) {
    if (const auto *Value = dyn_cast<Expr>(Node);
        !Value ||
        (!Value->getType().isNull() && Value->getType().isVolatileQualified()))
      return true;
    if (const auto *Call = dyn_cast<CallExpr>(Node))
      return !isPureCall(*Call, Depth);
    if (const auto *New = dyn_cast<CXXConstructExpr>(Node))
      return !New->getConstructor()->isTrivial() &&
             !(isLibrary(*New->getConstructor()) &&
               New->getConstructor()->isConstexpr());
    if (const auto *Default = dyn_cast<CXXDefaultArgExpr>(Node))
      return !isPure(Default->getExpr(), Depth);
    if (const auto *Binary = dyn_cast<BinaryOperator>(Node))
      return Binary->isAssignmentOp();
    if (const auto *Unary = dyn_cast<UnaryOperator>(Node))
      return Unary->isIncrementDecrementOp();
    // In place of a name that a missing header would declare.
    if (isa<RecoveryExpr>(Node))
      return !Node->children().empty();
    return !isa<DeclRefExpr, MemberExpr, CXXDependentScopeMemberExpr,
                CXXThisExpr, IntegerLiteral, FloatingLiteral,
                CXXBoolLiteralExpr, CXXNullPtrLiteralExpr, GNUNullExpr,
                ParenExpr, CastExpr, ConditionalOperator, ArraySubscriptExpr,
                UnaryExprOrTypeTraitExpr, SubstNonTypeTemplateParmExpr,
                ConstantExpr, MaterializeTemporaryExpr>(Node);
  });
}

bool LaunchSite::isSteady(const VarDecl *Variable) const {
  return Variable && (Variable->getType().isConstQualified() ||
                      (Variable->hasLocalStorage() &&
                       !Variable->getType()->isReferenceType() &&
                       Variable->getDeclContext() == &Syntax->function() &&
                       !Syntax->findChange(Syntax->body(), Variable)));
}

/// Whether the name of \p Variable, a local one, means it at the launch.
bool LaunchSite::isVisible(const VarDecl &Variable) const {
  const FunctionDecl &Host = Syntax->function();
  const SourceManager &Sources = Host.getASTContext().getSourceManager();
  const DeclStmt *Declares = Syntax->declaration(&Variable);
  return !IsInLambda && Variable.getDeclContext() == &Host &&
         hasOwnName(Variable, *Syntax) &&
         Sources.isBeforeInTranslationUnit(Variable.getLocation(),
                                           Call->getBeginLoc()) &&
         (!Declares || Syntax->encloses(Syntax->parent(Declares), Call));
}

/// \p Value without the conversions that leave its bits alone.
static const Expr *withoutRetyping(const Expr *Value) {
  Value = Value->IgnoreParens();
  const auto *Cast = dyn_cast<CastExpr>(Value);
  if (!Cast)
    return Value;
  const bool KeepsBits =
      isa<ImplicitCastExpr>(Cast)
          ? llvm::is_contained({CK_LValueToRValue, CK_NoOp, CK_BitCast,
                                CK_IntegralCast, CK_ArrayToPointerDecay},
                               Cast->getCastKind())
          : Cast->getType()->isPointerType() &&
                llvm::is_contained({CK_NoOp, CK_BitCast, CK_Dependent},
                                   Cast->getCastKind());
  return KeepsBits ? withoutRetyping(Cast->getSubExpr()) : Value;
}

void LaunchSite::addWritten(Term Value, const Expr *Written,
                            const FieldDecl *Member) {
  Written = withoutRetyping(Written);
  const SourceText Source(Syntax->function().getASTContext());
  const QualType Type = Member ? Member->getType() : Written->getType();
  if (!Value || Value.constant() ||
      isa<CXXDefaultArgExpr, ImplicitCastExpr>(Written) ||
      !Source.find(Written->getSourceRange()) || !isPure(Written) ||
      !(Type->isIntegerType() || Type->isPointerType() || Type->isArrayType() ||
        Type->isDependentType()))
    return;
  // The check runs before arguments that may change anything but such names.
  auto MayChange = [&](const Stmt *Node) {
    return isa<CallExpr, MemberExpr, CXXThisExpr>(Node) ||
           (isa<DeclRefExpr>(Node) && !isSteady(variableOf(Node)));
  };
  if (IsQuiet || (!readsMemory(Written) && !findNode(Written, MayChange) &&
                  !isa<ArraySubscriptExpr, UnaryOperator>(Written)))
    Operands.try_emplace(Value, Operand{Written, Member});
}

/// The public member of \p Formal's struct that \p Formal is, or null.
static const FieldDecl *fieldOf(const Parameter &Formal) {
  const RecordDecl *Record = Formal.Declaration->getType()->getAsRecordDecl();
  const ASTContext &Context = Formal.Declaration->getASTContext();
  for (const FieldDecl *Field : Record->fields())
    if (Context.getFieldOffset(Field) ==
            Formal.Offset * Context.getCharWidth() &&
        Field->getAccess() == AS_public && !Field->isBitField() &&
        ASTContext::hasSameUnqualifiedType(Field->getType(), Formal.Type))
      return Field;
  return nullptr;
}

/// The parts of \p Root that are evaluated whenever it is, outermost first.
static void addCertainParts(const Expr *Root,
                            SmallVectorImpl<const Expr *> &Parts) {
  Parts.push_back(Root);
  const auto *Binary = dyn_cast<BinaryOperator>(Root);
  if (isa<ParenExpr, CastExpr, CXXConstructExpr, CallExpr>(Root) ||
      (Binary && !Binary->isLogicalOp()))
    for (const Stmt *Child : Root->children())
      addCertainParts(cast<Expr>(Child), Parts);
}

void LaunchSite::findOperands(const Launch &Form, const KernelModel &Kernel) {
  SmallVector<const Expr *, 16> Given(Call->arguments());
  llvm::append_range(Given, configurationOf(*Call));
  IsQuiet = llvm::all_of(Given, [](const Expr *Part) { return isPure(Part); });
  for (const Parameter &Formal : Kernel.Parameters) {
    const unsigned Index = Formal.Declaration->getFunctionScopeIndex();
    const Scalar *Passed = Form.argument(Formal);
    if (!Passed || Index >= Call->getNumArgs())
      continue;
    const Expr *Argument = Call->getArg(Index);
    if (!Formal.Declaration->getType()->isRecordType()) {
      addWritten(Passed->Value, Argument);
      continue;
    }
    Argument = Argument->IgnoreUnlessSpelledInSource();
    if (const FieldDecl *Field = fieldOf(Formal);
        Field && isa<DeclRefExpr>(Argument) &&
        ASTContext::hasSameUnqualifiedType(Argument->getType(),
                                           Formal.Declaration->getType()))
      addWritten(Passed->Value, Argument, Field);
  }
  const auto &Values = Form.Trace->Values;
  SmallVector<const Expr *, 32> Parts;
  for (const Expr *Part : Given)
    addCertainParts(Part, Parts);
  for (const Expr *Part : Parts)
    addWritten(Values.lookup(Part), Part);
  // A size that only the grid is made from, a few lines above.
  forEachNode<ImplicitCastExpr>(
      Syntax->body(), [&](const ImplicitCastExpr *Read) {
        const Term Value = Values.lookup(Read);
        const VarDecl *Variable = variableOf(Read);
        if (Value && !Value.constant() && !Operands.contains(Value) &&
            Read->getCastKind() == CK_LValueToRValue && isSteady(Variable) &&
            isVisible(*Variable))
          Operands.try_emplace(Value, Operand{nullptr, Variable});
      });
}

/// Whether the text from the statement before \p Statement in \p Block up to
/// \p Begin leaves it a statement of that block in every build.
static bool standsFree(const Stmt *Statement, const CompoundStmt &Block,
                       SourceLocation Begin, const ASTContext &Context) {
  const SourceManager &Sources = Context.getSourceManager();
  const auto *Own = llvm::find(Block.body(), Statement);
  SourceLocation Last =
      Own == Block.body_begin() ? Block.getLBracLoc() : Own[-1]->getEndLoc();
  while (Last.isMacroID())
    Last = Sources.isMacroArgExpansion(Last) &&
                   Statement->getBeginLoc().isMacroID()
               ? Sources.getImmediateSpellingLoc(Last)
               : Sources.getImmediateExpansionRange(Last).getEnd();
  bool IsFree = true;
  bool InDirective = false;
  for (std::optional<Token> Next;
       (Next = Lexer::findNextToken(Last, Sources, Context.getLangOpts())) &&
       Next->isNot(tok::eof) && Next->getLocation() < Begin;
       Last = Next->getLocation()) {
    if (SourceText(Context).startsLine(Next->getLocation()))
      InDirective = Next->is(tok::hash);
    if (!InDirective)
      IsFree = Next->isOneOf(tok::semi, tok::l_brace, tok::r_brace);
    else if (Next->is(tok::raw_identifier) &&
             Next->getRawIdentifier() == "pragma")
      IsFree = false;
  }
  return IsFree;
}

/// Whether the launch names its kernel, and so starts no other.
static bool namesKernel(const CUDAKernelCallExpr &Call) {
  const Expr *Callee = Call.getCallee()->IgnoreImpCasts()->IgnoreParens();
  const auto *Name = dyn_cast<DeclRefExpr>(Callee);
  return isa<UnresolvedLookupExpr>(Callee) ||
         (Name && isa<FunctionDecl>(Name->getDecl()));
}

llvm::Expected<LaunchSite> LaunchSite::of(const Launch &Form,
                                          const KernelModel &Kernel) {
  LaunchSite Site;
  Site.Call = dyn_cast_if_present<CUDAKernelCallExpr>(Form.Expression);
  if (!Site.Call || !namesKernel(*Site.Call))
    return refuse(Form.Location, "a check can only stand before a '<<<>>>' "
                                 "that names the kernel");
  const FunctionDecl &Root = *Form.Trace->Root;
  for (const FunctionDecl *Host :
       {&Root, Form.Calls.empty() ? nullptr : calleeOf(Form.Calls.back())})
    if (Host && !Site.Syntax &&
        findNode(Host->getBody(),
                 [&](const Stmt *Node) { return Node == Site.Call; }))
      Site.Syntax = std::make_shared<FunctionSyntax>(*Host);
  const auto *OnDevice = Root.getAttr<CUDADeviceAttr>();
  if (!Site.Syntax || Root.hasAttr<CUDAGlobalAttr>() ||
      (OnDevice && !OnDevice->isImplicit()))
    return refuse(Site.Call, "this launch is not made by a host function");
  Site.IsInLambda = isLambdaCallOperator(&Site.Syntax->function());
  for (const Stmt *Outer = Site.Call; Outer; Outer = Site.Syntax->parent(Outer))
    Site.IsInLambda |= isa<LambdaExpr>(Outer);

  Site.Statement = Site.Call;
  while (isa_and_present<FullExpr>(Site.Syntax->parent(Site.Statement)))
    Site.Statement = Site.Syntax->parent(Site.Statement);
  const Stmt *Owner = Site.Syntax->parent(Site.Statement);
  const SourceManager &Sources = Root.getASTContext().getSourceManager();
  const SourceText Source(Root.getASTContext());
  const std::optional<Span> Text = Source.find(Site.Call->getSourceRange());
  if (!Text || Sources.getFileLoc(Owner->getBeginLoc()) !=
                   Sources.getSpellingLoc(Owner->getBeginLoc()))
    return refuse(Sources.getFileLoc(Site.Call->getBeginLoc()),
                  "the launch is written in a macro; add a check there");
  const auto *Branch = dyn_cast<IfStmt>(Owner);
  if (!isa<CompoundStmt, SwitchCase>(Owner) &&
      loopBody(Owner) != Site.Statement &&
      !(Branch && Branch->getInit() != Site.Statement))
    return refuse(Site.Call, "the launch is not a statement of its own");
  const SourceLocation From = isa<CompoundStmt>(Owner)
                                  ? Text->Begin
                                  : Sources.getFileLoc(Owner->getBeginLoc());
  if (const SourceLocation Directive = Source.findDirective({From, Text->End});
      Directive.isValid())
    return refuse(Directive, "this directive lies within the launch");
  if (const auto *Block = dyn_cast<CompoundStmt>(Owner);
      Block &&
      !standsFree(Site.Statement, *Block, Text->Begin, Root.getASTContext()))
    return refuse(Site.Call, "a pragma, a macro or another build's code in "
                             "front of the launch may govern it");
  Site.findOperands(Form, Kernel);
  return Site;
}

std::string LaunchSite::print(const Operand &Value) const {
  SourceText Source(Syntax->function().getASTContext());
  if (!Value.Written)
    return Value.Named->getNameAsString();
  if (Value.Named)
    return Source.text(Value.Written) + "." + Value.Named->getNameAsString();
  return Source.factor(Value.Written);
}

/// `size_t(Operand)`, without doubling its parentheses.
static std::string asSize(StringRef Operand, const Expr *Written) {
  const bool IsWrapped =
      Written && isa<BinaryOperator, ConditionalOperator>(Written);
  return (IsWrapped ? "size_t" + Operand : "size_t(" + Operand + ")").str();
}

/// The sum is made in `size_t`, where it cannot overflow, and keeps its low
/// bits if it wraps.
std::optional<std::string> LaunchSite::spellSum(Term Value,
                                                int64_t Modulus) const {
  auto Reduced = [&](int64_t Number) {
    return Modulus ? llvm::mod(Number, Modulus) : Number;
  };
  SmallVector<std::string, 3> Addends;
  for (const Summand &Part : Value.summands()) {
    if (Reduced(Part.Coefficient) == 0)
      continue;
    SmallVector<std::string, 3> Factors;
    for (Term Factor : Part.Monomial.factors()) {
      const auto *Found = Operands.find(Factor);
      if (Found == Operands.end())
        return std::nullopt;
      const std::string Text = print(Found->second);
      Factors.push_back(Factors.empty() ? asSize(Text, Found->second.Written)
                                        : Text);
    }
    if (Reduced(Part.Coefficient) != 1)
      Factors.push_back(std::to_string(Reduced(Part.Coefficient)));
    Addends.push_back(llvm::join(Factors, " * "));
  }
  if (Reduced(Value.constantPart()) != 0 || Addends.empty())
    Addends.push_back(std::to_string(Reduced(Value.constantPart())));
  return Addends.size() == 1 ? Addends[0]
                             : "(" + llvm::join(Addends, " + ") + ")";
}

std::optional<std::string> LaunchSite::spell(Term Value,
                                             int64_t Modulus) const {
  const auto *Found = Operands.find(Value);
  if (Found == Operands.end())
    return spellSum(Value, Modulus);
  const std::string Text = print(Found->second);
  return mentionsKind(Value, SymbolKind::Base)
             ? asSize(Text, Found->second.Written)
             : Text;
}

} // namespace cudatidy
