#include "runtime-validate/gpu/Device.h"
#include "runtime-validate/support/Text.h"
#include <algorithm>
#include <unistd.h>

namespace cudatidy::runtime {
namespace {

constexpr uint64_t HelperBlock = 256;
constexpr uint64_t HelperBlocksPerMultiprocessor = 8;
/// Some 30 microseconds: more than the host needs to queue a timed launch.
constexpr long long BusyCycles = 60000;

[[noreturn]] void endWorker(Outcome Meaning, const std::string &Cause) {
  Reply Last = Reply::of(Meaning, Cause);
  Last.Spent = true;
  sendReply(Last);
  _exit(0);
}

} // namespace

DriverApi Device::loadDriver() {
  Result<DriverApi> Loaded = DriverApi::load();
  if (!Loaded)
    endWorker(Outcome::NotRun, Loaded.message());
  return *Loaded;
}

Device::Device() : Api(loadDriver()) {
  Handle Context = nullptr;
  check(Api.Init(0));
  check(Api.GetDevice(&Ordinal, 0));
  check(Api.RetainContext(&Context, Ordinal));
  check(Api.SetContext(Context));
}

void Device::blame(Outcome Meaning) {
  Blamed = Meaning;
  Reply Notice = Reply::of(Meaning);
  Notice.Final = false;
  sendReply(Notice);
}

void Device::abandon(const std::string &Cause) const {
  endWorker(Blamed, Cause);
}

void Device::check(int Error) const {
  if (Error == DriverApi::OutOfMemory)
    endWorker(Outcome::NotRun, "the GPU ran out of memory");
  if (Error != 0)
    abandon(Api.describe(Error));
}

int Device::attribute(int Which) const {
  int Value = 0;
  check(Api.GetAttribute(&Value, Which, Ordinal));
  return Value;
}

DeviceInfo Device::describe() const {
  char Name[256] = "";
  int Release = 0;
  check(Api.GetName(Name, sizeof Name, Ordinal));
  check(Api.GetVersion(&Release));
  return {Name,
          format("sm_%d%d", attribute(DriverApi::CapabilityMajor),
                 attribute(DriverApi::CapabilityMinor)),
          format("%d.%d", Release / 1000, Release % 1000 / 10)};
}

Handle Device::function(const std::string &Cubin, const std::string &Symbol) {
  Handle &Module = Modules[Cubin];
  if (int Error = Module ? 0 : Api.LoadModule(&Module, Cubin.c_str())) {
    DeviceInfo Info = describe();
    abandon("the driver (CUDA " + Info.Driver + ", " + Info.Architecture +
            ") cannot load what nvcc built: " + Api.describe(Error));
  }
  Handle Function = nullptr;
  check(Api.GetFunction(&Function, Module, Symbol.c_str()));
  return Function;
}

Device::Allocation Device::allocate(uint64_t Bytes) {
  DeviceAddress Start = 0;
  check(Api.Allocate(&Start, std::max<uint64_t>(Bytes, 1)));
  return {new DeviceAddress(Start), [this](const DeviceAddress *Owned) {
            Api.Free(*Owned);
            delete Owned;
          }};
}

void Device::loadHelpers(const std::string &Cubin) {
  if (Helpers == Cubin)
    return;
  Helpers = Cubin;
  Totals = allocate(sizeof(Mismatch));
  MaxBlocks =
      HelperBlocksPerMultiprocessor * attribute(DriverApi::Multiprocessors);
}

template <typename... Values>
void Device::runHelper(const char *Name, uint64_t Threads, Values... Passed) {
  if (Threads == 0)
    return;
  void *Addresses[] = {&Passed...};
  uint64_t Blocks = std::min((Threads - 1) / HelperBlock + 1, MaxBlocks);
  check(Api.Launch(function(Helpers, Name), Blocks, 1, 1,
                   std::min(Threads, HelperBlock), 1, 1, 0, nullptr, Addresses,
                   nullptr));
}

void Device::fill(const Span &Array, const Pattern &Values) {
  runHelper("fillElements", Array.Count, Array.Start, Array.Count, Array.Type,
            Values.Seed, Values.Whole, Values.Low, Values.High);
}

Mismatch Device::compare(const Span &Expected, const Span &Actual) {
  Mismatch Found;
  check(Api.Upload(*Totals, &Found, sizeof Found));
  runHelper("compareElements", Actual.Count, Expected.Start, Actual.Start,
            Actual.Count, Actual.Type, *Totals);
  check(Api.Download(&Found, *Totals, sizeof Found, nullptr));
  synchronize();
  return Found;
}

void Device::evictCache() {
  if (!Evictor) {
    EvictorWords = 3 * uint64_t{1} * attribute(DriverApi::L2Bytes) / 8;
    Evictor = allocate(8 * EvictorWords);
    fill({*Evictor, EvictorWords, ElementType::Double}, {0, 1, 2});
  }
  runHelper("evictCache", EvictorWords, *Evictor, EvictorWords);
}

void Device::keepBusy() { runHelper("waitCycles", 1, BusyCycles); }

uint64_t Device::element(const Span &Array, uint64_t Index) const {
  uint64_t Bits = 0;
  unsigned Bytes = layoutOf(Array.Type).Bytes;
  check(Api.Download(&Bits, Array.Start + Index * Bytes, Bytes, nullptr));
  synchronize();
  return Bits;
}

} // namespace cudatidy::runtime
