#ifndef CUDA_TIDY_ANALYSIS_MODEL_TARGET_H
#define CUDA_TIDY_ANALYSIS_MODEL_TARGET_H

#include <array>
#include <cstdint>

namespace cudatidy {

/// What an element of a sweep costs a busy GPU, in picoseconds. These are
/// fitted on measurements; docs/measurements.md has the method.
struct TimeTable {
  double PerByte = 1 / 4.4;
  double PerInstruction = 0.038;
  /// Starting a block, for all its elements together.
  double PerBlock = 640;
  /// The wait for memory with one access in flight for each resident thread.
  double LoadWait = 2.3, StoreWait = 0.7;
  /// A thread that goes on in a loop leaves no gap between two blocks.
  double WaitInLoop = 0.55;
  /// A block ends with its slowest warp: this much more for each 256 threads.
  double WaitOfLargeBlock = 0.1;
  /// The part of a thread's arithmetic during which it has nothing in flight.
  double ArithmeticInWait = 0.6;
  /// Each word that lies between the elements of neighbouring threads, up to a
  /// cache line.
  double PerSkippedWord = 0.23;
  /// The share of the instructions that a lane of a pack still needs; and again
  /// where the lanes share a quotient of the index.
  double LaneShare = 0.8;
  /// In instructions: what a thread does once, and converting a small element.
  double Prologue = 7, Conversion = 1.7;
  /// Memory, waiting and arithmetic overlap: they add up by this norm.
  double Overlap = 2.8;
  /// So many threads are resident at once, in blocks of at least this size.
  double ResidentThreads = 132 * 2048, SmallestFullBlock = 64;
};

/// What work costs on a GPU. The defaults are an H200's, with nvcc 13.0.
struct CostTable {
  TimeTable Times;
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

  /// ptxas keeps an array of words in registers, and compares a run-time index
  /// with each constant, until that takes so many comparisons. One in a loop
  /// counts more often.
  int64_t MostComparisons = 96, WeightOfLoop = 8;
};

/// What an architecture offers. The defaults hold for every supported one.
struct Target {
  int64_t WarpSize = 32;
  int64_t MaxBlockThreads = 1024;
  std::array<int64_t, 3> MaxGrid = {INT32_MAX, 65535, 65535};
  /// That of the largest GPUs.
  int64_t MaxSharedBytes = 227 << 10;
  /// No buffer is taken to be larger.
  int64_t LargestAllocation = int64_t{40} << 30;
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
