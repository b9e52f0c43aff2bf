// What a launch does, judged by running the index arithmetic of some threads.

#ifndef CUDA_TIDY_TOOL_VALIDATE_PLAN_SAMPLING_H
#define CUDA_TIDY_TOOL_VALIDATE_PLAN_SAMPLING_H

#include "tool/validate/plan/BufferExtents.h"

namespace cudatidy::validate {

/// Whether two blocks are seen to store to one place that is meant for one of
/// them. If the shape \p IsInvented, no two threads may, unless they meet.
bool storesCollide(const BufferExtents &Memory, const ConcreteLaunch &Start,
                   bool IsInvented);

/// An estimate of the bytes that must be read and written, each once, of the
/// extents \p Reached. What data decides on is left out.
uint64_t movedBytes(const BufferExtents &Memory, const ConcreteLaunch &Start,
                    const Extents &Reached);

} // namespace cudatidy::validate

#endif
