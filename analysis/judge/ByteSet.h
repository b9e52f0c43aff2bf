#ifndef CUDA_TIDY_ANALYSIS_JUDGE_BYTESET_H
#define CUDA_TIDY_ANALYSIS_JUDGE_BYTESET_H

#include "llvm/ADT/ArrayRef.h"
#include <vector>

namespace cudatidy {

/// Bytes of one buffer, as offsets from its start.
class ByteSet {
public:
  void add(int64_t Begin, int64_t End);
  void add(const ByteSet &Other);

  int64_t bytes() const;
  /// One past the last byte; 0 if there is none.
  int64_t end() const;
  bool hasGaps() const { return merged().size() > 1; }
  bool empty() const { return Spans.empty(); }

private:
  using Span = std::pair<int64_t, int64_t>;
  llvm::ArrayRef<Span> merged() const;

  mutable std::vector<Span> Spans;
  mutable bool IsMerged = true;
};

} // namespace cudatidy

#endif
