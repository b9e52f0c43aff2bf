#include "tool/project/Includes.h"

#include "tool/compile/ClangCommand.h"
#include "tool/project/Tree.h"
#include "tool/project/Unit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/Triple.h"

using namespace llvm;
namespace path = llvm::sys::path;

namespace cudatidy {

IncludeScanner::IncludeScanner(const Toolkit &Cuda)
    : ToolkitFolders(Cuda.includes()),
      SystemFolders{joinPath(resourceDirectory(), "include"),
                    "/usr/local/include", Cuda.Host.Sysroot + "/usr/include",
                    joinPath("/usr/include",
                             Triple(sys::getProcessTriple()).getArchName() +
                                 "-linux-gnu")} {}

const std::vector<IncludeScanner::Directive> &
IncludeScanner::directivesOf(const std::string &File) {
  auto [Known, IsNew] = Directives.try_emplace(File);
  if (!IsNew)
    return Known->second;
  std::string Text = sourceTextOrEmpty(File);
  auto Add = [&](StringRef Operand) {
    const bool Angled = Operand.consume_front("<");
    Known->second.push_back({Angled || Operand.consume_front("\"")
                                 ? Operand.split(Angled ? '>' : '"').first.str()
                                 : "",
                             Angled});
  };
  for (StringRef Line : split(Text, '\n')) {
    for (StringRef Rest = Line;
         !(Rest = Rest.split("__has_include").second).empty();)
      if (Rest.ltrim().starts_with("("))
        Add(Rest.ltrim(" \t("));
    Line = Line.ltrim();
    if (!Line.consume_front("#"))
      continue;
    Line = Line.ltrim();
    if (Line.consume_front("include_next") || Line.consume_front("include"))
      Add(Line.ltrim());
  }
  return Known->second;
}

std::string IncludeScanner::findIn(ArrayRef<std::string> Folders,
                                   StringRef Name) {
  for (const std::string &Folder : Folders) {
    std::string Path =
        path::is_absolute(Name) ? Name.str() : joinPath(Folder, Name);
    auto [Known, IsNew] = RealPaths.try_emplace(Path);
    if (IsNew && sys::fs::is_regular_file(Path))
      Known->second = realPath(Path);
    if (!Known->second.empty())
      return Known->second;
  }
  return {};
}

std::string IncludeScanner::resolve(const Directive &Include,
                                    StringRef Includer,
                                    const CompileFlags &Flags) {
  std::vector<std::string> Folders;
  if (!Include.Angled) {
    Folders.push_back(path::parent_path(Includer).str());
    append_range(Folders, Flags.QuoteIncludes);
  }
  append_range(Folders, Flags.Includes);
  append_range(Folders, ToolkitFolders);
  // Those outside the linted trees belong to someone else, and may be huge.
  copy_if(Flags.SystemIncludes, std::back_inserter(Folders),
          [&](StringRef Folder) {
            return any_of(
                Trees, [&](StringRef Root) { return isWithin(Folder, Root); });
          });
  return findIn(Folders, Include.Name);
}

const IncludeScanner::Index &IncludeScanner::indexAround(StringRef File) {
  auto Tree = find_if(reverse(Trees),
                      [&](StringRef Root) { return isWithin(File, Root); });
  auto [Known, IsNew] = Indices.try_emplace(
      Tree == Trees.rend() ? treeRoot(path::parent_path(File)) : *Tree);
  Index &Files = Known->second;
  if (IsNew)
    consumeError(walkTree(Known->first, [&](const std::string &Path) {
      Files[path::filename(Path)].push_back(Path);
    }));
  return Files;
}

/// A folder of stand-ins for another platform would hide the system's headers.
static bool shadowsSystem(StringRef Folder) {
  return any_of(
      ArrayRef<StringRef>{"assert.h", "cuda.h", "cuda_runtime.h", "math.h",
                          "pthread.h", "stdint.h", "stdio.h", "stdlib.h",
                          "string.h", "time.h", "unistd.h"},
      [&](StringRef Name) { return sys::fs::exists(joinPath(Folder, Name)); });
}

std::string IncludeScanner::infer(const Directive &Include, StringRef MainFile,
                                  CompileFlags &Flags) {
  StringRef Name = Include.Name;
  bool IsStandard = Name.find_first_of("./") == StringRef::npos;
  if (IsStandard || !findIn(Flags.SystemIncludes, Name).empty() ||
      (Include.Angled && !findIn(SystemFolders, Name).empty()))
    return {};

  const Index &Files = indexAround(MainFile);
  auto Candidates = Files.find(path::filename(Name));
  if (Candidates == Files.end())
    return {};
  // The nearest to the file wins, and of those the least deep.
  auto Rank = [&](StringRef Folder) {
    return std::pair(sharedFolders(Folder, MainFile), -int(Folder.count('/')));
  };
  StringRef Best;
  for (StringRef Folder : Candidates->second)
    if (Folder.consume_back(Name) && Folder.ends_with("/") &&
        (Best.empty() || Rank(Folder) > Rank(Best)) &&
        !(Include.Angled && shadowsSystem(Folder)))
      Best = Folder;
  if (Best.empty())
    return {};
  std::string Folder = Best.drop_back().str();
  std::string Found = findIn(Folder, Name);
  if (!Found.empty())
    (Include.Angled ? Flags.Includes : Flags.QuoteIncludes).push_back(Folder);
  return Found;
}

Reach IncludeScanner::follow(const std::string &File, CompileFlags &Flags) {
  Reach Reached;
  std::vector<std::string> Queue = {File};
  auto Add = [&](const Directive &Include, StringRef Includer) {
    Reached.IsOpen |= Include.Name.empty();
    if (Include.Name.empty())
      return;
    std::string Found = resolve(Include, Includer, Flags);
    if (Found.empty())
      Found = infer(Include, File, Flags);
    if (Found.empty())
      Reached.MissingNames.insert(path::filename(Include.Name).str());
    if (Found.empty() || Found == File)
      return;
    if (any_of(ToolkitFolders,
               [&](StringRef Folder) { return isWithin(Found, Folder); }))
      Reached.ToolkitHeaders.insert(Include.Name);
    else if (Reached.Files.insert(Found).second)
      Queue.push_back(Found);
  };
  for (const std::string &Forced : Flags.ForcedIncludes)
    Add({Forced, /*Angled=*/false}, File);
  for (size_t Next = 0; Next < Queue.size();) {
    std::string Includer = std::move(Queue[Next++]);
    for (const Directive &Include : directivesOf(Includer))
      Add(Include, Includer);
  }
  return Reached;
}

} // namespace cudatidy
