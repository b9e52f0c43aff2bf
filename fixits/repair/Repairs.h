// Fixes for faults. A repair changes the result only for inputs that failed.

#ifndef CUDA_TIDY_FIXITS_REPAIR_REPAIRS_H
#define CUDA_TIDY_FIXITS_REPAIR_REPAIRS_H

#include "analysis/judge/Judge.h"
#include "analysis/unit/Analysis.h"
#include "fixits/edit/Fix.h"

namespace clang {
class VarDecl;
} // namespace clang

namespace cudatidy {

/// Adds `alignas` to the declaration of \p Variable.
llvm::Expected<Edits> alignVariable(const clang::VarDecl &Variable,
                                    unsigned Alignment);

/// Gives \p Accesses, all of one kernel, a run-time test and a scalar path.
/// Where there is no scalar form, \p MayAssert allows an assert before each
/// launch.
llvm::Expected<Edits> repairAlignment(llvm::ArrayRef<Occurrence> Accesses,
                                      Judge &Verdicts, bool MayAssert);

/// Makes the kernel of \p Faults touch exactly the elements up to its length.
llvm::Expected<Edits> repairRemainder(llvm::ArrayRef<RemainderFault> Faults,
                                      Analysis &Unit);

} // namespace cudatidy

#endif
