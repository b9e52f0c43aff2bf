// Judges each wide access under each launch: proved, refuted or unknown.

#ifndef CUDA_TIDY_ANALYSIS_JUDGE_ALIGNMENT_H
#define CUDA_TIDY_ANALYSIS_JUDGE_ALIGNMENT_H

#include "analysis/judge/Requirement.h"
#include "analysis/judge/Witness.h"
#include "analysis/model/Verdict.h"

namespace cudatidy {

class Analysis;

struct Misalignment {
  Occurrence Where;
  Witness Failing;
  /// How far past an aligned address the access starts in the witness.
  int64_t ExcessBytes = 0;
  /// What the witness violates; nothing if the offset is a constant.
  std::optional<Requirement> Broken;
  /// Its value there.
  int64_t BrokenValue = 0;
  /// All that the access needs and is not proved to have, in the host's names.
  /// A base is among them too.
  std::vector<Requirement> Needs;
};

/// An access that is neither proved nor refuted.
template <> struct Doubt<Misalignment> {
  Occurrence Where;
  /// The regions whose start is not known to be aligned far enough.
  llvm::SmallVector<Term, 1> Bases;
  /// What is not proved of the offset into them.
  std::vector<Requirement> Offsets;
};

using AlignmentDoubt = Doubt<Misalignment>;
using AlignmentVerdicts = KernelVerdicts<Misalignment>;

/// An access that one launch refutes has no other verdict. Judge::alignment()
/// keeps the result.
AlignmentVerdicts judgeAlignment(Analysis &Unit, const KernelModel &Kernel,
                                 View Of);
/// The verdicts on \p Made under each launch that the program makes of its
/// kernel, even where they repeat one another.
AlignmentVerdicts judgeUnderEveryLaunch(Analysis &Unit,
                                        const KernelModel &Kernel,
                                        const Access &Made);

} // namespace cudatidy

#endif
