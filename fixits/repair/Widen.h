#ifndef CUDA_TIDY_FIXITS_REPAIR_WIDEN_H
#define CUDA_TIDY_FIXITS_REPAIR_WIDEN_H

#include "analysis/judge/Overflow.h"
#include "fixits/edit/Fix.h"

namespace cudatidy {

/// The edits after which the value of \p Fault is computed in 64 bits: a cast
/// of one operand, and a wider type for each variable on the way.
llvm::Expected<Edits> widen(const Overflow &Fault);

} // namespace cudatidy

#endif
