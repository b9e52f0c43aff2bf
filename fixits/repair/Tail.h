#ifndef CUDA_TIDY_FIXITS_REPAIR_TAIL_H
#define CUDA_TIDY_FIXITS_REPAIR_TAIL_H

#include "fixits/repair/Extent.h"

namespace cudatidy {

/// Whether \p Wide, which \p Bound rounds down, has a tail in \p Kernel that is
/// proved to take each of the last elements as often as it takes a vector.
bool hasWholeTail(const Access &Wide, const Extent &Bound,
                  const KernelModel &Kernel, Analysis &Unit);

} // namespace cudatidy

#endif
