#include "runtime-validate/gpu/Workspace.h"
#include "runtime-validate/format/Recording.h"
#include "runtime-validate/gpu/Texture.h"
#include "runtime-validate/support/Text.h"
#include <algorithm>

namespace cudatidy::runtime {
namespace {

/// What a block of 1024 threads covers with one 16-byte access each.
constexpr uint64_t GuardBytes = 16384;
/// Far from every made-up value, and still finite in a half.
constexpr double PaddingMagnitude = 1000;
constexpr uint32_t PortableCluster = 8;

uint64_t seedFor(size_t BufferIndex, unsigned Stream) {
  return 8 * BufferIndex + Stream;
}

} // namespace

Workspace::Workspace(Device &Gpu, const Job &Work) : Gpu(Gpu), Work(Work) {
  uint64_t Guard = Work.Wanted == Task::Sanitize ? 0 : GuardBytes;
  for (const Buffer &Wanted : Work.Buffers) {
    uint64_t Lead = Guard + Wanted.Misalignment;
    Device::Allocation Memory = Gpu.allocate(Lead + Wanted.Bytes + Guard);
    auto Part = [&](uint64_t Offset, uint64_t Bytes) {
      return Span{*Memory + Offset, Bytes / layoutOf(Wanted.Type).Bytes,
                  Wanted.Type};
    };
    Placed.push_back({Memory, Part(0, Lead), Part(Lead, Wanted.Bytes),
                      Part(Lead + Wanted.Bytes, Guard)});
    if (Wanted.Texture)
      Placed.back().Texture =
          createTexture(Gpu, Placed.back().Data, *Wanted.Texture);
  }
}

const std::string &Workspace::recordedContent(size_t Index) {
  auto [Entry, Added] = Recorded.try_emplace(Index);
  if (Added) {
    Result<std::string> Content =
        readRecordedContent(Work.RecordingPath, Work.Buffers[Index]);
    if (!Content)
      Gpu.abandon(Content.message());
    Entry->second = std::move(*Content);
  }
  return Entry->second;
}

void Workspace::fillData(Inputs Values) {
  for (size_t I = 0; I < Placed.size(); ++I) {
    const Buffer &Wanted = Work.Buffers[I];
    if (Wanted.RecordedAt) {
      Gpu.check(Gpu.api().Upload(Placed[I].Data.Start,
                                 recordedContent(I).data(), Wanted.Bytes));
      continue;
    }
    Pattern Made{seedFor(I, static_cast<unsigned>(Values)), Wanted.Low,
                 Wanted.High};
    if (Values == Inputs::Positive && Wanted.High > 0)
      Made.Low = std::max(Wanted.Low, Wanted.High / 256);
    // Small whole numbers add up exactly, in whatever order.
    Made.Whole = !isFloating(Wanted.Type) || Work.Unordered ||
                 (Work.MayRound && Values == Inputs::Mixed);
    Gpu.fill(Placed[I].Data, Made);
  }
}

void Workspace::fillGuards(Padding Values) {
  double Sign = Values == Padding::Positive ? 1 : -1;
  for (size_t I = 0; I < Placed.size(); ++I) {
    Pattern Made{seedFor(I, 2 + static_cast<unsigned>(Values)),
                 Sign * PaddingMagnitude, 2 * Sign * PaddingMagnitude};
    Gpu.fill(Placed[I].Before, Made);
    Gpu.fill(Placed[I].After, Made);
  }
}

void Workspace::copyDataFrom(const Workspace &Other) {
  for (size_t I = 0; I < Placed.size(); ++I)
    if (const Span &To = Placed[I].Data; To.Count > 0)
      Gpu.check(Gpu.api().Copy(To.Start, Other.Placed[I].Data.Start, To.bytes(),
                               nullptr));
}

Workspace::Launcher::Launcher(const Workspace &Memory, const Program &Code)
    : Gpu(Memory.Gpu), Code(Code),
      Function(Gpu.function(Code.Cubin, Code.Symbol)) {
  for (const Argument &Passed : Code.Call.Arguments) {
    std::string &Bytes = Values.emplace_back(fromHex(Passed.Hex).value_or(""));
    for (const Pointer &Slot : Passed.Pointers) {
      const PlacedBuffer &Target = Memory.Placed[Slot.Target];
      DeviceAddress Address =
          Target.Texture ? *Target.Texture : Target.Data.Start + Slot.Offset;
      std::memcpy(&Bytes[Slot.At], &Address, sizeof Address);
    }
  }
  // The default limit counts the static shared memory too.
  if (Code.Call.SharedBytes > 0)
    Gpu.check(Gpu.api().SetFunctionAttribute(
        Function, DriverApi::MaxDynamicShared,
        static_cast<int>(Code.Call.SharedBytes)));
  if (Code.Call.Cooperative.value_or(false))
    Attributes.push_back({LaunchAttribute::Cooperative, {1}});
  if (Code.Call.Cluster) {
    const auto [X, Y, Z] = *Code.Call.Cluster;
    Attributes.push_back({LaunchAttribute::Cluster, {X, Y, Z}});
    if (X * Y * Z > PortableCluster)
      Gpu.check(Gpu.api().SetFunctionAttribute(
          Function, DriverApi::AllowsLargeCluster, 1));
  }
}

void Workspace::Launcher::queue() {
  const std::array<uint32_t, 3> &Grid = Code.Call.Grid;
  // The program's launch of an empty grid fails, and so does nothing.
  if (Grid[0] == 0 || Grid[1] == 0 || Grid[2] == 0)
    return;
  std::vector<void *> Addresses;
  Addresses.reserve(Values.size());
  for (std::string &Bytes : Values)
    Addresses.push_back(Bytes.data());
  const LaunchConfiguration How{
      {Grid, Code.Call.Block, Code.Call.SharedBytes, nullptr},
      Attributes.data(),
      static_cast<uint32_t>(Attributes.size())};
  Gpu.check(Gpu.api().LaunchEx(&How, Function, Addresses.data(), nullptr));
}

double Workspace::Launcher::run() {
  Gpu.synchronize();
  Gpu.blame(faultOf(Code));
  double Start = secondsNow();
  queue();
  Gpu.synchronize();
  double Seconds = secondsNow() - Start;
  Gpu.blame(Outcome::NotRun);
  return Seconds;
}

} // namespace cudatidy::runtime
