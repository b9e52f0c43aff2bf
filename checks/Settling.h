// The assumptions that would settle a verdict.

#ifndef CUDA_TIDY_CHECKS_SETTLING_H
#define CUDA_TIDY_CHECKS_SETTLING_H

#include "analysis/judge/Alignment.h"
#include "analysis/judge/Remainder.h"
#include "checks/Advice.h"

namespace cudatidy {

/// Each of the results must be met. An empty one cannot be.
std::vector<Alternatives> assumptionsAgainst(const Misalignment &Fault);
std::vector<Alternatives> assumptionsAgainst(const AlignmentDoubt &Open);
std::vector<Alternatives> assumptionsAgainst(const RemainderFault &Fault);
std::vector<Alternatives>
assumptionsMeeting(llvm::ArrayRef<Requirement> Required,
                   const Occurrence &Where);
Alternatives assumptionsAligning(Term Base, const Occurrence &Where);

/// \p Required in words; nothing if a reader would not recognise them.
std::optional<std::vector<Need>> spelled(llvm::ArrayRef<Requirement> Required);

} // namespace cudatidy

#endif
