#include "tool/clangd/Findings.h"

#include "analysis/judge/Stakes.h"
#include "analysis/syntax/Syntax.h"
#include "checks/CudaCheck.h"
#include "tool/clangd/WorkspaceFix.h"
#include "tool/project/Config.h"
#include "tool/project/FileKind.h"
#include "tool/project/NameIndex.h"
#include "tool/project/TidyHost.h"
#include "tool/support/Files.h"
#include "clang/AST/ASTContext.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Sema/Sema.h"

using namespace clang;

namespace cudatidy {
namespace {

/// Finds real paths in a parse.
class Locations {
public:
  Locations(SourceManager &Sources, StringRef MainFile) : Sources(Sources) {
    Files[MainFile] = Sources.getMainFileID();
  }

  /// Invalid if there is no such place, as in a header that has changed.
  SourceLocation at(StringRef File, unsigned Offset) {
    auto [Known, IsNew] = Files.try_emplace(File);
    // Searching the preamble for a header would load all of its locations.
    if (IsNew)
      if (auto Header = Sources.getFileManager().getOptionalFileRef(File))
        Known->second = Sources.createFileID(*Header, {}, SrcMgr::C_User);
    if (Known->second.isInvalid() ||
        Offset > Sources.getFileIDSize(Known->second))
      return {};
    return Sources.getComposedLoc(Known->second, Offset);
  }

  /// Another file is read here as saved, and in the background as it is edited.
  /// A line is then nearer to the truth than an offset.
  SourceLocation at(const Place &Where) {
    if (Where.Line == 0 || Files.lookup(Where.File) == Sources.getMainFileID())
      return at(Where.File, Where.Offset);
    const SourceLocation Start = at(Where.File, 0);
    return Start.isValid() ? Sources.translateLineCol(Sources.getFileID(Start),
                                                      Where.Line, Where.Column)
                           : Start;
  }

private:
  SourceManager &Sources;
  llvm::StringMap<FileID> Files;
};

Finding withOffsets(const tidy::ClangTidyError &Warning) {
  auto ToRemark = [](const tooling::DiagnosticMessage &Said) {
    return Remark{{realPath(Said.FilePath), Said.FileOffset}, Said.Message};
  };
  Finding Found{.Check = Warning.DiagnosticName,
                .Message = ToRemark(Warning.Message)};
  llvm::transform(Warning.Notes, std::back_inserter(Found.Notes), ToRemark);
  if (const auto *Fix = tooling::selectFirstFix(Warning))
    for (const auto &InFile : *Fix)
      for (const tooling::Replacement &Change : InFile.getValue())
        Found.Fix.push_back({realPath(Change.getFilePath()), Change.getOffset(),
                             Change.getLength(),
                             Change.getReplacementText().str()});
  return Found;
}

/// clangd makes a note with edits a quick fix, and its text the title. On the
/// finding itself, the edits would widen what is underlined.
void offerFix(const Finding &Found, StringRef File, Locations &Places,
              tidy::ClangTidyContext &Tidy) {
  if (Found.Fix.empty())
    return;
  const SourceLocation Anchor = Places.at(*anchorOf(Found, File));
  DiagnosticBuilder Offer =
      Tidy.diag(Found.Check, Anchor, "%0", DiagnosticIDs::Note);
  Offer << titleOfFix(Found, File);
  if (editsOtherFiles(Found, File)) {
    Offer << FixItHint::CreateInsertion(Anchor, "");
    return;
  }
  for (const Edit &Change : Found.Fix)
    Offer << FixItHint::CreateReplacement(
        CharSourceRange::getCharRange(
            Places.at(File, Change.Offset),
            Places.at(File, Change.Offset + Change.Length)),
        Change.Text);
}

std::vector<Finding> takeFindings(TidyHost &Host, StringRef File,
                                  const ParseWatch &Parse) {
  Host.consumer().EndSourceFile();
  Locations Places(Parse.sema().getSourceManager(), File);
  std::vector<Finding> Found;
  for (const tidy::ClangTidyError &Warning : Host.take()) {
    Finding Each = withOffsets(Warning);
    const Place &Where = Each.Message.Where;
    if (llvm::is_contained(checkNames(), Each.Check) &&
        !(Where.File == File && Parse.isInBrokenFunction(Places.at(Where))))
      Found.push_back(std::move(Each));
  }
  return Found;
}

std::string linkableNames(Judge &Verdicts) {
  Analysis &Unit = Verdicts.unit();
  std::vector<std::string> Names = linkableKernels(Unit);
  for (const FunctionDecl *Kernel : Unit.foreignKernels())
    Names.push_back(mangledName(*Kernel));
  const Interface Offered = interfaceOf(Verdicts);
  for (const LinkedName &Each :
       llvm::concat<const LinkedName>(Offered.Entries, Offered.Wanted))
    if (Each.Header.empty() || isTestOf(Each.User, Each.Header))
      Names.push_back("call " + Each.Symbol);
  return llvm::join(Names, " ");
}

} // namespace

ParseFindings findInParse(StringRef File, const CheckConfig &Config,
                          const ParseWatch &Parse) {
  ASTContext &Context = Parse.sema().getASTContext();
  TidyHost Host(Config);
  Host.begin(Context, File);
  const std::shared_ptr<SharedAnalysis> Shared =
      SharedAnalysis::of(Host.context());
  Analysis &Unit = Shared->get(Context);
  runChecks(Host, Context);

  ParseFindings Found{.Linkable = linkableNames(Shared->judge())};
  if (isHeader(File))
    Found.Linkable += File;
  for (const FunctionDecl *Kernel : Unit.kernels())
    if (const auto *Verdicts = Shared->judge().knownRemainders(*Kernel);
        Verdicts && Verdicts->WereCostly)
      Found.SlowKernels.insert(scopedName(*Kernel));
  Found.Findings = takeFindings(Host, File, Parse);
  for (Finding &Each : Found.Findings) {
    // Only the background sees the other users of such a file.
    if (anchorOf(Each, File) && editsOtherFiles(Each, File))
      Found.Linkable += " " + titleOfFix(Each, File);
    if (editsOtherFiles(Each, File))
      Each.Fix.clear();
  }
  return Found;
}

std::vector<Finding> findInFocus(StringRef File, const CheckConfig &Config,
                                 const ParseWatch &Parse,
                                 const KernelFocus &Focus, const Links &Told) {
  ASTContext &Context = Parse.sema().getASTContext();
  TidyHost Host(Config);
  Host.begin(Context, File);
  const std::shared_ptr<SharedAnalysis> Shared =
      SharedAnalysis::of(Host.context());
  Shared->Linked = Told;
  Analysis &Unit = Focus.confine(*Shared);
  runChecks(Host, Context);
  std::vector<Finding> Found = takeFindings(Host, File, Parse);
  auto LeavesRemainder = [&](const FunctionDecl *Kernel) {
    const RemainderVerdicts *Verdicts =
        Shared->judge().knownRemainders(*Kernel);
    return Verdicts && !Verdicts->Refuted.empty();
  };
  // Another launch may take it.
  if (llvm::any_of(Unit.kernels(), LeavesRemainder) &&
      Focus.revealOtherLaunches())
    return findInFocus(File, Config, Parse, Focus, Told);
  for (Finding &Each : Found)
    Each.Fix.clear();
  return Found;
}

void showFindings(ArrayRef<Finding> Findings, StringRef File,
                  SourceManager &Sources, tidy::ClangTidyContext &Tidy) {
  Locations Places(Sources, File);
  for (const Finding &Found : Findings) {
    auto Show = [&](const Remark &Said, DiagnosticIDs::Level Level) {
      SourceLocation Where = Places.at(Said.Where);
      if (Where.isValid())
        Tidy.diag(Found.Check, Where, "%0", Level) << Said.Text;
      return Where.isValid();
    };
    // clangd shows a header's finding at its first note in the open file.
    if (!anchorOf(Found, File) || !Show(Found.Message, DiagnosticIDs::Warning))
      continue;
    for (const Remark &Note : Found.Notes)
      Show(Note, DiagnosticIDs::Note);
    offerFix(Found, File, Places, Tidy);
  }
}

} // namespace cudatidy
