#ifndef CUDA_TIDY_ANALYSIS_MODEL_TARGET_H
#define CUDA_TIDY_ANALYSIS_MODEL_TARGET_H

#include <array>
#include <cstdint>

namespace cudatidy {

/// The speed-up of a hand-written vector kernel over the scalar one, on large
/// arrays of elements of 1, 2, 4 and 8 bytes.
using SpeedUps = std::array<double, 4>;

/// What work costs on a GPU. The defaults are an H200's, with nvcc 13.0.
struct CostTable {
  SpeedUps PerThread = {3.7, 2.1, 1.3, 1.0};
  SpeedUps GridStride = {2.5, 1.6, 1.1, 1.0};
  SpeedUps Row = {4.6, 3.2, 1.8, 1.1};
  SpeedUps Adjacent = {6.8, 3.6, 2.0, 1.2};
  /// About 10 instructions are issued in the time that a byte takes. At twice
  /// that, the accesses no longer matter.
  int64_t ComputeBoundPerByte = 20;
  /// Below this many elements, the launch takes longer than the accesses.
  int64_t SmallLength = 1 << 20;

  /// Past this many instructions in a loop's body, arithmetic hides the wait
  /// for a load, and nvcc would not unroll unasked.
  int64_t LongestStalledBody = 40;
  /// Fewer iterations do not earn back the division that counts them.
  int64_t FewestStalledTrips = 8;

  /// nvcc unrolls a loop unasked if the result stays below this many
  /// instructions for each element of the local arrays that it indexes.
  int64_t UnaskedPerElement = 400;
  int64_t MostCountedElements = 6;
  /// Larger local arrays, in all, would crowd out other registers and spill.
  int64_t MostArrayBytes = 256;
  /// Longer code than this no longer fits the instruction cache.
  int64_t MostInstructions = 8000;
};

/// What an architecture offers. The defaults hold for every supported one.
struct Target {
  int64_t WarpSize = 32;
  int64_t MaxBlockThreads = 1024;
  /// The widest access of one instruction on every architecture.
  unsigned MaxVectorBytes = 16;
  /// The same for global memory, on all that the unit is built for.
  unsigned MaxGlobalBytes = 16;
  /// The least that memory delivers.
  int64_t SectorBytes = 32;

  /// What the programming guide promises of every allocation by the runtime.
  unsigned AllocationAlignment = 256;
  /// A pitch meets the texture pitch alignment, which is never less.
  int64_t PitchAlignment = 32;
  /// nvcc aligns dynamic shared memory at least this far, whatever its type.
  unsigned DynamicSharedAlignment = 16;

  CostTable Costs;
};

} // namespace cudatidy

#endif
