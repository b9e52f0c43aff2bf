// The scalar kernels that the benchmark fixes: one of each shape.

#include "common.cuh"

namespace VERSION {

template <typename T>
__global__ void perThread(const T *a, const T *b, T *c, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    c[i] = a[i] + b[i];
}

template <typename T>
__global__ void gridStride(const T *a, const T *b, T *c, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n;
       i += gridDim.x * blockDim.x)
    c[i] = a[i] + b[i];
}

template <typename T>
__global__ void rowSum(const T *a, Sum<T> *sums, int cols) {
  const T *row = a + (size_t)blockIdx.x * cols;
  Sum<T> sum = 0;
  for (int i = threadIdx.x; i < cols; i += blockDim.x)
    sum += (Sum<T>)row[i];
  sum = sumOverBlock(sum);
  if (threadIdx.x == 0)
    sums[blockIdx.x] = sum;
}

template <typename T>
__global__ void adjacent(const T *a, const T *b, T *c, int n) {
  int first = (blockIdx.x * blockDim.x + threadIdx.x) * Adjacent<T>;
  for (int k = 0; k < Adjacent<T>; ++k)
    if (first + k < n)
      c[first + k] = a[first + k] + b[first + k];
}

template <typename T>
__global__ void folded(const T *a, const T *b, T *c, int n) {
  int i = (blockIdx.y * gridDim.x + blockIdx.x) * blockDim.x + threadIdx.x;
  if (i < n)
    c[i] = a[i] + b[i];
}

template <typename T>
__global__ void increments(const T *a, const T *b, T *c, int n, int inc) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    c[i * inc] = a[i * inc] + b[i * inc];
}

template <typename T>
__global__ void optional(const T *a, const T *b, T *c, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) {
    T sum = a[i];
    if (b)
      sum = sum + b[i];
    c[i] = sum;
  }
}

template <typename T>
__global__ void perChannel(const T *a, const T *b, T *c, int n, int plane,
                           int channels) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    c[i] = a[i] + b[i / plane % channels];
}

template <typename T>
__global__ void handUnrolled(const T *a, const T *b, T *c, int cols) {
  const size_t row = (size_t)blockIdx.x * cols;
  int i = threadIdx.x;
  for (; i + Threads < cols; i += 2 * Threads)
    for (int k = 0; k < 2; ++k)
      c[row + i + k * Threads] =
          a[row + i + k * Threads] + b[row + i + k * Threads];
  for (; i < cols; i += Threads)
    c[row + i] = a[row + i] + b[row + i];
}

template <typename T>
__global__ void maskedTiles(const T *a, Sum<T> *sums, int cols) {
  const T *row = a + (size_t)blockIdx.x * cols;
  const int me = threadIdx.x;
  Sum<T> sum = 0;
  for (int tile = 0; tile < cols; tile += Threads)
    if (tile + me < cols)
      sum += (Sum<T>)row[tile + me];
  sum = sumOverBlock(sum);
  if (me == 0)
    sums[blockIdx.x] = sum;
}

template <typename T> void launch(Shape shape, T *a, T *b, T *c, int n) {
  const int blocks = (n + Threads - 1) / Threads;
  switch (shape) {
  case Shape::PerThread:
    perThread<<<blocks, Threads>>>(a, b, c, n);
    break;
  case Shape::GridStride:
    gridStride<<<residentBlocks(), Threads>>>(a, b, c, n);
    break;
  case Shape::RowSum:
    rowSum<<<n / RowLength, Threads>>>(a, (Sum<T> *)c, RowLength);
    break;
  case Shape::Adjacent:
    adjacent<<<n / Adjacent<T> / Threads + 1, Threads>>>(a, b, c, n);
    break;
  case Shape::Offset:
    perThread<<<(n - 1 + Threads - 1) / Threads, Threads>>>(a + 1, b + 1, c + 1,
                                                            n - 1);
    break;
  case Shape::Folded:
    folded<<<foldedGrid(n), Threads>>>(a, b, c, n);
    break;
  case Shape::Increments:
    increments<<<blocks, Threads>>>(a, b, c, n, 1);
    break;
  case Shape::Optional:
    optional<<<blocks, Threads>>>(a, b, c, n);
    break;
  case Shape::PerChannel:
    perChannel<<<blocks, Threads>>>(a, b, c, n, RowLength, Channels);
    break;
  case Shape::HandUnrolled:
    handUnrolled<<<n / RowLength, Threads>>>(a, b, c, RowLength);
    break;
  case Shape::MaskedTiles:
    maskedTiles<<<n / RowLength, Threads>>>(a, (Sum<T> *)c, RowLength);
    break;
  case Shape::RaggedRows:
    rowSum<<<n / RaggedLength, Threads>>>(a, (Sum<T> *)c, RaggedLength);
    break;
  case Shape::ShortRows:
    rowSum<<<n / ShortLength, Threads>>>(a, (Sum<T> *)c, ShortLength);
    break;
  }
}

template void launch(Shape, double *, double *, double *, int);
template void launch(Shape, float *, float *, float *, int);
template void launch(Shape, __half *, __half *, __half *, int);
template void launch(Shape, int8_t *, int8_t *, int8_t *, int);

} // namespace VERSION
