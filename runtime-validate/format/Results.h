// What a run found. The results file is also the JSON report.

#ifndef CUDA_TIDY_RUNTIME_VALIDATE_FORMAT_RESULTS_H
#define CUDA_TIDY_RUNTIME_VALIDATE_FORMAT_RESULTS_H

#include "runtime-validate/format/Manifest.h"

namespace cudatidy::runtime {

enum class Verdict {
  Faster,
  NoGain,
  Slower,
  Inconclusive,
  Wrong,
  NotValidated,
  Repaired,  ///< The original fails on a witness, and the repair does not.
  Confirmed, ///< The original fails on the witness of a warning.
  Equal,     ///< The results are, and nothing was to be timed.
};
inline EnumNames enumNames(Verdict) {
  return {"faster",        "no gain",  "slower",    "inconclusive", "wrong",
          "not validated", "repaired", "confirmed", "equal"};
}

/// What the compiler made of a kernel.
struct ResourceUse {
  uint32_t Registers = 0;
  uint32_t SpillStoreBytes = 0;
  uint32_t SpillLoadBytes = 0;
  uint32_t StackBytes = 0;
  uint32_t SharedBytes = 0;
  /// The share of a multiprocessor's warps that can be resident.
  std::optional<double> Occupancy;
  /// The sizes, in bytes, of its accesses to global memory.
  std::vector<uint32_t> LoadWidths;
  std::vector<uint32_t> StoreWidths;

  uint32_t spillBytes() const { return SpillStoreBytes + SpillLoadBytes; }

  template <typename Visitor> void fields(Visitor Field) {
    Field("registers", Registers);
    Field("spill_store_bytes", SpillStoreBytes);
    Field("spill_load_bytes", SpillLoadBytes);
    Field("stack_bytes", StackBytes);
    Field("shared_bytes", SharedBytes);
    Field("occupancy", Occupancy);
    Field("load_widths", LoadWidths);
    Field("store_widths", StoreWidths);
  }
};

struct ResourceChange {
  std::string Architecture;
  ResourceUse Before;
  std::optional<ResourceUse> After;

  template <typename Visitor> void fields(Visitor Field) {
    Field("architecture", Architecture);
    Field("before", Before);
    Field("after", After);
  }
};

/// The original's time over the new one's: a median and its 99% interval.
struct Speedup {
  double Median = 1;
  double Low = 1;
  double High = 1;
  double BeforeMicroseconds = 0;
  double AfterMicroseconds = 0;
  uint32_t Pairs = 0;

  template <typename Visitor> void fields(Visitor Field) {
    Field("speedup", Median);
    Field("low", Low);
    Field("high", High);
    Field("before_us", BeforeMicroseconds);
    Field("after_us", AfterMicroseconds);
    Field("pairs", Pairs);
  }
};

struct Timing {
  std::string Label;
  uint64_t Traffic = 0;
  Speedup Cold;
  Speedup Warm;

  double gigabytesPerSecond(double Microseconds) const {
    return Microseconds > 0 ? static_cast<double>(Traffic) / Microseconds / 1e3
                            : 0;
  }

  template <typename Visitor> void fields(Visitor Field) {
    Field("case", Label);
    Field("traffic", Traffic);
    Field("cold", Cold);
    Field("warm", Warm);
  }
};

enum class Outcome {
  Equal,
  Close, ///< Equal but for rounding.
  Differs,
  Faults, ///< Crashes, hangs, cannot be launched, or leaves its buffers.
  OriginalFaults,
  Unrepeatable, ///< The original gives different results on the same input.
  NotRun,
  Clean, ///< The new version ran alone, and did not fault.
};
inline EnumNames enumNames(Outcome) {
  return {"equal",           "close",        "differs", "faults",
          "original faults", "unrepeatable", "not run", "clean"};
}

struct CaseResult {
  std::string Label;
  Outcome Found = Outcome::NotRun;
  std::string Detail;

  template <typename Visitor> void fields(Visitor Field) {
    Field("case", Label);
    Field("outcome", Found);
    Field("detail", Detail);
  }
};

struct VariantResult {
  std::string Label;
  std::string Fingerprint;
  Speedup Cold;

  template <typename Visitor> void fields(Visitor Field) {
    Field("variant", Label);
    Field("fingerprint", Fingerprint);
    Field("cold", Cold);
  }
};

/// How the reason begins if nvcc rejects the original.
inline constexpr std::string_view UncompiledReason =
    "the original does not compile";

struct KernelResult : KernelIdentity {
  Verdict Judged = Verdict::NotValidated;
  std::string Reason;
  std::string OriginalFingerprint;
  /// The version that the rest describes.
  std::string Variant;
  std::string Fingerprint;
  std::string Diff;
  /// All that were timed, if there was a choice.
  std::vector<VariantResult> Variants;
  std::vector<ResourceChange> Resources;
  std::vector<CaseResult> Cases;
  /// The last one decides the verdict.
  std::vector<Timing> Timings;
  /// Whether compute-sanitizer watched the small cases.
  bool Sanitized = false;
  uint32_t Replayed = 0;
  /// Its share of the recorded program's time in kernels.
  std::optional<double> TimeShare;
  /// How long the validation took, without compiling.
  double Seconds = 0;

  template <typename Visitor> void fields(Visitor Field) {
    KernelIdentity::fields(Field);
    Field("verdict", Judged);
    Field("reason", Reason);
    Field("original_fingerprint", OriginalFingerprint);
    Field("variant", Variant);
    Field("fingerprint", Fingerprint);
    Field("diff", Diff);
    Field("variants", Variants);
    Field("resources", Resources);
    Field("cases", Cases);
    Field("timings", Timings);
    Field("sanitized", Sanitized);
    Field("replayed", Replayed);
    Field("time_share", TimeShare);
    Field("seconds", Seconds);
  }
};

struct DeviceInfo {
  std::string Name;
  std::string Architecture;
  /// The newest CUDA version that the driver supports.
  std::string Driver;
  /// Of a device-to-device copy, counting bytes read and written.
  double CopyGigabytesPerSecond = 0;

  template <typename Visitor> void fields(Visitor Field) {
    Field("name", Name);
    Field("architecture", Architecture);
    Field("driver", Driver);
    Field("copy_gb_per_s", CopyGigabytesPerSecond);
  }
};

struct Results {
  /// As in the manifest.
  std::string Sources;
  /// A digest of all that a resumed run must have in common with this one.
  std::string Setup;
  bool Complete = false;
  std::string Toolkit;
  std::optional<DeviceInfo> Device;
  /// Why there is no device, if one was wanted.
  std::string NoDevice;
  std::vector<std::string> Notes;
  std::vector<KernelResult> Kernels;

  size_t count(Verdict Wanted) const;
  /// Whether nvcc rejected the original of some kernel.
  bool hasUncompiled() const;

  template <typename Visitor> void fields(Visitor Field) {
    Field("sources", Sources);
    Field("setup", Setup);
    Field("complete", Complete);
    Field("toolkit", Toolkit);
    Field("device", Device);
    Field("no_device", NoDevice);
    Field("notes", Notes);
    Field("kernels", Kernels);
  }
};

std::string resultsText(const Results &Found);
Result<Results> readResults(const std::string &Path);

} // namespace cudatidy::runtime

#endif
