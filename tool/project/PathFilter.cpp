#include "tool/project/PathFilter.h"

#include "tool/support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include <fnmatch.h>

using namespace llvm;

namespace cudatidy {

/// `*` stays within one name, and `**` stands for any number of folders.
static bool matches(StringRef Pattern, StringRef Path) {
  SmallVector<StringRef> Names;
  Path.split(Names, '/', /*MaxSplit=*/-1, /*KeepEmpty=*/false);
  // For each N, whether the pattern so far matches the first N names.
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
  return Reached.back();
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
        matches(Each.Pattern, Path.substr(Each.Folder.size())))
      return !Each.Negated;
  return false;
}

bool isExcluded(StringRef File, ArrayRef<std::string> Globs) {
  return any_of(Globs, [&](StringRef Glob) {
    if (Glob.starts_with("/") || Glob.starts_with("../"))
      return matches(absolutePath(Glob) + "/**", File);
    StringRef Start = Glob.consume_front("./") ? "" : "**/";
    return !Glob.empty() &&
           matches((Start + Glob + "/**").str(), displayPath(File));
  });
}

} // namespace cudatidy
