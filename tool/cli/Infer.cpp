#include "checks/CheckInfo.h"
#include "checks/CudaCheck.h"
#include "tool/cli/Commands.h"
#include "tool/lint/Linter.h"
#include "tool/report/Formats.h"
#include "tool/report/Inference.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace cudatidy {

/// The findings that assumptions are about, as they are shown.
static Expected<std::vector<Finding>>
lintWith(Settings Given, ArrayRef<Proposal> Proposed, bool &IsComplete) {
  Given.Checking.MoreAssumptions.clear();
  for (const Proposal &Each : Proposed)
    Given.Checking.MoreAssumptions += assumptionFor(Each.Assumed) + "\n";
  for (const CheckInfo &Check : allChecks())
    if (Check.Kind == CheckKind::Optimisation)
      Given.Checking.Checks += ",-" + Check.Name.str();
  Given.Checking.Checks += "," + BrokenAssumptionCheckName.str();
  auto Created = Linter::create(Given);
  if (!Created)
    return Created.takeError();
  IsComplete = (*Created)->lint().isComplete();
  return atEntryPoints((*Created)->lint().Findings);
}

ExitStatus runInfer(CommandArguments Arguments) {
  // Each round lints again, to leave out what the code turns out to break.
  constexpr unsigned MaxRounds = 4;
  cl::opt<unsigned> Limit(
      "limit", cl::value_desc("N"), cl::init(10),
      cl::desc("The most assumptions to propose (default: 10)"));
  Expected<Settings> Given = parseSettings(
      Arguments,
      "Proposes assumptions for a .clang-tidy, those first that settle the "
      "most\nfindings. Keep the ones that are true of the project.\n");
  if (!Given)
    return fail(Given.takeError());
  bool IsComplete = false;
  Expected<std::vector<Finding>> Before = lintWith(*Given, {}, IsComplete);
  if (!Before)
    return fail(Before.takeError());

  std::set<Need> Broken;
  std::vector<Proposal> Proposed = proposeAssumptions(*Before, Limit, Broken);
  size_t Left = Before->size();
  for (unsigned Round = 1; !Proposed.empty(); ++Round) {
    Expected<std::vector<Finding>> After =
        lintWith(*Given, Proposed, IsComplete);
    if (!After)
      return fail(After.takeError());
    Left = After->size();
    const size_t Refuted = std::erase_if(Proposed, [&](const Proposal &Each) {
      const std::string Quoted = "'" + assumptionFor(Each.Assumed) + "'";
      return any_of(*After,
                    [&](const Finding &Found) {
                      return Found.Check == BrokenAssumptionCheckName &&
                             StringRef(Found.Message.Text).contains(Quoted);
                    }) &&
             Broken.insert(Each.Assumed).second;
    });
    if (Refuted == 0)
      break;
    Left = Before->size();
    if (Round < MaxRounds)
      Proposed = proposeAssumptions(*Before, Limit, Broken);
  }

  if (!Proposed.empty())
    outs() << "CheckOptions:\n  " << AssumeOption << ": |\n";
  for (const Proposal &Each : Proposed)
    outs() << formatv("    {0}  # {1}\n", assumptionFor(Each.Assumed),
                      counted(Each.Findings, "finding"));
  outs().flush();
  for (const Need &Each : Broken)
    errs() << "note: the code breaks '" << assumptionFor(Each)
           << "', which is left out\n";
  if (!IsComplete)
    errs() << "note: some files are not analysed in full; a plain run names "
              "them\n";
  errs() << "with " << counted(Proposed.size(), "assumption") << ", " << Left
         << " of " << counted(Before->size(), "finding") << " would be left\n";
  return IsComplete ? ExitStatus::Clean : ExitStatus::Trouble;
}

} // namespace cudatidy
