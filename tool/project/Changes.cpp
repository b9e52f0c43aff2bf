#include "tool/project/Changes.h"

#include "tool/project/Callees.h"
#include "tool/project/FileKind.h"
#include "tool/project/Unit.h"
#include "tool/support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;
namespace path = llvm::sys::path;

namespace cudatidy {
namespace {

bool isWordCharacter(char Next) { return isAlnum(Next) || Next == '_'; }

/// Takes the next word, and all before it, off \p Text.
StringRef takeWord(StringRef &Text) {
  Text = Text.drop_until(isWordCharacter);
  StringRef Word = Text.take_while(isWordCharacter);
  Text = Text.substr(Word.size());
  return Word;
}

std::set<std::string> wordsAmong(StringRef Text, const StringSet<> &Wanted) {
  std::set<std::string> Found;
  while (!Text.empty())
    if (const StringRef Word = takeWord(Text); Wanted.contains(Word))
      Found.insert(Word.str());
  return Found;
}

/// Adds the kernels of \p Text that another file may launch. In a source file
/// those are the ones without a body.
void addSharedKernels(StringRef Text, bool IsHeader, StringSet<> &Names) {
  while (!(Text = Text.split("__global__").second).empty()) {
    size_t End = Text.find_first_of(";{");
    if (End == StringRef::npos || (!IsHeader && Text[End] != ';'))
      continue;
    for (StringRef Head = Text.take_front(End); !Head.empty();) {
      StringRef Word = takeWord(Head);
      // Attributes such as __launch_bounds__ may come first.
      if (Head.ltrim().starts_with("(") && !Word.ends_with("__")) {
        Names.insert(Word);
        break;
      }
    }
  }
}

} // namespace

void ChangeTracker::addChanged(const std::string &File) {
  Changed.insert(File);
  BuildHasChanged |= isBuildFile(File);
  if (!sys::fs::exists(File))
    AffectedNames.insert(path::filename(File).str());
  else if (sys::fs::is_directory(File))
    ChangedFolders.push_back(File);
  if (path::extension(File) == ".in")
    AffectedNames.insert(path::stem(File).str());
  if (path::filename(File) == ".clang-tidy")
    ChangedFolders.push_back(path::parent_path(File).str());
}

bool ChangeTracker::hasChanged(const std::string &File) const {
  return Changed.contains(File) ||
         any_of(ChangedFolders,
                [&](StringRef Folder) { return isWithin(File, Folder); });
}

bool ChangeTracker::isTouched(const std::string &File,
                              const CompileFlags &Flags,
                              const Reach &Reached) const {
  // A header that is deleted may have hidden another of its name.
  auto IsAffected = [&](const std::string &Read) {
    return hasChanged(Read) ||
           AffectedNames.contains(path::filename(Read).str());
  };
  auto MayBeIncluded = [&](const std::string &Other) {
    auto Names = [&](const std::string &Text) {
      return StringRef(Text).contains(path::filename(Other));
    };
    return isCode(Other) || sys::fs::is_directory(Other) ||
           any_of(Flags.Macros, Names) || Names(sourceTextOrEmpty(File)) ||
           any_of(map_range(Reached.Files, sourceTextOrEmpty), Names);
  };
  return hasChanged(File) || any_of(Reached.Files, IsAffected) ||
         any_of(Reached.MissingNames, IsAffected) ||
         // A submodule may have lost a header.
         any_of(concat<const std::string>(Flags.Includes, Flags.SystemIncludes),
                [&](const std::string &Folder) {
                  return hasChanged(realPath(Folder));
                }) ||
         any_of(map_range(Flags.OptionsFiles, realPath), IsAffected) ||
         (Reached.IsOpen && any_of(Changed, MayBeIncluded)) ||
         // A file that has lost its includer is now linted alone.
         StringRef(Removed).contains(path::filename(File));
}

void ChangeTracker::addSource(const std::string &File,
                              const CompileFlags &Flags, bool FollowsBuild,
                              const Reach &Reached) {
  Sources[File].insert(Reached.Files.begin(), Reached.Files.end());
  if ((FollowsBuild && BuildHasChanged) || isTouched(File, Flags, Reached))
    Touched.insert(File);
}

std::set<std::string>
ChangeTracker::affected(const std::set<std::string> &Roots) const {
  std::set<std::string> Headers;
  for (const auto &[File, Included] : Sources)
    Headers.insert(Included.begin(), Included.end());
  StringSet<> Shared, Declared;
  addSharedKernels(Removed, /*IsHeader=*/false, Declared);
  for (const std::string &File :
       concat<const std::string>(make_first_range(Sources), Headers)) {
    const std::string Text = sourceTextOrEmpty(File);
    addSharedKernels(Text, /*IsHeader=*/false, Declared);
    addSharedKernels(Text, Headers.contains(File), Shared);
  }
  Shared.insert_range(Declared.keys());

  // A header that launches another file's kernel does so for its includers.
  std::map<std::string, std::set<std::string>> LaunchedIn;
  for (const std::string &Header : Headers)
    if (const std::string Text = sourceTextOrEmpty(Header);
        StringRef(Text).contains("<<<") ||
        StringRef(Text).contains("cudaLaunch"))
      LaunchedIn[Header] = wordsAmong(Text, Declared);
  std::map<std::string, std::set<std::string>> KernelsOf;
  std::map<std::string, std::set<std::string>> FilesOf;
  for (const auto &[File, Included] : Sources) {
    std::set<std::string> &Kernels = KernelsOf[File] =
        wordsAmong(sourceTextOrEmpty(File), Shared);
    for (const std::string &Header : Included)
      Kernels.insert(LaunchedIn[Header].begin(), LaunchedIn[Header].end());
    for (const std::string &Kernel : Kernels)
      FilesOf[Kernel].insert(File);
  }

  std::set<std::string> Affected = Touched;
  for (const std::string &File : filesCalledFrom(Changed, Removed, Roots))
    if (Sources.contains(File))
      Affected.insert(File);
  auto Pending = to_vector(wordsAmong(Removed, Shared));
  for (const std::string &File : Affected)
    append_range(Pending, KernelsOf[File]);
  while (!Pending.empty())
    for (const std::string &File :
         std::exchange(FilesOf[Pending.pop_back_val()], {}))
      if (Affected.insert(File).second)
        append_range(Pending, KernelsOf[File]);
  return Affected;
}

} // namespace cudatidy
