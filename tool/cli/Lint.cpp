#include "analysis/Analysis.h"
#include "tool/cli/Commands.h"
#include "tool/fix/FixPlan.h"
#include "tool/report/Formats.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;

namespace cudatidy {

static ExitStatus dumpFacts(Linter &Source) {
  Source.lint();
  for (const Unit &Each : Source.units())
    if (Error Failure = Source.analyse(
            Each, {}, [](Analysis &Facts) { Facts.dump(outs()); }))
      return fail(std::move(Failure));
  printGaps(Source.lint(), errs());
  return Source.lint().isComplete() ? ExitStatus::Clean : ExitStatus::Trouble;
}

static void printOutcome(const FixPlan &Plan, StringRef Verb) {
  for (const auto &[Found, Reason] : Plan.Refused)
    errs() << displayPath(Found.Message.Where.File)
           << ": not fixed: " << Found.Check << " in '" << Found.Function
           << "': " << Reason << "\n";
  errs() << Verb << " " << counted(Plan.Applied.size(), "fix") << " to "
         << counted(Plan.Files.size(), "file") << "\n";
}

static ExitStatus conclude(const Report &Whole) {
  outs().flush();
  printGaps(Whole, errs());
  printSummary(Whole, errs());
  if (!Whole.isComplete())
    return ExitStatus::Trouble;
  return Whole.Findings.empty() ? ExitStatus::Clean : ExitStatus::Findings;
}

ExitStatus runLint(CommandArguments Arguments, StringRef Overview) {
  cl::opt<bool> Fix("fix",
                    cl::desc("Apply the fixes, and report what is left"));
  cl::opt<bool> Diff("diff",
                     cl::desc("Print the fixes as a diff; edit nothing"));
  cl::opt<bool> DumpFacts(
      "dump-facts", cl::desc("Print what the analysis knows of each kernel"));
  Expected<Settings> Given = parseSettings(Arguments, Overview);
  if (!Given)
    return fail(Given.takeError());
  if (Fix + Diff + DumpFacts > 1)
    return fail(
        createStringError("--fix, --diff and --dump-facts exclude each other"));

  auto Created = Linter::create(*Given);
  if (!Created)
    return fail(Created.takeError());
  Linter &Source = **Created;
  if (DumpFacts)
    return dumpFacts(Source);
  if (!Fix && !Diff) {
    printText(Source.lint().Findings, outs());
    return conclude(Source.lint());
  }

  FixPlan Plan = planFixes(Source);
  if (Diff) {
    printDiff(Plan, outs());
    outs().flush();
    printOutcome(Plan, "would apply");
    return conclude(Source.lint());
  }
  if (Error Failure = writeFixes(Plan))
    return fail(std::move(Failure));
  printOutcome(Plan, "applied");
  printText(Plan.Remaining.Findings, outs());
  return conclude(Plan.Remaining);
}

} // namespace cudatidy
