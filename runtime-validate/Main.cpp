// The program behind a bundle's `run` script, which passes the bundle's folder
// as the first argument.

#include "runtime-validate/gpu/Job.h"
#include "runtime-validate/judge/Run.h"
#include "runtime-validate/record/Record.h"
#include "runtime-validate/report/Terminal.h"
#include "runtime-validate/support/Arguments.h"
#include "runtime-validate/support/Text.h"
#include <cstdio>
#include <filesystem>

using namespace cudatidy::runtime;

static constexpr const char *RunUsage = R"(USAGE: run [OPTIONS]
       run record [OPTIONS] -- PROGRAM [ARGUMENTS...]

Validates the kernels of this bundle on the first visible GPU.

OPTIONS:
  --results FILE            Where to write them (default: results.json, here)
  --recording FILE          Also replay the launches that `run record` saved
  --launch-timeout SECONDS  When a kernel counts as hanging (default: 10)
  --no-sanitizer            Do not use compute-sanitizer
)";

static int reportTrouble(const std::string &Message) {
  std::fprintf(stderr, "cuda-tidy: error: %s\n", Message.c_str());
  return 2;
}

static int validateBundle(const std::string &Bundle, Arguments &Given) {
  RunOptions Options{Bundle, Bundle + "/" + ResultsName};
  std::error_code Ignored;
  if (std::string Own = Bundle + "/" + BundledRecordingName;
      std::filesystem::exists(Own, Ignored))
    Options.RecordingPath = Own;
  Options.WorkerCommand = {
      std::filesystem::read_symlink("/proc/self/exe", Ignored), WorkerFlag};
  while (Given.more()) {
    if (Given.flag("--help") || Given.flag("-h")) {
      std::fputs(RunUsage, stdout);
      return 0;
    }
    if (Given.flag("--no-sanitizer"))
      Options.UseSanitizer = false;
    else if (!Given.text("--results", Options.ResultsPath) &&
             !Given.text("--recording", Options.RecordingPath) &&
             !Given.number("--launch-timeout", Options.TimeLimitSeconds))
      Given.rejectNext();
  }
  if (Status Parsed = Given.status(); !Parsed)
    return reportTrouble(Parsed.message() + "; see --help");

  Result<Results> Found = runBundle(Options);
  if (!Found)
    return reportTrouble(Found.message());
  std::fputs(terminalReport(*Found).c_str(), stdout);
  std::fflush(stdout);
  if (!Found->NoDevice.empty())
    return reportTrouble("this bundle needs a GPU: " + Found->NoDevice);
  std::fprintf(stderr,
               "To apply or report these results, give '%s' to "
               "`cuda-tidy validate --results`.\n",
               Options.ResultsPath.c_str());
  if (Found->count(Verdict::Wrong) > 0)
    return 1;
  return Found->hasUncompiled() ? 2 : 0;
}

static int recordForBundle(const std::string &Bundle, const Command &Words) {
  Result<Manifest> Plan = readManifest(Bundle + "/" + ManifestName);
  if (!Plan)
    return reportTrouble(Plan.message());
  std::vector<std::string> Names;
  for (const KernelPlan &Kernel : Plan->Kernels)
    Names.push_back(plainName(Kernel.Versions[0].Symbol));
  Result<int> State = recordProgram(Words, Bundle, "", Names);
  if (!State)
    return reportTrouble(State.message());
  exitLike(*State);
}

int main(int Count, char **Words) {
  if (Count < 2)
    return reportTrouble("start this program through the bundle's `run`");
  std::string Bundle = Words[1];
  if (Bundle == WorkerFlag)
    return serveJobs();
  Arguments Given(Command(Words + 2, Words + Count));
  if (!Given.more() || !Given.flag("record"))
    return validateBundle(Bundle, Given);
  return recordForBundle(Bundle, Given.takeAll());
}
