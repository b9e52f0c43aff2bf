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

/// Whether one of \p Globs matches \p File or a folder that it is in. A glob
/// matches at any depth, unless it begins with `/` or `./`.
bool isExcluded(llvm::StringRef File, llvm::ArrayRef<std::string> Globs);

} // namespace cudatidy

#endif
