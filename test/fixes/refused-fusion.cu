// A fix is safe only if nvcc has one way to fuse each product with its sum.
// The kernels with no note keep a safe fix.
// RUN: %exits 1 cuda-tidy --by-place --checks=-*,cuda-vectorize-access %s 2>%t.summary \
// RUN:   | FileCheck --implicit-check-not='no fix' %s
// RUN: FileCheck --check-prefix=SUMMARY %s <%t.summary
// SUMMARY: findings (8 with a fix);
#include <cuComplex.h>
#include <cuda_fp16.h>

#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)
#define GRID_LOOP for (int i = THREAD; i < n; i += gridDim.x * blockDim.x)

__device__ float times(float a, float b) { return a * b; }

__global__ void lone(const float *x, float *y, float a, int n) {
  GRID_LOOP y[i] = a * x[i] + y[i];
}

__global__ void chain(float *x, float a, float b, int n) {
  GRID_LOOP {
    const float t = times(a, x[i]) + b;
    x[i] = (t * t + 1) * b - a;
  }
}

__global__ void noSum(const float *x, float *y, float a, int n) {
  GRID_LOOP y[i] = x[i] > 0 ? x[i] * y[i] : a * x[i] * y[i];
}

__global__ void pinned(const float *x, float *y, float a, float b, int n) {
  GRID_LOOP y[i] = fmaf(a, x[i], b * y[i]);
}

__global__ void exactScale(float *x, int n) {
  GRID_LOOP x[i] = x[i] > 0 ? x[i] : expf(x[i]) - 1;
}

__global__ void hoistedAllAlong(float *x, float a, float b, int n) {
  GRID_LOOP x[i] += a * b;
}

__global__ void loneHalves(const __half *x, __half *y, __half a, int n) {
  GRID_LOOP y[i] = a * x[i] + y[i];
}

__global__ void oneLoad(float *x, float a, float b, int n) {
  GRID_LOOP {
    const float v = x[i];
    x[i] = a * v + b * v * v;
  }
}

__global__ void rivals(const float *x, float *y, float a, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} no fix: nvcc may fuse the other product with this sum, so the result may round differently unless it is written with 'fmaf' or '__fadd_rn'
  GRID_LOOP y[i] = a * (x[i] + 1) - 0.3f * y[i];
}

__global__ void rivalInLibrary(const float *x, float *y, float a, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} no fix: nvcc may fuse the other product
  GRID_LOOP y[i] = times(a, y[i]) + __log10f(x[i]);
}

// With fast math, a quotient by a constant may become a product.
__global__ void rivalQuotient(const float *x, float *y, float a, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} no fix: nvcc may fuse the other product
  GRID_LOOP y[i] = x[i] / 3.f + a * y[i];
}

__global__ void rivalHalves(const __half *x, __half *y, __half a, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} no fix: nvcc may fuse the other product
  GRID_LOOP y[i] = __hadd(a * x[i], __hmul(a, y[i]));
}

// Halving rounds a denormal number.
__global__ void rivalHalving(const float *x, float *y, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} no fix: nvcc may fuse the other product
  GRID_LOOP y[i] = x[i] / 2 + 0.5f * y[i];
}

__global__ void unlisted(const float *x, float *y, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} no fix: a product or a sum inside a function may be fused here
  GRID_LOOP y[i] += asinhf(x[i]);
}

__global__ void complexProduct(const float *x, float *y, cuComplex turn, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} no fix: a product or a sum inside a function
  GRID_LOOP y[i] = cuCmulf(make_cuComplex(x[i], y[i]), turn).x;
}

__global__ void acrossChoice(float *x, float a, bool scales, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} no fix: a product reaches this sum across a branch, a store or an iteration
  GRID_LOOP x[i] = (scales ? a * x[i] : x[i]) + 3;
}

__global__ void acrossStore(const float *x, float *y, float a, int n) {
  GRID_LOOP {
    y[i] *= a;
    // CHECK: :[[@LINE+1]]:{{.*}} no fix: a product reaches this sum across
    y[i] += x[i];
  }
}

__global__ void factorOfOne(const float *x, float *y, float a, int n) {
  const float gain = a > 0 ? a : 1;
  // CHECK: :[[@LINE+1]]:{{.*}} no fix: a product reaches this sum across
  GRID_LOOP y[i] = x[i] * y[i] * gain + 3;
}

__global__ void writtenTwice(const float *x, float *y, float *z, float a, int n) {
  GRID_LOOP {
    const float v = x[i];
    z[i] = v * a;
    // CHECK: :[[@LINE+1]]:{{.*}} no fix: the product in this sum has another use
    y[i] = a * v + 3;
  }
}

__global__ void loadedFactor(float *x, const float *rate, float a, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} no fix: nvcc may compute the product in this sum once for several elements
  GRID_LOOP x[i] += a * rate[0];
}

__global__ void twoBranches(float *x, int split, int n) {
  GRID_LOOP {
    const float v = x[i];
    // CHECK: :[[@LINE+1]]:{{.*}} no fix: nvcc may move this sum out of its branch
    x[i] = i < split ? 5 - v : 5 - v * v;
  }
}

__global__ void optionalTerm(const float *x, float *y, float a, int n) {
  GRID_LOOP {
    float v = y[i], w = x[i];
    // CHECK: :[[@LINE+1]]:{{.*}} no fix: nvcc may move this sum out of its branch
    if (a > 0) v += a * w;
    y[i] = v;
  }
}
