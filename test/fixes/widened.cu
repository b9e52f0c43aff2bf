// Indices that are widened to 64 bits. Small inputs give what they gave.
// RUN: %check_fix %s %t --checks=-*,cuda-index-overflow

#include <cstdint>

// CHECK-LABEL: .entry {{.*}}lateCast
// CHECK: mul.wide.u32
__global__ void lateCast(float *x, size_t n) {
  size_t i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    x[i] += 1;
}
void runLateCast(float *x, size_t n) { lateCast<<<(n + 255) / 256, 256>>>(x, n); }

// The first thread's index is -1, by way of an unsigned sum.
__global__ void shifted(const float *x, float *y, int64_t n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x - 1;
  if (i >= 0 && i < n)
    y[i] = x[i] + i % 3;
}
void runShifted(const float *x, float *y, int64_t n) { shifted<<<n / 256 + 1, 256>>>(x, y, n); }

__global__ void planes(float *x, int height, int width) {
  const int plane = blockIdx.x, row = blockIdx.y;
  const int start = (plane * height + row) * width;
  for (int column = threadIdx.x; column < width; column += blockDim.x)
    x[start + column] *= 2;
}
void runPlanes(float *x, size_t count, int height, int width) {
  planes<<<dim3(count, height), 32>>>(x, height, width);
}

__global__ void strided(float *x, size_t n) {
  for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    x[i] = -x[i];
}
void runStrided(float *x, size_t n) { strided<<<4, 64>>>(x, n); }

__global__ void triangle(float *x) {
  const int row = blockIdx.x;
  for (int column = threadIdx.x; column <= row; column += blockDim.x)
    x[row * (row + 1) / 2 + column] += row;
}
void runTriangle(float *x, size_t rows) { triangle<<<rows, 32>>>(x); }

// A stride may be negative.
__global__ void batches(float *x, int batchStride, int rowStride) {
  x[blockIdx.x * batchStride + blockIdx.y * rowStride] += 1;
}
void runBatches(float *x, size_t count, int batchStride, int rowStride) {
  batches<<<dim3(count, 2), 1>>>(x, batchStride, rowStride);
}
