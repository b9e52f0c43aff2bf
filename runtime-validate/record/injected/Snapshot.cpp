#include "runtime-validate/record/injected/Snapshot.h"
#include "runtime-validate/format/Recording.h"
#include "runtime-validate/support/Text.h"
#include <algorithm>
#include <numeric>

namespace cudatidy::runtime {
namespace {

struct MappedRange {
  DeviceAddress Start = 0;
  size_t Size = 0;
};

/// The memory around \p Address that may be one array: its allocation, or all
/// that `cuMemMap` has put side by side in its reserved range.
std::optional<MappedRange> rangeAround(const DriverApi &Driver,
                                       DeviceAddress Address) {
  MappedRange Whole, Reserved, Next;
  if (Address == 0 ||
      Driver.AddressRange(&Whole.Start, &Whole.Size, Address) != 0)
    return std::nullopt;
  if (Driver.PointerAttribute(&Reserved.Start, DriverApi::RangeStart,
                              Address) != 0 ||
      Driver.PointerAttribute(&Reserved.Size, DriverApi::RangeSize, Address) !=
          0)
    return Whole;
  auto IsMapped = [&](DeviceAddress Beside) {
    return Beside - Reserved.Start < Reserved.Size &&
           Driver.AddressRange(&Next.Start, &Next.Size, Beside) == 0;
  };
  while (IsMapped(Whole.Start - 1) && Next.Start + Next.Size == Whole.Start)
    Whole = {Next.Start, Next.Size + Whole.Size};
  while (IsMapped(Whole.Start + Whole.Size) &&
         Next.Start == Whole.Start + Whole.Size)
    Whole.Size += Next.Size;
  return Whole;
}

/// Any aligned eight bytes that point into device memory count as a pointer.
/// Returns where each of the launch's allocations starts.
std::vector<DeviceAddress> findPointers(const DriverApi &Driver,
                                        RecordedLaunch &Saved) {
  std::vector<DeviceAddress> Starts;
  for (Argument &Passed : Saved.Call.Arguments) {
    const std::string Bytes = fromHex(Passed.Hex).value_or("");
    for (uint32_t At = 0; At + 8 <= Bytes.size(); At += 8) {
      DeviceAddress Address = 0;
      std::memcpy(&Address, &Bytes[At], sizeof Address);
      const std::optional<MappedRange> Range = rangeAround(Driver, Address);
      if (!Range)
        continue;
      auto Index = static_cast<uint32_t>(
          std::find(Starts.begin(), Starts.end(), Range->Start) -
          Starts.begin());
      if (Index == Starts.size()) {
        Starts.push_back(Range->Start);
        Saved.Allocations.push_back(Range->Size);
      }
      Passed.Pointers.push_back({At, Index, Address - Range->Start});
    }
  }
  return Starts;
}

std::optional<SeenLaunch> launchOfNode(const DriverApi &Driver, Handle Node) {
  KernelNode Given{};
  if (Driver.NodeLaunch(Node, &Given) != 0)
    return std::nullopt;
  Handle Function = Given.Function ? Given.Function : Given.Kernel;
  const char *Name = nullptr;
  if (Driver.FunctionName(&Name, Function) != 0 &&
      Driver.KernelName(&Name, Function) != 0)
    return std::nullopt;
  SeenLaunch Seen{Name, {Given.Grid, Given.Block, Given.SharedBytes}};
  Seen.readArguments(Driver, Function, Given.Values);
  for (const int Id : {LaunchAttribute::Cooperative, LaunchAttribute::Cluster})
    if (LaunchAttribute Read{Id, {}};
        Driver.NodeAttribute(Node, Id, Read.Value.data()) == 0)
      Seen.addAttribute(Read);
  return Seen;
}

} // namespace

void SeenLaunch::readArguments(const DriverApi &Driver, Handle Function,
                               void **Values) {
  size_t Offset = 0;
  size_t Size = 0;
  // The runtime launches by a kernel's handle, other code by a function's.
  const auto &Parameter =
      Driver.FunctionParameter(Function, 0, &Offset, &Size) == 0
          ? Driver.FunctionParameter
          : Driver.KernelParameter;
  for (size_t I = 0; Values && Parameter(Function, I, &Offset, &Size) == 0; ++I)
    Call.Arguments.push_back(
        {toHex({static_cast<const char *>(Values[I]), Size})});
  if (Call.Arguments.empty())
    Obstacle =
        Values ? "the driver names no arguments; CUDA 12.4 or later is needed"
               : "its arguments are not passed one by one";
}

void SeenLaunch::addAttribute(const LaunchAttribute &Given) {
  if (Given.Id == LaunchAttribute::Cooperative && Given.Value[0] != 0)
    Call.Cooperative = true;
  if (Given.Id == LaunchAttribute::Cluster && Given.Value[0] != 0)
    Call.Cluster = {Given.Value[0], Given.Value[1], Given.Value[2]};
}

std::vector<SeenLaunch> launchesOfGraph(const DriverApi &Driver, Handle Graph) {
  size_t Count = 0;
  Driver.GraphNodes(Graph, nullptr, &Count);
  std::vector<Handle> Nodes(Count);
  std::vector<SeenLaunch> Found;
  if (Count == 0 || Driver.GraphNodes(Graph, Nodes.data(), &Count) != 0)
    return Found;
  for (Handle Node : Nodes) {
    int Kind = -1;
    Driver.NodeKind(Node, &Kind);
    if (Handle Child = nullptr;
        Kind == DriverApi::GraphKind && Driver.ChildGraph(Node, &Child) == 0)
      for (SeenLaunch &Inner : launchesOfGraph(Driver, Child))
        Found.push_back(std::move(Inner));
    if (Kind == DriverApi::KernelKind)
      if (std::optional<SeenLaunch> Seen = launchOfNode(Driver, Node))
        Found.push_back(std::move(*Seen));
  }
  return Found;
}

Status saveLaunch(const DriverApi &Driver, const SeenLaunch &Launch,
                  Handle Stream, const RecorderSettings &Settings) {
  if (!Launch.Obstacle.empty())
    return Failure{Launch.Obstacle};
  RecordedLaunch Saved{Launch.Symbol, Launch.Call};
  const std::vector<DeviceAddress> Starts = findPointers(Driver, Saved);
  const uint64_t Bytes = std::accumulate(Saved.Allocations.begin(),
                                         Saved.Allocations.end(), uint64_t{0});
  if (Bytes > Settings.MaxBytes / 2)
    return Failure{format("its %.1f MiB are over half of --max-size",
                          static_cast<double>(Bytes) / (1 << 20))};
  std::string Content(Bytes, '\0');
  char *Next = Content.data();
  int Error = 0;
  for (size_t I = 0; I < Starts.size() && Error == 0; ++I) {
    Error = Driver.Download(Next, Starts[I], Saved.Allocations[I], Stream);
    Next += Saved.Allocations[I];
  }
  // Only the launch's own stream: another may be waiting for it.
  if (const int Late = Driver.Synchronize(Stream); Error != 0 || Late != 0)
    return Failure{"its memory cannot be read: " +
                   Driver.describe(Error != 0 ? Error : Late)};
  return appendToRecording(Settings.Path, {Saved}, Content, Settings.MaxBytes);
}

} // namespace cudatidy::runtime
