// What a file includes, judged by its text alone: every `#include` counts,
// whatever `#if` it is under.

#ifndef CUDA_TIDY_TOOL_PROJECT_INCLUDES_H
#define CUDA_TIDY_TOOL_PROJECT_INCLUDES_H

#include "tool/compile/CompileFlags.h"
#include "tool/compile/Toolkit.h"
#include "llvm/ADT/StringMap.h"
#include <map>
#include <set>

namespace cudatidy {

struct Reach {
  /// The project's files, by real path, without the one that was asked about.
  std::set<std::string> Files;
  /// The toolkit's headers that those name, as they are spelled.
  std::set<std::string> ToolkitHeaders;
  /// The headers that are in neither place, without their folders.
  std::set<std::string> MissingNames;
  /// One of them includes a file that a macro names, so there may be more.
  bool IsOpen = false;
};

class IncludeScanner {
public:
  explicit IncludeScanner(const Toolkit &Cuda);

  /// Headers for the files below \p Root are looked for in all of it.
  void addTree(const std::string &Root) { Trees.insert(Root); }

  /// Follows the includes of \p File. For a header that \p Flags do not find
  /// but the file's tree has, its folder is added to them.
  Reach follow(const std::string &File, CompileFlags &Flags);

private:
  struct Directive {
    /// Empty if a macro gives it.
    std::string Name;
    bool Angled;
  };
  /// The files of a tree, by the last part of their path.
  using Index = llvm::StringMap<std::vector<std::string>>;

  const std::vector<Directive> &directivesOf(const std::string &File);
  std::string resolve(const Directive &Include, llvm::StringRef Includer,
                      const CompileFlags &Flags);
  std::string infer(const Directive &Include, llvm::StringRef MainFile,
                    CompileFlags &Flags);
  std::string findIn(llvm::ArrayRef<std::string> Folders, llvm::StringRef Name);
  const Index &indexAround(llvm::StringRef File);

  std::vector<std::string> ToolkitFolders;
  std::vector<std::string> SystemFolders;
  llvm::StringMap<std::vector<Directive>> Directives;
  /// Empty for a path that is no file.
  llvm::StringMap<std::string> RealPaths;
  std::set<std::string> Trees;
  std::map<std::string, Index> Indices;
};

} // namespace cudatidy

#endif
