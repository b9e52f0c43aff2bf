#include "tool/compile/Prefixes.h"

#include "tool/support/Files.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"

using namespace llvm;

namespace cudatidy {

static std::string folderInVariable(StringRef Name) {
  return sys::Process::GetEnv(Name).value_or("");
}

static std::string userPrefix() {
  SmallString<128> Home;
  sys::path::home_directory(Home);
  return joinPath(Home, ".local");
}

static std::string userDataFolder() {
  std::string Data = folderInVariable("XDG_DATA_HOME");
  return joinPath(
      sys::path::is_absolute(Data) ? Data : joinPath(userPrefix(), "share"),
      "cuda-tidy");
}

std::string prefixOfProgram(StringRef Program) {
  return sys::path::parent_path(sys::path::parent_path(realPath(Program)))
      .str();
}

std::string ownPrefix() {
  return prefixOfProgram(sys::fs::getMainExecutable(nullptr, nullptr));
}

std::string condaHeaderFolder() { return joinPath(userDataFolder(), "conda"); }

std::string pipHeaderFolder() { return joinPath(userDataFolder(), "pip"); }

std::vector<std::string> condaPrefixes() {
  std::vector<std::string> Prefixes = {folderInVariable("CONDA_PREFIX"),
                                       ownPrefix(), condaHeaderFolder()};
  erase(Prefixes, "");
  return Prefixes;
}

std::vector<std::string> pipFolders() {
  std::vector<std::string> Folders;
  for (const std::string &Prefix :
       {folderInVariable("VIRTUAL_ENV"), folderInVariable("CONDA_PREFIX"),
        ownPrefix(), userPrefix(), std::string("/usr/local")}) {
    if (Prefix.empty())
      continue;
    for (const std::string &Folder : entriesOf(joinPath(Prefix, "lib")))
      if (sys::path::filename(Folder).starts_with("python3"))
        for (StringRef Packages : {"site-packages", "dist-packages"})
          Folders.push_back(joinPath(Folder, Packages));
  }
  Folders.push_back(pipHeaderFolder());
  return Folders;
}

std::vector<std::string> entriesOf(StringRef Folder) {
  std::vector<std::string> Paths;
  std::error_code Failure;
  for (sys::fs::directory_iterator Entry(Folder, Failure), End;
       !Failure && Entry != End; Entry.increment(Failure))
    Paths.push_back(Entry->path());
  sort(Paths);
  return Paths;
}

} // namespace cudatidy
