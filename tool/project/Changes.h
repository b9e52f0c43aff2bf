#ifndef CUDA_TIDY_TOOL_PROJECT_CHANGES_H
#define CUDA_TIDY_TOOL_PROJECT_CHANGES_H

#include "tool/project/Includes.h"

namespace cudatidy {

/// Works out which source files to lint after some files have changed.
class ChangeTracker {
public:
  /// \p File is a real path. It may be a folder, or have been deleted.
  void addChanged(const std::string &File);
  /// Source text that is gone, with the launches and includes that it had.
  void addRemoved(llvm::StringRef Text) { Removed += Text; }
  bool hasChanged(const std::string &File) const;
  /// Call it after all changes are added. \p FollowsBuild if the project's
  /// build files may decide \p Flags.
  void addSource(const std::string &File, const CompileFlags &Flags,
                 bool FollowsBuild, const Reach &Reached);

  /// The sources that a change reaches, and those that share a kernel with
  /// them: a kernel is judged, and fixed, together with all of its launches.
  /// So are those that a changed file below \p Roots calls.
  std::set<std::string> affected(const std::set<std::string> &Roots) const;

private:
  bool isTouched(const std::string &File, const CompileFlags &Flags,
                 const Reach &Reached) const;

  std::set<std::string> Changed;
  /// Submodules, and the folders of changed `.clang-tidy` files.
  std::vector<std::string> ChangedFolders;
  /// Without their folders: deleted files, and those made from a changed `.in`.
  std::set<std::string> AffectedNames;
  bool BuildHasChanged = false;
  std::string Removed;
  /// For each source, the files that it includes.
  std::map<std::string, std::set<std::string>> Sources;
  std::set<std::string> Touched;
};

} // namespace cudatidy

#endif
