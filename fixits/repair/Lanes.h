#ifndef CUDA_TIDY_FIXITS_REPAIR_LANES_H
#define CUDA_TIDY_FIXITS_REPAIR_LANES_H

#include "analysis/model/KernelModel.h"
#include "fixits/edit/Fix.h"

namespace cudatidy {

/// Proves that \p Kernel, a model with a flow, does nothing with the later
/// lanes of its vectors but compute the same or later lanes of those that it
/// stores. Then what stands in for the missing elements of a last vector
/// reaches no memory. Each vector has \p Lanes elements.
llvm::Error keepsLanesApart(const KernelModel &Kernel, int64_t Lanes);

} // namespace cudatidy

#endif
