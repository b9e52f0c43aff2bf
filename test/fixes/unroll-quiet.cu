// Loops that nvcc unrolls by itself, that their author has decided on, or whose
// array would stay in local memory anyway.
// RUN: cuda-tidy --checks=-*,cuda-unroll-candidate %s

#define HEAVY(t) (tanhf(t) + expf(-t) * log1pf(t * t) + sinf(t) + powf(t, t) + cosf(t) + tanf(t))
#define OUTLINE(name, loop)                                                    \
  __global__ void name(float *y, int n) {                                      \
    float v[8];                                                                \
    for (int k = 0; k < 8; ++k)                                                \
      v[k] = y[k] * threadIdx.x;                                               \
    float sum = 0;                                                             \
    loop;                                                                      \
    atomicAdd(y, sum);                                                         \
  }

// Without a pragma, this one is a finding.
// RUN: %exits 1 cuda-tidy --checks=-*,cuda-unroll-candidate %s -- -DBARE | FileCheck %s
// CHECK: :[[@LINE+3]]:15: warning: this loop stays rolled because it is large
// CHECK: no fix: the loop is part of a macro
#ifdef BARE
OUTLINE(bare, for (int k = 0; k < 8; ++k) sum += HEAVY(v[k]))
#endif

OUTLINE(small, for (int k = 0; k < 8; ++k) sum += v[k] * v[7 - k])
OUTLINE(full, _Pragma("unroll") for (int k = 0; k < 8; ++k) sum += HEAVY(v[k]))
OUTLINE(one, _Pragma("unroll 1") for (int k = 0; k < 8; ++k) sum += HEAVY(v[k]))
OUTLINE(bracketed, _Pragma("unroll(2)") for (int k = 0; k < 8; ++k) sum += HEAVY(v[k]))
OUTLINE(never, _Pragma("nounroll") for (int k = 0; k < 8; ++k) sum += HEAVY(v[k]))
OUTLINE(lookedUp, for (int k = 0; k < 8; ++k) sum += HEAVY(v[k]) + v[n])
OUTLINE(alreadyBounded, for (int k = 0; k < 8 && k < n; ++k) sum += v[k])
OUTLINE(mayOutrun, for (int k = 0; k < n; ++k) sum += k < 8 ? v[k] : 1)

__global__ void tooLargeForRegisters(float *y, int n) {
  float v[128];
  for (int k = 0; k < n; ++k)
    v[k] = y[k];
  for (int k = 0; k < n; ++k)
    y[k] = v[k] * threadIdx.x;
}

__global__ void signedStep(const float *x, float *y, int rows, int step) {
  float sum = 0;
  for (int row = threadIdx.y; row < rows; row += step)
    sum += x[row * 512 + threadIdx.x];
  atomicAdd(y, sum);
}

__global__ void chases(const int *next, int *y, int rows) {
  int at = threadIdx.x;
  for (int row = threadIdx.y; row < rows; row += blockDim.y)
    at = next[at + row];
  atomicAdd(y, at);
}

__global__ void waits(const float *x, float *y, int rows) {
  float sum = 0;
  for (int row = threadIdx.y; row < rows; row += blockDim.y) {
    sum += x[row * 512 + threadIdx.x];
    __syncthreads();
  }
  atomicAdd(y, sum);
}

__global__ void leftOver(const float *x, float *y, int rows) {
  float sum = 0;
  int row = threadIdx.y;
  for (; row + blockDim.y < rows; row += 2 * blockDim.y)
    sum += x[row * 512] + x[(row + blockDim.y) * 512];
  for (; row < rows; row += blockDim.y)
    sum += x[row * 512];
  atomicAdd(y, sum);
}

__global__ void scattered(const float *x, float *y, int rows, int cols) {
  float sum = 0;
  for (int row = threadIdx.x; row < rows; row += blockDim.x)
    sum += x[row * cols + blockIdx.x];
  atomicAdd(y, sum);
}
