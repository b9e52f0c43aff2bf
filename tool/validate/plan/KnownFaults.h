#ifndef CUDA_TIDY_TOOL_VALIDATE_PLAN_KNOWNFAULTS_H
#define CUDA_TIDY_TOOL_VALIDATE_PLAN_KNOWNFAULTS_H

#include "tool/validate/plan/BufferExtents.h"
#include <set>

namespace cudatidy::validate {

/// What the analysis holds against the original of a kernel.
struct KnownFaults {
  KnownFaults() = default;
  KnownFaults(Analysis &Unit, const KernelModel &Kernel);

  /// The inputs that its warnings name.
  std::vector<Assignment> Witnesses;
  /// The pointer parameters, by index, of which some size drops or overruns the
  /// last elements, and the names of those sizes.
  std::set<size_t> Ragged;
  std::set<std::string> RaggedSizes;
};

/// What the ragged arrays would span for \p Values if they grew evenly with the
/// sizes, as they do from one round size to the next. The others are as in
/// \p Reached.
Extents evenExtents(const KnownFaults &Faults, const LaunchModel &Model,
                    const BufferExtents &Memory, const Assignment &Values,
                    Extents Reached);

} // namespace cudatidy::validate

#endif
