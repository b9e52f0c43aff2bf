#include "tool/compile/Toolkit.h"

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

Expected<Toolkit> Toolkit::at(StringRef Root) {
  Toolkit Found;
  Found.Root = realPath(Root);
  Found.Include = findIncludeFolder(Found.Root);
  if (Found.Include.empty())
    return createStringError("'" + Root +
                             "' is not a CUDA Toolkit: it has no "
                             "include/cuda_runtime.h");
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
  if (std::string Nvcc = joinPath(Found.Root, "bin/nvcc");
      sys::fs::can_execute(Nvcc))
    Found.Nvcc = Nvcc;
  return Found;
}

static std::string rootOfProgram(StringRef Program) {
  return path::parent_path(path::parent_path(realPath(Program))).str();
}

Expected<Toolkit> Toolkit::find(StringRef Compiler) {
  std::vector<std::string> Roots;
  if (path::is_absolute(Compiler) && path::stem(Compiler) == "nvcc")
    Roots.push_back(rootOfProgram(Compiler));
  for (StringRef Variable : {"CUDA_PATH", "CUDA_HOME", "CUDAToolkit_ROOT"})
    Roots.push_back(sys::Process::GetEnv(Variable).value_or(""));
  if (ErrorOr<std::string> Nvcc = sys::findProgramByName("nvcc"))
    Roots.push_back(rootOfProgram(*Nvcc));
  Roots.push_back(sys::Process::GetEnv("CONDA_PREFIX").value_or(""));
  Roots.insert(Roots.end(), {"/usr/local/cuda", "/opt/cuda", "/usr"});
  // Where scripts/setup puts one, seen from build/bin.
  Roots.push_back(
      joinPath(rootOfProgram(sys::fs::getMainExecutable(nullptr, nullptr)),
               "../.toolkit"));

  for (const std::string &Root : Roots)
    if (!Root.empty())
      if (std::optional<Toolkit> Found = expectedToOptional(at(Root)))
        return *Found;
  return createStringError(
      "cannot find a CUDA Toolkit; install one, or name its folder with "
      "--cuda-path or CUDA_PATH");
}

} // namespace cudatidy
