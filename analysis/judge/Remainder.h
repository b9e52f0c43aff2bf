// Finds sizes at which wide accesses miss elements or run past them.
//
// At round sizes a kernel touches what it is meant to, so three of them give
// the bytes that it should touch at any size. At a size in between it must
// touch no fewer, and its wide accesses must reach no further. Running the
// index arithmetic makes every spelling of a remainder count, and only a right
// one.

#ifndef CUDA_TIDY_ANALYSIS_JUDGE_REMAINDER_H
#define CUDA_TIDY_ANALYSIS_JUDGE_REMAINDER_H

#include "analysis/judge/Witness.h"
#include "analysis/model/Verdict.h"

namespace cudatidy {

class Analysis;
class LaunchContext;

enum class RemainderKind : uint8_t { Dropped, Overrun };

struct RemainderFault {
  RemainderKind Kind = RemainderKind::Dropped;
  Occurrence Where;
  /// Its first choice is the size at fault. It has none in a program whose
  /// sizes are all constants.
  Witness Failing;
  /// The width of the vector, and of what it is made of.
  unsigned VectorBytes = 0;
  unsigned ElementBytes = 1;
  /// How much is dropped or overrun.
  int64_t Elements = 0;
  /// A size nearby at which the buffer is covered exactly; or, with no choices,
  /// the number of its elements.
  int64_t Size = 0;
  /// The fault is gone if its size is a multiple of this; 0 if nothing such is
  /// known.
  int64_t Multiple = 0;
  /// The kernel reads that size from memory.
  bool IsOfStoredLength = false;
};

using RemainderVerdicts = KernelVerdicts<RemainderFault>;

/// At most one fault of each kind for the reads and the writes of each buffer.
/// Only some sizes are tried, so nothing is ever proved.
RemainderVerdicts judgeRemainders(Analysis &Unit, const KernelModel &Kernel,
                                  View Of);
/// The same for some launches of one kernel.
RemainderVerdicts judgeRemaindersUnder(Analysis &Unit,
                                       std::vector<LaunchContext> Runs);

} // namespace cudatidy

#endif
