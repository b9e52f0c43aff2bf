#include "runtime-validate/judge/Replay.h"
#include "runtime-validate/format/Formula.h"
#include "runtime-validate/support/Text.h"
#include <algorithm>
#include <numeric>

namespace cudatidy::runtime {
namespace {

using Shape = std::array<uint32_t, 7>;

Shape shapeOf(const KernelCall &Call) {
  return {Call.Grid[0],  Call.Grid[1],  Call.Grid[2],    Call.Block[0],
          Call.Block[1], Call.Block[2], Call.SharedBytes};
}

/// The value of one of ReplayCall's variables.
std::optional<int64_t> observe(const KernelCall &Call,
                               const std::string &Name) {
  std::vector<std::string> Parts = split(Name, '.');
  auto Number = [&](size_t I) -> uint64_t {
    return I < Parts.size() ? parseInteger(Parts[I]).value_or(-1) : -1;
  };
  if (Parts.size() == 2 && Parts[0] == "shape" && Number(1) < Shape().size())
    return shapeOf(Call)[Number(1)];
  if (Number(1) >= Call.Arguments.size())
    return std::nullopt;
  std::string Bytes = fromHex(Call.Arguments[Number(1)].Hex).value_or("");
  uint64_t Size = Number(3);
  if (Size < 1 || Size > 8 || Size > Bytes.size() ||
      Number(2) > Bytes.size() - Size)
    return std::nullopt;
  uint64_t Bits = 0;
  std::memcpy(&Bits, &Bytes[Number(2)], Size);
  uint64_t Unused = Parts[0] == "int" ? 64 - 8 * Size : 0;
  return static_cast<int64_t>(Bits << Unused) >> Unused;
}

std::optional<KernelCall> instantiate(const ReplayCall &Form,
                                      const KernelCall &Recorded) {
  auto Evaluate = [&](const std::string &Formula) {
    return evaluateFormula(Formula, [&](const std::string &Name) {
      return observe(Recorded, Name);
    });
  };
  Shape Sizes;
  for (size_t I = 0; I < Sizes.size(); ++I) {
    std::optional<int64_t> Size = Evaluate(Form.Shape[I]);
    if (!Size || *Size < 0 || *Size > INT32_MAX)
      return std::nullopt;
    Sizes[I] = *Size;
  }
  KernelCall Call{
      {Sizes[0], Sizes[1], Sizes[2]}, {Sizes[3], Sizes[4], Sizes[5]}, Sizes[6]};
  Call.Cooperative = Recorded.Cooperative;
  Call.Cluster = Recorded.Cluster;
  for (const ReplayArgument &Passed : Form.Arguments) {
    if (Passed.Recorded && *Passed.Recorded < Recorded.Arguments.size()) {
      Call.Arguments.push_back(Recorded.Arguments[*Passed.Recorded]);
      continue;
    }
    std::optional<int64_t> Value = Evaluate(Passed.Formula);
    if (!Value || Passed.Bytes > sizeof *Value)
      return std::nullopt;
    Call.Arguments.push_back(
        {toHex({reinterpret_cast<const char *>(&*Value), Passed.Bytes})});
  }
  return Call;
}

/// A call for each version, or none.
std::vector<KernelCall> callsFor(const KernelPlan &Kernel,
                                 const KernelCall &Recorded) {
  for (const std::vector<ReplayCall> &Forms : Kernel.Replays) {
    std::vector<KernelCall> Calls;
    for (const ReplayCall &Form : Forms)
      if (std::optional<KernelCall> Call = instantiate(Form, Recorded))
        Calls.push_back(*Call);
    if (Calls.size() == Forms.size() && shapeOf(Calls[0]) == shapeOf(Recorded))
      return Calls;
  }
  return {};
}

/// Whether the launch only stores to its allocation \p Index.
bool isOutput(const KernelPlan &Kernel, const KernelCall &Call, size_t Index) {
  for (size_t I = 0; I < Call.Arguments.size(); ++I)
    for (const Pointer &Slot : Call.Arguments[I].Pointers)
      if (Slot.Target == Index &&
          std::none_of(Kernel.Pointers.begin(), Kernel.Pointers.end(),
                       [&](const PointerParameter &Named) {
                         return Named.Argument == I && Named.At == Slot.At &&
                                Named.IsOutput.value_or(false);
                       }))
        return false;
  return true;
}

std::vector<Buffer> buffersFor(const KernelPlan &Kernel,
                               const RecordedLaunch &Launch) {
  std::vector<Buffer> Buffers(Launch.Allocations.size());
  uint64_t Position = Launch.ContentAt;
  for (size_t I = 0; I < Buffers.size(); ++I) {
    Buffers[I].Name = "allocation" + std::to_string(I);
    Buffers[I].Bytes = Launch.Allocations[I];
    // An output may hold its result already, which would hide a lost store.
    if (isOutput(Kernel, Launch.Call, I))
      Buffers[I].High = INT8_MAX;
    else
      Buffers[I].RecordedAt = Position;
    Position += Launch.Allocations[I];
  }
  // An index counts from the allocation's start, so only a pointer to that
  // start lends its name.
  for (const PointerParameter &Named : Kernel.Pointers) {
    if (Named.Argument >= Launch.Call.Arguments.size())
      continue;
    for (const Pointer &Slot : Launch.Call.Arguments[Named.Argument].Pointers) {
      Buffer &Target = Buffers[Slot.Target];
      if (Slot.At != Named.At || Target.Bytes % layoutOf(Named.Type).Bytes != 0)
        continue;
      if (!isFloating(Target.Type))
        Target.Type = Named.Type;
      if (Slot.Offset == 0)
        Target.Name = Named.Name;
    }
  }
  return Buffers;
}

uint64_t threadsOf(const Case &Input) {
  Shape Sizes = shapeOf(Input.Calls[0]);
  return std::accumulate(Sizes.begin(), Sizes.end() - 1, uint64_t{1},
                         std::multiplies<>());
}

std::string whyNotRecorded(const std::string &Symbol,
                           const Recording &Recorded) {
  for (const Omission &Left : Recorded.Omissions)
    if (Left.Symbol.empty() || sameKernel(Left.Symbol, Symbol))
      return "the recording left it out: " + Left.Reason;
  return "the recording holds no launch of it";
}

} // namespace

Result<uint32_t> addRecordedCases(KernelPlan &Kernel,
                                  const Recording &Recorded) {
  const std::string &Symbol = Kernel.Versions[0].Symbol;
  std::string Cause = whyNotRecorded(Symbol, Recorded);
  std::vector<Case> Added;
  for (const RecordedLaunch &Launch : Recorded.Launches) {
    if (!sameKernel(Launch.Symbol, Symbol))
      continue;
    Cause = Kernel.Replays.empty()
                ? "its launch cannot be worked out from a recording"
                : "no launch in the source explains the recorded grid";
    const std::array<uint32_t, 3> &Grid = Launch.Call.Grid,
                                  &Block = Launch.Call.Block;
    Case Input{format("recorded <<<%.0f, %u>>>",
                      1.0 * Grid[0] * Grid[1] * Grid[2],
                      Block[0] * Block[1] * Block[2]),
               CaseRole::Time, 0, buffersFor(Kernel, Launch),
               callsFor(Kernel, Launch.Call)};
    Input.IsRecorded = true;
    if (!Input.Calls.empty())
      Added.push_back(std::move(Input));
  }
  if (Added.empty())
    return Failure{Cause};

  std::sort(Added.begin(), Added.end(), [](const Case &A, const Case &B) {
    return threadsOf(A) < threadsOf(B);
  });

  Kernel.Cases.insert(Kernel.Cases.end(), Added.begin(), Added.end());
  return static_cast<uint32_t>(Added.size());
}

} // namespace cudatidy::runtime
