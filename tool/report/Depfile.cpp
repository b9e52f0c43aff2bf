#include "tool/report/Depfile.h"
#include "tool/lint/Linter.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include <set>

using namespace llvm;

namespace cudatidy {

static std::string escapedForMake(StringRef Path) {
  std::string Escaped;
  for (char Next : Path) {
    if (Next == ' ' || Next == '#')
      Escaped += '\\';
    else if (Next == '$')
      Escaped += '$';
    Escaped += Next;
  }
  return Escaped;
}

Error writeDepfile(Linter &Source, StringRef Path) {
  StringRef Target = Path;
  if (!Target.consume_back(".d"))
    return createStringError("the name of a --depfile must end in '.d'");
  const std::vector<std::string> &AlsoRead = Source.lint().AlsoRead;
  std::set<std::string> Inputs(AlsoRead.begin(), AlsoRead.end());
  for (const Unit &Each : Source.units()) {
    Inputs.insert(Each.File);
    for (const auto &Read : Source.resultOf(Each).OwnFiles)
      Inputs.insert(Read.first);
    for (StringRef Folder = sys::path::parent_path(Each.File); !Folder.empty();
         Folder = sys::path::parent_path(Folder))
      Inputs.insert(joinPath(Folder, ".clang-tidy"));
  }
  std::string Rule = escapedForMake(Target) + ":";
  // A file that is not there would make the rule run every time.
  for (const std::string &Input : Inputs)
    if (sys::fs::exists(Input))
      Rule += " \\\n  " + escapedForMake(Input);
  return writeFile(Path, Rule + "\n");
}

} // namespace cudatidy
