#include "runtime-validate/gpu/Statistics.h"
#include "runtime-validate/gpu/Tasks.h"
#include "runtime-validate/gpu/Workspace.h"
#include <algorithm>

namespace cudatidy::runtime {
namespace {

constexpr uint64_t CopyBytes = 1 << 30;
constexpr unsigned CopyRepeats = 15;

/// Times queued work with device events. They live as long as the worker.
class Stopwatch {
public:
  explicit Stopwatch(Device &Gpu) : Gpu(Gpu) {}

  template <typename Work> void time(Work Queue) {
    Gpu.keepBusy();
    mark();
    Queue();
    mark();
  }

  /// The microseconds of each time() since the last call.
  std::vector<double> collect() {
    Gpu.synchronize();
    std::vector<double> Times;
    for (size_t I = 0; I < Used; I += 2) {
      float Milliseconds = 0;
      Gpu.check(Gpu.api().ElapsedTime(&Milliseconds, Events[I], Events[I + 1]));
      Times.push_back(1e3 * Milliseconds);
    }
    Used = 0;
    return Times;
  }

private:
  void mark() {
    if (Used == Events.size())
      Gpu.check(Gpu.api().CreateEvent(&Events.emplace_back(), 0));
    Gpu.check(Gpu.api().RecordEvent(Events[Used++], nullptr));
  }

  Device &Gpu;
  inline static std::vector<Handle> Events;
  size_t Used = 0;
};

class PairedTimer {
public:
  PairedTimer(Device &Gpu, const Job &Work, const Workspace &Memory)
      : Gpu(Gpu), Cold(Work.ColdCache), Watch(Gpu),
        Before(Memory, Work.Programs[0]), After(Memory, Work.Programs[1]) {}

  /// In the order ABBA, so that neither always follows the other.
  void addPairs(size_t Count, std::vector<TimedPair> &Pairs) {
    for (size_t I = 0; I < Count; I += 2)
      for (Workspace::Launcher *Next : {&Before, &After, &After, &Before})
        sample(*Next);
    std::vector<double> Times = Watch.collect();
    for (size_t I = 0; I < Times.size(); I += 4) {
      Pairs.push_back({Times[I], Times[I + 1]});
      Pairs.push_back({Times[I + 3], Times[I + 2]});
    }
  }

private:
  void sample(Workspace::Launcher &Kernel) {
    if (Cold)
      Gpu.evictCache();
    else
      Kernel.queue();
    Watch.time([&] { Kernel.queue(); });
  }

  Device &Gpu;
  bool Cold;
  Stopwatch Watch;
  Workspace::Launcher Before;
  Workspace::Launcher After;
};

} // namespace

Reply timePrograms(Device &Gpu, const Job &Work) {
  Workspace Memory(Gpu, Work);
  Memory.fillData(Inputs::Positive);
  PairedTimer Timer(Gpu, Work, Memory);
  std::vector<TimedPair> WarmUp, Pairs;
  Timer.addPairs(2, WarmUp);

  double Start = secondsNow();
  Reply Answer;
  do {
    // A kernel that works in place would drift towards zeros or infinities.
    if (Work.RecordingPath.empty())
      Memory.fillData(Inputs::Positive);
    Timer.addPairs(MinimumPairs, Pairs);
    Answer.Measured = estimateSpeedup(Pairs);
  } while (!measuredEnough(*Answer.Measured, secondsNow() - Start));
  return Answer;
}

double measureCopy(Device &Gpu) {
  size_t Free = 0;
  size_t Total = 0;
  Gpu.check(Gpu.api().MemoryInfo(&Free, &Total));
  uint64_t Bytes = std::min<uint64_t>(CopyBytes, Free / 16 * 4);
  Device::Allocation From = Gpu.allocate(Bytes);
  Device::Allocation To = Gpu.allocate(Bytes);
  Gpu.fill({*From, Bytes / 4, ElementType::Float}, {0, -1, 1});
  Stopwatch Watch(Gpu);
  for (unsigned I = 0; I < CopyRepeats; ++I)
    Watch.time([&] { Gpu.check(Gpu.api().Copy(*To, *From, Bytes, nullptr)); });
  return 2 * static_cast<double>(Bytes) / median(Watch.collect()) / 1e3;
}

} // namespace cudatidy::runtime
