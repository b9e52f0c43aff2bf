#ifndef CUDA_TIDY_FIXITS_REPAIR_TAIL_H
#define CUDA_TIDY_FIXITS_REPAIR_TAIL_H

#include "analysis/judge/Remainder.h"
#include "analysis/unit/Analysis.h"
#include "fixits/edit/Fix.h"

namespace cudatidy {

/// For a kernel that has no remainder: lets the last vector be a partial one.
llvm::Expected<Edits> allowPartialVector(const RemainderFault &Fault,
                                         Analysis &Unit);

/// For a kernel that has one, in which \p Scalar lies: makes that loop run from
/// the last whole vector to the length.
llvm::Expected<Edits> correctTail(const RemainderFault &Fault,
                                  const Access &Scalar, Analysis &Unit);

} // namespace cudatidy

#endif
