#include "tool/project/Changes.h"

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
  if (!sys::fs::exists(File))
    DeletedNames.insert(path::filename(File).str());
  if (path::filename(File) == ".clang-tidy")
    ReconfiguredFolders.push_back(path::parent_path(File).str());
}

bool ChangeTracker::isTouched(const std::string &File,
                              const Reach &Reached) const {
  return Changed.contains(File) ||
         any_of(Reached.Files,
                [&](const auto &Header) { return Changed.contains(Header); }) ||
         any_of(
             Reached.MissingNames,
             [&](const auto &Name) { return DeletedNames.contains(Name); }) ||
         any_of(ReconfiguredFolders,
                [&](StringRef Folder) { return isWithin(File, Folder); });
}

void ChangeTracker::addSource(const std::string &File, const Reach &Reached) {
  Sources.insert(File);
  Headers.insert(Reached.Files.begin(), Reached.Files.end());
  if (isTouched(File, Reached))
    Touched.insert(File);
}

std::set<std::string> ChangeTracker::affected() const {
  StringSet<> Shared;
  for (const std::string &File : concat<const std::string>(Sources, Headers))
    addSharedKernels(sourceTextOrEmpty(File), Headers.contains(File), Shared);

  std::map<std::string, std::set<std::string>> KernelsOf;
  std::map<std::string, std::set<std::string>> FilesOf;
  for (const std::string &File : Sources) {
    std::string Text = sourceTextOrEmpty(File);
    for (StringRef Rest = Text; !Rest.empty();) {
      if (StringRef Word = takeWord(Rest); Shared.contains(Word)) {
        KernelsOf[File].insert(Word.str());
        FilesOf[Word.str()].insert(File);
      }
    }
  }

  std::set<std::string> Affected = Touched;
  for (auto Pending = to_vector(Touched); !Pending.empty();)
    for (const std::string &Kernel : KernelsOf[Pending.pop_back_val()])
      for (const std::string &File : std::exchange(FilesOf[Kernel], {}))
        if (Affected.insert(File).second)
          Pending.push_back(File);
  return Affected;
}

} // namespace cudatidy
