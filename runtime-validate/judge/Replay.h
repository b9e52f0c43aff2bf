#ifndef CUDA_TIDY_RUNTIME_VALIDATE_JUDGE_REPLAY_H
#define CUDA_TIDY_RUNTIME_VALIDATE_JUDGE_REPLAY_H

#include "runtime-validate/format/Recording.h"

namespace cudatidy::runtime {

/// Gives \p Kernel a case for each of its recorded launches, from small to
/// large. They come last, and so decide the verdict on speed. Returns how many
/// there are; if none, a failure says why.
Result<uint32_t> addRecordedCases(KernelPlan &Kernel,
                                  const Recording &Recorded);

} // namespace cudatidy::runtime

#endif
