#ifndef CUDA_TIDY_RUNTIME_VALIDATE_RECORD_RECORD_H
#define CUDA_TIDY_RUNTIME_VALIDATE_RECORD_RECORD_H

#include "runtime-validate/support/Mapping.h"
#include "runtime-validate/support/System.h"

namespace cudatidy::runtime {

/// What the recorder inside the program is told, as JSON in its environment.
struct RecorderSettings {
  static constexpr const char *Variable = "CUDA_TIDY_RECORDER";

  std::string Path;
  /// Globs of plain names; empty for all kernels but those of known libraries.
  std::vector<std::string> Kernels;
  uint64_t MaxBytes = uint64_t{2} << 30;
  std::string ToolkitRoot;

  template <typename Visitor> void fields(Visitor Field) {
    Field("path", Path);
    Field("kernels", Kernels);
    Field("max_bytes", MaxBytes);
    Field("toolkit", ToolkitRoot);
  }
};

/// The `record` command. Builds the recorder from the copy of runtime-validate/
/// in \p Bundle, and returns the program's status as `waitpid` gives it. \p
/// UsualKernels is the default of `--kernels`.
Result<int> recordProgram(const Command &Words, const std::string &Bundle,
                          const std::string &Nvcc,
                          const std::vector<std::string> &UsualKernels);

/// Ends this process in the way that the program ended.
[[noreturn]] void exitLike(int State);

} // namespace cudatidy::runtime

#endif
