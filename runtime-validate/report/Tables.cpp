#include "runtime-validate/report/Tables.h"
#include "runtime-validate/support/Text.h"
#include <algorithm>
#include <map>
#include <set>

namespace cudatidy::runtime {
namespace {

/// Also drops the columns in which no row says anything.
Table finishTable(Table Rows) {
  if (Rows.size() == 1)
    return {};
  for (TableRow &Row : Rows)
    Row.resize(Rows[0].size());
  for (size_t Column = Rows[0].size(); Column-- > 0;)
    if (std::all_of(Rows.begin() + 1, Rows.end(),
                    [&](const TableRow &Row) { return Row[Column].empty(); }))
      for (TableRow &Row : Rows)
        Row.erase(Row.begin() + static_cast<ptrdiff_t>(Column));
  return Rows;
}

std::string change(const std::string &Before, const std::string &After) {
  return Before == After ? Before : Before + " -> " + After;
}

std::string percent(std::optional<double> Share) {
  return Share ? format("%.0f%%", 100 * *Share) : "";
}

std::string widthList(const std::vector<uint32_t> &Widths) {
  std::string Text;
  for (uint32_t Width : Widths)
    Text += (Text.empty() ? "" : ",") + std::to_string(Width);
  return Text.empty() ? "-" : Text;
}

TableRow resourceCells(const ResourceUse &Use) {
  return {std::to_string(Use.Registers),
          format("%u/%u", Use.SpillStoreBytes, Use.SpillLoadBytes),
          std::to_string(Use.StackBytes),
          std::to_string(Use.SharedBytes),
          percent(Use.Occupancy),
          widthList(Use.LoadWidths),
          widthList(Use.StoreWidths)};
}

/// The cells under "GB/s" and "of copy".
TableRow bandwidthCells(const Timing &Timed, const Results &Found) {
  if (Timed.Traffic == 0 || !Found.Device)
    return {"", ""};
  double Before = Timed.gigabytesPerSecond(Timed.Cold.BeforeMicroseconds);
  double After = Timed.gigabytesPerSecond(Timed.Cold.AfterMicroseconds);
  double Copy = Found.Device->CopyGigabytesPerSecond;
  return {format("%.0f -> %.0f", Before, After),
          percent(Before / Copy) + " -> " + percent(After / Copy)};
}

/// The cases without a comparison, by cause, for a kernel that has others.
std::string whyNotCompared(const KernelResult &Kernel) {
  if (Kernel.Goal != Purpose::Optimization &&
      Kernel.Goal != Purpose::Comparison)
    return "";
  std::map<std::string, std::vector<const CaseResult *>> ByCause;
  for (const CaseResult &Ran : Kernel.Cases)
    if (Ran.Found == Outcome::NotRun)
      ByCause[Ran.Detail].push_back(&Ran);
    else if (Ran.Found == Outcome::OriginalFaults)
      ByCause["the original fails"].push_back(&Ran);
    else if (Ran.Found == Outcome::Unrepeatable)
      ByCause["the original does not repeat its result"].push_back(&Ran);
  std::string Text;
  for (const auto &[Cause, Cases] : ByCause)
    Text += (Text.empty() ? "" : "; ") + counted(Cases.size(), "case") +
            " from " + Cases.front()->Label + " on, as " + Cause;
  return Text;
}

std::string equalCases(const KernelResult &Kernel) {
  auto Count = [&](Outcome Wanted) {
    return std::count_if(
        Kernel.Cases.begin(), Kernel.Cases.end(),
        [&](const CaseResult &Ran) { return Ran.Found == Wanted; });
  };
  if (Kernel.Cases.empty() || Kernel.Goal == Purpose::Warning)
    return "";
  // On a witness there is nothing to be equal to.
  size_t Witnesses =
      Kernel.Goal == Purpose::Repair || Kernel.Judged == Verdict::Repaired
          ? Count(Outcome::OriginalFaults) + Count(Outcome::Clean)
          : 0;
  std::string Text =
      format("%td/%zu", Count(Outcome::Equal), Kernel.Cases.size() - Witnesses);
  if (Witnesses > 0)
    Text +=
        format(", %zu %s", Witnesses, Witnesses == 1 ? "witness" : "witnesses");

  if (Count(Outcome::Close) > 0)
    Text += format(", %td close", Count(Outcome::Close));
  return Text;
}

/// The share of the recorded program's GPU time that the fix of \p Kernel
/// saves.
double savedShare(const KernelResult &Kernel) {
  return Kernel.Judged == Verdict::Faster && Kernel.TimeShare &&
                 !Kernel.Timings.empty()
             ? *Kernel.TimeShare * (1 - 1 / Kernel.Timings.back().Cold.Median)
             : 0;
}

/// What the faster fixes do for the recorded program; empty without one.
std::string programGain(const Results &Found) {
  double Share = 0, Predicted = 0, Measured = 0;
  std::set<std::string> Counted;
  for (const KernelResult &Kernel : Found.Kernels)
    if (savedShare(Kernel) > 0 && Counted.insert(Kernel.Name).second) {
      Share += *Kernel.TimeShare;
      Predicted += *Kernel.TimeShare * (1 - 1 / Kernel.Predicted.value_or(1));
      Measured += savedShare(Kernel);
    }
  if (Counted.empty())
    return "";
  return format("the faster kernels have %s of the program's GPU time, which "
                "gains %.2fx by their timings and %.2fx by their predictions",
                percent(Share).c_str(), 1 / (1 - Measured),
                1 / (1 - Predicted)) +
         (Share < 0.99 ? format("; their share allows %.2fx", 1 / (1 - Share))
                       : "");
}

} // namespace

std::string rowName(const KernelResult &Kernel, const Results &Found) {
  bool Shared = std::any_of(Found.Kernels.begin(), Found.Kernels.end(),
                            [&](const KernelResult &Other) {
                              return Other.Name == Kernel.Name &&
                                     Other.File != Kernel.File;
                            });
  return Shared ? Kernel.Name + " (" + Kernel.File + ")" : Kernel.Name;
}

std::string speedupText(const Speedup &Measured) {
  return format("%.2fx (%.2f-%.2f)", Measured.Median, Measured.Low,
                Measured.High);
}

Table verdictTable(const Results &Found) {
  Table Rows = {{"kernel", "verdict", "equal", "speed-up (99%)", "predicted",
                 "GB/s", "of copy", "GPU time", "saved", "at"}};
  std::multimap<double, const KernelResult *, std::greater<>> Ranked;
  for (const KernelResult &Kernel : Found.Kernels)
    Ranked.emplace(savedShare(Kernel), &Kernel);
  for (const auto &[Saved, Each] : Ranked) {
    const KernelResult &Kernel = *Each;
    if (Kernel.Goal == Purpose::Resources)
      continue;
    TableRow Row = {rowName(Kernel, Found), nameOf(Kernel.Judged),
                    equalCases(Kernel)};
    if (!Kernel.Timings.empty() && Kernel.Judged != Verdict::Wrong) {
      const Timing &Last = Kernel.Timings.back();
      TableRow Rates = bandwidthCells(Last, Found);
      Row.insert(Row.end(),
                 {speedupText(Last.Cold),
                  Kernel.Predicted ? format("%.2fx", *Kernel.Predicted) : "",
                  Rates[0], Rates[1], percent(Kernel.TimeShare),
                  Saved > 0 ? format("%.1f%%", 100 * Saved) : "", Last.Label});
    }
    Rows.push_back(Row);
  }
  return finishTable(Rows);
}

Table resourceTable(const Results &Found) {
  Table Rows = {{"kernel", "arch", "registers", "spill st/ld", "stack",
                 "shared", "occupancy", "load bytes", "store bytes"}};
  for (const KernelResult &Kernel : Found.Kernels)
    for (const ResourceChange &Use : Kernel.Resources) {
      TableRow &Row =
          Rows.emplace_back(TableRow{rowName(Kernel, Found), Use.Architecture});
      TableRow Before = resourceCells(Use.Before);
      TableRow After = resourceCells(Use.After.value_or(Use.Before));
      for (size_t I = 0; I < Before.size(); ++I)
        Row.push_back(change(Before[I], After[I]));
    }
  return finishTable(Rows);
}

Table timingTable(const KernelResult &Kernel, const Results &Found) {
  Table Rows = {
      {"case", "microseconds", "cold cache", "warm cache", "GB/s", "of copy"}};
  for (const Timing &Timed : Kernel.Timings) {
    TableRow Rates = bandwidthCells(Timed, Found);
    Rows.push_back({Timed.Label,
                    format("%.1f -> %.1f", Timed.Cold.BeforeMicroseconds,
                           Timed.Cold.AfterMicroseconds),
                    speedupText(Timed.Cold), speedupText(Timed.Warm), Rates[0],
                    Rates[1]});
  }
  return finishTable(Rows);
}

Table variantTable(const KernelResult &Kernel) {
  Table Rows = {{"variant", "speed-up (99%)", "chosen"}};
  for (const VariantResult &Tried : Kernel.Variants)
    Rows.push_back({Tried.Label, speedupText(Tried.Cold),
                    Tried.Label == Kernel.Variant ? "yes" : ""});
  return finishTable(Rows);
}

Table caseTable(const KernelResult &Kernel) {
  Table Rows = {{"case", "outcome", "detail"}};
  for (const CaseResult &Ran : Kernel.Cases)
    Rows.push_back({Ran.Label, nameOf(Ran.Found), Ran.Detail});
  return finishTable(Rows);
}

std::string setupLine(const Results &Found) {
  if (!Found.Device)
    return "nvcc " + Found.Toolkit;
  const DeviceInfo &Gpu = *Found.Device;
  return format("%s (%s), driver for CUDA %s, nvcc %s; a copy moves %.0f GB/s",
                Gpu.Name.c_str(), Gpu.Architecture.c_str(), Gpu.Driver.c_str(),
                Found.Toolkit.c_str(), Gpu.CopyGigabytesPerSecond);
}

std::string summaryLine(const Results &Found) {
  std::string Text = counted(Found.Kernels.size(), "kernel");
  if (verdictTable(Found).empty())
    return Text;
  EnumNames Names = enumNames(Verdict());
  const char *Separator = ": ";
  for (size_t I = 0; I < Names.size(); ++I)
    if (size_t Count = Found.count(static_cast<Verdict>(I))) {
      Text += Separator + std::to_string(Count) + " " + std::string(Names[I]);
      Separator = ", ";
    }
  return Text;
}

std::vector<std::string> remarks(const Results &Found) {
  std::vector<std::string> Lines;
  for (const KernelResult &Kernel : Found.Kernels) {
    std::string Lead =
        Kernel.File + ":" + std::to_string(Kernel.Line) + ": " + Kernel.Name;
    if (!Kernel.Reason.empty() && Kernel.Reason != NoGpuReason)
      Lines.push_back(Lead + ": " + nameOf(Kernel.Judged) + ": " +
                      Kernel.Reason);
    else if (!Kernel.Variants.empty() &&
             Kernel.Variant != Kernel.Variants[0].Label)
      Lines.push_back(Lead + ": the fastest variant is " + Kernel.Variant);
    if (const std::string Why = whyNotCompared(Kernel); !Why.empty())
      Lines.push_back(Lead.append(": not compared: ").append(Why));
  }
  if (const std::string Gain = programGain(Found); !Gain.empty())
    Lines.push_back(Gain);
  Lines.insert(Lines.end(), Found.Notes.begin(), Found.Notes.end());
  if (!Found.Complete)
    Lines.emplace_back("the run was interrupted; start it again to resume");
  if (!Found.NoDevice.empty())
    Lines.push_back("nothing was run: " + Found.NoDevice);
  return Lines;
}

} // namespace cudatidy::runtime
