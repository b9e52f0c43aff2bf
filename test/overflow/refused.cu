// Indices whose 32 bits other code may count on.
// RUN: %exits 1 cuda-tidy --checks=-*,cuda-index-overflow %s >%t 2>&1
// RUN: FileCheck %s <%t
// CHECK-NOT: with a fix

#include <cstdint>
#include <cstdio>

#define RUN(name) void run_##name(float *x, int64_t n, int k) { name<<<n / 256 + 1, 256>>>(x, n, k); }

__global__ void skipsFirst(float *x, int64_t n, int) {
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: note: no fix: this may wrap around on purpose, to fail a test
  int64_t i = blockIdx.x * blockDim.x + threadIdx.x - 1;
  if (i < n)
    x[i] = 0;
}
RUN(skipsFirst)

__global__ void unsignedVariable(float *x, int64_t n, int shift) {
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: note: no fix: 'i' may wrap around on purpose
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x + shift;
  if (i < n)
    x[i] = 0;
}
RUN(unsignedVariable)

__global__ void neighbour(float *x, int64_t n, int) {
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: note: no fix: this unsigned value may stand for a negative one
  int i = blockIdx.x * blockDim.x + (threadIdx.x - 1);
  if (i >= 0 && i < n)
    x[i] = 0;
}
RUN(neighbour)

__global__ void hashed(float *x, int64_t n, int) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    // CHECK: :[[@LINE+1]]:{{[0-9]+}}: note: no fix: this may count on the 32 bits of 'i'
    x[i] = i * 40503u >> 16;
}
RUN(hashed)

__global__ void printed(float *x, int64_t n, int) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n && x[i] < 0)
    // CHECK: :[[@LINE+1]]:{{[0-9]+}}: note: no fix: this may count on the 32 bits of 'i'
    printf("%d\n", i);
}
RUN(printed)

__global__ void inOtherBuild(float *x, int64_t n, int) {
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: note: no fix: the name 'i' has uses that are not seen here
  int i = blockIdx.x * blockDim.x + threadIdx.x;
#ifdef VERBOSE
  printf("%d\n", i);
#endif
  if (i < n)
    x[i] = 0;
}
RUN(inOtherBuild)

__global__ void twoNames(float *x, int64_t n, int) {
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: note: no fix: 'i' shares its type with others
  int i = blockIdx.x * blockDim.x + threadIdx.x, lane = threadIdx.x % 32;
  if (i < n)
    x[i] = lane;
}
RUN(twoNames)

__device__ int threadNumber() { return blockIdx.x * blockDim.x + threadIdx.x; }
__global__ void fromHelper(float *x, int64_t n, int) {
  if (threadNumber() < n)
    // CHECK: no fix: this has 32 bits by a type that is written elsewhere
    x[threadNumber()] = 0;
}
RUN(fromHelper)

__global__ void signExtended(float *x, int64_t n, int) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    // CHECK: :[[@LINE+1]]:{{[0-9]+}}: note: no fix: this may count on the 32 bits of 'i'
    x[i] = (i << 24) >> 24;
}
RUN(signExtended)
