// The bar for the fixes: vector kernels that take their pointers to be aligned
// and apart, and their lengths to be whole numbers of vectors.

#include "common.cuh"
#include <cub/device/device_transform.cuh>

namespace by_hand {

template <typename T> struct alignas(16) Vector {
  static constexpr int Width = 16 / sizeof(T);
  T lane[Width];
};

template <typename T>
__device__ Vector<T> add(const Vector<T> a, const Vector<T> b) {
  Vector<T> c;
#pragma unroll
  for (int k = 0; k < Vector<T>::Width; ++k)
    c.lane[k] = a.lane[k] + b.lane[k];
  return c;
}

template <typename V>
__global__ void perThread(const V *a, const V *b, V *c, int vectors) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < vectors)
    c[i] = add(a[i], b[i]);
}

template <typename V>
__global__ void gridStride(const V *a, const V *b, V *c, int vectors) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < vectors;
       i += gridDim.x * blockDim.x)
    c[i] = add(a[i], b[i]);
}

template <typename T>
__global__ void rowSum(const Vector<T> *a, Sum<T> *sums, int vectors) {
  const Vector<T> *row = a + (size_t)blockIdx.x * vectors;
  Sum<T> sum = 0;
  for (int i = threadIdx.x; i < vectors; i += blockDim.x) {
    const Vector<T> next = row[i];
#pragma unroll
    for (int k = 0; k < Vector<T>::Width; ++k)
      sum += (Sum<T>)next.lane[k];
  }
  sum = sumOverBlock(sum);
  if (threadIdx.x == 0)
    sums[blockIdx.x] = sum;
}

template <int Count, typename V>
__global__ void adjacent(const V *a, const V *b, V *c, int vectors) {
  int first = (blockIdx.x * blockDim.x + threadIdx.x) * Count;
  if (first + Count > vectors)
    return;
#pragma unroll
  for (int k = 0; k < Count; ++k)
    c[first + k] = add(a[first + k], b[first + k]);
}

template <typename T> void launch(Shape shape, T *x, T *y, T *z, int n) {
  using V = Vector<T>;
  V *a = (V *)x, *b = (V *)y, *c = (V *)z;
  const int vectors = n / V::Width;
  switch (shape) {
  case Shape::PerThread:
    perThread<<<(vectors + Threads - 1) / Threads, Threads>>>(a, b, c, vectors);
    break;
  case Shape::GridStride:
    gridStride<<<residentBlocks(), Threads>>>(a, b, c, vectors);
    break;
  case Shape::RowSum:
    rowSum<<<n / RowLength, Threads>>>(a, (Sum<T> *)z, RowLength / V::Width);
    break;
  case Shape::Adjacent:
    adjacent<Adjacent<T> / V::Width>
        <<<n / Adjacent<T> / Threads + 1, Threads>>>(a, b, c, vectors);
    break;
  }
}

template void launch(Shape, double *, double *, double *, int);
template void launch(Shape, float *, float *, float *, int);
template void launch(Shape, __half *, __half *, __half *, int);
template void launch(Shape, int8_t *, int8_t *, int8_t *, int);

} // namespace by_hand

namespace library {

template <typename T> void launch(Shape, T *a, T *b, T *c, int n) {
  cub::DeviceTransform::Transform(cuda::std::make_tuple(a, b), c, n,
                                  cuda::std::plus<T>());
}

template void launch(Shape, double *, double *, double *, int);
template void launch(Shape, float *, float *, float *, int);
template void launch(Shape, __half *, __half *, __half *, int);
template void launch(Shape, int8_t *, int8_t *, int8_t *, int);

} // namespace library
