#include "analysis/unit/Analysis.h"

#include "analysis/syntax/Syntax.h"
#include "analysis/trace/Trace.h"
#include "analysis/unit/Sample.h"
#include "clang/AST/Mangle.h"

using namespace clang;

namespace cudatidy {

using LaunchList = std::vector<const Launch *>;

struct Analysis::Cache {
  Cache(ASTContext &Context, AlignedSources Trusted, const Target &Arch)
      : Unit(Context, std::move(Trusted), Arch) {}

  void traceProgram();
  void noteCutShort(const FunctionDecl &Root);
  void traceForms(const FunctionDecl &Function);

  TraceContext Unit;
  std::map<const FunctionDecl *, KernelModel> Facts;
  std::optional<std::vector<const FunctionDecl *>> Sampled;
  bool JudgesAll = false;
  std::optional<KernelSelection> ToJudge;
  std::deque<KernelModel> Focused;
  std::deque<Launch> Owned;
  bool TracedProgram = false;
  llvm::MapVector<const FunctionDecl *, LaunchList> Launches;
  std::vector<KernelGap> UnseenLaunches;
  llvm::DenseSet<const FunctionDecl *> TracedForForms;
  std::map<const FunctionDecl *, LaunchList> Forms;
};

Analysis::Analysis(ASTContext &Context, AlignedSources Trusted,
                   const Target &Arch)
    : Known(std::make_unique<Cache>(Context, std::move(Trusted), Arch)) {}

Analysis::~Analysis() = default;

ASTContext &Analysis::context() const { return Known->Unit.AST; }
const Target &Analysis::target() const { return Known->Unit.Arch; }
TermPool &Analysis::terms() { return Known->Unit.Pool; }

ArrayRef<const FunctionDecl *> Analysis::kernels() {
  return Known->Unit.Index.kernels();
}

const KernelModel &Analysis::model(const FunctionDecl &Kernel) {
  auto [Entry, IsNew] = Known->Facts.try_emplace(Kernel.getCanonicalDecl());
  if (IsNew)
    Entry->second = traceKernel(
        Known->Unit, Kernel.getDefinition() ? *Kernel.getDefinition() : Kernel);
  return Entry->second;
}

const KernelModel &Analysis::model(const FunctionDecl &Kernel,
                                   const CallStack &Focus) {
  return Known->Focused.emplace_back(
      traceKernel(Known->Unit, *model(Kernel).Function, Focus));
}

ArrayRef<const FunctionDecl *> Analysis::sampledKernels() {
  if (!Known->Sampled)
    Known->Sampled = sampleKernels(*this);
  return *Known->Sampled;
}

const KernelSelection &Analysis::kernelsToJudge() {
  if (!Known->ToJudge)
    Known->ToJudge = selectKernels(*this, Known->JudgesAll);
  return *Known->ToJudge;
}

void Analysis::judgeAllInstantiations() {
  assert(!Known->ToJudge);
  Known->JudgesAll = true;
}

bool Analysis::isNamed(const FunctionDecl &Kernel) {
  return !Known->Unit.Index.users(Kernel).empty();
}

/// Any kernel that is named on some way from \p Root may have lost a launch.
void Analysis::Cache::noteCutShort(const FunctionDecl &Root) {
  const std::string Why =
      "'" + Root.getNameAsString() +
      "' is too large or too deep to follow to all its launches";
  auto IsReached = [&](const FunctionDecl &Kernel) {
    CallIndex::Functions Users(llvm::from_range, Unit.Index.users(Kernel));
    for (size_t Next = 0; Next < Users.size(); ++Next)
      Users.insert_range(Unit.Index.users(*Users[Next]));
    return Users.contains(Root.getCanonicalDecl());
  };
  CallIndex::Functions Kernels(llvm::from_range, Unit.Index.kernels());
  // The index does not list the kernels that are only declared.
  for (const FunctionDecl *Host : Unit.Index.leadingToKernels())
    forEachNode<DeclRefExpr>(Host->getBody(), [&](const DeclRefExpr *Name) {
      if (const auto *Named = dyn_cast<FunctionDecl>(Name->getDecl());
          Named && isKernel(*Named) && !Named->getDefinition() &&
          !Unit.Layout.isLibrary(*Named))
        Kernels.insert(Named);
    });
  for (const FunctionDecl *Kernel : Kernels)
    if (IsReached(*Kernel))
      UnseenLaunches.push_back({Kernel, Why});
}

/// Starts from the functions that nothing here uses, then from those whose
/// address is taken. A function that is called but was never reached gets
/// arguments of which nothing is known, since its callers choose them.
void Analysis::Cache::traceProgram() {
  if (std::exchange(TracedProgram, true))
    return;
  const CallIndex &Index = Unit.Index;
  llvm::DenseSet<const FunctionDecl *> Entered;
  auto Rank = [&](const FunctionDecl &Function) {
    if (Index.users(Function).empty())
      return 0;
    return Index.isCalled(Function) ? 2 : 1;
  };
  for (const int Round : {0, 1, 2}) {
    // Callers come after their callees in this list.
    for (const FunctionDecl *Root : llvm::reverse(Index.leadingToKernels())) {
      if (Rank(*Root) != Round || Entered.contains(Root))
        continue;
      HostResult Result = traceHost(Unit, *Root->getDefinition(),
                                    {.FreeParameters = Round < 2});
      Entered.insert_range(Result.Entered);
      if (!Result.CutShort.empty())
        noteCutShort(*Root);
      for (Launch &Start : Result.Launches) {
        const Launch &Kept = Owned.emplace_back(std::move(Start));
        Launches[Kept.Kernel].push_back(&Kept);
      }
    }
  }
}

ArrayRef<const Launch *> Analysis::launches(const FunctionDecl &Kernel) {
  Known->traceProgram();
  const auto *Found = Known->Launches.find(Kernel.getCanonicalDecl());
  return Found == Known->Launches.end() ? ArrayRef<const Launch *>()
                                        : ArrayRef(Found->second);
}

ArrayRef<KernelGap> Analysis::unseenLaunches() {
  Known->traceProgram();
  return Known->UnseenLaunches;
}

std::vector<const Launch *> Analysis::launchesBeside(const Launch &Start) {
  assert(Start.Trace);
  std::vector<const Launch *> Others;
  for (const Launch &Other : Known->Owned)
    if (Other.Trace == Start.Trace && &Other != &Start)
      Others.push_back(&Other);
  return Others;
}

/// The integer variables that the integer arguments of launches in \p Function
/// are computed from.
static llvm::DenseSet<const VarDecl *>
sizeVariables(const FunctionDecl &Function) {
  auto NamesKernel = [](const Expr *Node) {
    const auto *Name = dyn_cast<DeclRefExpr>(Node->IgnoreParenCasts());
    const auto *Named =
        Name ? dyn_cast<FunctionDecl>(Name->getDecl()) : nullptr;
    return Named && isKernel(*Named);
  };
  llvm::DenseSet<const VarDecl *> Found;
  // Each node comes with whether it feeds such an argument.
  llvm::SmallVector<std::pair<const Stmt *, bool>, 64> Pending{
      {Function.getBody(), false}};
  while (!Pending.empty()) {
    auto [Node, Feeds] = Pending.pop_back_val();
    if (!Node)
      continue;
    if (const auto *Site = dyn_cast<CallExpr>(Node);
        Site && (isa<CUDAKernelCallExpr>(Site) ||
                 llvm::any_of(Site->arguments(), NamesKernel))) {
      for (const Expr *Argument : Site->arguments())
        Pending.emplace_back(Argument, Argument->getType()->isIntegerType());
      continue;
    }
    const auto *Name = dyn_cast<DeclRefExpr>(Node);
    const auto *Variable = Name ? dyn_cast<VarDecl>(Name->getDecl()) : nullptr;
    if (Feeds && Variable && Variable->getType()->isIntegerType() &&
        !Variable->getType()->isBooleanType() &&
        !Variable->isStaticDataMember() && Found.insert(Variable).second &&
        !isa<ParmVarDecl>(Variable))
      Pending.emplace_back(Variable->getAnyInitializer(), true);
    for (const Stmt *Child : Node->children())
      Pending.emplace_back(Child, Feeds);
  }
  return Found;
}

void Analysis::Cache::traceForms(const FunctionDecl &Function) {
  if (!TracedForForms.insert(&Function).second)
    return;
  const FunctionDecl &Root = *Function.getDefinition();
  HostResult Result =
      traceHost(Unit, Root, {.FormVariables = sizeVariables(Root)});
  for (Launch &Start : Result.Launches) {
    const Launch &Kept = Owned.emplace_back(std::move(Start));
    Forms[Kept.Kernel].push_back(&Kept);
  }
}

ArrayRef<const Launch *> Analysis::launchForms(const FunctionDecl &Kernel) {
  for (const FunctionDecl *User : Known->Unit.Index.users(Kernel))
    Known->traceForms(*User);
  return Known->Forms[Kernel.getCanonicalDecl()];
}

std::vector<const FunctionDecl *> Analysis::foreignKernels() {
  std::vector<const FunctionDecl *> Found;
  if (!Known->Unit.Index.namesForeignKernel())
    return Found;
  Known->traceProgram();
  for (const FunctionDecl *Kernel : Known->Launches.keys())
    if (!Kernel->getDefinition())
      Found.push_back(Kernel);
  return Found;
}

void Analysis::addForeignLaunch(Launch Start) {
  assert(Start.Kernel && Start.Kernel->isCanonicalDecl());
  assert(!Known->ToJudge && "its casts may make an instantiation matter");
  const Launch &Kept = Known->Owned.emplace_back(std::move(Start));
  Known->Launches[Kept.Kernel].push_back(&Kept);
  Known->Forms[Kept.Kernel].push_back(&Kept);
}

const Widening *Analysis::keep(Widening Cast) {
  return &Known->Unit.Widenings.emplace_back(std::move(Cast));
}

std::string mangledName(const FunctionDecl &Kernel) {
  const std::unique_ptr<MangleContext> Mangler(
      Kernel.getASTContext().createMangleContext());
  if (Kernel.isInvalidDecl() || !Mangler->shouldMangleDeclName(&Kernel))
    return Kernel.getNameAsString();
  std::string Name;
  llvm::raw_string_ostream Out(Name);
  Mangler->mangleName(isKernel(Kernel)
                          ? GlobalDecl(&Kernel, KernelReferenceKind::Kernel)
                          : GlobalDecl(&Kernel),
                      Out);
  return Name;
}

} // namespace cudatidy
