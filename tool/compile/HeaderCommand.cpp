#include "tool/compile/HeaderCommand.h"

#include "tool/compile/Prefixes.h"
#include "tool/support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Program.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/Triple.h"
#include <unistd.h>

using namespace llvm;

namespace cudatidy {
namespace {

constexpr llvm::StringLiteral PipCudaPackages =
    " 'nvidia-cuda-runtime==13.0.*' 'nvidia-cuda-crt==13.0.*'"
    " 'nvidia-cuda-cccl==13.0.*'";

bool isOnPath(StringRef Program) {
  return static_cast<bool>(sys::findProgramByName(Program));
}

std::string shellWord(StringRef Text) {
  if (all_of(Text, [](char Next) {
        return isAlnum(Next) || StringRef("/._-").contains(Next);
      }))
    return Text.str();
  return "'" + join(split(Text, '\''), "'\\''") + "'";
}

std::string condaCommand(StringRef Client, MissingHeaders Missing) {
  const std::string Folder = condaHeaderFolder();
  const bool Exists = sys::fs::exists(joinPath(Folder, "conda-meta"));
  const StringRef Platform = Triple(sys::getProcessTriple()).isAArch64()
                                 ? "linux-aarch64"
                                 : "linux-64";
  std::string Command =
      formatv("{0} {1} -y -p {2} --override-channels -c conda-forge", Client,
              Exists ? "install" : "create", shellWord(Folder));
  if (Missing.Cuda)
    Command +=
        formatv(" cuda-version=13.0 cuda-cudart-dev cuda-cccl cuda-crt-dev_{0}",
                Platform);
  if (Missing.Host)
    Command +=
        formatv(" libstdcxx-devel_{0}=14 libgcc-devel_{0}=14 sysroot_{0}=2.28",
                Platform);
  return Command;
}

/// With `--target`, this also works where the system's Python takes no package.
std::string pipCommand() {
  const std::string Arguments = " install --upgrade --target " +
                                shellWord(pipHeaderFolder()) +
                                PipCudaPackages.str();
  for (StringRef Client : {"uv pip", "pip3", "pip"})
    if (isOnPath(Client.split(' ').first))
      return Client.str() + Arguments;
  const std::string Beside = joinPath(ownPrefix(), "bin/pip");
  return sys::fs::can_execute(Beside) ? shellWord(Beside) + Arguments : "";
}

std::string distributionCommand() {
  const std::string AsRoot = ::geteuid() == 0 ? "" : "sudo ";
  for (StringRef Command :
       {"apt-get install -y g++", "dnf install -y gcc-c++",
        "yum install -y gcc-c++", "zypper install -y gcc-c++",
        "pacman -S --noconfirm gcc"})
    if (isOnPath(Command.split(' ').first))
      return AsRoot + Command.str();
  return {};
}

} // namespace

std::string headerCommand(MissingHeaders Missing) {
  // One of these gets both kinds, and needs no root.
  for (StringRef Client : {"micromamba", "mamba", "conda"})
    if (isOnPath(Client))
      return condaCommand(Client, Missing);
  std::vector<std::string> Steps;
  if (Missing.Cuda)
    Steps.push_back(pipCommand());
  if (Missing.Host)
    Steps.push_back(distributionCommand());
  return is_contained(Steps, "") ? condaCommand("micromamba", Missing)
                                 : join(Steps, " && ");
}

} // namespace cudatidy
