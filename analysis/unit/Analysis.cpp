#include "analysis/unit/Analysis.h"

#include "analysis/syntax/Syntax.h"
#include "analysis/trace/Trace.h"
#include "analysis/unit/Sample.h"

using namespace clang;

namespace cudatidy {

using LaunchList = std::vector<const Launch *>;

struct Analysis::Cache {
  Cache(ASTContext &Context, AlignedSources Trusted, const Target &Arch,
        Program Whole)
      : Unit(Context, std::move(Trusted), Arch, std::move(Whole)) {}

  void index(const HostTraces &Traced, View Of);
  void traceForms(const FunctionDecl &Function);

  TraceContext Unit;
  std::map<const FunctionDecl *, KernelModel> Facts;
  std::optional<std::vector<const FunctionDecl *>> Sampled;
  bool JudgesAll = false;
  bool JudgesSome = false;
  std::optional<KernelSelection> ToJudge;
  std::deque<KernelModel> Focused;
  std::deque<Launch> Owned;
  /// For each view.
  std::array<std::shared_ptr<const HostTraces>, 2> Hosts;
  std::array<llvm::MapVector<const FunctionDecl *, LaunchList>, 2> Launches;
  llvm::DenseMap<const HostTrace *, LaunchList> ByTrace;
  llvm::DenseSet<const FunctionDecl *> TracedForForms;
  std::map<const FunctionDecl *, LaunchList> Forms;
};

Analysis::Analysis(ASTContext &Context, AlignedSources Trusted,
                   const Target &Arch, Program Whole)
    : Known(std::make_unique<Cache>(Context, std::move(Trusted), Arch,
                                    std::move(Whole))) {}

Analysis::~Analysis() = default;

ASTContext &Analysis::context() const { return Known->Unit.AST; }
const Target &Analysis::target() const { return Known->Unit.Arch; }
TermPool &Analysis::terms() { return Known->Unit.Pool; }

TraceContext &Analysis::tracing() { return Known->Unit; }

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
  if (Known->JudgesSome)
    Known->ToJudge->LeftOut.clear();
  return *Known->ToJudge;
}

void Analysis::judgeSomeInstantiations() { Known->JudgesSome = true; }

void Analysis::judgeAllInstantiations() {
  assert(!Known->ToJudge);
  Known->JudgesAll = true;
}

bool Analysis::isNamed(const FunctionDecl &Kernel) {
  return !Known->Unit.Index.users(Kernel).empty();
}

void Analysis::Cache::index(const HostTraces &Traced, View Of) {
  const bool IsShared = Hosts[0] == Hosts[1];
  for (const Launch &Start : Traced.Launches) {
    if (!Start.Kernel || !isKernel(*Start.Kernel))
      continue;
    Launches[llvm::to_underlying(Of)][Start.Kernel].push_back(&Start);
    if (!IsShared)
      ByTrace[Start.Trace.get()].push_back(&Start);
  }
}

const HostTraces &Analysis::host(View Of) {
  std::shared_ptr<const HostTraces> &Traced =
      Known->Hosts[llvm::to_underlying(Of)];
  if (Traced)
    return *Traced;
  // Every run needs the program's view, and most need no other.
  if (Of == View::Local && host(View::Program).ServesBothViews)
    Traced = Known->Hosts[llvm::to_underlying(View::Program)];
  else
    Traced = std::make_shared<HostTraces>(Known->Unit, Of);
  Known->index(*Traced, Of);
  return *Traced;
}

ArrayRef<const Launch *> Analysis::launches(const FunctionDecl &Kernel,
                                            View Of) {
  host(Of);
  const auto &All = Known->Launches[llvm::to_underlying(Of)];
  const auto *Found = All.find(Kernel.getCanonicalDecl());
  return Found == All.end() ? ArrayRef<const Launch *>()
                            : ArrayRef(Found->second);
}

std::vector<const Launch *> Analysis::launchesBeside(const Launch &Start) {
  assert(Start.Trace);
  LaunchList Others = Known->ByTrace.lookup(Start.Trace.get());
  llvm::erase(Others, &Start);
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
    ByTrace[Kept.Trace.get()].push_back(&Kept);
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
  host(View::Local);
  for (const FunctionDecl *Kernel :
       Known->Launches[llvm::to_underlying(View::Local)].keys())
    if (!Kernel->getDefinition())
      Found.push_back(Kernel);
  return Found;
}

void Analysis::addForeignLaunch(Launch Start, std::optional<View> Only) {
  assert(Start.Kernel && Start.Kernel->isCanonicalDecl());
  assert(!Known->ToJudge && "its casts may make an instantiation matter");
  const Launch &Kept = Known->Owned.emplace_back(std::move(Start));
  for (const View Of : {View::Local, View::Program})
    if (Only.value_or(Of) == Of)
      Known->Launches[llvm::to_underlying(Of)][Kept.Kernel].push_back(&Kept);
  if (Only != View::Program)
    Known->Forms[Kept.Kernel].push_back(&Kept);
}

} // namespace cudatidy
