#include "tool/compile/Toolkit.h"

#include "tool/compile/HeaderCommand.h"
#include "tool/compile/Prefixes.h"
#include "tool/support/Files.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/Triple.h"

using namespace llvm;
namespace path = llvm::sys::path;

namespace cudatidy {

/// NVIDIA's installer and distributions have `include`; conda has `targets`.
static std::string findIncludeFolder(StringRef Root) {
  bool IsArm = Triple(sys::getProcessTriple()).isAArch64();
  for (StringRef Folder : {"include", IsArm ? "targets/sbsa-linux/include"
                                            : "targets/x86_64-linux/include"})
    if (sys::fs::exists(joinPath(Root, Folder + "/cuda_runtime.h")))
      return realPath(joinPath(Root, Folder));
  return {};
}

/// Below `nvidia`, pip's packages of CUDA 12 have a folder each. Those of later
/// versions share one, such as `cu13`, beside those of cuDNN and NCCL.
static bool holdsPipRuntime(StringRef Folder) {
  StringRef Name = path::filename(Folder);
  unsigned Version = 0;
  return path::filename(path::parent_path(Folder)) == "nvidia" &&
         (Name == "cuda_runtime" ||
          (Name.consume_front("cu") && !Name.getAsInteger(10, Version)));
}

static std::vector<std::string> includesOfOtherPipPackages(StringRef Root) {
  std::vector<std::string> Includes;
  if (!holdsPipRuntime(Root))
    return Includes;
  const bool IsShared = path::filename(Root) != "cuda_runtime";
  for (const std::string &Package : entriesOf(path::parent_path(Root))) {
    const bool IsOfOtherVersion =
        IsShared && path::filename(Package).starts_with("cuda_");
    if (std::string Include = joinPath(Package, "include");
        !holdsPipRuntime(Package) && !IsOfOtherVersion &&
        sys::fs::is_directory(Include))
      Includes.push_back(realPath(Include));
  }
  return Includes;
}

std::vector<std::string> Toolkit::includes() const {
  std::vector<std::string> Folders = {Include, joinPath(Include, "cccl")};
  append_range(Folders, OtherIncludes);
  return Folders;
}

bool Toolkit::holds(StringRef Path) const {
  return isWithin(Path, Include) ||
         any_of(OtherIncludes,
                [&](StringRef Folder) { return isWithin(Path, Folder); });
}

Expected<Toolkit> Toolkit::at(StringRef Root) {
  auto Lacks = [&](StringRef Header) {
    return createStringError(
        "'" + Root + "' is not a CUDA Toolkit: it has no include/" + Header);
  };
  Toolkit Found;
  Found.Root = realPath(Root);
  Found.Include = findIncludeFolder(Found.Root);
  if (Found.Include.empty())
    return Lacks("cuda_runtime.h");
  std::string Header = joinPath(Found.Include, "cuda.h");
  Expected<std::string> Text = readFile(Header);
  if (!Text)
    return Text.takeError();
  unsigned Version = 0;
  StringRef Number = StringRef(*Text).split("#define CUDA_VERSION ").second;
  if (Number.ltrim().consumeInteger(10, Version))
    return createStringError("'" + Header + "' does not define CUDA_VERSION");
  Found.Major = Version / 1000;
  Found.Minor = Version % 1000 / 10;

  Found.OtherIncludes = includesOfOtherPipPackages(Found.Root);
  // PyTorch brings the runtime's package without the one that has `crt`.
  if (none_of(Found.includes(), [](StringRef Folder) {
        return sys::fs::exists(joinPath(Folder, "crt/host_defines.h"));
      }))
    return Lacks("crt/host_defines.h");
  if (std::string Nvcc = joinPath(Found.Root, "bin/nvcc");
      sys::fs::can_execute(Nvcc))
    Found.Nvcc = Nvcc;
  Found.Host = HostHeaders::find(Found.Root);
  return Found;
}

static std::vector<std::string> usualRoots(StringRef Compiler) {
  std::vector<std::string> Roots;
  if (path::is_absolute(Compiler) && path::stem(Compiler) == "nvcc")
    Roots.push_back(prefixOfProgram(Compiler));
  for (StringRef Variable : {"CUDA_PATH", "CUDA_HOME", "CUDAToolkit_ROOT"})
    Roots.push_back(sys::Process::GetEnv(Variable).value_or(""));
  if (ErrorOr<std::string> Nvcc = sys::findProgramByName("nvcc"))
    Roots.push_back(prefixOfProgram(*Nvcc));
  Roots.push_back(sys::Process::GetEnv("CONDA_PREFIX").value_or(""));
  Roots.insert(Roots.end(), {"/usr/local/cuda", "/opt/cuda", "/usr"});
  // Where scripts/setup puts one, seen from build/bin.
  Roots.push_back(joinPath(ownPrefix(), "../.toolkit"));
  erase(Roots, "");
  return Roots;
}

/// These seldom have nvcc and all libraries, so they come last.
static std::vector<std::string> packageRoots() {
  std::vector<std::string> Roots = {ownPrefix()};
  for (const std::string &Folder : pipFolders())
    copy_if(entriesOf(joinPath(Folder, "nvidia")), std::back_inserter(Roots),
            holdsPipRuntime);
  Roots.push_back(condaHeaderFolder());
  return Roots;
}

static std::optional<Toolkit> firstToolkit(ArrayRef<std::string> Roots) {
  for (const std::string &Root : Roots)
    if (std::optional<Toolkit> Found = expectedToOptional(Toolkit::at(Root)))
      return Found;
  return std::nullopt;
}

Expected<Toolkit> Toolkit::find(StringRef Compiler) {
  if (std::optional<Toolkit> Found = firstToolkit(usualRoots(Compiler)))
    return *Found;
  if (std::optional<Toolkit> Found = firstToolkit(packageRoots()))
    return *Found;
  return createStringError(
      "cannot find a CUDA Toolkit; name its folder with --cuda-path or "
      "CUDA_PATH, or get its headers with:\n  " +
      headerCommand({.Cuda = true, .Host = !HostHeaders::find().Found}));
}

} // namespace cudatidy
