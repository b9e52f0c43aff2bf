// What only ptxas knows of a translation unit.

#ifndef CUDA_TIDY_ANALYSIS_MODEL_COMPILED_H
#define CUDA_TIDY_ANALYSIS_MODEL_COMPILED_H

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>

namespace cudatidy {

struct CompiledKernel {
  unsigned Registers = 0;
  /// For each thread.
  unsigned StackBytes = 0, SpillBytes = 0;
  /// The share of a multiprocessor's warps that it could keep resident with so
  /// many registers, if the architecture is known.
  std::function<std::optional<double>(unsigned Registers, unsigned BlockThreads,
                                      unsigned DynamicShared)>
      OccupancyWith;
};

struct CompiledUnit {
  /// By their symbols.
  std::map<std::string, CompiledKernel> Kernels;
  std::string Architecture;
  /// That of `-maxrregcount`, or 0.
  unsigned RegisterLimit = 0;
};

} // namespace cudatidy

#endif
