#ifndef CUDA_TIDY_ANALYSIS_JUDGE_WITNESS_H
#define CUDA_TIDY_ANALYSIS_JUDGE_WITNESS_H

#include "analysis/model/Launch.h"

namespace cudatidy {

/// A concrete launch that the program accepts, and in which a fault happens.
struct Witness {
  /// The inputs and indices that matter, for a message.
  std::vector<std::pair<Term, int64_t>> Choices;
  /// 0 where the extent is not known.
  std::array<int64_t, 3> Grid{};
  std::array<int64_t, 3> Block{};
  int64_t SharedBytes = 0;
  /// For each of KernelModel::Parameters its value, where that is known. Of a
  /// pointer, the bytes from the aligned start of its region.
  std::vector<std::optional<int64_t>> Arguments;
};

/// One access, as one launch makes it.
struct Occurrence {
  const KernelModel *Kernel = nullptr;
  const Access *Made = nullptr;
  /// Null if no launch of the kernel is seen.
  const Launch *Start = nullptr;
  /// The region that it points into under that launch, if there is just one.
  Term Base;
  /// The widening casts of the launch's argument.
  llvm::SmallVector<const Widening *, 2> HostCasts;
};

} // namespace cudatidy

#endif
