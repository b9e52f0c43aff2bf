// What cuda-vectorize-access expects to gain, and where it stays quiet.
// RUN: %exits 1 cuda-tidy --by-place --checks=-*,cuda-vectorize-access %s \
// RUN:   | FileCheck --implicit-check-not=warning: %s

#include <cuda_fp16.h>

#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)

__global__ void halves(const __half *x, __half *y, int n) {
  int i = THREAD;
  // CHECK: :[[@LINE+1]]:14: warning: contiguous 2-byte accesses to 'x' and 'y' could be 16 bytes wide; expect 2.{{[0-9]+}}x on large arrays [cuda-vectorize-access]
  if (i < n) y[i] = x[i];
}

__global__ void doubles(double *x, int n) {
  int i = THREAD;
  // CHECK: :[[@LINE+1]]:{{.*}} warning: {{.*}}; expect 1.{{[01][0-9]}}x on large arrays
  if (i < n) x[i] += 1;
}

__global__ void small(float *x, int n) {
  int i = THREAD;
  // CHECK: :[[@LINE+1]]:{{.*}} warning: {{.*}}; expect little gain at 1000 elements, 1.{{[2-7][0-9]}}x on large arrays
  if (i < n) x[i] += 1;
}

__global__ void rowMax(const signed char *x, int *peaks, int cols) {
  int peak = 0;
  for (int c = threadIdx.x; c < cols; c += blockDim.x)
    // CHECK: :[[@LINE+1]]:{{.*}} warning: contiguous 1-byte {{.*}} expect {{[3-5]\.[0-9]+}}x
    peak = max(peak, x[blockIdx.x * cols + c]);
  atomicMax(&peaks[blockIdx.x], peak);
}

__global__ void remainder(float *x, int n) {
  int i = THREAD;
  if (i < n / 4)
    reinterpret_cast<float4 *>(x)[i] = {};
  for (int j = n / 4 * 4 + i; j < n; j += gridDim.x * blockDim.x)
    x[j] = 0;
}

__global__ void fastPath(float4 *x, int n) {
  int i = THREAD;
  if (i < n) x[i] = {};
}
__global__ void fallback(float *x, int n) {
  int i = THREAD;
  if (i < n) x[i] = 0;
}

__global__ void strided(float *x, int n, int step) {
  int i = THREAD;
  if (i < n) x[i * step] = x[2 * i];
}

__global__ void uniform(const float *weights, float *total, int n) {
  float sum = 0;
  for (int k = 0; k < n; ++k)
    sum += weights[k];
  atomicAdd(total, sum);
}

__global__ void transpose(const float *x, float *y, int rows, int cols) {
  int i = THREAD;
  if (i < rows * cols) y[i] = x[i % rows * cols + i / rows];
}

__global__ void product(const float *a, const float *b, float *c, int n) {
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  int col = THREAD;
  float sum = 0;
  for (int k = 0; k < n; ++k)
    sum += a[row * n + k] * b[k * n + col];
  c[row * n + col] = sum;
}

// The step is the length of a row, not the size of the block.
__global__ void columns(const int *x, int *total, int rows) {
  int sum = 0;
  for (int row = 0; row < rows; ++row)
    sum += x[row * 1024 + threadIdx.x];
  atomicMax(total, sum);
}

__global__ void computeBound(float *x, int n) {
  int i = THREAD;
  if (i >= n) return;
  float value = x[i];
  for (int k = 0; k < 100; ++k)
    value = sinf(value) + k;
  x[i] = value;
}

__global__ void sampled(cudaTextureObject_t image, float *y, int n) {
  int i = THREAD;
  if (i < n) y[i] = tex1Dfetch<float>(image, i);
}

__global__ void points(float *xyz, int n) {
  int i = THREAD;
  if (i < n) xyz[3 * i] = xyz[3 * i + 1] + xyz[3 * i + 2];
}

__global__ void flags(volatile int *x, int n) {
  int i = THREAD;
  if (i < n) x[i] = 0;
}

void launch(float *x, int *k, int n) {
  columns<<<1, 256>>>(k, k + 1, n);
  small<<<4, 256>>>(x, 1000);
  if ((size_t)x % 16 == 0 && n % 4 == 0)
    fastPath<<<(n / 4 + 255) / 256, 256>>>((float4 *)x, n / 4);
  else
    fallback<<<(n + 255) / 256, 256>>>(x, n);
}
