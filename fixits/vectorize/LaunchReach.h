// One parse shows one pass of one build. An edit also reaches the code that it
// leaves out: a launch for the host pass alone, an `#ifdef` twin of the kernel,
// an instantiation or an overload that other types choose.

#ifndef CUDA_TIDY_FIXITS_VECTORIZE_LAUNCHREACH_H
#define CUDA_TIDY_FIXITS_VECTORIZE_LAUNCHREACH_H

#include "analysis/idiom/Sweep.h"
#include "fixits/edit/Fix.h"
#include "fixits/plan/KernelUses.h"

namespace cudatidy {

/// Each launch, call and instantiation that the rewrite of \p Work has to suit
/// is known. A plain kernel with a loop suits any launch.
llvm::Error checkUsesAreSeen(const Sweep &Work, KernelUses &Uses);

/// All that the shape and the sizes of \p Form are made from is the same in
/// each build.
llvm::Error checkSizesAreSeen(const Launch &Form, KernelUses &Uses);

/// In every build, \p Form starts only the kernel of \p Work.
llvm::Error checkReach(const Sweep &Work, const Launch &Form, KernelUses &Uses);

/// The kernel has one definition in all builds, and asks for no shape of grid.
llvm::Error checkAnyGridSuits(const Sweep &Work, KernelUses &Uses);

} // namespace cudatidy

#endif
