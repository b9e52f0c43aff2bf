#ifndef CUDA_TIDY_TOOL_VALIDATE_KERNELDIFF_H
#define CUDA_TIDY_TOOL_VALIDATE_KERNELDIFF_H

#include "tool/fix/FixPlan.h"
#include "tool/validate/plan/KernelCode.h"

namespace cudatidy::validate {

/// Takes a diff apart by kernel.
class KernelDiffs {
public:
  explicit KernelDiffs(const FixPlan &Changes);

  /// A diff of the changes to \p Lines of the original.
  std::string touching(llvm::ArrayRef<LineRange> Lines) const;

private:
  /// Replaces the lines from `Begin` up to `End`.
  struct Run {
    uint32_t Begin;
    uint32_t End;
    std::string Text;
  };
  struct FileChanges {
    std::string File;
    std::string Before;
    std::vector<Run> Runs;
  };

  std::vector<FileChanges> Files;
};

} // namespace cudatidy::validate

#endif
