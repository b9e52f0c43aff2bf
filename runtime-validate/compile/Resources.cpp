#include "runtime-validate/compile/Resources.h"
#include "runtime-validate/support/Text.h"
#include <algorithm>

namespace cudatidy::runtime {
namespace {

/// The limits of one multiprocessor, from the CUDA Programming Guide.
struct Limits {
  int Capability;
  uint64_t Warps;
  uint64_t Blocks;
  uint64_t SharedKilobytes;
};

constexpr Limits KnownLimits[] = {
    {70, 64, 32, 96},   {72, 64, 32, 96},   {75, 32, 16, 64},
    {80, 64, 32, 164},  {86, 48, 16, 100},  {87, 48, 16, 164},
    {89, 48, 24, 100},  {90, 64, 32, 228},  {100, 64, 32, 228},
    {103, 64, 32, 228}, {110, 48, 24, 228}, {120, 48, 24, 100},
    {121, 48, 24, 100}};
constexpr uint64_t WarpSize = 32;
constexpr uint64_t Partitions = 4;
constexpr uint64_t RegistersPerPartition = 16384;
constexpr uint64_t RegisterGranule = 256;

uint64_t roundUp(uint64_t Value, uint64_t Granule) {
  return (Value + Granule - 1) / Granule * Granule;
}

/// Sets \p Value if \p Line has a number directly before \p Label.
void readNumberBefore(std::string_view Line, std::string_view Label,
                      uint32_t &Value) {
  size_t End = Line.find(Label);
  if (End == std::string_view::npos)
    return;
  size_t Start = Line.substr(0, End).find_last_not_of("0123456789") + 1;
  Value = parseInteger(Line.substr(Start, End - Start)).value_or(Value);
}

/// The text after \p Label, up to one of \p Ends; empty without the label.
std::string wordAfter(std::string_view Line, std::string_view Label,
                      std::string_view Ends) {
  size_t Start = Line.find(Label);
  if (Start == std::string_view::npos)
    return "";
  Line.remove_prefix(Start + Label.size());
  return std::string(Line.substr(0, Line.find_first_of(Ends)));
}

/// The bytes that an instruction such as `ld.global.nc.v4.f32` moves; 0 if it
/// is not to global memory.
uint32_t globalWidth(const std::vector<std::string> &Parts) {
  uint32_t Lanes = 1;
  for (const std::string &Part : Parts) {
    for (std::string_view Space : {"param", "shared", "local", "const"})
      if (Part.compare(0, Space.size(), Space) == 0)
        return 0;
    if (Part[0] == 'v')
      Lanes = parseInteger(Part.substr(1)).value_or(Lanes);
  }
  return Lanes * parseInteger(Parts.back().substr(1)).value_or(0) / 8;
}

void addWidth(const std::string &Line, ResourceUse &Use) {
  std::string Spaced = Line;
  std::replace(Spaced.begin(), Spaced.end(), '\t', ' ');
  for (const std::string &Word : split(Spaced, ' ')) {
    bool Loads = Word.compare(0, 3, "ld.") == 0;
    if (!Loads && Word.compare(0, 3, "st.") != 0)
      continue;
    std::vector<uint32_t> &Widths = Loads ? Use.LoadWidths : Use.StoreWidths;
    uint32_t Width = globalWidth(split(Word, '.'));
    auto Place = std::lower_bound(Widths.begin(), Widths.end(), Width);
    if (Width > 0 && (Place == Widths.end() || *Place != Width))
      Widths.insert(Place, Width);
  }
}

} // namespace

ResourceTable parsePtxasReport(const std::string &Report) {
  ResourceTable Kernels;
  std::string Entry, Described;
  for (const std::string &Line : split(Report, '\n')) {
    if (std::string Name = wordAfter(Line, "entry function '", "'");
        !Name.empty() && contains(Line, "Compiling"))
      Entry = Name;
    if (std::string Name = wordAfter(Line, "Function properties for ", " \r");
        !Name.empty())
      Described = Name;
    if (Entry.empty())
      continue;
    ResourceUse &Use = Kernels[Entry];
    if (contains(Line, ": Used ")) {
      readNumberBefore(Line, " registers", Use.Registers);
      readNumberBefore(Line, " bytes smem", Use.SharedBytes);
      readNumberBefore(Line, " bytes cumulative stack size", Use.StackBytes);
    } else if (Described == Entry) {
      readNumberBefore(Line, " bytes stack frame", Use.StackBytes);
      readNumberBefore(Line, " bytes spill stores", Use.SpillStoreBytes);
      readNumberBefore(Line, " bytes spill loads", Use.SpillLoadBytes);
    }
  }
  return Kernels;
}

void addAccessWidths(const std::string &Ptx, ResourceTable &Kernels) {
  auto Current = Kernels.end();
  for (const std::string &Line : split(Ptx, '\n')) {
    if (contains(Line, ".entry ") || contains(Line, ".func "))
      Current = Kernels.find(wordAfter(Line, ".entry ", "("));
    else if (Current != Kernels.end())
      addWidth(Line, Current->second);
  }
}

uint64_t largestBlockFor(const ResourceUse &Use) {
  const uint64_t PerWarp =
      roundUp(std::max<uint64_t>(Use.Registers, 1) * WarpSize, RegisterGranule);
  return RegistersPerPartition / PerWarp * Partitions * WarpSize;
}

std::optional<double> occupancyOf(const ResourceUse &Use,
                                  const KernelCall &Call,
                                  const std::string &Architecture) {
  std::optional<int64_t> Capability =
      parseInteger(wordAfter(Architecture, "sm_", "af"));
  const Limits *Most = std::find_if(
      std::begin(KnownLimits), std::end(KnownLimits),
      [&](const Limits &Known) { return Known.Capability == Capability; });
  uint64_t Threads = uint64_t{Call.Block[0]} * Call.Block[1] * Call.Block[2];
  if (Most == std::end(KnownLimits) || Threads == 0)
    return std::nullopt;

  uint64_t Warps = roundUp(Threads, WarpSize) / WarpSize;
  uint64_t Blocks = std::min(Most->Blocks, Most->Warps / Warps);
  Blocks = std::min(Blocks, largestBlockFor(Use) / WarpSize / Warps);
  // From Ampere on, the system takes a kilobyte in each block.
  bool Reserves = Most->Capability >= 80;
  if (uint64_t Shared = roundUp(uint64_t{Use.SharedBytes} + Call.SharedBytes +
                                    (Reserves ? 1024 : 0),
                                Reserves ? 128 : 256))
    Blocks = std::min(Blocks, 1024 * Most->SharedKilobytes / Shared);
  return static_cast<double>(Blocks * Warps) / static_cast<double>(Most->Warps);
}

} // namespace cudatidy::runtime
