#include "tool/project/Tree.h"

#include "tool/project/PathFilter.h"
#include "tool/support/Files.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include <set>

using namespace llvm;
namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

namespace cudatidy {
namespace {

void addRules(IgnoreRules &Rules, StringRef Folder, StringRef Name) {
  std::string File = joinPath(Folder, Name);
  if (fs::is_regular_file(File))
    Rules.add(expectedToOptional(readText(File)).value_or(""), Folder);
}

void addRulesAbove(IgnoreRules &Rules, StringRef Folder, StringRef Root) {
  if (Folder == Root)
    return addRules(Rules, Root, ".git/info/exclude");
  StringRef Parent = path::parent_path(Folder);
  addRulesAbove(Rules, Parent, Root);
  addRules(Rules, Parent, ".gitignore");
}

bool isPassedOver(StringRef Path, bool IsFolder, const IgnoreRules &Rules) {
  StringRef Name = path::filename(Path);
  return Name.starts_with(".") || Name == "CMakeFiles" ||
         Rules.ignores(Path, IsFolder);
}

struct Walk {
  function_ref<void(const std::string &)> Visit;
  std::set<std::string> Entered;

  Error enter(const std::string &Folder, IgnoreRules Rules) {
    // A link may lead back up.
    if (!Entered.insert(realPath(Folder)).second)
      return Error::success();
    addRules(Rules, Folder, ".gitignore");
    std::set<std::string> Children;
    std::error_code Failure;
    for (fs::directory_iterator Each(Folder, Failure), End;
         !Failure && Each != End; Each.increment(Failure))
      Children.insert(Each->path());
    if (Failure)
      return createStringError("cannot read '" + displayPath(Folder) +
                               "': " + Failure.message());

    Error Failures = Error::success();
    for (const std::string &Child : Children) {
      bool IsFolder = fs::is_directory(Child);
      if (isPassedOver(Child, IsFolder, Rules))
        continue;
      if (IsFolder)
        Failures = joinErrors(std::move(Failures), enter(Child, Rules));
      else
        Visit(Child);
    }
    return Failures;
  }
};

/// The outermost folder on the way from \p Root to \p Folder that a walk would
/// pass over; empty if there is none.
StringRef firstPassedOver(StringRef Folder, StringRef Root) {
  if (Folder == Root)
    return {};
  if (StringRef Outer = firstPassedOver(path::parent_path(Folder), Root);
      !Outer.empty())
    return Outer;
  IgnoreRules Rules;
  addRulesAbove(Rules, Folder, Root);
  return isPassedOver(Folder, /*IsFolder=*/true, Rules) ? Folder : "";
}

/// Such a folder holds many projects, and is too large to search.
bool isCommonGround(StringRef Folder) {
  SmallString<128> Home;
  return (path::home_directory(Home) && Folder == Home) ||
         is_contained({"/", "/home", "/opt", "/tmp", "/usr", "/usr/local"},
                      Folder);
}

bool looksLikeProject(StringRef Folder) {
  return any_of(
      ArrayRef<StringRef>{"CMakeLists.txt", "Makefile", "meson.build",
                          "setup.py", "include", "compile_commands.json",
                          "build/compile_commands.json"},
      [&](StringRef Name) { return fs::exists(joinPath(Folder, Name)); });
}

} // namespace

std::string checkoutRoot(StringRef Folder) {
  for (; !Folder.empty(); Folder = path::parent_path(Folder))
    if (fs::exists(joinPath(Folder, ".git")))
      break;
  return Folder.str();
}

std::string treeRoot(StringRef Folder) {
  std::string Checkout = checkoutRoot(Folder);
  StringRef Fence = Checkout.empty() ? "/" : firstPassedOver(Folder, Checkout);
  if (Fence.empty())
    return Checkout;
  StringRef Root = Folder;
  for (StringRef Above = Folder;
       isWithin(Above, Fence) && !isCommonGround(Above);
       Above = path::parent_path(Above)) {
    if (Above == workingDirectory() || looksLikeProject(Above))
      Root = Above;
    if (Above == workingDirectory() && looksLikeProject(Above))
      break;
  }
  return Root.str();
}

static std::string repositoryAround(StringRef Folder) {
  std::string Root = checkoutRoot(Folder);
  if (Root.empty() || !firstPassedOver(Folder, Root).empty())
    return {};
  const std::string Outer = checkoutRoot(path::parent_path(Root));
  return !Outer.empty() && fs::is_regular_file(joinPath(Root, ".git")) &&
                 fs::exists(joinPath(Outer, ".gitmodules"))
             ? repositoryAround(Outer)
             : Root;
}

std::string repositoryPath(StringRef File) {
  static const std::string Here = repositoryAround(workingDirectory());
  // A job may get its sources as an archive, with no `.git`.
  for (const std::string &Root :
       {Here, File.empty() ? "" : repositoryAround(path::parent_path(File)),
        sys::Process::GetEnv("GITHUB_WORKSPACE").value_or(""),
        sys::Process::GetEnv("CI_PROJECT_DIR").value_or("")})
    if (!Root.empty() && isWithin(File, Root))
      return File.substr(Root.size()).ltrim('/').str();
  return displayPath(File);
}

Error walkTree(StringRef Folder,
               function_ref<void(const std::string &)> Visit) {
  IgnoreRules Rules;
  addRulesAbove(Rules, Folder, treeRoot(Folder));
  return Walk{Visit, {}}.enter(Folder.str(), std::move(Rules));
}

} // namespace cudatidy
