#ifndef CUDA_TIDY_RUNTIME_VALIDATE_JUDGE_RUN_H
#define CUDA_TIDY_RUNTIME_VALIDATE_JUDGE_RUN_H

#include "runtime-validate/format/Results.h"

namespace cudatidy::runtime {

struct RunOptions {
  std::string Bundle;
  /// Rewritten after each kernel. An unfinished run found there is resumed.
  std::string ResultsPath;
  std::string RecordingPath;
  /// Starts a process that calls serveJobs().
  Command WorkerCommand;
  /// Preferred to the nvcc in `$PATH`.
  std::string Nvcc;
  /// For one launch.
  uint64_t TimeLimitSeconds = 10;
  bool UseSanitizer = true;
};

/// Compiles the bundle and, if there is a GPU, tries each kernel. Progress goes
/// to standard error. Fails only if nothing at all can be done.
Result<Results> runBundle(const RunOptions &Options);

} // namespace cudatidy::runtime

#endif
