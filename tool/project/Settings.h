#ifndef CUDA_TIDY_TOOL_PROJECT_SETTINGS_H
#define CUDA_TIDY_TOOL_PROJECT_SETTINGS_H

#include "tool/support/Workers.h"
#include <map>
#include <string>
#include <vector>

namespace cudatidy {

/// What to check, beyond what `.clang-tidy` files say.
struct CheckSettings {
  /// Globs, applied after those of the configuration.
  std::string Checks;
  /// YAML that stands in for the `.clang-tidy` files.
  std::string Config;
  bool UnsafeFixes = false;
  /// Check options that override those of the configuration.
  std::map<std::string, std::string> Options;
  /// Added to those of the configuration.
  std::string MoreAssumptions;
};

/// What all commands that read source files are told.
struct Settings {
  std::vector<std::string> Paths;
  /// A compilation database or its folder; empty to search for one.
  std::string BuildPath;
  /// For nvcc or Clang, after the database's.
  std::vector<std::string> ExtraFlags;
  /// Empty to search for the toolkit.
  std::string CudaPath;
  /// A git revision; empty to lint all files.
  std::string ChangedSince;
  /// The paths are changed files: lint what they affect in the working
  /// directory.
  bool PathsAreChanges = false;
  /// If this file has changed, all files are linted.
  std::string Baseline;
  /// Globs of files that are neither linted, reported nor edited.
  std::vector<std::string> Excludes;
  CheckSettings Checking;
  WorkerLimits Limits;
  /// Empty to keep nothing between runs.
  std::string CacheDirectory;
  /// Each worker prints what its file cost.
  bool Profile = false;

  bool followsChanges() const {
    return PathsAreChanges || !ChangedSince.empty();
  }
};

} // namespace cudatidy

#endif
