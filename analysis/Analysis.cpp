#include "analysis/Analysis.h"

#include "analysis/Dump.h"
#include "analysis/Exchange.h"
#include "analysis/Sample.h"
#include "analysis/judge/Alignment.h"
#include "analysis/judge/Remainder.h"
#include "analysis/trace/Tracer.h"
#include "clang/AST/Mangle.h"

using namespace clang;

namespace cudatidy {

using LaunchList = std::vector<const Launch *>;

struct Analysis::Cache {
  Cache(ASTContext &Context, Contracts Trusted)
      : Unit(Context, std::move(Trusted)) {}

  void traceProgram();
  void traceForms(const FunctionDecl &Function);

  TraceContext Unit;
  std::map<const FunctionDecl *, KernelFacts> Facts;
  std::map<const FunctionDecl *, AlignmentVerdicts> Alignment;
  std::map<const FunctionDecl *, std::vector<RemainderFault>> Remainders;
  std::optional<std::vector<const FunctionDecl *>> Sampled;
  std::deque<KernelFacts> Focused;
  std::deque<Launch> Owned;
  bool TracedProgram = false;
  llvm::MapVector<const FunctionDecl *, LaunchList> Launches;
  llvm::DenseSet<const FunctionDecl *> TracedForForms;
  std::map<const FunctionDecl *, LaunchList> Forms;
};

Analysis::Analysis(ASTContext &Context, Contracts Trusted)
    : Known(std::make_unique<Cache>(Context, std::move(Trusted))) {}

Analysis::~Analysis() = default;

ASTContext &Analysis::context() const { return Known->Unit.AST; }
TermPool &Analysis::terms() { return Known->Unit.Pool; }

ArrayRef<const FunctionDecl *> Analysis::kernels() {
  return Known->Unit.Index.kernels();
}

const KernelFacts &Analysis::facts(const FunctionDecl &Kernel) {
  auto [Entry, IsNew] = Known->Facts.try_emplace(Kernel.getCanonicalDecl());
  if (IsNew)
    Entry->second = Tracer::traceKernel(
        Known->Unit, Kernel.getDefinition() ? *Kernel.getDefinition() : Kernel);
  return Entry->second;
}

const KernelFacts &Analysis::facts(const FunctionDecl &Kernel,
                                   const CallStack &Focus) {
  return Known->Focused.emplace_back(
      Tracer::traceKernel(Known->Unit, *facts(Kernel).Function, Focus));
}

const AlignmentVerdicts &Analysis::alignment(const FunctionDecl &Kernel) {
  auto [Entry, IsNew] = Known->Alignment.try_emplace(Kernel.getCanonicalDecl());
  if (IsNew)
    Entry->second = judgeAlignment(*this, facts(Kernel));
  return Entry->second;
}

ArrayRef<RemainderFault> Analysis::remainders(const FunctionDecl &Kernel) {
  auto [Entry, IsNew] =
      Known->Remainders.try_emplace(Kernel.getCanonicalDecl());
  if (IsNew)
    Entry->second = judgeRemainders(*this, facts(Kernel));
  return Entry->second;
}

ArrayRef<const FunctionDecl *> Analysis::sampledKernels() {
  if (!Known->Sampled)
    Known->Sampled = sampleKernels(*this);
  return *Known->Sampled;
}

bool Analysis::isNamed(const FunctionDecl &Kernel) {
  return !Known->Unit.Index.users(Kernel).empty();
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
      HostResult Result = Tracer::traceHost(Unit, *Root->getDefinition(),
                                            {.FreeParameters = Round < 2});
      Entered.insert_range(Result.Entered);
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

std::vector<const Launch *> Analysis::launchesBeside(const Launch &Start) {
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
      Tracer::traceHost(Unit, Root, {.FormVariables = sizeVariables(Root)});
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

llvm::json::Object Analysis::exportLaunches() {
  llvm::json::Object Exported;
  if (!Known->Unit.Index.namesForeignKernel())
    return Exported;
  Known->traceProgram();
  for (const auto &[Kernel, Starts] : Known->Launches)
    if (!Kernel->getDefinition())
      Exported[mangledName(*Kernel)] = writeLaunches(Starts, *this);
  return Exported;
}

std::vector<std::string> Analysis::linkableKernels() {
  std::vector<std::string> Names;
  for (const FunctionDecl *Kernel : kernels())
    if (!Kernel->isInvalidDecl() && Kernel->isExternallyVisible())
      Names.push_back(mangledName(*Kernel));
  return Names;
}

llvm::Error Analysis::importLaunches(const llvm::json::Object &Exported) {
  for (const FunctionDecl *Kernel : kernels()) {
    if (Kernel->isInvalidDecl() || !Kernel->isExternallyVisible())
      continue;
    const llvm::json::Value *Written = Exported.get(mangledName(*Kernel));
    if (!Written)
      continue;
    llvm::Expected<std::vector<Launch>> Starts =
        readLaunches(*Written, *this, Known->Unit.Widenings);
    if (!Starts)
      return Starts.takeError();
    for (Launch &Start : *Starts) {
      Start.Kernel = Kernel->getCanonicalDecl();
      const Launch &Kept = Known->Owned.emplace_back(std::move(Start));
      Known->Launches[Kept.Kernel].push_back(&Kept);
      Known->Forms[Kept.Kernel].push_back(&Kept);
    }
  }
  return llvm::Error::success();
}

void Analysis::dump(raw_ostream &Out) { dumpFacts(*this, Out); }

Substitution bindLaunch(const KernelFacts &Kernel, const Launch &Start) {
  TermPool &Pool = Start.Grid[0].pool();
  Substitution Bound;
  for (unsigned Axis = 0; Axis < 3; ++Axis) {
    Bound.bind(Pool.builtin(SymbolKind::GridDim, Axis), Start.Grid[Axis]);
    Bound.bind(Pool.builtin(SymbolKind::BlockDim, Axis), Start.Block[Axis]);
    if (Start.Grid[Axis].is(1))
      Bound.bind(Pool.builtin(SymbolKind::BlockIdx, Axis), Pool.constant(0));
    if (Start.Block[Axis].is(1))
      Bound.bind(Pool.builtin(SymbolKind::ThreadIdx, Axis), Pool.constant(0));
  }
  for (const Parameter &Formal : Kernel.Parameters) {
    if (const Scalar *Argument = Start.argument(Formal))
      Bound.bind(Formal.Symbol, Argument->Value);
    else if (Formal.Symbol.symbol()->Kind == SymbolKind::Input)
      Bound.bind(Formal.Symbol, Pool.opaque());
  }
  return Bound;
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
