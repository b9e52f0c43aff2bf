// What a bundle asks the runner to do. All of it is concrete: the runner knows
// nothing of source code or of the analysis.

#ifndef CUDA_TIDY_RUNTIME_VALIDATE_FORMAT_MANIFEST_H
#define CUDA_TIDY_RUNTIME_VALIDATE_FORMAT_MANIFEST_H

#include "runtime-validate/format/Elements.h"
#include "runtime-validate/support/Mapping.h"
#include "runtime-validate/support/System.h"

namespace cudatidy::runtime {

inline EnumNames enumNames(ElementType) {
  return {"int8", "int16",    "int32", "int64",
          "half", "bfloat16", "float", "double"};
}

/// One translation unit. Paths are relative to the bundle.
struct Unit {
  /// Directives that come first.
  std::string Macros;
  /// The forced headers, then the main file.
  std::vector<std::string> Sources;
  /// Code that comes last.
  std::string Epilogue;
  std::vector<std::string> IncludeFolders;
  std::vector<std::string> Flags;
  /// Those that the project builds it for.
  std::vector<std::string> Architectures;
  /// The project's `-ccbin`, which is used where it exists.
  std::optional<std::string> HostCompiler;
  /// The project's flags that nvcc is not given.
  std::optional<std::vector<std::string>> Dropped;

  template <typename Visitor> void fields(Visitor Field) {
    Field("host_compiler", HostCompiler);
    Field("dropped", Dropped);
    Field("macros", Macros);
    Field("sources", Sources);
    Field("epilogue", Epilogue);
    Field("include_folders", IncludeFolders);
    Field("flags", Flags);
    Field("architectures", Architectures);
  }
};

struct TextureShape {
  uint32_t Channels = 1;
  /// The width and height in texels; 0 for one dimension.
  uint32_t Side = 0;

  template <typename Visitor> void fields(Visitor Field) {
    Field("channels", Channels);
    Field("side", Side);
  }
};

struct Buffer {
  std::string Name;
  ElementType Type = ElementType::Int8;
  uint64_t Bytes = 0;
  /// How far past a well-aligned address it starts.
  uint64_t Misalignment = 0;
  /// The range of made-up values.
  double Low = 0;
  double High = 0;
  /// Where the recording holds its content, if that is not made up.
  std::optional<uint64_t> RecordedAt;
  /// It is a fault to leave its last element as it was.
  bool WrittenToEnd = false;
  /// If set, a pointer to the buffer stands for a texture object that reads it.
  std::optional<TextureShape> Texture;

  template <typename Visitor> void fields(Visitor Field) {
    Field("name", Name);
    Field("type", Type);
    Field("bytes", Bytes);
    Field("misalignment", Misalignment);
    Field("low", Low);
    Field("high", High);
    Field("recorded_at", RecordedAt);
    Field("written_to_end", WrittenToEnd);
    Field("texture", Texture);
  }
};

/// The eight bytes at `At` in an argument point `Offset` bytes into a buffer.
struct Pointer {
  uint32_t At = 0;
  uint32_t Target = 0;
  uint64_t Offset = 0;

  template <typename Visitor> void fields(Visitor Field) {
    Field("at", At);
    Field("buffer", Target);
    Field("offset", Offset);
  }
};

struct Argument {
  std::string Hex;
  std::vector<Pointer> Pointers;

  template <typename Visitor> void fields(Visitor Field) {
    Field("hex", Hex);
    Field("pointers", Pointers);
  }
};

struct KernelCall {
  std::array<uint32_t, 3> Grid = {1, 1, 1};
  std::array<uint32_t, 3> Block = {1, 1, 1};
  uint32_t SharedBytes = 0;
  std::vector<Argument> Arguments;
  std::optional<bool> Cooperative;
  /// Unless the kernel's own attribute gives it.
  std::optional<std::array<uint32_t, 3>> Cluster;

  /// Whether every argument is readable and points inside the \p Buffers.
  bool fits(size_t Buffers) const;

  template <typename Visitor> void fields(Visitor Field) {
    Field("grid", Grid);
    Field("block", Block);
    Field("shared_bytes", SharedBytes);
    Field("cooperative", Cooperative);
    Field("cluster", Cluster);
    Field("arguments", Arguments);
  }
};

enum class CaseRole {
  Compare,
  Time,    ///< Compared, then timed.
  Witness, ///< The original is expected to fail.
};
inline EnumNames enumNames(CaseRole) { return {"compare", "time", "witness"}; }

/// One input, and the launch that each version of the kernel gets for it.
struct Case {
  std::string Label;
  CaseRole Role = CaseRole::Compare;
  /// The bytes that the kernel has to read and write; 0 if not known.
  uint64_t Traffic = 0;
  std::vector<Buffer> Buffers;
  std::vector<KernelCall> Calls;
  /// No warning names it, and the kernel may not be meant for it.
  bool Speculative = false;
  /// Set if the new version's host turns the input down, and launches nothing.
  std::optional<bool> Refused;
  /// It comes from a recording. Not stored.
  bool IsRecorded = false;

  template <typename Visitor> void fields(Visitor Field) {
    Field("label", Label);
    Field("role", Role);
    Field("traffic", Traffic);
    Field("buffers", Buffers);
    Field("calls", Calls);
    Field("speculative", Speculative);
    Field("refused", Refused);
  }
};

/// An argument of a replayed launch: a recorded one, or the value of a formula.
struct ReplayArgument {
  std::optional<uint32_t> Recorded;
  std::string Formula;
  uint32_t Bytes = 0;

  template <typename Visitor> void fields(Visitor Field) {
    Field("recorded", Recorded);
    Field("formula", Formula);
    Field("bytes", Bytes);
  }
};

/// A launch as formulas over a recorded launch of the original. Their variables
/// are `shape.I`, and `int.A.O.N` or `uint.A.O.N` for the N bytes at offset O
/// of argument A.
struct ReplayCall {
  /// The grid's three axes, the block's, and the shared bytes.
  std::array<std::string, 7> Shape;
  std::vector<ReplayArgument> Arguments;

  template <typename Visitor> void fields(Visitor Field) {
    Field("shape", Shape);
    Field("arguments", Arguments);
  }
};

/// Names the memory behind a pointer in a recorded argument.
struct PointerParameter {
  uint32_t Argument = 0;
  uint32_t At = 0;
  std::string Name;
  ElementType Type = ElementType::Int8;
  /// The original is known to store through it, and never to load.
  std::optional<bool> IsOutput;

  template <typename Visitor> void fields(Visitor Field) {
    Field("argument", Argument);
    Field("at", At);
    Field("name", Name);
    Field("type", Type);
    Field("is_output", IsOutput);
  }
};

struct Version {
  std::string Label;
  uint32_t UnitIndex = 0;
  std::string Symbol;
  /// A digest of its code and its launches.
  std::string Fingerprint;
  std::string Diff;

  template <typename Visitor> void fields(Visitor Field) {
    Field("label", Label);
    Field("unit", UnitIndex);
    Field("symbol", Symbol);
    Field("fingerprint", Fingerprint);
    Field("diff", Diff);
  }
};

enum class Purpose {
  Optimization,
  Repair,
  Warning,    ///< No fix: only the witnesses of the original run.
  Comparison, ///< Already changed, and compared with an older revision.
  Resources,  ///< Only compiled.
};
inline EnumNames enumNames(Purpose) {
  return {"optimization", "repair", "warning", "comparison", "resources"};
}

/// What the manifest and the results both say of a kernel.
struct KernelIdentity {
  std::string Name;
  /// Relative to the folder in which cuda-tidy ran.
  std::string File;
  uint32_t Line = 0;
  /// The translation unit in which it was compiled, named likewise.
  std::string MainFile;
  Purpose Goal = Purpose::Optimization;
  /// The speed-up that its findings expect of its fixes.
  std::optional<double> Predicted;

  template <typename Visitor> void fields(Visitor Field) {
    Field("name", Name);
    Field("file", File);
    Field("line", Line);
    Field("main_file", MainFile);
    Field("purpose", Goal);
    Field("predicted_speedup", Predicted);
  }
};

struct KernelPlan : KernelIdentity {
  /// The fix is an unsafe one, so rounding may differ.
  bool MayRound = false;
  /// The original adds floating-point numbers atomically, in any order.
  bool Unordered = false;
  /// For the occupancy, where there are no cases.
  uint32_t BlockThreads = 256;
  /// The original, then the variants of its fix.
  std::vector<Version> Versions;
  /// Timed cases come last, from small to large.
  std::vector<Case> Cases;
  /// Why there are no cases, and what would help.
  std::string Obstacle;
  std::vector<PointerParameter> Pointers;
  /// For each launch in the source, a call per version. A recorded launch uses
  /// the first whose original call has the recorded shape.
  std::vector<std::vector<ReplayCall>> Replays;

  template <typename Visitor> void fields(Visitor Field) {
    KernelIdentity::fields(Field);
    Field("may_round", MayRound);
    Field("unordered", Unordered);
    Field("block_threads", BlockThreads);
    Field("versions", Versions);
    Field("cases", Cases);
    Field("obstacle", Obstacle);
    Field("pointers", Pointers);
    Field("replays", Replays);
  }
};

struct Manifest {
  /// A digest of the original and fixed sources and of the flags.
  std::string Sources;
  std::vector<std::string> Architectures;
  /// If not, results are only compared.
  bool Timed = true;
  std::vector<Unit> Units;
  std::vector<KernelPlan> Kernels;

  template <typename Visitor> void fields(Visitor Field) {
    Field("sources", Sources);
    Field("architectures", Architectures);
    Field("timed", Timed);
    Field("units", Units);
    Field("kernels", Kernels);
  }
};

inline constexpr const char *ManifestName = "manifest.json";
inline constexpr const char *ResultsName = "results.json";
inline constexpr const char *BundledRecordingName = "recording.rec";

std::string manifestText(const Manifest &Plan);
/// Also checks that every index in it is in range.
Result<Manifest> readManifest(const std::string &Path);

} // namespace cudatidy::runtime

#endif
