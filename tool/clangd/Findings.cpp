#include "tool/clangd/Findings.h"

#include "analysis/judge/Stakes.h"
#include "checks/CudaCheck.h"
#include "tool/project/Config.h"
#include "tool/project/NameIndex.h"
#include "tool/project/TidyHost.h"
#include "tool/support/Files.h"
#include "clang/AST/ASTContext.h"
#include "clang/Basic/SourceManager.h"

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
  SourceLocation at(const Place &Where) { return at(Where.File, Where.Offset); }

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
  if (Found.Fix.empty() || llvm::any_of(Found.Fix, [&](const Edit &Change) {
        return Change.File != File;
      }))
    return;
  DiagnosticBuilder Offer =
      Tidy.diag(Found.Check, Places.at(File, Found.Fix.front().Offset),
                "apply the fix of %0", DiagnosticIDs::Note);
  Offer << Found.Check;
  for (const Edit &Change : Found.Fix)
    Offer << FixItHint::CreateReplacement(
        CharSourceRange::getCharRange(
            Places.at(File, Change.Offset),
            Places.at(File, Change.Offset + Change.Length)),
        Change.Text);
}

} // namespace

std::vector<Finding> findInParse(StringRef File, const CheckConfig &Config,
                                 ASTContext &Context, const ParseWatch &Parse,
                                 std::string &Linkable) {
  TidyHost Host(Config);
  Host.begin(Context, File);
  const std::shared_ptr<SharedAnalysis> Shared =
      SharedAnalysis::of(Host.context());
  Shared->get(Context);
  runChecks(Host, Context);
  const Interface Offered = interfaceOf(Shared->judge());
  for (const LinkedName &Each :
       llvm::concat<const LinkedName>(Offered.Entries, Offered.Wanted))
    if (Each.Header.empty() || isTestOf(Each.User, Each.Header))
      Linkable += Each.Symbol + " ";
  Host.consumer().EndSourceFile();

  Locations Places(Context.getSourceManager(), File);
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
    auto IsHere = [&](const Remark &Said) { return Said.Where.File == File; };
    if (!(IsHere(Found.Message) || llvm::any_of(Found.Notes, IsHere)) ||
        !Show(Found.Message, DiagnosticIDs::Warning))
      continue;
    for (const Remark &Note : Found.Notes)
      Show(Note, DiagnosticIDs::Note);
    offerFix(Found, File, Places, Tidy);
  }
}

} // namespace cudatidy
