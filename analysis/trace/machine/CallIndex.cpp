#include "analysis/trace/machine/CallIndex.h"

#include "analysis/syntax/Syntax.h"
#include "analysis/trace/machine/Program.h"
#include "analysis/trace/machine/Types.h"
#include "clang/AST/ASTLambda.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclFriend.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/ExprCXX.h"
#include <map>

using namespace clang;

namespace cudatidy {

bool isKernel(const FunctionDecl &Function) {
  return Function.hasAttr<CUDAGlobalAttr>();
}

/// Starts from the traversal scope and adds whatever it names. clangd narrows
/// the scope to the main file, and kernels often live in headers.
class CallIndex::Builder {
public:
  Builder(CallIndex &Index, ASTContext &Context)
      : Index(Index), Layout(Context) {}

  void addScope(const DeclContext &Scope) {
    for (const Decl *Member : Scope.decls())
      add(*Member);
  }

  void add(const Decl &Declaration);
  void addNamedFunctions();

  void addOverriders();

  Functions Launchers;
  /// Those that launch a kernel which the driver looks up.
  Functions DriverUsers;

private:
  void addFunction(const FunctionDecl &Function);
  void addUse(const Stmt &Node, const FunctionDecl &User);
  void addIndirectUse(const Stmt &Node, const FunctionDecl &User);
  void addChange(const Stmt &Node, const FunctionDecl &User);
  ArrayRef<const FunctionDecl *> functionsIn(const VarDecl &Table);

  CallIndex &Index;
  Types Layout;
  llvm::DenseSet<const Decl *> Seen;
  std::map<const VarDecl *, Functions> Tables;
  std::vector<const CXXRecordDecl *> Classes;
};

void CallIndex::Builder::add(const Decl &Declaration) {
  if (const auto *Unit = dyn_cast<TranslationUnitDecl>(&Declaration))
    return addScope(*Unit);
  if (Layout.isLibrary(Declaration) || !Seen.insert(&Declaration).second)
    return;
  if (const auto *Function = dyn_cast<FunctionDecl>(&Declaration)) {
    addFunction(*Function);
  } else if (const auto *Generic =
                 dyn_cast<FunctionTemplateDecl>(&Declaration)) {
    for (const FunctionDecl *Instance : Generic->specializations())
      if (const FunctionDecl *Definition = Instance->getDefinition())
        add(*Definition);
  } else if (const auto *Class = dyn_cast<ClassTemplateDecl>(&Declaration)) {
    for (const auto *Instance : Class->specializations())
      add(*Instance);
  } else if (const auto *Friend = dyn_cast<FriendDecl>(&Declaration)) {
    if (const NamedDecl *Named = Friend->getFriendDecl())
      add(*Named);
  } else if (isa<NamespaceDecl, LinkageSpecDecl, CXXRecordDecl>(Declaration)) {
    if (const auto *Class = dyn_cast<CXXRecordDecl>(&Declaration);
        Class && Class->isThisDeclarationADefinition() &&
        Class->isPolymorphic())
      Classes.push_back(Class);
    addScope(cast<DeclContext>(Declaration));
  }
}

void CallIndex::Builder::addNamedFunctions() {
  // The list grows as it is read.
  for (size_t I = 0; I < Index.Users.size(); ++I)
    if (const FunctionDecl *Definition =
            Index.Users.begin()[I].first->getDefinition())
      if (!isLambdaCallOperator(Definition))
        add(*Definition);
}

void CallIndex::Builder::addFunction(const FunctionDecl &Function) {
  if (!Function.doesThisDeclarationHaveABody() ||
      Function.isDependentContext() || !Function.getBody())
    return;
  if (isKernel(Function)) {
    Index.Kernels.push_back(&Function);
    return;
  }
  if (Function.hasAttr<CUDADeviceAttr>() && !Function.hasAttr<CUDAHostAttr>())
    return;
  // A work list, because an expression can be deeper than the stack.
  llvm::SmallVector<const Stmt *, 64> Pending{Function.getBody()};
  Index.Hosts.push_back(&Function);
  if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(&Function))
    for (const CXXCtorInitializer *Initialiser : Constructor->inits())
      Pending.push_back(Initialiser->getInit());
  while (!Pending.empty()) {
    const Stmt *Node = Pending.pop_back_val();
    if (!Node)
      continue;
    addUse(*Node, *Function.getCanonicalDecl());
    addIndirectUse(*Node, *Function.getCanonicalDecl());
    addChange(*Node, Function);
    const auto *Lambda = dyn_cast<LambdaExpr>(Node);
    if (Lambda && Lambda->isGenericLambda()) {
      for (const FunctionDecl *Instance :
           Lambda->getDependentCallOperator()->specializations())
        Pending.push_back(Instance->getBody());
    } else {
      llvm::append_range(Pending, Node->children());
    }
  }
}

void CallIndex::Builder::addUse(const Stmt &Node, const FunctionDecl &User) {
  auto Use = [&](const Decl *Named) {
    const auto *Function = dyn_cast_if_present<FunctionDecl>(Named);
    if (Function && Function->getCanonicalDecl() != &User &&
        !Layout.isLibrary(*Function))
      Index.Users[Function->getCanonicalDecl()].insert(&User);
  };
  if (const auto *Reference = dyn_cast<DeclRefExpr>(&Node)) {
    Use(Reference->getDecl());
  } else if (const auto *Member = dyn_cast<MemberExpr>(&Node)) {
    Use(Member->getMemberDecl());
  } else if (const auto *Unresolved = dyn_cast<OverloadExpr>(&Node)) {
    for (const NamedDecl *Candidate : Unresolved->decls())
      Use(Candidate);
  } else if (const auto *Construct = dyn_cast<CXXConstructExpr>(&Node)) {
    Use(Construct->getConstructor());
    Index.Called.insert(Construct->getConstructor()->getCanonicalDecl());
  } else if (const auto *Call = dyn_cast<CallExpr>(&Node)) {
    const FunctionDecl *Callee = Call->getDirectCallee();
    if (Callee && Callee->getCanonicalDecl() != &User)
      Index.Called.insert(Callee->getCanonicalDecl());
    if (isa<CUDAKernelCallExpr>(Call) ||
        (Callee && nameOf(*Callee).starts_with("cudaLaunch")))
      Launchers.insert(&User);
  }
}

const CXXRecordDecl *classMadeBy(const FunctionDecl &Function) {
  const TemplateArgumentList *Arguments =
      Function.getTemplateSpecializationArgs();
  if (!Arguments ||
      (nameOf(Function) != "make_unique" &&
       nameOf(Function) != "make_shared") ||
      Arguments->get(0).getKind() != TemplateArgument::Type)
    return nullptr;
  const CXXRecordDecl *Class =
      Arguments->get(0).getAsType()->getAsCXXRecordDecl();
  return Class ? Class->getDefinition() : nullptr;
}

ArrayRef<const FunctionDecl *>
CallIndex::Builder::functionsIn(const VarDecl &Table) {
  auto [Known, IsNew] = Tables.try_emplace(&Table);
  if (IsNew && !Table.getType()->getBaseElementTypeUnsafe()->isArithmeticType())
    forEachNode<DeclRefExpr>(
        Table.getAnyInitializer(), [&](const DeclRefExpr *Name) {
          if (const auto *Named = dyn_cast<FunctionDecl>(Name->getDecl());
              Named && !Layout.isLibrary(*Named))
            Known->second.insert(Named->getCanonicalDecl());
        });
  return Known->second.getArrayRef();
}

void CallIndex::Builder::addIndirectUse(const Stmt &Node,
                                        const FunctionDecl &User) {
  if (const auto *Name = dyn_cast<DeclRefExpr>(&Node))
    if (const auto *Table = dyn_cast<VarDecl>(Name->getDecl());
        Table && Table->isFileVarDecl())
      for (const FunctionDecl *Entry : functionsIn(*Table))
        Index.IndirectUsers[Entry].insert(&User);
  const auto *Call = dyn_cast<CallExpr>(&Node);
  const FunctionDecl *Callee = Call ? Call->getDirectCallee() : nullptr;
  if (Callee)
    if (const CXXRecordDecl *Class = classMadeBy(*Callee))
      for (const CXXConstructorDecl *Constructor : Class->ctors())
        Index.IndirectUsers[Constructor->getCanonicalDecl()].insert(&User);
  if (Callee && (nameOf(*Callee).starts_with("cuLaunch") ||
                 nameOf(*Callee).starts_with("cuGraphAddKernelNode")))
    DriverUsers.insert(&User);
  if (!Call && !isa<RecoveryExpr>(Node))
    return;
  if (Callee && Callee->hasBody() && !Layout.isLibrary(*Callee) &&
      topNamespaceOf(*Callee) != "pybind11")
    return;
  for (const Stmt *Child :
       llvm::drop_begin(Node.children(), Node.children().empty() ? 0 : 1)) {
    const Expr *Argument =
        cast<Expr>(Child)->IgnoreUnlessSpelledInSource()->IgnoreParenCasts();
    if (const auto *Address = dyn_cast<UnaryOperator>(Argument))
      Argument = Address->getSubExpr()->IgnoreParens();
    if (const auto *Name = dyn_cast<DeclRefExpr>(Argument))
      if (const auto *Named = dyn_cast<FunctionDecl>(Name->getDecl());
          Named && !isKernel(*Named))
        Index.HandedOut.insert(Named->getCanonicalDecl());
  }
}

/// The global or member that \p Place is, or is an element of; or null.
static const ValueDecl *holderOf(const Expr *Place) {
  Place = Place->IgnoreParenImpCasts();
  if (const auto *Element = dyn_cast<ArraySubscriptExpr>(Place))
    return holderOf(Element->getBase());
  if (const auto *Member = dyn_cast<MemberExpr>(Place))
    return isa<CXXThisExpr>(Member->getBase()->IgnoreParenImpCasts()) ||
                   Member->isArrow() ||
                   Member->getMemberDecl()->getAccess() != AS_public
               ? Member->getMemberDecl()
               : holderOf(Member->getBase());
  const VarDecl *Variable = variableOf(Place);
  return Variable && Variable->hasGlobalStorage() ? Variable : nullptr;
}

void CallIndex::Builder::addChange(const Stmt &Node, const FunctionDecl &User) {
  auto Add = [&](const Expr *Place) {
    if (const ValueDecl *Holder = holderOf(Place);
        Holder && !(isa<CXXConstructorDecl>(User) &&
                    Holder->getDeclContext() == User.getDeclContext()))
      Index.Changed.insert(Holder->getCanonicalDecl());
  };
  if (const auto *Binary = dyn_cast<BinaryOperator>(&Node)) {
    if (Binary->isAssignmentOp())
      Add(Binary->getLHS());
  } else if (const auto *Unary = dyn_cast<UnaryOperator>(&Node)) {
    if (Unary->isIncrementDecrementOp() || Unary->getOpcode() == UO_AddrOf)
      Add(Unary->getSubExpr());
  } else if (const auto *Call = dyn_cast<CallExpr>(&Node)) {
    for (const Expr *Argument : Call->arguments())
      if (Argument->isGLValue() && !Argument->getType().isConstQualified())
        Add(Argument);
  }
}

/// Whoever calls a virtual function may call those that override it.
void CallIndex::Builder::addOverriders() {
  Functions Known(llvm::from_range, Index.Hosts);
  for (const CXXRecordDecl *Class : Classes)
    Known.insert_range(Class->methods());
  for (const FunctionDecl *Function : Known) {
    const auto *Method = dyn_cast<CXXMethodDecl>(Function);
    if (!Method || !Method->isVirtual())
      continue;
    llvm::SmallVector<const CXXMethodDecl *> Above(
        Method->overridden_methods());
    Functions &Callers = Index.IndirectUsers[Method->getCanonicalDecl()];
    while (!Above.empty()) {
      const CXXMethodDecl *Overridden = Above.pop_back_val();
      Callers.insert_range(Index.users(*Overridden));
      llvm::append_range(Above, Overridden->overridden_methods());
    }
  }
}

CallIndex::CallIndex(ASTContext &Context, Program &Whole) {
  Builder Walk(*this, Context);
  for (const Decl *Top : Context.getTraversalScope())
    Walk.add(*Top);
  Walk.addNamedFunctions();
  Walk.addOverriders();
  Functions Naming;
  for (const auto &[Function, ItsUsers] : Users) {
    if (!isKernel(*Function))
      continue;
    Naming.insert_range(ItsUsers);
    NamesForeignKernel |= !Function->getDefinition();
  }
  LeadToKernels = closure(std::move(Naming));
  LeadToLaunches = closure(std::move(Walk.Launchers));

  Functions Targets;
  for (const FunctionDecl *Named : llvm::concat<const FunctionDecl *const>(
           Users.keys(), IndirectUsers.keys())) {
    if (Whole.watched(*Named))
      Watched.insert(Named);
    if (isKernel(*Named) || Watched.contains(Named))
      Targets.insert(Named);
  }
  Targets.insert_range(Walk.DriverUsers);
  LeadToTargets = leadingTo(std::move(Targets));
  LeadToTargets.remove_if([](const FunctionDecl *Function) {
    return isKernel(*Function) || !Function->getDefinition();
  });
  HasHandedOutWay =
      llvm::any_of(LeadToTargets, [&](const FunctionDecl *Function) {
        return HandedOut.contains(Function);
      });
}

CallIndex::Functions CallIndex::closure(Functions Seeds) const {
  for (size_t I = 0; I < Seeds.size(); ++I)
    Seeds.insert_range(users(*Seeds[I]));
  return Seeds;
}

CallIndex::Functions CallIndex::leadingTo(Functions Seeds) const {
  for (size_t I = 0; I < Seeds.size(); ++I) {
    Seeds.insert_range(users(*Seeds[I]));
    if (const auto *Found = IndirectUsers.find(Seeds[I]);
        Found != IndirectUsers.end())
      Seeds.insert_range(Found->second);
  }
  return Seeds;
}

bool CallIndex::isUsed(const FunctionDecl &Function) const {
  const auto *Found = IndirectUsers.find(Function.getCanonicalDecl());
  return !users(Function).empty() ||
         (Found != IndirectUsers.end() && !Found->second.empty());
}

ArrayRef<const FunctionDecl *>
CallIndex::users(const FunctionDecl &Function) const {
  const auto *Found = Users.find(Function.getCanonicalDecl());
  if (Found == Users.end())
    return {};
  return Found->second.getArrayRef();
}

bool CallIndex::mayLaunch(const FunctionDecl &Function) const {
  const FunctionDecl *First = Function.getCanonicalDecl();
  return LeadToTargets.contains(First) || LeadToLaunches.contains(First);
}

} // namespace cudatidy
