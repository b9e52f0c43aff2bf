// What all versions of the benchmark's kernels share.

#pragma once

#include <cstdint>
#include <cuda_fp16.h>
#include <type_traits>

enum class Shape {
  PerThread,
  GridStride,
  RowSum,
  Adjacent,
  Offset,
  Folded,
  Increments,
  Optional,
  PerChannel,
  HandUnrolled,
  MaskedTiles,
  RaggedRows,
  ShortRows
};

enum class Loop { RunTimeCount, LargeOnArray, LargeOnMaths, UnsignedStep };

constexpr int Threads = 256;
constexpr int RowLength = 4096, RaggedLength = RowLength - 1,
              ShortLength = Threads;
constexpr int Channels = 64;
/// How many neighbouring elements a thread of the shape Adjacent takes.
template <typename T> constexpr int Adjacent = 32 / sizeof(T);

template <typename T>
using Sum = std::conditional_t<
    std::is_integral_v<T>, int,
    std::conditional_t<std::is_same_v<T, double>, double, float>>;

constexpr bool sumsRows(Shape shape) {
  return shape == Shape::RowSum || shape == Shape::MaskedTiles ||
         shape == Shape::RaggedRows || shape == Shape::ShortRows;
}

/// A grid for \p n threads that spills into its second dimension.
dim3 foldedGrid(int n);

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
