#include "checks/CudaCheck.h"

#include "analysis/syntax/Syntax.h"
#include "checks/NoteChain.h"
#include "fixits/edit/Layout.h"
#include "clang/ASTMatchers/ASTMatchFinder.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/YAMLParser.h"
#include <map>
#include <mutex>

using namespace clang;

namespace cudatidy {

std::shared_ptr<SharedAnalysis>
SharedAnalysis::of(tidy::ClangTidyContext &Context) {
  // clang-tidy gives the checks of a module no common owner but the context.
  static std::mutex Lock;
  static std::map<const void *, std::weak_ptr<SharedAnalysis>> ByContext;
  std::scoped_lock Held(Lock);
  std::erase_if(ByContext,
                [](const auto &Entry) { return Entry.second.expired(); });
  std::weak_ptr<SharedAnalysis> &Slot = ByContext[&Context];
  std::shared_ptr<SharedAnalysis> Shared = Slot.lock();
  if (!Shared)
    Slot = Shared = std::make_shared<SharedAnalysis>(Context);
  return Shared;
}

llvm::Error checkSharedOption(StringRef Name, StringRef Value) {
  if (Name == AlignedSourcesOption)
    return AlignedSources::parse(Value).takeError();
  if (Name == AssumeOption)
    return Assumptions::parse(Value).takeError();
  return Name == TensorTypesOption ? TensorTypes::parse(Value).takeError()
                                   : llvm::Error::success();
}

template <typename Parsed>
static Parsed readSharedOption(StringRef Name,
                               tidy::ClangTidyContext &Context) {
  llvm::Expected<Parsed> Read =
      Parsed::parse(Context.getOptions().CheckOptions.lookup(Name).Value);
  if (Read)
    return std::move(*Read);
  Context.configurationDiag("invalid value for option '%0': %1")
      << Name << llvm::toString(Read.takeError());
  return llvm::cantFail(Parsed::parse(""));
}

/// The check that owns the option complains of a bad value.
static bool judgesAllInstantiations(tidy::ClangTidyContext &Context) {
  const auto &Options = Context.getOptions().CheckOptions;
  auto Found = Options.find("cuda-misaligned-access.AllInstantiations");
  if (Found == Options.end())
    return false;
  const StringRef Text = Found->second.Value;
  int64_t Number = 0;
  return llvm::yaml::parseBool(Text).value_or(!Text.getAsInteger(10, Number) &&
                                              Number != 0);
}

/// The driver defines this macro if all architectures of the build have 32-byte
/// accesses. That of this one parse would not tell.
static Target targetOf(ASTContext &Unit, tidy::ClangTidyContext &Context) {
  const bool IsWide =
      Unit.Idents.get("__cuda_tidy_from_sm_100").hadMacroDefinition();
  Target Arch{.MaxGlobalBytes = IsWide ? 32U : 16U};
  if (unsigned GiB = 0; llvm::to_integer(
          Context.getOptions()
              .CheckOptions.lookup("cuda-index-overflow.LargestAllocationGiB")
              .Value,
          GiB, 10))
    Arch.LargestAllocation = int64_t{GiB} << 30;
  return Arch;
}

Analysis &SharedAnalysis::get(ASTContext &Unit) {
  if (Current && &Current->context() == &Unit)
    return *Current;
  Current = std::make_unique<Analysis>(
      Unit, readSharedOption<AlignedSources>(AlignedSourcesOption, Context),
      targetOf(Unit, Context),
      Program(readSharedOption<Assumptions>(AssumeOption, Context),
              readSharedOption<TensorTypes>(TensorTypesOption, Context),
              Linked));
  if (judgesAllInstantiations(Context))
    Current->judgeAllInstantiations();
  Verdicts.emplace(*Current, View::Program);
  LocalVerdicts.emplace(*Current, View::Local);
  for (const LaunchSummaries &Exported : Linked.Launches)
    if (llvm::Error Failure = importLaunches(*Current, Exported))
      Context.configurationDiag("cannot read another file's launches: %0")
          << llvm::toString(std::move(Failure));
  return *Current;
}

CudaCheck::CudaCheck(StringRef Name, tidy::ClangTidyContext *Context)
    : ClangTidyCheck(Name, Context), Shared(SharedAnalysis::of(*Context)) {}

void CudaCheck::registerMatchers(ast_matchers::MatchFinder *Finder) {
  Finder->addMatcher(ast_matchers::translationUnitDecl(), this);
}

void CudaCheck::check(const ast_matchers::MatchFinder::MatchResult &Result) {
  CheckedSources = Result.SourceManager;
  checkUnit(Shared->get(*Result.Context));
}

bool CudaCheck::isSilenced(SourceLocation Place) {
  const DiagnosticStorage NoArguments{};
  // clang-tidy names a malformed comment once there is a finding in its file.
  SmallVector<tooling::Diagnostic, 1> Malformed;
  if (Place.isInvalid() ||
      !Comments.shouldSuppress(
          DiagnosticsEngine::Warning,
          {&CheckedSources->getDiagnostics(), Place, 0, NoArguments, ""},
          getID(), Malformed, /*AllowIO=*/true, /*EnableNoLintBlocks=*/true))
    return false;
  Shared->Silenced.push_back(Place);
  return true;
}

bool CudaCheck::isHeadSilenced(const FunctionDecl &Kernel) {
  const FunctionDecl &Written = *patternOf(Kernel);
  return isSilenced(Written.getOuterLocStart()) ||
         isSilenced(Written.getInnerLocStart()) ||
         isSilenced(Written.getLocation()) ||
         (Written.hasBody() && isSilenced(Written.getBody()->getBeginLoc()));
}

/// cpplint's comment for the next line, which is common on launches, begins
/// like one that silences every check.
static bool hasOnlyCpplintComment(SourceLocation Place,
                                  const SourceManager &Sources) {
  const auto [File, Offset] = Sources.getDecomposedExpansionLoc(Place);
  const StringRef Text = Sources.getBufferData(File);
  const size_t Begin = Text.rfind('\n', Text.rfind('\n', Offset)) + 1;
  const StringRef TwoLines = Text.slice(Begin, Text.find('\n', Offset));
  return TwoLines.count("NOLINT") == 1 && TwoLines.contains("NOLINT_NEXT_LINE");
}

bool CudaCheck::isSilenced(const Launch &Start) {
  auto Speaks = [&](SourceLocation Place) {
    return Place.isValid() && !hasOnlyCpplintComment(Place, *CheckedSources) &&
           isSilenced(Place);
  };
  return Speaks(Start.Location) ||
         (Start.Expression && (Speaks(Start.Expression->getBeginLoc()) ||
                               Speaks(Start.Expression->getEndLoc())));
}

bool CudaCheck::isSilenced(const FunctionDecl &Kernel) {
  if (isHeadSilenced(Kernel))
    return true;
  const size_t Known = Shared->Silenced.size();
  const ArrayRef<const Launch *> All =
      judge().unit().launches(Kernel, View::Program);
  if (!All.empty() && llvm::all_of(All, [&](const Launch *Start) {
        return isSilenced(*Start);
      }))
    return true;
  Shared->Silenced.resize(Known);
  return false;
}

bool CudaCheck::isLaunchSilenced(const Occurrence &Where) {
  return isHeadSilenced(*Where.Kernel->Function) ||
         (Where.Start && isSilenced(*Where.Start)) ||
         (placeOfFault(Where) != useOf(Where) &&
          isSilenced(placeOfFault(Where)));
}

bool CudaCheck::isAccessSilenced(const Occurrence &Where) {
  return isSilenced(useOf(Where)) ||
         isSilenced(Where.Made->Expression->getBeginLoc());
}

void CudaCheck::cover(SourceLocation Place, const Occurrence &Site) {
  CoveredSite &Added = Shared->Covered.emplace_back(getID().str(), Place);
  Added.Places.push_back(useOf(Site));
  if (!Site.Start)
    return;
  Added.Places.push_back(Site.Start->Location);
  for (const Expr *Call : llvm::reverse(Site.Start->Calls))
    Added.Places.push_back(Call->getBeginLoc());
}

std::vector<FixItHint> CudaCheck::hintsOf(llvm::Expected<Edits> &Fix) const {
  if (Fix)
    Fix = layOut(*Fix, *CheckedSources);
  std::vector<FixItHint> Hints;
  if (Fix)
    for (const SourceEdit &Change : *Fix)
      Hints.push_back(FixItHint::CreateReplacement(
          CharSourceRange::getCharRange(Change.Begin, Change.End),
          Change.Text));
  return Hints;
}

} // namespace cudatidy
