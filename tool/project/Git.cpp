#include "tool/project/Git.h"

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

Expected<std::set<std::string>> changedFiles(StringRef Root,
                                             StringRef Revision) {
  Expected<std::string> Base =
      runGit(Root, {"merge-base", "--end-of-options", Revision, "HEAD"});
  if (!Base)
    return createStringError(
        "cannot find where this branch left '" + Revision +
        "' (a shallow clone may lack it): " + toString(Base.takeError()));
  std::set<std::string> Changed;
  for (const std::vector<StringRef> &Arguments :
       {std::vector<StringRef>{"diff", "--name-only", "--no-renames", "-z",
                               StringRef(*Base).trim(), "--"},
        {"ls-files", "--others", "--exclude-standard", "-z"}}) {
    Expected<std::string> Names = runGit(Root, Arguments);
    if (!Names)
      return Names.takeError();
    for (StringRef Name : split(*Names, StringRef("\0", 1)))
      if (!Name.empty())
        Changed.insert(realPath(joinPath(Root, Name)));
  }
  return Changed;
}

} // namespace cudatidy
