#ifndef CUDA_TIDY_RUNTIME_VALIDATE_RECORD_INJECTED_SNAPSHOT_H
#define CUDA_TIDY_RUNTIME_VALIDATE_RECORD_INJECTED_SNAPSHOT_H

#include "runtime-validate/format/Manifest.h"
#include "runtime-validate/gpu/DriverApi.h"
#include "runtime-validate/record/Record.h"

namespace cudatidy::runtime {

/// A launch as the program asks for it. Its pointers are not yet told from its
/// other arguments.
struct SeenLaunch {
  std::string Symbol;
  KernelCall Call;
  /// Why its arguments are not known.
  std::string Obstacle;

  void readArguments(const DriverApi &Driver, Handle Function, void **Values);
  void addAttribute(const LaunchAttribute &Given);
};

/// The launches in \p Graph and in the graphs that it holds.
std::vector<SeenLaunch> launchesOfGraph(const DriverApi &Driver, Handle Graph);

/// Appends \p Launch to the recording, with the memory that its arguments point
/// to once \p Stream has run dry.
Status saveLaunch(const DriverApi &Driver, const SeenLaunch &Launch,
                  Handle Stream, const RecorderSettings &Settings);

} // namespace cudatidy::runtime

#endif
