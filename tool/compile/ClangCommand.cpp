#include "tool/compile/ClangCommand.h"

#include "tool/compile/NvccIdentity.h"
#include "tool/compile/Prefixes.h"
#include "tool/support/Embedded.h"
#include "clang/Basic/OffloadArch.h"
#include "clang/Basic/Version.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include <dlfcn.h>
#include <set>

using namespace llvm;

namespace cudatidy {

ArrayRef<EmbeddedFile> shimHeaders();

namespace {

using Words = std::vector<std::string>;

constexpr unsigned DefaultArchitecture = 90;

bool isKnownToClang(StringRef Architecture) {
  return clang::IsNVIDIAOffloadArch(clang::StringToOffloadArch(Architecture));
}

/// Whether the macro speaks to the toolkit's or the system's headers.
bool configuresPlatform(StringRef Name) {
  return any_of(ArrayRef<StringRef>{"_", "CUDA_API_", "CUDA_NO_", "CUDA_FORCE_",
                                    "CCCL_", "CUB_", "THRUST_", "LIBCUDACXX_"},
                [&](StringRef Prefix) { return Name.starts_with(Prefix); });
}

/// The value of `__CUDA_ARCH_LIST__`.
std::string architectureList(const CompileFlags &Flags) {
  std::set<unsigned> Numbers = {capabilityOf(architectureOf(Flags))};
  for (const std::string &Name : Flags.Architectures)
    Numbers.insert(capabilityOf(Name));
  return join(
      map_range(Numbers, [](unsigned Number) { return utostr(10 * Number); }),
      ",");
}

/// Clang forces standard headers on every file, and `-DN=4` would break them.
/// So a project's macros go in a header that comes after those.
void addMacros(const CompileFlags &Flags, ClangCommand &Command) {
  std::string Late;
  for (const std::string &Macro : Flags.Macros) {
    StringRef Name = StringRef(Macro).substr(2).split('=').first;
    if (configuresPlatform(Name))
      Command.Platform.push_back(Macro);
    else
      Late += directiveFor(Macro);
  }
  for (auto [Switch, Name] :
       {std::pair{"--extended-lambda", "__CUDACC_EXTENDED_LAMBDA__"},
        std::pair{"--expt-relaxed-constexpr", "__CUDACC_RELAXED_CONSTEXPR__"},
        std::pair{"-rdc=true", "__CUDACC_RDC__"},
        std::pair{"-default-stream=per-thread",
                  "CUDA_API_PER_THREAD_DEFAULT_STREAM"}})
    if (is_contained(Flags.NvccSwitches, Switch))
      Command.Platform.push_back(std::string("-D") + Name);
  if (!Flags.IsClang && !is_contained(Flags.Macros, "-U__NVCC__"))
    Late += nvccMacros(architectureList(Flags));
  std::string Header = joinPath(ShimRoot, "macros-" + digest(Late) + ".h");
  Command.Shims[Header] = Late;
  append_range(Command.Project, Words{"-include", Header});
}

Words platformArguments(const CompileFlags &Flags, const Toolkit &Cuda) {
  Words Arguments = {
      clangProgram(), "-resource-dir=" + resourceDirectory(), "-xcuda",
      Flags.ReadIn == Pass::Host ? "--cuda-host-only" : "--cuda-device-only",
      // Later versions mangle some templates otherwise than nvcc does.
      "-fclang-abi-compat=17", "--cuda-gpu-arch=" + architectureOf(Flags),
      "-std=" + (Flags.Standard.empty() ? "c++17" : Flags.Standard),
      // Clang knows only NVIDIA's layout of a toolkit, so it is told nothing.
      "-nocudainc", "-nocudalib", "--no-cuda-version-check",
      "--cuda-path=" + ShimRoot.str(), "--cuda-feature=+ptx88", "-Xclang",
      formatv("-target-sdk-version={0}.{1}", Cuda.Major, Cuda.Minor),
      // Without it, launches from device code are errors.
      "-fgpu-rdc", "-fuse-cuid=none", "-fdeclspec",
      // Also drops the warnings that Clang alone treats as errors.
      "-Wno-everything", "-w", "-ferror-limit=0", "-fno-spell-checking",
      "-fbracket-depth=256", "-isystem", joinPath(ShimRoot, "before"),
      "-idirafter", joinPath(ShimRoot, "after")};
  for (const std::string &Folder : Cuda.includes())
    if (Folder != "/usr/include")
      append_range(Arguments, Words{"-isystem", Folder});
  append_range(Arguments, Words{"-include", "__clang_cuda_runtime_wrapper.h",
                                "-include", "__cuda_tidy_nvcc.h"});
  append_range(Arguments, Cuda.Host.arguments());
  append_range(Arguments, Flags.HostSwitches);
  return Arguments;
}

/// A second toolkit's headers must not mix with those of the first.
bool holdsToolkitHeaders(StringRef Folder) {
  return sys::fs::exists(joinPath(Folder, "crt/host_defines.h")) ||
         (sys::path::filename(Folder) == "cccl" &&
          sys::fs::exists(joinPath(Folder, "../cuda_runtime.h")));
}

void addFolders(StringRef Flag, const Words &Folders, ClangCommand &Command) {
  for (const std::string &Folder : Folders)
    if (!holdsToolkitHeaders(Folder))
      append_range(Command.Project, Words{Flag.str(), Folder});
}

} // namespace

std::string directiveFor(StringRef Macro) {
  StringRef Line = Macro.substr(2).take_until(
      [](char Next) { return Next == '\n' || Next == '\r'; });
  if (Macro.starts_with("-U"))
    return ("#undef " + Line + "\n").str();
  auto [Name, Value] = Line.split('=');
  // The blank line ends a value that ends in a backslash.
  return ("#define " + Name + " " + (Line.contains('=') ? Value : "1") + "\n\n")
      .str();
}

unsigned capabilityOf(StringRef Architecture) {
  unsigned Number = 0;
  Architecture.substr(StringRef("sm_").size()).consumeInteger(10, Number);
  return Number;
}

std::string chooseArchitecture(ArrayRef<std::string> Wanted) {
  std::string Best = formatv("sm_{0}", DefaultArchitecture);
  std::optional<std::pair<bool, int>> BestRank;
  for (std::string Name : Wanted) {
    if (!isKnownToClang(Name) && !Name.empty() && isAlpha(Name.back()))
      Name.pop_back();
    int Distance = static_cast<int>(capabilityOf(Name) - DefaultArchitecture);
    std::pair Rank{Distance > 0, std::abs(Distance)};
    if (isKnownToClang(Name) && (!BestRank || Rank < *BestRank)) {
      Best = Name;
      BestRank = Rank;
    }
  }
  return Best;
}

std::string architectureOf(const CompileFlags &Flags) {
  return Flags.Variant.empty() ? chooseArchitecture(Flags.Architectures)
                               : Flags.Variant;
}

std::string standInFor(StringRef Name) {
  std::string Own = ("missing/" + Name + ".h").str();
  if (any_of(shimHeaders(),
             [&](const EmbeddedFile &Header) { return Header.Name == Own; }))
    return joinPath(ShimRoot, Own);
  bool IsTorch = is_contained({"torch", "ATen", "c10"}, Name.split('/').first);
  return IsTorch ? joinPath(ShimRoot, "missing/torch.h") : "";
}

std::string resourceDirectory() {
  // A self-contained build brings them along.
  if (sys::path::is_relative(CUDA_TIDY_RESOURCE_DIR))
    return realPath(joinPath(ownPrefix(), CUDA_TIDY_RESOURCE_DIR));
  // Beside the library that is loaded, wherever this program is installed.
  Dl_info Library{};
  ::dladdr(reinterpret_cast<void *>(&clang::getClangFullVersion), &Library);
  std::string Beside =
      joinPath(sys::path::parent_path(
                   realPath(Library.dli_fname ? Library.dli_fname : "")),
               "clang/" CLANG_VERSION_MAJOR_STRING);
  return sys::fs::is_directory(Beside) ? Beside : CUDA_TIDY_RESOURCE_DIR;
}

std::string clangProgram() {
  return absolutePath("../../../bin/clang++", resourceDirectory());
}

ClangCommand translate(const CompileFlags &Flags, const Toolkit &Cuda) {
  ClangCommand Command;
  Command.Platform = platformArguments(Flags, Cuda);
  for (const EmbeddedFile &Header : shimHeaders())
    Command.Shims[joinPath(ShimRoot, Header.Name)] = Header.Contents;
  addMacros(Flags, Command);
  addFolders("-I", Flags.Includes, Command);
  addFolders("-iquote", Flags.QuoteIncludes, Command);
  addFolders("-isystem", Flags.SystemIncludes, Command);
  for (const std::string &Header : Flags.ForcedIncludes)
    append_range(Command.Project, Words{"-include", Header});
  return Command;
}

} // namespace cudatidy
