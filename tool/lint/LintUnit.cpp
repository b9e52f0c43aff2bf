#include "analysis/judge/Stakes.h"
#include "checks/CheckInfo.h"
#include "checks/CudaCheck.h"
#include "clang-tidy/ClangTidyModule.h"
#include "tool/lint/FunctionCoverage.h"
#include "tool/lint/Guessing.h"
#include "tool/lint/Ptxas.h"
#include "tool/lint/Suppressions.h"
#include "tool/lint/Switches.h"
#include "tool/lint/UnitResult.h"
#include "tool/project/Config.h"
#include "tool/project/TidyHost.h"
#include "clang/AST/Attr.h"
#include "clang/ASTMatchers/ASTMatchFinder.h"
#include "llvm/Support/FormatVariadic.h"
#include <set>

using namespace clang;

namespace cudatidy {

void runChecks(TidyHost &Host, ASTContext &Context) {
  ast_matchers::MatchFinder Finder;
  auto Checks = checkFactories().createChecksForLanguage(&Host.context());
  for (const auto &Check : Checks)
    Check->registerMatchers(&Finder);
  // A CudaCheck matches the unit alone, so there is no need to walk it.
  Finder.match(*Context.getTranslationUnitDecl(), Context);
}

static Edit toEdit(const tooling::Replacement &Change, Locator &Places) {
  Place Begin = Places.at(Change.getFilePath(), Change.getOffset());
  Place End =
      Places.at(Change.getFilePath(), Change.getOffset() + Change.getLength());
  return {
      Begin.File,
      Begin.Offset,
      End.Offset - Begin.Offset,
      Change.getReplacementText().str(),
      {Begin.Line, Begin.characterColumn(), End.Line, End.characterColumn()}};
}

static Finding toFinding(const tidy::ClangTidyError &Warning, Locator &Places) {
  auto ToRemark = [&](const tooling::DiagnosticMessage &Message) {
    return Remark{Places.at(Message.FilePath, Message.FileOffset),
                  Message.Message};
  };
  Finding Found{.Check = Warning.DiagnosticName,
                .Message = ToRemark(Warning.Message)};
  for (const tooling::DiagnosticMessage &Note : Warning.Notes)
    Found.Notes.push_back(ToRemark(Note));
  if (const auto *Fix = tooling::selectFirstFix(Warning))
    for (const auto &InFile : *Fix)
      for (const tooling::Replacement &Change : InFile.getValue())
        Found.Fix.push_back(toEdit(Change, Places));
  llvm::sort(Found.Fix);
  return Found;
}

static bool isBorrowed(StringRef File, const ParsedUnit &Parsed) {
  return llvm::any_of(Parsed.borrowedFolders(),
                      [&](StringRef Folder) { return isWithin(File, Folder); });
}

/// Adds the files that \p Parsed has read, and the headers that it lacks.
static void addFiles(UnitResult &Result, ParsedUnit &Parsed) {
  const SourceManager &Sources = Parsed.context().getSourceManager();
  for (const FileID Each : Parsed.userFiles()) {
    const StringRef Name = Sources.getSLocEntry(Each).getFile().getName();
    if (const std::string File = realPath(Name);
        Each == Sources.getMainFileID() || !isBorrowed(File, Parsed))
      Result.OwnFiles[File] = Parsed.files().inputs().at(Name.str());
  }
  for (const std::string &Header : Parsed.missingHeaders())
    if (!llvm::is_contained(Result.MissingHeaders, Header))
      Result.MissingHeaders.push_back(Header);
}

static void addLack(UnitResult &Result, Lack Missed, std::string Cause) {
  Result.Lacks.push_back(std::move(Missed));
  Result.Causes.push_back(std::move(Cause));
}

static void addOtherLack(UnitResult &Result, const std::string &Cause) {
  addLack(Result, {LackKind::Other, Cause}, Cause);
}

static void addLostKernels(UnitResult &Result, ArrayRef<KernelStatus> Kernels) {
  for (const KernelStatus &Kernel : Kernels)
    if (Kernel.isLost())
      addLack(Result, {LackKind::Kernel, Kernel.Name},
              "kernel '" + Kernel.Name + "': " + Kernel.Cause);
}

static void addCauses(UnitResult &Result, ParsedUnit &Parsed, Locator &Places) {
  constexpr size_t MaxNamed = 4;
  if (ArrayRef<std::string> Missing = Result.MissingHeaders; !Missing.empty()) {
    Result.Causes.push_back("cannot find '" +
                            llvm::join(Missing.take_front(MaxNamed), "', '") +
                            "'");
    if (Missing.size() > MaxNamed)
      Result.Causes.back() +=
          llvm::formatv(" and {0} more", Missing.size() - MaxNamed);
  }
  if (size_t Count = Parsed.errors().size()) {
    Result.Causes.push_back(describe(Parsed.errors().front(), Parsed, Places));
    if (Count > 1)
      Result.Causes.back() += llvm::formatv(" (first of {0} errors)", Count);
  }
  for (const std::string &Header : Result.MissingHeaders)
    Result.Lacks.push_back({LackKind::Header, Header});
  if (!Parsed.errors().empty())
    Result.Lacks.push_back({LackKind::Errors});
  addLostKernels(Result, Result.Kernels);
  for (const SystemKernel &Used : Parsed.systemKernels())
    if (!Used.IsLauncher)
      addLack(Result, {LackKind::Kernel, Used.Name},
              "kernel '" + Used.Name + "': it is in the system header '" +
                  displayPath(Used.File) + "'; give its folder with -I");
  for (const std::string &Cause : Parsed.shortfalls())
    addOtherLack(Result, Cause);
}

/// Gives \p Facts the launches that only \p OnHost has, and returns those of
/// other units' kernels.
static LaunchSummaries addHostPass(UnitResult &Result, Analysis &Facts,
                                   ParsedUnit &OnHost, const Unit &Source) {
  TidyHost Host(Source.Config);
  SharedAnalysis Shared(Host.context());
  Shared.Linked = Facts.tracing().Whole.links();
  Analysis &HostFacts = Shared.get(OnHost.context());
  Locator Places(OnHost);
  const FunctionCoverage Functions(OnHost, Places, Shared.judge());
  // Device code is not this pass's business.
  const auto New = llvm::find_if(OnHost.errors(), [&](const ParseError &Each) {
    return !llvm::is_contained(Result.Errors, Each.Message) &&
           !kernelAt(Functions.kernels(), Places.at(Each.Places.front()));
  });
  if (New != OnHost.errors().end()) {
    addLack(Result, {LackKind::Errors},
            "in the host pass: " + describe(*New, OnHost, Places));
    for (const std::string &Name : Functions.brokenLaunchers())
      Result.Lacks.push_back({LackKind::Launcher, Name});
  }

  // Where the passes agree on the program, they do on each function.
  for (const View Of : {View::Program, View::Local}) {
    LaunchSummaries Others = exportOwnLaunches(HostFacts, Of);
    const LaunchSummaries Seen = exportOwnLaunches(Facts, Of);
    llvm::erase_if(Others, [&](const LaunchSummary &Each) {
      return llvm::is_contained(Seen, Each);
    });
    if (llvm::Error Failure = importLaunches(Facts, Others, Of))
      addOtherLack(Result, "cannot read the launches of the host pass: " +
                               toString(std::move(Failure)));
    if (Others.empty() && Shared.Linked.Closed.empty())
      break;
  }
  return exportLaunches(HostFacts);
}

using SitesByFinding = std::map<std::pair<std::string, Place>, std::set<Site>>;

static SitesByFinding sitesOf(ArrayRef<CoveredSite> Covered, Locator &Places,
                              const SourceManager &Sources) {
  SitesByFinding Found;
  auto At = [&](SourceLocation Place) {
    return Places.at(Place.isValid() ? Sources.getFileLoc(Place) : Place);
  };
  for (const CoveredSite &Each : Covered) {
    std::string Code;
    for (const SourceLocation Step : Each.Places)
      Code += codeOf(At(Step).LineText) + "\n";
    Found[{Each.Check, At(Each.Finding)}].insert(
        {At(Each.Places.back()), digest(Code)});
  }
  return Found;
}

using AnnotationsByFinding =
    std::map<std::pair<std::string, Place>, std::vector<const Annotation *>>;

/// Findings at one place come sorted by their message, and so do these.
static void annotate(Finding &Found, AnnotationsByFinding &All,
                     Locator &Places) {
  std::vector<const Annotation *> &Here =
      All[{Found.Check, Found.Message.Where}];
  if (Here.empty())
    return;
  const Annotation &About = *Here.front();
  Here.erase(Here.begin());
  Found.IsFromOutside = About.IsFromOutside;
  Found.SpeedPercent = About.SpeedPercent;
  for (const EntryNeeds &Each : About.Preconditions)
    Found.Preconditions.push_back(
        {Each.Entry.Name, Places.at(Each.Entry.Location), Each.Needs});
  const std::set<Alternatives> Distinct(About.Settlers.begin(),
                                        About.Settlers.end());
  Found.Settlers.assign(Distinct.begin(), Distinct.end());
}

static std::vector<LargestBlock> largestBlocks(Analysis &Facts) {
  std::map<std::string, unsigned> Largest;
  for (const FunctionDecl *Kernel : Facts.kernels()) {
    int64_t Limit = Facts.target().MaxBlockThreads;
    if (const auto *Bounds = Kernel->getAttr<CUDALaunchBoundsAttr>())
      if (const auto Threads =
              Bounds->getMaxThreads()->getIntegerConstantExpr(Facts.context()))
        Limit = std::min(Limit, Threads->getExtValue());
    int64_t Threads = Facts.launches(*Kernel).empty() ? Limit : 0;
    for (const Launch *Start : Facts.launches(*Kernel))
      Threads = std::max(
          Threads,
          (Start->Block[0] * Start->Block[1] * Start->Block[2]).highest());
    unsigned &Known = Largest[Kernel->getNameAsString()];
    Known = std::max<unsigned>(Known, std::min(Threads, Limit));
  }
  std::vector<LargestBlock> List;
  List.reserve(Largest.size());
  for (const auto &[Name, Threads] : Largest)
    List.push_back({Name, Threads});
  return List;
}

UnitResult
lintUnit(const Unit &Source, ParsedUnit &Parsed, ParsedUnit *OnHost,
         const Links &Linked,
         llvm::function_ref<llvm::Expected<CompiledUnit>()> Compile) {
  Locator Places(Parsed);
  for (const ParseError &Failure : Parsed.errors())
    if (Failure.IsFatal)
      return UnitResult::skipped(describe(Failure, Parsed, Places));

  UnitResult Result;
  addFiles(Result, Parsed);
  if (OnHost)
    addFiles(Result, *OnHost);
  for (const std::string &File : Source.Flags.UnreadFiles)
    addOtherLack(Result,
                 "cannot read the options file '" + displayPath(File) + "'");
  for (const ParseError &Failure : Parsed.errors())
    Result.Errors.push_back(Failure.Message);
  llvm::sort(Result.Errors);

  ASTContext &Context = Parsed.context();
  TidyHost Host(Source.Config);
  Host.begin(Context, Source.File);
  std::shared_ptr<SharedAnalysis> Shared = SharedAnalysis::of(Host.context());
  Shared->Linked = Linked;
  Shared->DriverGroups = true;
  Analysis &Facts = Shared->get(Context);
  if (!Source.Guessed.empty())
    Facts.judgeSomeInstantiations();
  if (OnHost)
    Result.Launches = addHostPass(Result, Facts, *OnHost, Source);
  if (Compile && wantsPtxas(Source) && !Facts.kernels().empty())
    if (llvm::Error Failure = Compile().moveInto(Shared->Compiled))
      addOtherLack(Result, "cannot compile it for --ptxas: " +
                               toString(std::move(Failure)));
  runChecks(Host, Context);
  if (!OnHost)
    Result.Launches = exportLaunches(Facts);

  Result.IsLinked = Linked != Links();
  Result.Offered = interfaceOf(Shared->judge());
  FunctionCoverage Functions(Parsed, Places, Shared->judge());
  Result.Kernels = Functions.kernels();
  llvm::erase_if(Result.Kernels, [&](const KernelStatus &Kernel) {
    return !Kernel.Launched && !Result.OwnFiles.contains(Kernel.Where.File);
  });
  Result.SharedCode = Functions.sharedCode();
  Result.Switches = findSwitches(Parsed, Places, Result.Kernels);
  Result.Linkable = linkableKernels(Facts);
  addCauses(Result, Parsed, Places);
  addLostKernels(Result, Functions.foreignGaps());
  for (const std::string &Name : Functions.brokenLaunchers())
    Result.Lacks.push_back({LackKind::Launcher, Name});
  Result.Suppressions =
      findSuppressions(Parsed, Places, Source.Config.Enabled, Shared->Silenced);

  Host.consumer().EndSourceFile();
  SitesByFinding Sites =
      sitesOf(Shared->Covered, Places, Context.getSourceManager());
  AnnotationsByFinding Annotations;
  for (const Annotation &Each : Shared->Annotations)
    Annotations[{Each.Check, Places.at(Each.Finding)}].push_back(&Each);
  for (const tidy::ClangTidyError &Warning : Host.take()) {
    Finding Found = toFinding(Warning, Places);
    const Place &Where = Found.Message.Where;
    Found.Function = Functions.functionAt(Where);
    llvm::append_range(Found.Sites, Sites[{Found.Check, Where}]);
    annotate(Found, Annotations, Places);
    // What Clang dropped from a broken kernel may be the very guard it needs.
    const KernelStatus *Kernel = kernelAt(Result.Kernels, Where);
    // Of someone else's code, only what this project's launches break matters.
    const bool IsOthers =
        !Result.OwnFiles.contains(Where.File) &&
        isBorrowed(Where.File, Parsed) &&
        (!Kernel || checkNamed(Found.Check).Kind == CheckKind::Optimisation);
    if (!llvm::is_contained(checkNames(), Found.Check))
      addOtherLack(Result, Found.Message.Text);
    else if ((!Kernel || Kernel->Covered != Coverage::Skipped) && !IsOthers)
      Result.Findings.push_back(std::move(Found));
  }
  if (!Source.Guessed.empty())
    describeGuesses(Result, Source, Parsed, Places);
  Result.IsFiltered = Host.context().getStats().ErrorsIgnoredNonUserCode > 0;
  llvm::sort(Result.Lacks);
  if (llvm::any_of(Result.Findings,
                   [](const Finding &Found) { return !Found.Fix.empty(); }))
    Result.LargestBlocks = largestBlocks(Facts);
  if (!Result.Causes.empty())
    Result.Covered = Coverage::Partial;
  return Result;
}

} // namespace cudatidy
