// Split accesses whose addresses are proved aligned.

#include <cstring>

#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)

struct alignas(16) Quad {
  float v[4];
};
template <class T, int N> struct alignas(N * sizeof(T)) Lanes {
  T lane[N];
};

__global__ void packs(const float *x, Quad *y, int n) {
  if (THREAD < n)
    y[THREAD] = reinterpret_cast<const Quad *>(x)[THREAD];
}

__global__ void templated(const Lanes<float, 2> *x, float *y, int n) {
  if (THREAD < n) {
    Lanes<float, 2> both = x[THREAD];
    y[THREAD] = both.lane[0] - both.lane[1];
  }
}

__global__ void copies(const float *x, float *y, float *z, int n) {
  int i = THREAD;
  if (i >= n)
    return;
  float4 v;
  v = *reinterpret_cast<const float4 *>(x + 4 * i);
  float turned[4] = {v.w, v.z, v.y, v.x};
  { uint4 bits; memcpy(&bits, turned, sizeof turned); *reinterpret_cast<uint4 *>(y + 4 * i) = bits; }
  *reinterpret_cast<uint2 *>(z + 2 * i) = *reinterpret_cast<const uint2 *>(x + 2 * i);
}

__global__ void members(const float4 *x, float *y, int n) {
  int i = THREAD;
  if (i >= n)
    return;
  const float4 v = x[i];
  y[i] = v.x;
  y[i + n] = v.y;
  y[i + 2 * n] = v.z;
  y[i + 3 * n] = v.w;
}

void runAll(const float *input, int n) {
  const size_t bytes = 4 * sizeof(float) * n;
  const int blocks = (n + 63) / 64;
  float *x, *first, *second, *third, *fourth, *fifth;
  cudaMalloc(&x, bytes);
  cudaMalloc(&first, bytes);
  cudaMalloc(&second, bytes / 4);
  cudaMalloc(&third, bytes);
  cudaMalloc(&fourth, bytes / 2);
  cudaMalloc(&fifth, bytes);
  cudaMemcpy(x, input, bytes, cudaMemcpyDeviceToDevice);
  packs<<<blocks, 64>>>(x, (Quad *)first, n);
  templated<<<blocks, 64>>>((const Lanes<float, 2> *)x, second, n);
  copies<<<blocks, 64>>>(x, third, fourth, n);
  members<<<blocks, 64>>>((const float4 *)x, fifth, n);
}
