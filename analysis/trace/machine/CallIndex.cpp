#include "analysis/trace/machine/CallIndex.h"

#include "analysis/trace/machine/Types.h"
#include "clang/AST/ASTLambda.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclFriend.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/ExprCXX.h"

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

  Functions Launchers;

private:
  void addFunction(const FunctionDecl &Function);
  void addUse(const Stmt &Node, const FunctionDecl &User);

  CallIndex &Index;
  Types Layout;
  llvm::DenseSet<const Decl *> Seen;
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
  while (!Pending.empty()) {
    const Stmt *Node = Pending.pop_back_val();
    if (!Node)
      continue;
    addUse(*Node, *Function.getCanonicalDecl());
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

CallIndex::CallIndex(ASTContext &Context) {
  Builder Walk(*this, Context);
  for (const Decl *Top : Context.getTraversalScope())
    Walk.add(*Top);
  Walk.addNamedFunctions();
  Functions Naming;
  for (const auto &[Function, ItsUsers] : Users) {
    if (!isKernel(*Function))
      continue;
    Naming.insert_range(ItsUsers);
    NamesForeignKernel |= !Function->getDefinition();
  }
  LeadToKernels = closure(std::move(Naming));
  LeadToLaunches = closure(std::move(Walk.Launchers));
}

CallIndex::Functions CallIndex::closure(Functions Seeds) const {
  for (size_t I = 0; I < Seeds.size(); ++I)
    Seeds.insert_range(users(*Seeds[I]));
  return Seeds;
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
  return LeadToKernels.contains(First) || LeadToLaunches.contains(First);
}

} // namespace cudatidy
