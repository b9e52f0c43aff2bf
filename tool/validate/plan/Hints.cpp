#include "tool/validate/plan/Hints.h"

#include "tool/support/Files.h"
#include "llvm/Support/GlobPattern.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/YAMLTraits.h"

using namespace llvm;
using cudatidy::validate::KernelHints;
using cudatidy::validate::ValueRange;

namespace {

constexpr unsigned HintsVersion = 1;
constexpr size_t MaxHintsBytes = 1 << 20;
/// Whole numbers up to here are exact in a double.
constexpr double LargestHint = 0x1p53;

struct HintsFile {
  unsigned Version = 0;
  std::vector<KernelHints> Kernels;
};

bool isUsable(double Value) { return std::abs(Value) <= LargestHint; }

} // namespace

LLVM_YAML_IS_SEQUENCE_VECTOR(KernelHints)
LLVM_YAML_IS_STRING_MAP(int64_t)
LLVM_YAML_IS_STRING_MAP(double)
LLVM_YAML_IS_STRING_MAP(ValueRange)

template <> struct yaml::MappingTraits<ValueRange> {
  static void mapping(IO &File, ValueRange &Range) {
    File.mapRequired("min", Range.Low);
    File.mapRequired("max", Range.High);
  }
  static std::string validate(IO &, ValueRange &Range) {
    if (!isUsable(Range.Low) || !isUsable(Range.High))
      return "the range is too wide";
    return Range.Low <= Range.High ? "" : "'min' is above 'max'";
  }
};

template <> struct yaml::MappingTraits<KernelHints> {
  static void mapping(IO &File, KernelHints &Entry) {
    File.mapRequired("name", Entry.Glob);
    File.mapOptional("sizes", Entry.Sizes);
    File.mapOptional("values", Entry.Values);
    File.mapOptional("ranges", Entry.Ranges);
    File.mapOptional("lengths", Entry.Lengths);
  }
  static std::string validate(IO &, KernelHints &Entry) {
    for (const auto *Counts : {&Entry.Sizes, &Entry.Lengths})
      for (const auto &[Name, Count] : *Counts)
        if (Count < 0 || !isUsable(static_cast<double>(Count)))
          return "'" + Name + "' is negative or too large";
    for (const auto &[Name, Value] : Entry.Values)
      if (!isUsable(Value))
        return "'" + Name + "' is too large";
    Expected<GlobPattern> Pattern = GlobPattern::create(Entry.Glob);
    return Pattern ? "" : toString(Pattern.takeError());
  }
};

template <> struct yaml::MappingTraits<HintsFile> {
  static void mapping(IO &File, HintsFile &Read) {
    File.mapRequired("version", Read.Version);
    if (Read.Version > HintsVersion)
      return File.setError("it needs a newer cuda-tidy");
    File.mapRequired("kernels", Read.Kernels);
  }
};

namespace cudatidy::validate {

bool KernelHints::matches(StringRef Kernel) const {
  return cantFail(GlobPattern::create(Glob)).match(Kernel);
}

Expected<std::vector<KernelHints>> readHints(StringRef Path) {
  Expected<std::string> Text = readText(Path);
  if (!Text)
    return Text.takeError();
  std::string Complaint;
  HintsFile Read;
  if (Text->size() > MaxHintsBytes)
    Complaint = " it is larger than 1 MiB";
  else if (yaml::Input Parser(
               *Text, nullptr,
               [](const SMDiagnostic &Found, void *First) {
                 if (auto &Kept = *static_cast<std::string *>(First);
                     Kept.empty())
                   Kept = (Twine(Found.getLineNo()) + ": " + Found.getMessage())
                              .str();
               },
               &Complaint);
           Parser >> Read, Complaint.empty() && Read.Version == 0)
    Complaint = " expected 'version: 1' and a list of 'kernels'";
  if (!Complaint.empty())
    return createStringError(Path + ":" + Complaint);
  return Read.Kernels;
}

KernelHints hintsFor(StringRef Kernel,
                     const std::vector<KernelHints> &Entries) {
  KernelHints Joined;
  for (KernelHints Entry : Entries) {
    if (!Entry.matches(Kernel))
      continue;
    Joined.Sizes.merge(Entry.Sizes);
    Joined.Values.merge(Entry.Values);
    Joined.Ranges.merge(Entry.Ranges);
    Joined.Lengths.merge(Entry.Lengths);
  }
  return Joined;
}

} // namespace cudatidy::validate
