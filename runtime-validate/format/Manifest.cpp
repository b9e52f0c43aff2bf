#include "runtime-validate/format/Manifest.h"
#include "runtime-validate/format/Stamp.h"
#include "runtime-validate/support/Text.h"

namespace cudatidy::runtime {
namespace {

constexpr Stamp ManifestStamp{"cuda-tidy manifest", 1};

bool isConsistent(const Case &Input, size_t Versions) {
  for (const Buffer &Memory : Input.Buffers)
    if ((Memory.Bytes | Memory.Misalignment) % layoutOf(Memory.Type).Bytes != 0)
      return false;
  for (const KernelCall &Call : Input.Calls)
    if (!Call.fits(Input.Buffers.size()))
      return false;
  return Input.Calls.size() == Versions;
}

bool isConsistent(const KernelPlan &Kernel, const std::vector<Unit> &Units) {
  size_t Versions = Kernel.Versions.size();
  for (const Version &Code : Kernel.Versions)
    if (Code.UnitIndex >= Units.size())
      return false;
  for (const Case &Input : Kernel.Cases)
    if (!isConsistent(Input, Versions))
      return false;
  for (const std::vector<ReplayCall> &Replay : Kernel.Replays)
    if (Replay.size() != Versions)
      return false;
  bool Alone =
      Kernel.Goal == Purpose::Warning || Kernel.Goal == Purpose::Resources;
  return Alone ? Versions == 1 : Versions > 1;
}

} // namespace

bool KernelCall::fits(size_t Buffers) const {
  for (const Argument &Value : Arguments) {
    std::optional<std::string> Bytes = fromHex(Value.Hex);
    if (!Bytes)
      return false;
    for (const Pointer &Address : Value.Pointers)
      if (Address.Target >= Buffers ||
          Address.At + sizeof(uint64_t) > Bytes->size())
        return false;
  }
  return true;
}

std::string manifestText(const Manifest &Plan) {
  return ManifestStamp.apply(toJson(Plan)).str(/*Indented=*/true) + "\n";
}

Result<Manifest> readManifest(const std::string &Path) {
  Result<Manifest> Plan = ManifestStamp.read<Manifest>(Path);
  if (Plan)
    for (const KernelPlan &Kernel : Plan->Kernels)
      if (!isConsistent(Kernel, Plan->Units))
        return ManifestStamp.reject(Path, "the entry for '" + Kernel.Name +
                                              "' contradicts itself");
  return Plan;
}

} // namespace cudatidy::runtime
