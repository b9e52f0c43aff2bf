#include "tool/lint/GuessedInstances.h"

#include "analysis/syntax/Syntax.h"
#include "tool/lint/PlausibleArguments.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/Sema/Sema.h"
#include "clang/Sema/TemplateDeduction.h"
#include <map>

using namespace clang;

namespace cudatidy {

/// Instantiating a launcher can bring in hundreds of kernels.
constexpr size_t MaxLaunchersTried = 3;

namespace {

/// The function templates outside classes, and which of them name which.
struct Templates : DynamicRecursiveASTVisitor {
  std::vector<FunctionTemplateDecl *> All;
  llvm::DenseMap<const Decl *, llvm::SetVector<FunctionTemplateDecl *>> Users;

  bool TraverseStmt(Stmt *) override { return true; }
  bool VisitFunctionTemplateDecl(FunctionTemplateDecl *Generic) override {
    if (Generic->isInvalidDecl() || !Generic->isThisDeclarationADefinition() ||
        !Generic->getDeclContext()->getRedeclContext()->isFileContext())
      return true;
    All.push_back(Generic);
    forEachNode<OverloadExpr>(
        Generic->getTemplatedDecl()->getBody(), [&](const OverloadExpr *Name) {
          for (const NamedDecl *Candidate : Name->decls())
            Users[Candidate->getUnderlyingDecl()->getCanonicalDecl()].insert(
                Generic);
        });
    return true;
  }

  /// Those that lead to \p Kernel and that no other uses.
  std::vector<FunctionTemplateDecl *>
  outermostAround(FunctionTemplateDecl *Kernel) {
    llvm::SetVector<FunctionTemplateDecl *> Leading;
    Leading.insert(Kernel);
    std::vector<FunctionTemplateDecl *> Outermost;
    for (size_t Next = 0; Next < Leading.size(); ++Next) {
      FunctionTemplateDecl *Each = Leading[Next];
      llvm::SetVector<FunctionTemplateDecl *> Above =
          Users.lookup(Each->getCanonicalDecl());
      Above.remove(Each);
      if (Above.empty() && Next > 0)
        Outermost.push_back(Each);
      Leading.insert_range(Above);
    }
    return Outermost;
  }
};

} // namespace

static bool hasCode(const FunctionDecl *Instance) {
  return Instance->getBody() && !Instance->isInvalidDecl();
}

/// Whether the text after \p Kernel, or that of the main file, has its name: a
/// launch that Clang has dropped is nowhere else.
static bool isNamedAgain(const FunctionTemplateDecl &Kernel, Sema &Semantics) {
  const SourceManager &Sources = Semantics.getSourceManager();
  const auto [File, End] =
      Sources.getDecomposedExpansionLoc(Kernel.getEndLoc());
  return Sources.getBufferData(File).substr(End).contains(Kernel.getName()) ||
         (File != Sources.getMainFileID() &&
          Sources.getBufferData(Sources.getMainFileID())
              .contains(Kernel.getName()));
}

namespace {

/// One instantiation under a guess.
struct Attempt {
  FunctionDecl *Instance = nullptr;
  /// The instances of kernels that it brought about.
  std::vector<FunctionDecl *> Kernels;
  bool HasErrors = false;
};

} // namespace

static llvm::SetVector<FunctionDecl *>
kernelInstances(ArrayRef<FunctionTemplateDecl *> All) {
  llvm::SetVector<FunctionDecl *> Found;
  for (FunctionTemplateDecl *Generic : All)
    if (Generic->getTemplatedDecl()->hasAttr<CUDAGlobalAttr>())
      Found.insert_range(Generic->specializations());
  return Found;
}

static std::optional<Attempt> attempt(Sema &Semantics,
                                      FunctionTemplateDecl &Generic,
                                      PlausibleArguments Plausible,
                                      ArrayRef<FunctionTemplateDecl *> All) {
  const llvm::SetVector<FunctionDecl *> Before = kernelInstances(All);
  std::optional<TemplateArgumentListInfo> Arguments = Plausible.of(Generic);
  Attempt Made;
  sema::TemplateDeductionInfo Info(Generic.getLocation());
  if (!Arguments ||
      Semantics.DeduceTemplateArguments(&Generic, &*Arguments, Made.Instance,
                                        Info, /*IsAddressOfFunction=*/true) !=
          TemplateDeductionResult::Success)
    return std::nullopt;
  const DiagnosticErrorTrap Errors(Semantics.getDiagnostics());
  Semantics.InstantiateFunctionDefinition(Generic.getLocation(), Made.Instance,
                                          /*Recursive=*/true);
  Made.HasErrors = Errors.hasErrorOccurred() || !hasCode(Made.Instance);
  llvm::copy_if(kernelInstances(All), std::back_inserter(Made.Kernels),
                [&](FunctionDecl *Each) { return !Before.contains(Each); });
  return Made;
}

/// The name of the instance; empty if no guess compiles. A launcher may have
/// errors that are none of the guess's making, as from a missing header.
static std::string instantiate(Sema &Semantics, FunctionTemplateDecl &Generic,
                               FunctionTemplateDecl &Kernel,
                               ArrayRef<FunctionTemplateDecl *> All) {
  std::vector<Attempt> Attempts;
  for (const Guess Next : AllGuesses)
    if (Attempts.empty() || Attempts.back().HasErrors)
      if (std::optional<Attempt> Made =
              attempt(Semantics, Generic, {Semantics, Kernel, Next}, All))
        Attempts.push_back(std::move(*Made));
  auto Best = llvm::find_if(
      Attempts, [](const Attempt &Each) { return !Each.HasErrors; });
  if (Best == Attempts.end() && &Generic != &Kernel)
    Best = llvm::find_if(Attempts, [](const Attempt &Each) {
      return hasCode(Each.Instance) && llvm::all_of(Each.Kernels, hasCode);
    });
  // The compiler never sees the others, so they need not be valid.
  for (auto Each = Attempts.begin(); Each != Attempts.end(); ++Each)
    if (Each != Best) {
      Each->Instance->setBody(nullptr);
      for (FunctionDecl *Made : Each->Kernels)
        Made->setBody(nullptr);
    }
  std::string Name;
  llvm::raw_string_ostream Out(Name);
  PrintingPolicy Policy = Semantics.getPrintingPolicy();
  Policy.SuppressScope = true;
  if (Best != Attempts.end())
    Best->Instance->getNameForDiagnostic(Out, Policy, /*Qualified=*/false);
  return Name;
}

std::vector<GuessedInstance> instantiateByGuess(Sema &Semantics,
                                                ArrayRef<std::string> Names) {
  Templates Found;
  Found.TraverseAST(Semantics.getASTContext());
  std::map<const FunctionTemplateDecl *, std::string> Tried;
  std::vector<GuessedInstance> Made;
  for (FunctionTemplateDecl *Kernel : Found.All) {
    if (!Kernel->getTemplatedDecl()->hasAttr<CUDAGlobalAttr>() ||
        !llvm::is_contained(Names, Kernel->getNameAsString()))
      continue;
    auto IsInstantiated = [&] {
      return llvm::any_of(Kernel->specializations(), hasCode);
    };
    GuessedInstance Guessed{Kernel->getTemplatedDecl()->getBeginLoc()};
    const std::vector<FunctionTemplateDecl *> Launchers =
        Found.outermostAround(Kernel);
    for (FunctionTemplateDecl *Launcher :
         ArrayRef(Launchers).take_front(MaxLaunchersTried)) {
      if (!Tried.contains(Launcher))
        Tried[Launcher] = instantiate(Semantics, *Launcher, *Kernel, Found.All);
      if (Guessed.Instance.empty() && IsInstantiated())
        Guessed.Instance = Tried[Launcher];
    }
    if (!IsInstantiated()) {
      Guessed.Instance = instantiate(Semantics, *Kernel, *Kernel, Found.All);
      Guessed.SkipsCallers = isNamedAgain(*Kernel, Semantics);
    }
    if (!Guessed.Instance.empty())
      Made.push_back(std::move(Guessed));
  }
  return Made;
}

} // namespace cudatidy
