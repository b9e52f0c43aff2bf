// The bar for the fixes: vector kernels that take their pointers to be aligned
// and apart, and their lengths to be whole numbers of vectors, except where a
// shape is about that.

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

/// Adds all elements but the first.
template <typename T>
__global__ void offset(const Vector<T> *a, const Vector<T> *b, Vector<T> *c,
                       int vectors) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i == 0)
    for (int k = 1; k < Vector<T>::Width; ++k)
      c->lane[k] = a->lane[k] + b->lane[k];
  else if (i < vectors)
    c[i] = add(a[i], b[i]);
}

template <typename T>
__global__ void perChannel(const Vector<T> *a, const T *b, Vector<T> *c,
                           int vectors, int plane, int channels) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= vectors)
    return;
  Vector<T> operand;
  const T value = b[i / plane % channels];
#pragma unroll
  for (int k = 0; k < Vector<T>::Width; ++k)
    operand.lane[k] = value;
  c[i] = add(a[i], operand);
}

template <typename V>
__global__ void addRows(const V *a, const V *b, V *c, int vectors) {
  const size_t row = (size_t)blockIdx.x * vectors;
  for (int i = threadIdx.x; i < vectors; i += Threads)
    c[row + i] = add(a[row + i], b[row + i]);
}

template <typename T>
__global__ void raggedSum(const T *a, Sum<T> *sums, int cols) {
  constexpr int Width = Vector<T>::Width;
  const size_t start = (size_t)blockIdx.x * cols;
  const T *row = a + start;
  const int head = -start % Width, vectors = (cols - head) / Width,
            me = threadIdx.x;
  Sum<T> sum = 0;
  if (me < cols - vectors * Width)
    sum = (Sum<T>)row[me < head ? me : me + vectors * Width];
  for (int i = me; i < vectors; i += blockDim.x) {
    const Vector<T> next = ((const Vector<T> *)(row + head))[i];
#pragma unroll
    for (int k = 0; k < Width; ++k)
      sum += (Sum<T>)next.lane[k];
  }
  sum = sumOverBlock(sum);
  if (me == 0)
    sums[blockIdx.x] = sum;
}

template <typename T> void launch(Shape shape, T *x, T *y, T *z, int n) {
  using V = Vector<T>;
  V *a = (V *)x, *b = (V *)y, *c = (V *)z;
  const int vectors = n / V::Width;
  switch (shape) {
  case Shape::PerThread:
  case Shape::Folded:
  case Shape::Increments:
  case Shape::Optional:
    perThread<<<(vectors + Threads - 1) / Threads, Threads>>>(a, b, c, vectors);
    break;
  case Shape::GridStride:
    gridStride<<<residentBlocks(), Threads>>>(a, b, c, vectors);
    break;
  case Shape::RowSum:
  case Shape::MaskedTiles:
    rowSum<<<n / RowLength, Threads>>>(a, (Sum<T> *)z, RowLength / V::Width);
    break;
  case Shape::Adjacent:
    adjacent<Adjacent<T> / V::Width>
        <<<n / Adjacent<T> / Threads + 1, Threads>>>(a, b, c, vectors);
    break;
  case Shape::Offset:
    offset<<<(vectors + Threads - 1) / Threads, Threads>>>(a, b, c, vectors);
    break;
  case Shape::PerChannel:
    perChannel<<<(vectors + Threads - 1) / Threads, Threads>>>(
        a, y, c, vectors, RowLength / V::Width, Channels);
    break;
  case Shape::HandUnrolled:
    addRows<<<n / RowLength, Threads>>>(a, b, c, RowLength / V::Width);
    break;
  case Shape::RaggedRows:
    raggedSum<<<n / RaggedLength, Threads>>>(x, (Sum<T> *)z, RaggedLength);
    break;
  case Shape::ShortRows:
    rowSum<<<n / ShortLength, Threads>>>(a, (Sum<T> *)z,
                                         ShortLength / V::Width);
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
