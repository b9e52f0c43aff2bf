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

template <typename T> void launch(Shape shape, T *a, T *b, T *c, int n) {
  switch (shape) {
  case Shape::PerThread:
    perThread<<<(n + Threads - 1) / Threads, Threads>>>(a, b, c, n);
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
  }
}

template void launch(Shape, double *, double *, double *, int);
template void launch(Shape, float *, float *, float *, int);
template void launch(Shape, __half *, __half *, __half *, int);
template void launch(Shape, int8_t *, int8_t *, int8_t *, int);

} // namespace VERSION
