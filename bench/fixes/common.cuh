// What all versions of the benchmark's kernels share.

#pragma once

#include <cstdint>
#include <cuda_fp16.h>
#include <type_traits>

enum class Shape { PerThread, GridStride, RowSum, Adjacent };

enum class Loop { RunTimeCount, LargeOnArray, LargeOnMaths, UnsignedStep };

constexpr int Threads = 256;
constexpr int RowLength = 4096;
/// How many neighbouring elements a thread of the last shape takes.
template <typename T> constexpr int Adjacent = 32 / sizeof(T);

template <typename T>
using Sum = std::conditional_t<
    std::is_integral_v<T>, int,
    std::conditional_t<std::is_same_v<T, double>, double, float>>;

/// As many blocks as the GPU holds at once.
int residentBlocks();

/// The result is in the block's first thread.
template <typename T> __device__ T sumOverBlock(T value) {
  __shared__ T ofWarp[Threads / 32];
  for (int offset = 16; offset > 0; offset /= 2)
    value += __shfl_down_sync(~0U, value, offset);
  if (threadIdx.x % 32 == 0)
    ofWarp[threadIdx.x / 32] = value;
  __syncthreads();
  if (threadIdx.x == 0)
    for (int warp = 1; warp < Threads / 32; ++warp)
      value += ofWarp[warp];
  return value;
}
