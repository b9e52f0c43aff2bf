#include "tool/project/Callees.h"

#include "tool/project/FileKind.h"
#include "tool/project/NameIndex.h"
#include "tool/project/Tree.h"
#include "tool/project/Unit.h"
#include "tool/support/Files.h"
#include "clang/Basic/CharInfo.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cudatidy {

namespace {

/// Which function names which, in the text of a tree.
class TextGraph {
public:
  void add(const std::string &File, const std::string &Text) {
    forEachMention(Text, [&](StringRef Name, const Mention &One) {
      if (One.IsDefined && !Name.empty())
        Definers[Name].insert(File);
      for (const std::string &User : One.Users) {
        Uses[File][User].insert(Name.str());
        // A macro is defined by using something.
        if (isHeader(File) && !User.empty())
          Definers[User].insert(File);
      }
    });
  }

  /// Whether \p File uses a function that only others, \p Helper among them,
  /// define.
  bool usesAnyOf(const std::string &File, const std::string &Helper) {
    return any_of(
        make_second_range(Uses[File]), [&](const std::set<std::string> &Names) {
          return any_of(Names, [&](const std::string &Name) {
            const auto Known = Definers.find(Name);
            return Known != Definers.end() && Known->second.contains(Helper) &&
                   !Known->second.contains(File);
          });
        });
  }

  void reachAllOf(const std::string &File) {
    for (const auto &[Function, Names] : Uses[File])
      for (const std::string &Name : Names)
        reach(Name, File);
  }

  /// A file's own function hides those of others.
  void reach(StringRef First, const std::string &From) {
    std::vector<std::pair<std::string, std::string>> Pending{
        {First.str(), From}};
    while (!Pending.empty()) {
      const auto [Name, User] = std::move(Pending.back());
      Pending.pop_back();
      const auto Known = Definers.find(Name);
      if (Known == Definers.end() || Name == "main")
        continue;
      for (const std::string &File : Known->second)
        if ((File == User || !Known->second.contains(User)) &&
            Reached[File].insert(Name).second)
          for (const std::string &Callee : Uses[File][Name])
            Pending.emplace_back(Callee, File);
    }
  }

  std::map<std::string, std::set<std::string>> Reached;

private:
  StringMap<std::set<std::string>> Definers;
  /// By file and function.
  std::map<std::string, std::map<std::string, std::set<std::string>>> Uses;
};

} // namespace

std::set<std::string> filesCalledFrom(const std::set<std::string> &Changed,
                                      StringRef Removed,
                                      const std::set<std::string> &Roots) {
  if (none_of(Changed, isCode))
    return {};
  TextGraph Graph;
  std::set<std::string> Sources, Touched, Helpers;
  for (const std::string &Root : Roots)
    consumeError(walkTree(Root, [&](const std::string &Path) {
      if (!isCode(Path))
        return;
      const std::string File = realPath(Path), Text = sourceTextOrEmpty(File);
      Graph.add(File, Text);
      Sources.insert(File);
      if (Changed.contains(File) && !hasKernelOrLaunch(Text))
        Helpers.insert(File);
      if (any_of(Changed, [&](const std::string &Other) {
            return Other == File ||
                   (isHeader(Other) &&
                    StringRef(Text).contains(sys::path::filename(Other)));
          }))
        Touched.insert(File);
    }));
  // What a helper checks or returns reaches the callees of its callers.
  std::set<std::string> Files;
  for (const std::string &File : Sources)
    if (Touched.contains(File) ||
        any_of(Helpers, [&](const std::string &Helper) {
          return Graph.usesAnyOf(File, Helper);
        })) {
      Graph.reachAllOf(File);
      if (!Touched.contains(File))
        Files.insert(File);
    }
  // A call that is gone may have been the only one.
  auto InWord = [](char Next) {
    return clang::isAsciiIdentifierContinue(Next);
  };
  for (StringRef Rest = Removed; !(Rest = Rest.drop_until(InWord)).empty();) {
    const StringRef Word = Rest.take_while(InWord);
    Rest = Rest.drop_front(Word.size());
    if (Rest.ltrim().starts_with("(") &&
        !Rest.take_until([](char Next) { return Next == ';'; }).contains('{'))
      Graph.reach(Word, "");
  }
  for (const std::string &File : make_first_range(Graph.Reached))
    if (!isHeader(File))
      Files.insert(File);
  return Files;
}

} // namespace cudatidy
