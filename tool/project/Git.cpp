#include "tool/project/Git.h"

#include "tool/project/FileKind.h"
#include "tool/support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/Program.h"

using namespace llvm;

namespace cudatidy {

Expected<std::string> runGit(StringRef Root, ArrayRef<StringRef> Arguments) {
  ErrorOr<std::string> Git = sys::findProgramByName("git");
  if (!Git)
    return createStringError("git is not installed");
  SmallString<128> Output;
  SmallString<128> Complaints;
  for (SmallString<128> *File : {&Output, &Complaints})
    if (std::error_code Failure =
            sys::fs::createTemporaryFile("cuda-tidy", "txt", *File))
      return errorCodeToError(Failure);
  FileRemover RemoveOutput(Output);
  FileRemover RemoveComplaints(Complaints);

  std::vector<StringRef> Command = {*Git, "-C", Root};
  append_range(Command, Arguments);
  if (sys::ExecuteAndWait(*Git, Command, std::nullopt,
                          {StringRef(), Output.str(), Complaints.str()}) == 0)
    return readFile(Output);
  std::string Text = expectedToOptional(readFile(Complaints)).value_or("");
  return createStringError("git " + Arguments.front() +
                           " failed: " + StringRef(Text).split('\n').first);
}

/// The paths that git lists, in \p Folder, for \p Arguments with `-z`.
static Expected<std::vector<std::string>>
listedPaths(StringRef Folder, ArrayRef<StringRef> Arguments) {
  Expected<std::string> Names = runGit(Folder, Arguments);
  if (!Names)
    return Names.takeError();
  std::vector<std::string> Paths;
  for (StringRef Name : split(*Names, StringRef("\0", 1)))
    if (!Name.empty())
      Paths.push_back(joinPath(Folder, Name));
  return Paths;
}

static std::string removedCode(StringRef Patch) {
  std::string Removed;
  bool InCode = false;
  for (StringRef Line : split(Patch, '\n'))
    if (Line.starts_with("diff --git "))
      InCode = isCode(Line.rtrim('"'));
    else if (InCode && Line.consume_front("-") && !Line.starts_with("-- "))
      Removed += Line.str() + "\n";
  return Removed;
}

Expected<Difference> differenceSince(StringRef Root, StringRef Revision) {
  Expected<std::string> Found =
      runGit(Root, {"merge-base", "--end-of-options", Revision, "HEAD"});
  if (!Found)
    return createStringError(
        "cannot find where this branch left '" + Revision +
        "' (a shallow clone may lack it): " + toString(Found.takeError()));
  const StringRef Base = StringRef(*Found).trim();
  Difference Changed;
  for (const std::vector<StringRef> &Arguments :
       {std::vector<StringRef>{"diff", "--name-only", "--no-renames",
                               "--ignore-submodules=none", "-z", Base, "--"},
        {"ls-files", "--others", "--exclude-standard", "-z"}}) {
    Expected<std::vector<std::string>> Paths = listedPaths(Root, Arguments);
    if (!Paths)
      return Paths.takeError();
    for (const std::string &Path : *Paths)
      Changed.Files.insert(realPath(Path));
  }
  Expected<std::string> Patch =
      runGit(Root, {"diff", "-U0", "--no-renames", "--no-color",
                    "--no-ext-diff", "--no-textconv", Base, "--"});
  if (!Patch)
    return Patch.takeError();
  Changed.Removed = removedCode(*Patch);
  return Changed;
}

Expected<std::vector<std::string>> trackedFiles(StringRef Folder) {
  return listedPaths(Folder, {"ls-files", "--recurse-submodules", "-z"});
}

} // namespace cudatidy
