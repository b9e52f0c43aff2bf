// The library that the CUDA driver loads into a recorded program. It only reads
// from the program, and what it cannot do becomes a note in the recording.

#include "runtime-validate/format/Recording.h"
#include "runtime-validate/record/Record.h"
#include "runtime-validate/record/injected/CuptiApi.h"
#include "runtime-validate/support/Text.h"
#include <algorithm>
#include <fnmatch.h>
#include <map>
#include <mutex>
#include <numeric>
#include <set>
#include <unistd.h>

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

/// Copies one launch, and the memory that its arguments point to.
class Snapshot {
public:
  Snapshot(const DriverApi &Driver, const PlainLaunch &Launch)
      : Driver(Driver), Launch(Launch) {}

  Status save(const char *Symbol, const RecorderSettings &Settings) {
    const LaunchConfiguration &Shape = Launch.Configuration;
    Saved = {Symbol, {Shape.Grid, Shape.Block, Shape.SharedBytes}};
    if (Status Read = readArguments(); !Read)
      return Read;
    uint64_t Bytes = std::accumulate(Saved.Allocations.begin(),
                                     Saved.Allocations.end(), uint64_t{0});
    if (Bytes > Settings.MaxBytes / 2)
      return Failure{format("its %.1f MiB are over half of --max-size",
                            static_cast<double>(Bytes) / (1 << 20))};
    std::string Content(Bytes, '\0');
    if (int Error = download(Content.data()))
      return Failure{"its memory cannot be read: " + Driver.describe(Error)};
    return appendToRecording(Settings.Path, {Saved}, Content,
                             Settings.MaxBytes);
  }

private:
  Status readArguments() {
    size_t Offset = 0;
    size_t Size = 0;
    // The runtime launches by a kernel's handle, other code by a function's.
    bool IsFunction =
        Driver.FunctionParameter(Launch.Function, 0, &Offset, &Size) == 0;
    const auto &Parameter =
        IsFunction ? Driver.FunctionParameter : Driver.KernelParameter;
    if (!Launch.Values)
      return Failure{"its arguments are not passed one by one"};
    for (size_t I = 0; Parameter(Launch.Function, I, &Offset, &Size) == 0; ++I)
      addArgument({static_cast<const char *>(Launch.Values[I]), Size});
    if (Saved.Call.Arguments.empty())
      return Failure{
          "the driver names no arguments; CUDA 12.4 or later is needed"};
    return Success;
  }

  /// Any aligned eight bytes that point into an allocation count as a pointer.
  void addArgument(std::string_view Bytes) {
    Argument &Added = Saved.Call.Arguments.emplace_back(Argument{toHex(Bytes)});
    for (uint32_t At = 0; At + 8 <= Bytes.size(); At += 8) {
      DeviceAddress Address = 0;
      DeviceAddress Start = 0;
      size_t Size = 0;
      std::memcpy(&Address, &Bytes[At], sizeof Address);
      if (Address == 0 || Driver.AddressRange(&Start, &Size, Address) != 0)
        continue;
      auto Index = static_cast<uint32_t>(
          std::find(Starts.begin(), Starts.end(), Start) - Starts.begin());
      if (Index == Starts.size()) {
        Starts.push_back(Start);
        Saved.Allocations.push_back(Size);
      }
      Added.Pointers.push_back({At, Index, Address - Start});
    }
  }

  /// Waits for the launch's own stream only: another may be waiting for it.
  int download(char *Content) {
    Handle Stream = Launch.Configuration.Stream;
    for (size_t I = 0; I < Starts.size(); ++I) {
      if (int Error = Driver.Download(Content, Starts[I], Saved.Allocations[I],
                                      Stream)) {
        Driver.Synchronize(Stream);
        return Error;
      }
      Content += Saved.Allocations[I];
    }
    return Driver.Synchronize(Stream);
  }

  const DriverApi &Driver;
  const PlainLaunch &Launch;
  RecordedLaunch Saved;
  std::vector<DeviceAddress> Starts;
};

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
    for (uint32_t Id : {CuptiApi::Launch, CuptiApi::LaunchPerThread,
                        CuptiApi::LaunchEx, CuptiApi::LaunchExPerThread})
      Cupti.EnableCallback(1, Subscriber, CuptiApi::DriverDomain, Id);
    if (Cupti.RegisterBuffers(lendBuffer, readBuffer) == 0)
      Cupti.EnableActivity(CuptiApi::ConcurrentKernel);
    std::atexit([] { Instance->saveTimes(); });
    return Success;
  }

private:
  static void onCall(void *, int Domain, uint32_t Id, const ApiCall *Call) {
    if (Domain != CuptiApi::DriverDomain || Call->IsExit || !Call->Symbol)
      return;
    PlainLaunch Launch{};
    if (Id == CuptiApi::Launch || Id == CuptiApi::LaunchPerThread) {
      Launch = *static_cast<const PlainLaunch *>(Call->Parameters);
    } else {
      const auto &Extended =
          *static_cast<const ExtendedLaunch *>(Call->Parameters);
      Launch = {Extended.Function, *Extended.Configuration, Extended.Values};
    }
    bool PerThread =
        Id == CuptiApi::LaunchPerThread || Id == CuptiApi::LaunchExPerThread;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): CU_STREAM_PER_THREAD.
    auto *const OwnStream = reinterpret_cast<Handle>(2);
    if (PerThread && !Launch.Configuration.Stream)
      Launch.Configuration.Stream = OwnStream;
    Instance->onLaunch(Call->Symbol, Launch);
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
  bool claim(const char *Symbol, const LaunchConfiguration &Shape,
             bool Captured) {
    std::lock_guard<std::mutex> Hold(Lock);
    auto [Entry, IsNew] = Seen.try_emplace(Symbol);
    Kernel &Known = Entry->second;
    if (IsNew)
      Known.Wanted = isWanted(Symbol);
    if (Captured)
      return Known.Wanted && IsNew;
    return Known.Wanted && Known.Shapes.size() < ShapesPerKernel &&
           Known.Shapes.emplace(Shape.Grid, Shape.Block).second;
  }

  void onLaunch(const char *Symbol, const PlainLaunch &Launch) {
    int Capturing = 0;
    bool Captured =
        Driver.IsCapturing(Launch.Configuration.Stream, &Capturing) != 0 ||
        Capturing != 0;
    if (!claim(Symbol, Launch.Configuration, Captured))
      return;
    // In the relaxed mode, waiting does not break another stream's capture.
    int Mode = 2;
    Driver.ExchangeCaptureMode(&Mode);
    Status Saved = Captured ? Failure{"it is launched through a CUDA graph"}
                            : Snapshot(Driver, Launch).save(Symbol, Settings);
    Driver.ExchangeCaptureMode(&Mode);
    if (!Saved)
      (void)appendToRecording(Settings.Path,
                              {{}, {}, Omission{Symbol, Saved.message()}});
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
