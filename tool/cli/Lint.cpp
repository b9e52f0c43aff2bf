#include "analysis/unit/Dump.h"
#include "tool/cli/Commands.h"
#include "tool/cli/Gate.h"
#include "tool/compile/ClangCommand.h"
#include "tool/fix/CheckedFixes.h"
#include "tool/fix/HelperHeader.h"
#include "tool/lint/Shards.h"
#include "tool/report/Depfile.h"
#include "tool/report/Formats.h"
#include "tool/report/Gaps.h"
#include "tool/report/JsonText.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace cudatidy {
namespace {

/// The options that choose what is done with the files. At most one is given.
struct Modes {
  cl::opt<bool> Fix{"fix",
                    cl::desc("Apply the fixes, and report what is left")};
  cl::opt<bool> Diff{"diff",
                     cl::desc("Print the fixes as a diff; edit nothing")};
  cl::opt<std::string> Part{
      "shard", cl::value_desc("I/N"),
      cl::desc("Lint part I of N, and print it for 'cuda-tidy merge'")};
  cl::opt<bool> DumpFacts{
      "dump-facts", cl::desc("Print what the analysis knows of each kernel")};
  cl::opt<bool> DumpCommands{
      "dump-commands",
      cl::desc("Print the files, and the flags found for each")};

  Error check(const Settings &Given, const Gate &Output) const {
    std::vector<std::string> Chosen;
    for (const cl::Option *Mode : std::initializer_list<const cl::Option *>{
             &Fix, &Diff, &Part, &DumpFacts, &DumpCommands})
      if (Mode->getNumOccurrences() > 0)
        Chosen.push_back("--" + Mode->ArgStr.str());
    if (Part.getNumOccurrences() > 0 && Output.isUsed())
      return createStringError("give --format, --fail-on and baselines to "
                               "'cuda-tidy merge', not to a shard");
    if (Output.writesBaseline() && Given.followsChanges())
      Chosen.emplace_back(Given.PathsAreChanges ? "--changed"
                                                : "--changed-since");
    if (Output.writesBaseline())
      Chosen.emplace_back("--write-baseline");
    else if (Output.hasFormat() && !Fix)
      Chosen.emplace_back("--format");
    return Chosen.size() < 2
               ? Error::success()
               : createStringError(Chosen[0] + " and " + Chosen[1] +
                                   " exclude each other");
  }
};

/// The options that say how `--fix` and `--diff` make their text.
struct FixOptions {
  cl::opt<bool> NoNvcc{"no-nvcc",
                       cl::desc("Do not compile the fixed files with nvcc")};
  cl::opt<std::string> Header{
      "helper-header", cl::value_desc("PATH"),
      cl::desc("The header for the code that fixes share (default: wide.cuh, "
               "if several files need one)")};
  cl::opt<bool> NoHeader{
      "no-helper-header",
      cl::desc("Put the code that fixes share in each file that needs it")};

  Error check() const {
    if (Header.getNumOccurrences() == 0)
      return Error::success();
    return NoHeader ? createStringError("--helper-header and "
                                        "--no-helper-header exclude each other")
                    : checkHelperHeader(Header);
  }

  FixSettings settings() const {
    return {.UseNvcc = !NoNvcc,
            .UseHeader = !NoHeader,
            .Header = Header.empty() ? "" : futurePath(Header)};
  }
};

ExitStatus dumpFacts(Linter &Source) {
  const Report &Whole = Source.lint();
  for (const Unit &Each : Source.units())
    if (Source.resultOf(Each).Covered != Coverage::Skipped)
      if (Error Failure = Source.analyse(
              Each, {}, [](Analysis &Facts) { dumpFacts(Facts, outs()); }))
        return fail(std::move(Failure));
  printGaps(Whole, errs());
  return Whole.isComplete() ? ExitStatus::Clean : ExitStatus::Trouble;
}

ExitStatus dumpCommands(const Linter &Source) {
  json::Array Commands;
  for (const Unit &Each : Source.units()) {
    json::Array Arguments{"nvcc", "-arch=" + architectureOf(Each.Flags)};
    for (const std::string &Argument : Each.Flags.nvccArguments())
      Arguments.push_back(readable(Argument));
    for (StringRef Argument : {"-x", "cu", "-c", Each.File.c_str()})
      Arguments.push_back(readable(Argument));
    Commands.push_back(json::Object{{"directory", readable(workingDirectory())},
                                    {"file", readable(Each.File)},
                                    {"arguments", std::move(Arguments)}});
  }
  printIndented(std::move(Commands), outs());
  return ExitStatus::Clean;
}

ExitStatus lintShard(Linter &Source, StringRef Part) {
  Expected<ShardNumber> Number = ShardNumber::parse(Part);
  if (!Number)
    return fail(Number.takeError());
  outs() << Shard::lint(Source, *Number).text();
  return ExitStatus::Clean;
}

void printOutcome(const CheckedFixes &Made, StringRef Verb) {
  const FixPlan &Plan = Made.Plan;
  outs().flush();
  printRefused(Plan, errs());
  for (const std::string &Note : Made.Notes)
    errs() << Note << "\n";
  errs() << Verb << " " << counted(Plan.Applied.size(), "fix") << " to "
         << counted(Plan.Files.size(), "file");
  if (Plan.Header)
    errs() << ", with the helper in '" << displayPath(Plan.Header->File) << "'";
  errs() << "\n";
}

ExitStatus fix(Linter &Source, const Gate &Output, const FixSettings &Given,
               bool Write) {
  CheckedFixes Made =
      planCheckedFixes(Source, Given, Output.newIn(Source.lint()));
  FixPlan &Plan = Made.Plan;
  if (!Write) {
    printDiff(Plan, outs());
    printOutcome(Made, "would apply");
    return Output.conclude(Source.lint(), /*Quiet=*/true);
  }
  if (Error Failure = writeFixes(Plan))
    return fail(std::move(Failure));
  printOutcome(Made, "applied");
  return Output.conclude(std::move(Plan.Remaining));
}

} // namespace

ExitStatus runLint(CommandArguments Arguments, StringRef Overview) {
  Modes Mode;
  Gate Output;
  FixOptions Fixing;
  cl::opt<std::string> Depfile(
      "depfile", cl::value_desc("FILE.d"),
      cl::desc("Write the files that were read as a Make rule for FILE"));
  Expected<Settings> Given = parseSettings(Arguments, Overview);
  if (!Given)
    return fail(Given.takeError());
  if (Error Failure = joinErrors(Mode.check(*Given, Output), Output.prepare()))
    return fail(std::move(Failure));
  if (Error Failure = Fixing.check())
    return fail(std::move(Failure));
  Given->Baseline = Output.baselineFile();
  auto Created = Linter::create(*Given);
  if (!Created)
    return fail(Created.takeError());

  Linter &Source = **Created;
  if (!Depfile.empty())
    if (Error Failure = writeDepfile(Source, Depfile))
      return fail(std::move(Failure));
  if (Mode.DumpFacts)
    return dumpFacts(Source);
  if (Mode.DumpCommands)
    return dumpCommands(Source);
  std::vector<std::string> Checks;
  for (const Unit &Each : Source.units())
    append_range(Checks, Each.Config.Enabled);
  if (!Source.units().empty())
    if (Error Failure = Output.checkCanFail(Checks))
      return fail(std::move(Failure));
  if (Mode.Part.getNumOccurrences() > 0)
    return lintShard(Source, Mode.Part);
  if (Mode.Fix || Mode.Diff)
    return fix(Source, Output, Fixing.settings(), /*Write=*/Mode.Fix);
  return Output.conclude(Source.lint());
}

} // namespace cudatidy
