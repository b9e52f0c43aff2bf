#include "tool/report/Gaps.h"

#include "tool/report/Formats.h"
#include "tool/support/Files.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include <fnmatch.h>
#include <set>

using namespace llvm;

namespace cudatidy {

static constexpr size_t MaxCauses = 6;
static constexpr size_t MaxNames = 4;

void acceptGaps(Report &Whole, ArrayRef<std::string> Globs) {
  auto IsNamed = [&](const std::string &Name) {
    return any_of(Globs, [&](const std::string &Glob) {
      return ::fnmatch(Glob.c_str(), Name.c_str(), 0) == 0;
    });
  };
  for (FileStatus &Status : Whole.Files) {
    bool LacksHeader = false;
    const size_t Named = std::erase_if(Status.Lacks, [&](const Lack &Each) {
      // Headers come first, and the errors are taken to follow from them.
      if (Each.Kind == LackKind::Errors)
        return LacksHeader;
      const bool IsAccepted =
          Each.Kind != LackKind::Other && IsNamed(Each.Name);
      LacksHeader |= IsAccepted && Each.Kind == LackKind::Header;
      return IsAccepted;
    });
    Status.Accepted |= Status.Covered != Coverage::Analysed &&
                       ((Named > 0 && Status.Lacks.empty()) ||
                        IsNamed(displayPath(Status.File)));
  }
}

static std::string listCauses(Coverage Covered, ArrayRef<std::string> Causes) {
  std::string Text = coverageInWords(Covered).str() + ": " +
                     join(Causes.take_front(MaxCauses), "\n  ");
  if (Causes.size() > MaxCauses)
    Text += "\n  and " + utostr(Causes.size() - MaxCauses) +
            " more, which --format=json lists";
  return Text;
}

std::string describeGap(const FileStatus &Status) {
  return listCauses(Status.Covered, Status.Causes);
}

static std::string someOf(ArrayRef<std::string> Names) {
  return join(Names.take_front(MaxNames), ", ") +
         (Names.size() > MaxNames
              ? " and " + utostr(Names.size() - MaxNames) + " more"
              : "");
}

static void printGroup(ArrayRef<const FileStatus *> Group, raw_ostream &Out) {
  using Names =
      SetVector<std::string, std::vector<std::string>, std::set<std::string>>;
  Names Files, Headers, Quoted, Launchers, Causes;
  for (const FileStatus *Status : Group) {
    Files.insert(displayPath(Status->File));
    for (const auto &[Kind, Name] : Status->Lacks)
      if (Kind == LackKind::Launcher)
        Launchers.insert("'" + Name + "'");
      else if (Kind == LackKind::Header && Headers.insert(Name))
        Quoted.insert("'" + Name + "'");
  }
  if (!Headers.empty())
    Causes.insert("cannot find " + someOf(Quoted.getArrayRef()) +
                  "; give the folder with '-- -I DIR', or accept that with "
                  "--accept-gap=" +
                  join(Headers.getArrayRef().take_front(MaxNames), ","));
  for (const FileStatus *Status : Group)
    for (const std::string &Cause : Status->Causes)
      if (Headers.empty() || !Cause.starts_with("cannot find '"))
        Causes.insert(Cause);
  if (!Launchers.empty())
    Causes.insert("errors may hide a launch in " +
                  someOf(Launchers.getArrayRef()));
  Out << someOf(Files.getArrayRef()) << ": "
      << listCauses(Group.front()->Covered, Causes.getArrayRef()) << "\n";
}

void printGaps(const Report &Whole, raw_ostream &Out) {
  // The missing header that most files share explains a file best.
  StringMap<size_t> Users;
  for (const FileStatus &Status : Whole.Files)
    for (const auto &[Kind, Name] : Status.Lacks)
      Users[Name] += Kind == LackKind::Header && Status.isGap();
  using Key = std::pair<Coverage, std::string>;
  MapVector<Key, std::vector<const FileStatus *>, std::map<Key, unsigned>>
      Groups;
  for (const FileStatus &Status : Whole.Files) {
    if (!Status.isGap())
      continue;
    std::string Cause = Status.Causes.empty() ? "" : Status.Causes.front();
    size_t Most = 0;
    for (const auto &[Kind, Name] : Status.Lacks)
      if (Kind == LackKind::Header && Users[Name] > Most)
        std::tie(Most, Cause) = std::tie(Users[Name], Name);
    Groups[{Status.Covered, Cause}].push_back(&Status);
  }
  for (const auto &Entry : Groups)
    printGroup(Entry.second, Out);
}

} // namespace cudatidy
