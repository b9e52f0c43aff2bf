#include "tool/project/PathFilter.h"

#include "tool/support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include <fnmatch.h>

using namespace llvm;

namespace cudatidy {

/// `*` stays within one name, and `**` stands for any number of folders.
/// For each N, whether \p Pattern matches the first N names of \p Path.
static std::vector<bool> matchedStarts(StringRef Pattern, StringRef Path) {
  SmallVector<StringRef> Names;
  Path.split(Names, '/', /*MaxSplit=*/-1, /*KeepEmpty=*/false);
  std::vector<bool> Reached(Names.size() + 1);
  Reached[0] = true;
  for (StringRef Part : split(Pattern, '/')) {
    if (Part.empty())
      continue;
    std::vector<bool> Next(Reached.size());
    for (size_t N = 0; N < Next.size(); ++N)
      Next[N] = Part == "**"
                    ? Reached[N] || (N > 0 && Next[N - 1])
                    : N > 0 && Reached[N - 1] &&
                          ::fnmatch(Part.str().c_str(),
                                    Names[N - 1].str().c_str(), 0) == 0;
    Reached = std::move(Next);
  }
  return Reached;
}

void IgnoreRules::add(StringRef Text, StringRef Folder) {
  for (StringRef Line : split(Text, '\n')) {
    Line = Line.rtrim();
    if (Line.empty() || Line.starts_with("#"))
      continue;
    Rule Added;
    Added.Folder = Folder;
    Added.Negated = Line.consume_front("!");
    Added.FoldersOnly = Line.consume_back("/");
    Added.Pattern = (Line.contains('/') ? "" : "**/") + Line.str();
    // `a/**` is what lies in the folder, and not the folder itself.
    if (Line.ends_with("/**"))
      Added.Pattern += "/*";
    Rules.push_back(std::move(Added));
  }
}

bool IgnoreRules::ignores(StringRef Path, bool IsFolder) const {
  for (const Rule &Each : reverse(Rules))
    if ((IsFolder || !Each.FoldersOnly) && isWithin(Path, Each.Folder) &&
        matchedStarts(Each.Pattern, Path.substr(Each.Folder.size())).back())
      return !Each.Negated;
  return false;
}

bool Exclusions::contains(StringRef File) const {
  size_t Above = 0;
  for (StringRef Root : concat<const std::string>(
           Roots, ArrayRef<std::string>(workingDirectory())))
    if (isWithin(File, Root) && Root != "/")
      Above = std::max(Above, Root.count('/'));
  return any_of(Globs, [&](StringRef Glob) {
    if (Glob.starts_with("/") || Glob.starts_with("../"))
      return is_contained(matchedStarts(absolutePath(Glob), File), true);
    if (Glob.consume_front("./"))
      return is_contained(matchedStarts(Glob, displayPath(File)), true);
    const std::vector<bool> Matched = matchedStarts("**/" + Glob.str(), File);
    return !Glob.empty() && Above < Matched.size() &&
           is_contained(drop_begin(Matched, Above + 1), true);
  });
}

} // namespace cudatidy
