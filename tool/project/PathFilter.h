#ifndef CUDA_TIDY_TOOL_PROJECT_PATHFILTER_H
#define CUDA_TIDY_TOOL_PROJECT_PATHFILTER_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include <string>
#include <vector>

namespace cudatidy {

/// The rules of the `.gitignore` files above a folder.
class IgnoreRules {
public:
  /// Adds the lines of a file in \p Folder, which outrank those added before.
  void add(llvm::StringRef Text, llvm::StringRef Folder);
  /// Judges \p Path alone, not the folders that it is in.
  bool ignores(llvm::StringRef Path, bool IsFolder) const;

private:
  struct Rule {
    std::string Folder;
    std::string Pattern;
    bool Negated = false;
    bool FoldersOnly = false;
  };
  std::vector<Rule> Rules;
};

/// The files that are neither linted, reported nor edited.
struct Exclusions {
  std::vector<std::string> Globs;
  /// The tops of the linted projects.
  std::vector<std::string> Roots;

  /// Whether a glob matches \p File or a folder that it is in. It matches at
  /// any depth inside a project, unless it begins with `/` or `./`.
  bool contains(llvm::StringRef File) const;
};

} // namespace cudatidy

#endif
