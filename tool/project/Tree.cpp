#include "tool/project/Tree.h"

#include "tool/project/PathFilter.h"
#include "tool/support/Files.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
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
      StringRef Name = path::filename(Child);
      if (Name.starts_with(".") || Name == "CMakeFiles" ||
          Rules.ignores(Child, IsFolder))
        continue;
      if (IsFolder)
        Failures = joinErrors(std::move(Failures), enter(Child, Rules));
      else
        Visit(Child);
    }
    return Failures;
  }
};

} // namespace

std::string treeRoot(StringRef Folder) {
  for (StringRef Above = Folder; !Above.empty();
       Above = path::parent_path(Above))
    if (fs::exists(joinPath(Above, ".git")))
      return Above.str();
  const std::string &Here = workingDirectory();
  return Here != "/" && isWithin(Folder, Here) ? Here : Folder.str();
}

Error walkTree(StringRef Folder,
               function_ref<void(const std::string &)> Visit) {
  IgnoreRules Rules;
  addRulesAbove(Rules, Folder, treeRoot(Folder));
  return Walk{Visit, {}}.enter(Folder.str(), std::move(Rules));
}

} // namespace cudatidy
