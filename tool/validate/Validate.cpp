#include "runtime-validate/judge/Run.h"
#include "runtime-validate/judge/Worker.h"
#include "runtime-validate/report/Terminal.h"
#include "tool/report/Formats.h"
#include "tool/report/Gaps.h"
#include "tool/validate/Apply.h"
#include "tool/validate/Bundle.h"
#include "tool/validate/Commands.h"
#include "tool/validate/Options.h"
#include "tool/validate/Planning.h"
#include "tool/validate/Record.h"
#include "tool/validate/ResourceGate.h"
#include "tool/validate/WorkFolder.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/Signals.h"

using namespace llvm;

namespace cudatidy::validate {
namespace {

constexpr StringLiteral HowToFinish = R"(
To finish on a machine with a GPU, which needs only the CUDA Toolkit:
  1. Run this command again with --bundle DIR, and copy DIR there.
  2. Run DIR/run there, and copy DIR/results.json back.
  3. Run this command again with --results results.json, and with --apply to
     keep the winners or --report report.html for a page.
)";

runtime::Command workerCommand() {
  return {sys::fs::getMainExecutable(nullptr, nullptr), runtime::WorkerFlag};
}

/// Why no GPU can be used; empty if one can.
std::string whyNoDevice() {
  runtime::Reply Answer =
      runtime::WorkerProcess(workerCommand(), 1).perform({});
  return Answer.Device ? "" : Answer.Detail;
}

class Validation {
public:
  explicit Validation(ValidateOptions Options) : Options(std::move(Options)) {}

  Expected<ExitStatus> run() {
    if (Options.Stored)
      return useStored();
    if (Options.Bundle.empty() && !Options.Resources)
      NoDevice = whyNoDevice();
    if (!Options.Program.empty() && !NoDevice.empty())
      return createStringError("--run needs a GPU: " + NoDevice);
    if (Options.choosesWinners() && !NoDevice.empty())
      return createStringError(
          winnersFlag() +
          " needs a GPU, or the --results of a bundle: " + NoDevice);
    if (!Options.Program.empty())
      if (Error Failure = recordProgram())
        return Failure;
    if (Error Failure = readSources(Options.Tune && NoDevice.empty()))
      return Failure;
    if (Error Failure = plan())
      return Failure;
    if (!Options.Bundle.empty())
      return onlyBundle();
    Expected<runtime::Results> Found = runHere();
    if (!Found)
      return Found.takeError();
    return conclude(*Found);
  }

private:
  std::string winnersFlag() const {
    return Options.Apply ? "--apply" : "--patch";
  }

  /// The recording has the program's data, so it does not outlive the run.
  Error recordProgram() {
    SmallString<128> Path;
    if (std::error_code Failure =
            sys::fs::createTemporaryFile("cuda-tidy", "rec", Path))
      return createStringError("cannot make a file for the recording: " +
                               Failure.message());
    OwnRecording.setFile(Path);
    sys::RemoveFileOnSignal(Path);
    Options.Recording = Path.str();
    runtime::Command Words{"-o", Options.Recording, "--"};
    append_range(Words, Options.Program);
    Expected<int> State = record(Words, Options.Files);
    if (!State)
      return State.takeError();
    if (*State != 0)
      return createStringError("'" + Options.Program.front() +
                               "' failed, so nothing was validated");
    return Error::success();
  }

  Error readSources(bool Tune) {
    if (Error Failure = Linter::create(Options.Files).moveInto(Source))
      return Failure;
    Source->lint();
    if (!Options.Against.empty())
      return revisionsSince(*Source, Options.Against).moveInto(Tree);
    Tree =
        Options.Resources ? currentRevision() : fixedRevisions(*Source, Tune);
    return Error::success();
  }

  size_t plannedKernels() const {
    return sum_of(map_range(
        Plans, [](const UnitPlan &Plan) { return Plan.Kernels.size(); }));
  }

  /// A misspelt name would otherwise pass unnoticed.
  void warnOfUnusedHints() const {
    for (const KernelHints &Entry : Options.Planning.Hints)
      if (none_of(Plans, [&](const UnitPlan &Plan) {
            return any_of(Plan.Kernels, [&](const PlannedKernel &Kernel) {
              return Entry.matches(StringRef(Kernel.Name).split('<').first);
            });
          }))
        errs() << "cuda-tidy: warning: --inputs names '"
               << runtime::printable(Entry.Glob)
               << "', which matches no kernel that is validated\n";
  }

  Error plan() {
    if (Options.ShowsChanges && Options.Bundle.empty() && !Options.Stored) {
      if (!Tree.IsGiven)
        printText(byGain(Tree.Findings), outs());
      outs() << "\n";
      printDiff(Tree.changes(1), outs());
      outs() << "\n";
      outs().flush();
    }
    Plans = planTree(*Source, Tree, Options.Planning);
    printGaps(Source->lint(), errs());
    Whole = Source->lint().isComplete();
    for (auto [Each, Plan] : zip_equal(Source->units(), Plans))
      if (!Plan.Failure.empty()) {
        errs() << displayPath(Each.File) << ": not validated: " << Plan.Failure
               << "\n";
        Whole = false;
      }
    warnOfUnusedHints();
    if (!Options.Planning.Only.empty() && plannedKernels() == 0)
      return createStringError("--kernels matches no kernel that changes");
    return Error::success();
  }

  runtime::Manifest outline() const {
    runtime::Manifest Outline{sourcesDigest(*Source, Tree),
                              Options.Architectures,
                              /*Timed=*/Options.Planning.Largest > 0};
    if (Outline.Architectures.empty() && Options.Baseline)
      for (const runtime::KernelResult &Kernel : Options.Baseline->Kernels)
        for (const runtime::ResourceChange &Use : Kernel.Resources)
          if (!is_contained(Outline.Architectures, Use.Architecture))
            Outline.Architectures.push_back(Use.Architecture);
    return Outline;
  }

  Expected<ExitStatus> onlyBundle() {
    const std::string &Folder = Options.Bundle;
    std::string Copy = joinPath(Folder, runtime::BundledRecordingName);
    if (realPath(Options.Recording) == realPath(Copy))
      return createStringError("move '" + Copy + "' out of the bundle first");
    if (Error Failure = clearBundle(Folder))
      return Failure;
    if (Error Failure = writeBundle(Folder, outline(), *Source, Tree, Plans))
      return Failure;
    if (!Options.Recording.empty())
      if (std::error_code Failure = sys::fs::copy_file(Options.Recording, Copy))
        return createFileError(Copy, Failure);
    errs() << "wrote a bundle of " << counted(plannedKernels(), "kernel")
           << "; on a machine with a GPU, run " << joinPath(Folder, "run")
           << "\n";
    return Whole ? ExitStatus::Clean : ExitStatus::Trouble;
  }

  Expected<runtime::Results> runHere() {
    runtime::Manifest Outline = outline();
    Expected<WorkFolder> Folder =
        WorkFolder::open(Options.Files.CacheDirectory, Outline.Sources);
    if (!Folder)
      return Folder.takeError();
    if (Error Failure =
            writeBundle(Folder->path(), Outline, *Source, Tree, Plans))
      return Failure;
    runtime::Result<runtime::Results> Found = runtime::runBundle(
        {Folder->path(), joinPath(Folder->path(), runtime::ResultsName),
         Options.Recording, workerCommand(), Source->toolkit().Nvcc,
         Options.LaunchSeconds, Options.UseSanitizer});
    if (!Found)
      return createStringError(Found.message());
    return std::move(*Found);
  }

  Expected<ExitStatus> useStored() {
    const runtime::Results &Found = *Options.Stored;
    if (!Options.choosesWinners())
      return conclude(Found);
    if (!Found.Device)
      return createStringError(winnersFlag() + " needs results from a GPU");
    if (Error Failure = readSources(/*Tune=*/false))
      return Failure;
    if (sourcesDigest(*Source, Tree) != Found.Sources)
      return createStringError(
          "nothing was applied: the sources, their flags or their fixes have "
          "changed since the bundle was made; make and run it again");
    Options.Planning.WithInputs = false;
    if (Error Failure = plan())
      return Failure;
    return conclude(Found);
  }

  Expected<ExitStatus> conclude(const runtime::Results &Found) {
    outs() << Options.Shown(Found);
    outs().flush();
    for (const auto &[Path, Render] : Options.Reports)
      if (Error Failure = writeFile(Path, Render(Found)))
        return Failure;
    if (!Found.NoDevice.empty() && !Options.Stored)
      errs() << HowToFinish;
    if (Options.choosesWinners())
      if (Error Failure =
              applyWinners(*Source, Tree, Plans, Found, Options.Patch))
        return Failure;

    std::vector<std::string> Regressions;
    if (Options.Baseline)
      if (Error Failure =
              findRegressions(*Options.Baseline, Found).moveInto(Regressions))
        return Failure;
    for (const std::string &Line : Regressions)
      errs() << runtime::printable(Line) << "\n";
    if (Found.count(runtime::Verdict::Wrong) > 0 || !Regressions.empty())
      return ExitStatus::Findings;
    return Whole && Found.Complete && !Found.hasUncompiled()
               ? ExitStatus::Clean
               : ExitStatus::Trouble;
  }

  ValidateOptions Options;
  std::string NoDevice;
  FileRemover OwnRecording;
  std::unique_ptr<Linter> Source;
  Revisions Tree;
  std::vector<UnitPlan> Plans;
  /// Every file was analysed and planned.
  bool Whole = true;
};

} // namespace
} // namespace cudatidy::validate

namespace cudatidy {

ExitStatus runValidate(CommandArguments Arguments) {
  auto Options = validate::ValidateOptions::parse(Arguments);
  if (!Options)
    return fail(Options.takeError());
  Expected<ExitStatus> Status = validate::Validation(std::move(*Options)).run();
  return Status ? *Status : fail(Status.takeError());
}

} // namespace cudatidy
