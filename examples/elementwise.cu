// One element per thread, and a grid-stride loop. Both move 2 or 4 bytes per
// access where they could move 16.

#include <cuda_fp16.h>

__global__ void add(const float *a, const float *b, float *c, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    c[i] = a[i] + b[i];
}

void launch_add(const float *a, const float *b, float *c, int n) {
  add<<<(n + 255) / 256, 256>>>(a, b, c, n);
}

__global__ void scale(half *x, float factor, size_t n) {
  size_t stride = (size_t)gridDim.x * blockDim.x;
  for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += stride)
    x[i] = __float2half(__half2float(x[i]) * factor);
}

void launch_scale(half *x, float factor, size_t n) {
  scale<<<1024, 256>>>(x, factor, n);
}
