#include "tool/clangd/Request.h"

#include "tool/clangd/Companions.h"
#include "tool/clangd/WorkspaceFix.h"
#include "tool/cli/CommandLine.h"
#include "tool/lint/Linter.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Threading.h"
#include <csignal>
#include <sys/prctl.h>

using namespace llvm;

namespace cudatidy {

/// Half of the cores are left to the editor. A low priority in their place
/// would leave the findings stale for as long as a build runs.
static Settings backgroundSettings() {
  const unsigned Cores = hardware_concurrency().compute_thread_count();
  return {.Limits = {.Jobs = std::max(1U, Cores / 2)},
          .CacheDirectory = defaultCacheDirectory()};
}

static LintReply replyFrom(Linter &Whole, const Unit &Open,
                           const Companions &Beside, const FileTexts &Unsaved) {
  const Report &Found = Whole.lint();
  LintReply Reply{.IsLinked = !Beside.Units.empty()};
  for (const Unit &Each : Whole.units()) {
    const UnitResult &Result = Whole.resultOf(Each);
    Reply.Read.insert(Result.OwnFiles.begin(), Result.OwnFiles.end());
    if (Each.File != Open.File)
      continue;
    Reply.IsLinked |= Result.IsLinked;
    Reply.Told = Whole.linksOf(Each);
    if (Result.Covered == Coverage::Skipped)
      Reply.Failure = join(Result.Causes, "; ");
  }
  for (const std::string &File : Found.AlsoRead)
    Reply.Read.try_emplace(
        File, digest(Unsaved.contains(File)
                         ? Unsaved.at(File)
                         : expectedToOptional(readFile(File)).value_or("")));

  for (Finding &Each : atEntryPoints(Found.Findings)) {
    if (!anchorOf(Each, Open.File) ||
        !is_contained(Open.Config.Enabled, Each.Check))
      continue;
    if (any_of(Each.Fix, [&](const Edit &Change) {
          return Change.File != Open.File &&
                 !Beside.Editable.contains(Change.File);
        }))
      Each.Fix.clear();
    Reply.Findings.push_back(std::move(Each));
  }
  return Reply;
}

static LintReply answer(const LintRequest &Request) {
  Expected<Toolkit> Cuda = Toolkit::at(Request.ToolkitRoot);
  if (!Cuda)
    return {.Failure = toString(Cuda.takeError())};
  const Unit &Open = Request.Source;
  // The results of saved files are in the cache.
  FileTexts Unsaved = Request.Texts;
  std::erase_if(Unsaved, [](const auto &Each) {
    return expectedToOptional(readFile(Each.first)) == Each.second;
  });

  Linter Alone(backgroundSettings(), {.Cuda = *Cuda, .Units = {Open}}, Unsaved);
  UnitResult Own = Alone.lintAlone(&Alone.units().front()).front();
  const Companions Beside = companionsOf(Open, Own, *Cuda);
  if (Beside.Units.empty()) {
    Alone.link({std::move(Own)});
    return replyFrom(Alone, Open, Beside, Unsaved);
  }

  Linter Together(backgroundSettings(), Beside.projectWith(Open, *Cuda),
                  Unsaved);
  std::vector<const Unit *> Others;
  for (const Unit &Each : Together.units())
    if (Each.File != Open.File)
      Others.push_back(&Each);
  std::vector<UnitResult> Results = Together.lintAlone(Others);
  for (const Unit &Each : Together.units())
    if (Each.File == Open.File)
      Results.insert(Results.begin() + Together.indexOf(Each), Own);
  Together.link(std::move(Results));
  return replyFrom(Together, Open, Beside, Unsaved);
}

int serveRequest(StringRef Path) {
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  LintRequest Request;
  if (!decodeText(expectedToOptional(readFile(Path)).value_or(""), Request))
    return 1;
  return errorToBool(writeFile(Path, toText(encode(answer(Request)))));
}

} // namespace cudatidy
