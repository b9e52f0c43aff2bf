#ifndef CUDA_TIDY_TOOL_VALIDATE_KERNELDIFF_H
#define CUDA_TIDY_TOOL_VALIDATE_KERNELDIFF_H

#include "tool/fix/FixPlan.h"
#include "tool/validate/plan/KernelCode.h"

namespace cudatidy::validate {

/// Takes a diff apart by kernel.
class KernelDiffs {
public:
  explicit KernelDiffs(const FixPlan &Changes);

  /// The hunks that change \p Lines of the original, or add text beside them.
  std::string touching(llvm::ArrayRef<LineRange> Lines) const;

private:
  struct Hunk {
    std::string Text;
    /// The lines of the original that are removed or next to an addition.
    std::vector<uint32_t> Changed;
  };
  struct FileDiff {
    std::string File;
    std::string Heading;
    std::vector<Hunk> Hunks;
  };

  std::vector<FileDiff> Files;
};

} // namespace cudatidy::validate

#endif
