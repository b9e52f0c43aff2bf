#ifndef CUDA_TIDY_TOOL_PROJECT_CHANGES_H
#define CUDA_TIDY_TOOL_PROJECT_CHANGES_H

#include "tool/project/Includes.h"

namespace cudatidy {

/// Works out which source files to lint after some files have changed.
class ChangeTracker {
public:
  /// \p File is a real path, and may have been deleted.
  void addChanged(const std::string &File);
  /// Call it after all changes are added.
  void addSource(const std::string &File, const Reach &Reached);

  /// The sources that a change reaches, and those that share a kernel with
  /// them: a kernel is judged, and fixed, together with all of its launches.
  std::set<std::string> affected() const;

private:
  bool isTouched(const std::string &File, const Reach &Reached) const;

  std::set<std::string> Changed;
  /// Without their folders.
  std::set<std::string> DeletedNames;
  std::vector<std::string> ReconfiguredFolders;
  std::set<std::string> Sources;
  std::set<std::string> Headers;
  std::set<std::string> Touched;
};

} // namespace cudatidy

#endif
