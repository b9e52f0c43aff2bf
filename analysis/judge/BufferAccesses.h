#ifndef CUDA_TIDY_ANALYSIS_JUDGE_BUFFERACCESSES_H
#define CUDA_TIDY_ANALYSIS_JUDGE_BUFFERACCESSES_H

#include "analysis/judge/LaunchedAccess.h"

namespace cudatidy {

/// The reads, or the writes, of one buffer in one launch.
struct BufferAccesses {
  /// Those of the buffers in global memory that have a wide access, writes
  /// first.
  static std::vector<BufferAccesses> wideIn(LaunchContext &Run);
  /// Nothing if some access to the buffer cannot be run.
  static std::optional<BufferAccesses> of(LaunchContext &Run, Term Base,
                                          bool Writes);

  struct Measure {
    ByteSet All;
    /// How far the wide accesses get, and the one that gets there.
    int64_t WideEnd = 0;
    const LaunchedAccess *Farthest = nullptr;
  };
  std::optional<Measure> measure(Valuation &Values) const;
  std::vector<Term> terms() const;

  Term Base;
  bool Writes = false;
  /// The wide ones come first.
  std::vector<LaunchedAccess> Accesses;
  size_t WideCount = 0;
  unsigned VectorBytes = 0;
  unsigned ElementBytes = 0;
  /// It lacks narrow loads at indices that only data decides, which may read
  /// whatever the others leave.
  bool HasGathers = false;
};

} // namespace cudatidy

#endif
