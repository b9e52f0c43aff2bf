#include "checks/CudaCheck.h"
#include "clang-tidy/ClangTidyModule.h"
#include "tool/lint/FunctionCoverage.h"
#include "tool/lint/UnitResult.h"
#include "tool/project/Config.h"
#include "tool/project/TidyHost.h"
#include "clang/AST/Attr.h"
#include "clang/ASTMatchers/ASTMatchFinder.h"
#include "llvm/Support/FormatVariadic.h"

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

static std::map<std::string, std::string> ownFiles(ParsedUnit &Parsed,
                                                   Locator &Places) {
  std::map<std::string, std::string> Own;
  const SourceManager &Sources = Parsed.context().getSourceManager();
  for (unsigned I = 0; I < Sources.local_sloc_entry_size(); ++I) {
    const SrcMgr::SLocEntry &Entry = Sources.getLocalSLocEntry(I);
    if (!Entry.isFile() ||
        SrcMgr::isSystem(Entry.getFile().getFileCharacteristic()))
      continue;
    auto Read = Parsed.files().inputs().find(Entry.getFile().getName().str());
    if (Read != Parsed.files().inputs().end() && !Read->second.empty())
      Own[Places.fileOf(Read->first)] = Read->second;
  }
  return Own;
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
  for (const KernelStatus &Kernel : Result.Kernels)
    if (Kernel.isLost())
      Result.Causes.push_back("kernel '" + Kernel.Name + "': " + Kernel.Cause);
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

UnitResult lintUnit(const Unit &Source, ParsedUnit &Parsed,
                    const ForeignLaunches &Foreign) {
  Locator Places(Parsed);
  for (const ParseError &Failure : Parsed.errors())
    if (Failure.IsFatal)
      return UnitResult::skipped(describe(Failure, Parsed, Places));

  UnitResult Result;
  Result.OwnFiles = ownFiles(Parsed, Places);
  Result.MissingHeaders = Parsed.missingHeaders();
  for (const ParseError &Failure : Parsed.errors())
    Result.Errors.push_back(Failure.Message);
  llvm::sort(Result.Errors);

  ASTContext &Context = Parsed.context();
  TidyHost Host(Source.Config);
  Host.begin(Context, Source.File);
  std::shared_ptr<SharedAnalysis> Shared = SharedAnalysis::of(Host.context());
  Shared->ForeignLaunches = Foreign;
  runChecks(Host, Context);

  Analysis &Facts = Shared->get(Context);
  FunctionCoverage Functions(Parsed, Places, Shared->judge());
  Result.Kernels = Functions.kernels();
  Result.SharedCode = Functions.sharedCode();
  Result.Launches = exportLaunches(Facts);
  Result.Linkable = linkableKernels(Facts);
  addCauses(Result, Parsed, Places);
  llvm::append_range(Result.Causes, Functions.foreignGaps());

  Host.consumer().EndSourceFile();
  for (const tidy::ClangTidyError &Warning : Host.take()) {
    Finding Found = toFinding(Warning, Places);
    Found.Function = Functions.functionAt(Found.Message.Where);
    // What Clang dropped from a broken kernel may be the very guard it needs.
    const KernelStatus *Kernel = kernelAt(Result.Kernels, Found.Message.Where);
    if (!llvm::is_contained(checkNames(), Found.Check))
      Result.Causes.push_back(Found.Message.Text);
    else if (!Kernel || Kernel->Covered != Coverage::Skipped)
      Result.Findings.push_back(std::move(Found));
  }
  if (llvm::any_of(Result.Findings,
                   [](const Finding &Found) { return !Found.Fix.empty(); }))
    Result.LargestBlocks = largestBlocks(Facts);
  if (!Result.Causes.empty())
    Result.Covered = Coverage::Partial;
  return Result;
}

} // namespace cudatidy
