#include "runtime-validate/judge/Run.h"
#include "runtime-validate/compile/Compiler.h"
#include "runtime-validate/judge/Replay.h"
#include "runtime-validate/judge/Trial.h"
#include "runtime-validate/report/Terminal.h"
#include "runtime-validate/support/Text.h"
#include <algorithm>
#include <cstdio>
#include <set>
#include <unistd.h>

namespace cudatidy::runtime {
namespace {

constexpr const char *DefaultArchitecture = "sm_90";

class BundleRun {
public:
  BundleRun(const RunOptions &Options, Manifest Plan, Toolchain Tools,
            std::optional<Recording> Recorded)
      : Options(Options), Bundle(absolutePath(Options.Bundle)),
        Plan(std::move(Plan)), Tools(std::move(Tools)),
        Recorded(std::move(Recorded)),
        Gpu(Options.WorkerCommand,
            static_cast<double>(Options.TimeLimitSeconds)) {}

  Result<Results> run() {
    Found.Sources = Plan.Sources;
    Found.Toolkit = Tools.Release;
    findDevice();
    noteDroppedFlags();
    resume();
    if (Status Built = compile(); !Built)
      return Built.failure();
    if (Found.Device)
      if (Status Ready = prepareDevice(); !Ready)
        return Ready.failure();
    while (true) {
      Found.Complete = Found.Kernels.size() == Plan.Kernels.size();
      if (Status Saved = writeFile(Options.ResultsPath, resultsText(Found));
          !Saved)
        return Saved.failure();
      if (Found.Complete)
        return Found;
      Found.Kernels.push_back(judge(Plan.Kernels[Found.Kernels.size()]));
      if (Found.Device)
        std::fprintf(stderr, "[%zu/%zu] %s\n", Found.Kernels.size(),
                     Plan.Kernels.size(),
                     progressLine(Found.Kernels.back()).c_str());
    }
  }

private:
  void findDevice() {
    Architectures = Plan.Architectures;
    if (std::any_of(Plan.Kernels.begin(), Plan.Kernels.end(),
                    [](const KernelPlan &Kernel) {
                      return Kernel.Goal != Purpose::Resources;
                    })) {
      Reply Answer = Gpu.perform({});
      Found.Device = Answer.Device;
      Found.NoDevice = Answer.Detail;
    }
    if (Found.Device) {
      const std::string &Own = Found.Device->Architecture;
      Architectures.erase(
          std::remove(Architectures.begin(), Architectures.end(), Own),
          Architectures.end());
      Architectures.insert(Architectures.begin(), Own);
    }
    if (Architectures.empty())
      takeProjectArchitectures();
  }

  /// Those that the project builds \p Source for, as far as this nvcc can.
  std::set<std::string> ownArchitectures(const Unit &Source) const {
    std::set<std::string> Own;
    for (const std::string &Name : Source.Architectures)
      if (Tools.supports(Name))
        Own.insert(plainArchitecture(Name));
    return Own.empty() ? std::set<std::string>{DefaultArchitecture} : Own;
  }

  void takeProjectArchitectures() {
    FollowsProject = true;
    std::set<std::string> All;
    for (const Unit &Source : Plan.Units)
      All.merge(ownArchitectures(Source));
    Architectures.assign(All.begin(), All.end());
  }

  void noteDroppedFlags() {
    std::set<std::string> Dropped;
    for (const Unit &Source : Plan.Units) {
      if (Source.Dropped)
        Dropped.insert(Source.Dropped->begin(), Source.Dropped->end());
      if (Source.HostCompiler && !hasHostCompiler(Source))
        Dropped.insert("-ccbin=" + *Source.HostCompiler + " (not found)");
      for (const std::string &Name : Source.Architectures)
        if (FollowsProject && !Tools.supports(Name))
          Dropped.insert(Name + " (unknown to this nvcc)");
    }
    for (const std::string &Flag : Dropped)
      Found.Notes.push_back("compiled without the project's " + Flag);
  }

  Command targetOf(const Unit &Source, const std::string &Architecture) const {
    if (FollowsProject && ownArchitectures(Source).count(Architecture) == 0)
      return {};
    return targetFor(Source, Architecture, Tools,
                     Found.Device &&
                         Found.Device->Architecture == Architecture);
  }

  void resume() {
    std::string Setup = manifestText(Plan) + Tools.Release +
                        toJson(Found.Device).str() +
                        (Recorded ? toJson(Recorded->Launches).str() : "");
    Found.Setup = format("%016zx", std::hash<std::string>()(Setup));
    Result<Results> Earlier = readResults(Options.ResultsPath);
    if (!Earlier || Earlier->Complete || Earlier->Setup != Found.Setup ||
        Earlier->Kernels.size() > Plan.Kernels.size())
      return;
    Found.Kernels = Earlier->Kernels;
    std::fprintf(stderr, "resuming after %s\n",
                 counted(Found.Kernels.size(), "kernel").c_str());
  }

  /// The helper kernels come first for each architecture. They also tell
  /// whether nvcc can build anything for it.
  Status compile() {
    std::vector<CompileJob> Jobs;
    Jobs.reserve((1 + Plan.Units.size()) * Architectures.size());

    const Unit Helpers{
        "", {"runtime-validate/gpu/Kernels.cu"}, "", {"."}, {"-std=c++17"}};
    for (const std::string &Architecture : Architectures)
      Jobs.push_back({Helpers, {"-arch=" + Architecture}});
    for (size_t I = Found.Kernels.size(); I < Plan.Kernels.size(); ++I)
      for (const Version &Code : Plan.Kernels[I].Versions)
        if (FirstJob.emplace(Code.UnitIndex, Jobs.size()).second)
          for (const std::string &Architecture : Architectures)
            Jobs.push_back(
                {Plan.Units[Code.UnitIndex],
                 targetOf(Plan.Units[Code.UnitIndex], Architecture)});
    for (size_t I = 0; I < Jobs.size(); ++I)
      Jobs[I].Folder = Bundle + "/build/unit" + std::to_string(I);

    std::fprintf(stderr, "compiling %s with nvcc %s\n",
                 counted(FirstJob.size(), "file").c_str(),
                 Tools.Release.c_str());
    Binaries = compileAll(Tools, Bundle, Jobs);
    for (size_t I = 0; I < Architectures.size(); ++I)
      if (!Binaries[I].Error.empty())
        return Failure{"nvcc " + Tools.Release + " cannot build for " +
                       Architectures[I] + ": " + Binaries[I].Error};
    return Success;
  }

  Status prepareDevice() {
    Reply Answer = Gpu.perform({Task::Describe, Binaries[0].Cubin});
    if (!Answer.Device)
      return Failure{"cannot use the GPU: " + Answer.Detail};
    Found.Device = Answer.Device;
    if (!Options.UseSanitizer)
      return Success;
    if (std::optional<std::string> Path = Tools.program("compute-sanitizer")) {
      Command Words = {*Path,
                       "--tool=memcheck",
                       "--padding=256",
                       "--report-api-errors=no",
                       "--show-backtrace=no",
                       "--print-limit=1"};
      Words.insert(Words.end(), Options.WorkerCommand.begin(),
                   Options.WorkerCommand.end());
      Sanitizer.emplace(Words, static_cast<double>(Options.TimeLimitSeconds));
      if (!Sanitizer->perform({}).Device)
        Sanitizer.reset();
    }
    if (!Sanitizer)
      Found.Notes.emplace_back("compute-sanitizer is missing or does not work "
                               "here, so a read past a "
                               "buffer is only found if it changes a result");
    return Success;
  }

  const Binary &binaryOf(const Version &Code, size_t Architecture) const {
    return Binaries[FirstJob.at(Code.UnitIndex) + Architecture];
  }

  /// Fails with the version's fault, and leaves in \p Loaded those before it.
  Status load(const KernelPlan &Kernel, std::vector<Program> &Loaded) const {
    for (const Version &Code : Kernel.Versions) {
      std::string Which = Loaded.empty() ? "the original" : "the new version";
      const std::string Lead = Loaded.empty() ? std::string(UncompiledReason)
                                              : Which + " does not compile";
      size_t First = Architectures.size();
      for (size_t I = 0; I < Architectures.size(); ++I) {
        if (const std::string &Error = binaryOf(Code, I).Error; !Error.empty())
          return Failure{format("%s for %s: %s", Lead.c_str(),
                                Architectures[I].c_str(), Error.c_str())};
        if (!binaryOf(Code, I).Cubin.empty())
          First = std::min(First, I);
      }
      const Binary &Built = binaryOf(Code, First);
      const auto *Entry = Built.find(Code.Symbol);
      if (!Entry)
        return Failure{"nvcc emitted no such kernel for " + Which};
      Loaded.push_back({Built.Cubin, Entry->first});
    }
    return Success;
  }

  std::optional<ResourceUse> resourcesOf(const KernelPlan &Kernel, size_t Index,
                                         size_t Architecture) const {
    const Version &Code = Kernel.Versions[Index];
    const auto *Entry = binaryOf(Code, Architecture).find(Code.Symbol);
    if (!Entry)
      return std::nullopt;
    ResourceUse Use = Entry->second;
    Use.Occupancy =
        occupancyOf(Use,
                    Kernel.Cases.empty()
                        ? KernelCall{{1, 1, 1}, {Kernel.BlockThreads, 1, 1}}
                        : Kernel.Cases.back().Calls[Index],
                    Architectures[Architecture]);
    return Use;
  }

  /// Returns the version that the verdict is about.
  size_t decide(KernelPlan &Kernel, KernelResult &Row) {
    size_t Default = std::min<size_t>(1, Kernel.Versions.size() - 1);
    std::vector<Program> Programs;
    if (Status Loaded = load(Kernel, Programs); !Loaded) {
      Row.Reason = Loaded.message();
      if (!Programs.empty())
        Row.Judged = Verdict::Wrong;
      return std::max(Programs.size(), Default);
    }
    if (Kernel.Goal == Purpose::Resources)
      return Default;
    for (const Version &Code : Kernel.Versions)
      if (const std::string &Error = binaryOf(Code, 0).LinkError;
          !Error.empty()) {
        Row.Reason = "its file needs device code from another: " + Error;
        return Default;
      }
    Row.Reason = Kernel.Obstacle;
    if (Recorded && Kernel.Goal != Purpose::Warning)
      replay(Kernel, Row);
    if (Kernel.Cases.empty())
      return Default;
    if (!Found.Device) {
      Row.Reason = NoGpuReason;
      return Default;
    }
    Bench Place{Gpu, Sanitizer ? &*Sanitizer : nullptr, Binaries[0].Cubin,
                Recorded ? Recorded->Path : "", Plan.Timed};
    return tryKernel(Place, Kernel, Programs, Row);
  }

  void replay(KernelPlan &Kernel, KernelResult &Row) {
    Row.TimeShare = Recorded->timeShare(Kernel.Versions[0].Symbol);
    Result<uint32_t> Added = addRecordedCases(Kernel, *Recorded);
    if (Added)
      Row.Replayed = *Added;
    else if (Kernel.Cases.empty())
      Row.Reason += "; " + Added.message();
    else
      Found.Notes.push_back(Kernel.Name +
                            " ran on made-up inputs only: " + Added.message());
  }

  KernelResult judge(KernelPlan Kernel) {
    KernelResult Row;
    static_cast<KernelIdentity &>(Row) = Kernel;
    size_t Chosen = decide(Kernel, Row);
    Row.Variant = Kernel.Versions[Chosen].Label;
    Row.OriginalFingerprint = Kernel.Versions[0].Fingerprint;
    Row.Fingerprint = Kernel.Versions[Chosen].Fingerprint;
    Row.Diff = Kernel.Versions[Chosen].Diff;
    for (size_t I = 0; I < Architectures.size(); ++I)
      if (std::optional<ResourceUse> Before = resourcesOf(Kernel, 0, I))
        Row.Resources.push_back(
            {Architectures[I], *Before,
             Chosen > 0 ? resourcesOf(Kernel, Chosen, I) : std::nullopt});
    return Row;
  }

  const RunOptions &Options;
  std::string Bundle;
  Manifest Plan;
  Toolchain Tools;
  std::optional<Recording> Recorded;
  WorkerProcess Gpu;
  std::optional<WorkerProcess> Sanitizer;
  /// The device's own comes first.
  std::vector<std::string> Architectures;
  /// Nothing has chosen them, so each unit is built for its own.
  bool FollowsProject = false;
  /// For a unit, where its architectures start in `Binaries`.
  std::map<uint32_t, size_t> FirstJob;
  std::vector<Binary> Binaries;
  Results Found;
};

} // namespace

Result<Results> runBundle(const RunOptions &Options) {
  Result<Manifest> Plan = readManifest(Options.Bundle + "/" + ManifestName);
  if (!Plan)
    return Plan.failure();
  for (const Unit &Each : Plan->Units)
    for (const std::string &Source : Each.Sources)
      if (access((Options.Bundle + "/" + Source).c_str(), R_OK) != 0)
        return Failure{"the bundle is incomplete: it has no '" + Source + "'"};
  std::optional<Recording> Recorded;
  if (!Options.RecordingPath.empty()) {
    Result<Recording> Read = readRecording(Options.RecordingPath);
    if (!Read)
      return Read.failure();
    Recorded = std::move(*Read);
  }
  Result<Toolchain> Tools = Toolchain::find(Options.Nvcc);
  if (!Tools)
    return Tools.failure();
  return BundleRun(Options, std::move(*Plan), *Tools, std::move(Recorded))
      .run();
}

} // namespace cudatidy::runtime
