// The library that the CUDA driver loads into a recorded program. It only reads
// from the program, and what it cannot do becomes a note in the recording.

#include "runtime-validate/format/Recording.h"
#include "runtime-validate/record/Record.h"
#include "runtime-validate/record/injected/CuptiApi.h"
#include "runtime-validate/record/injected/Snapshot.h"
#include "runtime-validate/support/Text.h"
#include <algorithm>
#include <fnmatch.h>
#include <map>
#include <mutex>
#include <set>
#include <unistd.h>
#include <utility>

namespace cudatidy::runtime {
namespace {

/// Of each kernel, the first launch of so many different shapes is kept.
constexpr size_t ShapesPerKernel = 3;
constexpr size_t ActivityBufferBytes = 1 << 20;
constexpr const char *LibraryKernels[] = {
    "at::*",       "at_cuda_detail::*", "c10::*",   "cub::*",  "thrust::*",
    "cutlass*::*", "*cublas*",          "*cudnn*",  "nccl*",   "nvjet_*",
    "sm[0-9]*_*",  "ampere_*",          "turing_*", "triton_*"};

void *loadCupti(const DriverApi &Driver, const std::string &Toolkit) {
  int Release = 0;
  Driver.GetVersion(&Release);
  const std::string Folders[] = {"", Toolkit + "/extras/CUPTI/lib64/",
                                 Toolkit + "/lib64/", Toolkit + "/lib/"};
  for (int Mode : {RTLD_NOW | RTLD_NOLOAD, RTLD_NOW})
    for (int Major = std::max(Release / 1000, 13); Major >= 12; --Major)
      for (const std::string &Folder : Folders)
        if (void *Library = dlopen(
                format("%slibcupti.so.%d", Folder.c_str(), Major).c_str(),
                Mode))
          return Library;
  return nullptr;
}

class Recorder {
public:
  Recorder(RecorderSettings Settings, DriverApi Driver, CuptiApi Cupti)
      : Settings(std::move(Settings)), Driver(Driver), Cupti(Cupti) {}

  /// Never destroyed: the driver may call back while the program exits.
  inline static Recorder *Instance = nullptr;

  Status attach() {
    Handle Subscriber = nullptr;
    if (int Error = Cupti.Subscribe(&Subscriber, onCall, nullptr))
      return Failure{
          format("CUPTI refused (error %d); is a profiler attached?", Error)};
    for (uint32_t Id :
         {CuptiApi::Launch, CuptiApi::LaunchPerThread, CuptiApi::LaunchEx,
          CuptiApi::LaunchExPerThread, CuptiApi::Cooperative,
          CuptiApi::CooperativePerThread, CuptiApi::GraphLaunch,
          CuptiApi::GraphLaunchPerThread, CuptiApi::Instantiate,
          CuptiApi::InstantiateV2, CuptiApi::InstantiateWithFlags,
          CuptiApi::InstantiateWithParams,
          CuptiApi::InstantiateWithParamsPerThread, CuptiApi::UpdateGraph,
          CuptiApi::UpdateGraphV2})
      Cupti.EnableCallback(1, Subscriber, CuptiApi::DriverDomain, Id);
    if (Cupti.RegisterBuffers(lendBuffer, readBuffer) == 0)
      Cupti.EnableActivity(CuptiApi::ConcurrentKernel);
    std::atexit([] { Instance->saveTimes(); });
    return Success;
  }

private:
  template <typename T> static const T &parametersOf(const ApiCall &Call) {
    return *static_cast<const T *>(Call.Parameters);
  }

  static Handle streamOf(uint32_t Id, Handle Given) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): CU_STREAM_PER_THREAD.
    auto *const OwnStream = reinterpret_cast<Handle>(2);
    return !Given && (Id == CuptiApi::LaunchPerThread ||
                      Id == CuptiApi::LaunchExPerThread ||
                      Id == CuptiApi::CooperativePerThread ||
                      Id == CuptiApi::GraphLaunchPerThread)
               ? OwnStream
               : Given;
  }

  static void onCall(void *, int Domain, uint32_t Id, const ApiCall *Call) {
    if (Domain != CuptiApi::DriverDomain)
      return;
    switch (Id) {
    case CuptiApi::Launch:
    case CuptiApi::LaunchPerThread:
    case CuptiApi::Cooperative:
    case CuptiApi::CooperativePerThread: {
      const auto &Plain = parametersOf<PlainLaunch>(*Call);
      const LaunchAttribute Together{LaunchAttribute::Cooperative,
                                     {Id == CuptiApi::Cooperative ||
                                      Id == CuptiApi::CooperativePerThread}};
      const LaunchConfiguration How{Plain.Shape, &Together, 1};
      return Instance->onLaunch(Id, *Call,
                                {&How, Plain.Function, Plain.Values});
    }
    case CuptiApi::LaunchEx:
    case CuptiApi::LaunchExPerThread:
      return Instance->onLaunch(Id, *Call, parametersOf<ExtendedLaunch>(*Call));
    default:
      if (Call->IsExit && *static_cast<const int *>(Call->ReturnValue) == 0)
        Instance->afterGraphCall(Id, *Call);
    }
  }

  bool isWanted(const std::string &Symbol) const {
    std::string Name = plainName(Symbol);
    auto Matches = [&](const std::string &Glob) {
      return fnmatch(Glob.c_str(), Name.c_str(), 0) == 0;
    };
    if (Settings.Kernels.empty())
      return std::none_of(std::begin(LibraryKernels), std::end(LibraryKernels),
                          Matches);
    return std::any_of(Settings.Kernels.begin(), Settings.Kernels.end(),
                       Matches);
  }

  /// Whether this launch is to be saved; each shape is offered once.
  bool claim(const SeenLaunch &Launch) {
    std::lock_guard<std::mutex> Hold(Lock);
    auto [Entry, IsNew] = Seen.try_emplace(Launch.Symbol);
    Kernel &Known = Entry->second;
    if (IsNew)
      Known.Wanted = isWanted(Launch.Symbol);
    return Known.Wanted && Known.Shapes.size() < ShapesPerKernel &&
           Known.Shapes.emplace(Launch.Call.Grid, Launch.Call.Block).second;
  }

  bool isCaptured(Handle Stream) const {
    int Capturing = 0;
    return Driver.IsCapturing(Stream, &Capturing) != 0 || Capturing != 0;
  }

  void save(const SeenLaunch &Launch, Handle Stream) {
    // In the relaxed mode, waiting does not break another stream's capture.
    int Mode = 2;
    Driver.ExchangeCaptureMode(&Mode);
    Status Saved = saveLaunch(Driver, Launch, Stream, Settings);
    Driver.ExchangeCaptureMode(&Mode);
    if (!Saved)
      (void)appendToRecording(
          Settings.Path, {{}, {}, Omission{Launch.Symbol, Saved.message()}});
  }

  /// A launch that is captured is saved when its graph runs.
  void onLaunch(uint32_t Id, const ApiCall &Call, const ExtendedLaunch &Given) {
    if (Call.IsExit || !Call.Symbol || !Given.Configuration)
      return;
    const auto &[Shape, Attributes, Count] = *Given.Configuration;
    Handle Stream = streamOf(Id, Shape.Stream);
    SeenLaunch Launch{Call.Symbol,
                      {Shape.Grid, Shape.Block, Shape.SharedBytes}};
    if (isCaptured(Stream) || !claim(Launch))
      return;
    Launch.readArguments(Driver, Given.Function, Given.Values);
    for (uint32_t I = 0; I < Count; ++I)
      Launch.addAttribute(Attributes[I]);
    save(Launch, Stream);
  }

  /// Nothing can come between the nodes of a graph. So memory is saved after
  /// its first run, when what the early nodes give the late ones is there.
  void afterGraphCall(uint32_t Id, const ApiCall &Call) {
    auto Exchange = [&](Handle Executable, std::vector<SeenLaunch> Launches) {
      std::lock_guard<std::mutex> Hold(Lock);
      return std::exchange(Graphs[Executable], std::move(Launches));
    };
    if (Id == CuptiApi::GraphLaunch || Id == CuptiApi::GraphLaunchPerThread) {
      const auto &Run = parametersOf<GraphUse>(Call);
      if (Handle Stream = streamOf(Id, Run.Other); !isCaptured(Stream))
        for (const SeenLaunch &Launch : Exchange(Run.Executable, {}))
          if (claim(Launch))
            save(Launch, Stream);
    } else if (Id == CuptiApi::UpdateGraph || Id == CuptiApi::UpdateGraphV2) {
      const auto &Update = parametersOf<GraphUse>(Call);
      Exchange(Update.Executable, launchesOfGraph(Driver, Update.Other));
    } else {
      const auto &Made = parametersOf<GraphInstantiation>(Call);
      Exchange(*Made.Executable, launchesOfGraph(Driver, Made.Graph));
    }
  }

  static void lendBuffer(uint8_t **Buffer, size_t *Size, size_t *MaxRecords) {
    *Buffer = static_cast<uint8_t *>(std::malloc(ActivityBufferBytes));
    *Size = *Buffer ? ActivityBufferBytes : 0;
    *MaxRecords = 0;
  }

  static void readBuffer(Handle, uint32_t, uint8_t *Buffer, size_t,
                         size_t Used) {
    std::lock_guard<std::mutex> Hold(Instance->Lock);
    KernelActivity *Record = nullptr;
    while (Instance->Cupti.NextActivity(Buffer, Used, &Record) == 0)
      if (Record->Kind == CuptiApi::ConcurrentKernel && Record->Symbol &&
          Record->End > Record->Start)
        Instance->Nanoseconds[Record->Symbol] += Record->End - Record->Start;
    std::free(Buffer);
  }

  void saveTimes() {
    // A forked child inherits the handler, but must not touch the device.
    if (getpid() != Owner)
      return;
    Cupti.FlushActivity(/*Forced=*/1);
    std::lock_guard<std::mutex> Hold(Lock);
    for (const auto &[Symbol, Time] : Nanoseconds)
      (void)appendToRecording(Settings.Path, {{}, KernelTime{Symbol, Time}});
  }

  struct Kernel {
    bool Wanted = false;
    std::set<std::pair<std::array<uint32_t, 3>, std::array<uint32_t, 3>>>
        Shapes;
  };

  RecorderSettings Settings;
  DriverApi Driver;
  CuptiApi Cupti;
  pid_t Owner = getpid();
  std::mutex Lock;
  std::map<std::string, Kernel> Seen;
  /// The launches of each executable graph that has not run yet.
  std::map<Handle, std::vector<SeenLaunch>> Graphs;
  std::map<std::string, uint64_t> Nanoseconds;
};

Status startRecorder(const RecorderSettings &Settings) {
  Result<DriverApi> Driver = DriverApi::load();
  if (!Driver)
    return Driver.failure();
  void *Cupti = loadCupti(*Driver, Settings.ToolkitRoot);
  if (!Cupti)
    return Failure{
        "libcupti was not found; install the toolkit's CUPTI, or add "
        "its folder to LD_LIBRARY_PATH"};
  Recorder::Instance = new Recorder(Settings, *Driver, CuptiApi{Cupti});
  return Recorder::Instance->attach();
}

} // namespace
} // namespace cudatidy::runtime

// NOLINTNEXTLINE(readability-identifier-naming): the driver calls this name.
extern "C" __attribute__((visibility("default"))) int InitializeInjection() {
  using namespace cudatidy::runtime;
  const char *Text = std::getenv(RecorderSettings::Variable);
  Result<RecorderSettings> Settings =
      fromJsonText<RecorderSettings>(Text ? Text : "");
  if (Settings && !Recorder::Instance)
    if (Status Started = startRecorder(*Settings); !Started)
      (void)appendToRecording(Settings->Path,
                              {{}, {}, Omission{"", Started.message()}});
  return 1;
}
