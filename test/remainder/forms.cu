// RUN: %findings %s | FileCheck %s --implicit-check-not=[cuda-
#include <cassert>
#include <cuda_fp16.h>

#define WIDE(p, i) (*(float4 *)((p) + (i)))
#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)
#define THREADS (gridDim.x * blockDim.x)
static float *allocate(size_t count) {
  float *x;
  cudaMalloc(&x, count * sizeof(float));
  return x;
}
#define RUN(kernel, grid) \
  void run_##kernel(int n) { kernel<<<grid, 256>>>(allocate(n), allocate(n), n); }

// Faults.
__global__ void firstLane(float *x, float *y, int n) {
  int i = 4 * THREAD;
  if (i < n) WIDE(y, i) = WIDE(x, i); // CHECK: [[@LINE]]: 16-byte store runs 3 elements past the end of 'y' when n = 1025 [cuda-missing-remainder]
}
RUN(firstLane, (n + 1023) / 1024)
__global__ void lastLane(float *x, float *y, int n) {
  int i = 4 * THREAD;
  if (i + 3 < n) WIDE(y, i) = WIDE(x, i); // CHECK: [[@LINE]]: 16-byte stores leave 1 element of 'y' unwritten {{.*}}
}
RUN(lastLane, (n + 1023) / 1024)
__global__ void loadAboveGuard(float *x, float *y, int n) {
  int i = 4 * THREAD;
  float4 v = WIDE(x, i); // CHECK: [[@LINE]]: 16-byte load runs {{.*}} past the end of 'x' {{.*}}
  if (i + 3 < n) WIDE(y, i) = v;
  else for (; i < n; ++i) y[i] = x[i];
}
RUN(loadAboveGuard, (n + 1023) / 1024)
__global__ void shortGrid(float *x, float *y, int n) {
  int i = 4 * THREAD;
  if (i + 3 < n) WIDE(y, i) = WIDE(x, i); // CHECK: [[@LINE]]: 16-byte stores leave 1 element of 'y' unwritten when n = 1025 {{.*}}
  else for (; i < n; ++i) y[i] = x[i];
}
RUN(shortGrid, (n / 4 + 255) / 256)
__global__ void countsVectors(float4 *y, int quads) { if (THREAD < quads) y[THREAD] = {}; }
void dividesArgument(int n) {
  countsVectors<<<n / 1024 + 1, 256>>>((float4 *)allocate(n), n / 4); // CHECK: [[@LINE]]: 16-byte stores leave 1 element {{.*}}
}
__global__ void tailStartsLate(float *x, float *y, int n) {
  for (int q = THREAD; q < n / 4; q += THREADS) WIDE(y, 4 * q) = WIDE(x, 4 * q); // CHECK: [[@LINE]]: 16-byte stores leave {{.*}}
  for (int i = n / 4 * 4 + 1 + THREAD; i < n; i += THREADS) y[i] = x[i];
}
RUN(tailStartsLate, 4)
__global__ void tailEndsEarly(float *x, float *y, int n) {
  for (int q = THREAD; q < n / 4; q += THREADS) WIDE(y, 4 * q) = WIDE(x, 4 * q); // CHECK: [[@LINE]]: 16-byte stores leave {{.*}}
  for (int i = n / 4 * 4 + THREAD; i < n - 1; i += THREADS) y[i] = x[i];
}
RUN(tailEndsEarly, 4)
__global__ void largeGrid(float *x, float *y, int n) {
  for (int q = THREAD; q < n / 4; q += THREADS) WIDE(y, 4 * q) = WIDE(x, 4 * q); // CHECK: [[@LINE]]: 16-byte stores leave 1 element {{.*}}
}
RUN(largeGrid, 65535)
__global__ void middlingGrid(char *y, int n) {
  for (int q = THREAD; q < n / 16; q += THREADS) ((int4 *)y)[q] = {}; // CHECK: [[@LINE]]: 16-byte stores leave 1 element {{.*}}
}
void middling(int n) { middlingGrid<<<16, 256>>>((char *)allocate(n), n); }

__global__ void tailOfWrongWidth(half *y, int n) {
  for (int q = THREAD; q < n / 8; q += THREADS) ((int4 *)y)[q] = {}; // CHECK: [[@LINE]]: 16-byte stores leave 4 elements {{.*}}
  if (THREAD < n % 4) y[n - 1 - THREAD] = 0;
}
void wrongWidth(int n) { tailOfWrongWidth<<<4, 256>>>((half *)allocate(n), n); }
__global__ void eachRow(float *y, int cols, int ld) {
  for (int q = threadIdx.x; q < cols / 4; q += blockDim.x) WIDE(y, blockIdx.x * ld + 4 * q) = {}; // CHECK: [[@LINE]]: 16-byte stores leave {{.*}}
}
void rows(int cols) { int ld = (cols + 3) / 4 * 4; eachRow<<<8, 64>>>(allocate(8 * ld), cols, ld); }
__global__ void freePitch(float *y, int cols, int ld) {
  for (int q = threadIdx.x; q < cols / 4; q += blockDim.x) WIDE(y, blockIdx.x * 4 * ld + 4 * q) = {}; // CHECK: [[@LINE]]: 16-byte stores leave 8 elements {{.*}} (ld = 16384) {{.*}}
}
void pitched(int cols, int ld) { freePitch<<<8, 64>>>(allocate(32 * ld), cols, ld); }
__global__ void constantSize(float *y, int n) { if (THREAD < n / 4) WIDE(y, 4 * THREAD) = {}; } // CHECK: [[@LINE]]: 16-byte stores leave 2 elements of 'y' unwritten, which has 1002 {{.*}}
void constant() { constantSize<<<1, 256>>>(allocate(1002), 1002); }

// Valid forms.
__global__ void loopAfter(float *x, float *y, int n) {
  for (int q = THREAD; q < n / 4; q += THREADS) WIDE(y, 4 * q) = WIDE(x, 4 * q);
  for (int i = n - n % 4 + THREAD; i < n; i += THREADS) y[i] = x[i];
}
RUN(loopAfter, 4)
void wholeBlocksOnly(int n) { loopAfter<<<4, 256>>>(allocate(n), allocate(n), n / 256 * 256); }

__global__ void twoLengths(float *y, int n, int count) {
  for (int q = THREAD; q < count / 4; q += THREADS) WIDE(y, 4 * q) = {1.f * n};
  for (int i = count / 4 * 4 + THREAD; i < count; i += THREADS) y[i] = n;
}
void onlyWholeBlocks(int n) { twoLengths<<<4, 96>>>(allocate(n), n, n / 96 * 96); }
__global__ void peelBefore(float *x, float *y, int n) {
  if (THREAD == 0) for (int i = n; i % 4; --i) y[i - 1] = x[i - 1];
  for (int q = n / 4 - 1 - THREAD; q >= 0; q -= THREADS) WIDE(y, 4 * q) = WIDE(x, 4 * q);
}
RUN(peelBefore, 4)
__global__ void perLane(float *x, float *y, int n) {
  int i = 4 * THREAD;
  if (i + 4 <= n) { WIDE(y, i) = WIDE(x, i); return; }
  if (i < n) y[i] = x[i];
  if (i + 1 < n) y[i + 1] = x[i + 1];
  if (i + 2 < n) y[i + 2] = x[i + 2];
}
RUN(perLane, (n + 1023) / 1024)
__global__ void continuesCursor(float *x, float *y, int n) {
  int i = 4 * THREAD;
  for (; i + 3 < n; i += 4 * THREADS) WIDE(y, i) = WIDE(x, i);
  for (; i < n; ++i) y[i] = x[i];
}
RUN(continuesCursor, 4)
__global__ void masksPadding(float *x, float *sum, int n) {
  int i = 4 * THREAD;
  if (i >= n) return;
  float4 v = WIDE(x, i);
  atomicAdd(sum, v.x + (i + 1 < n ? v.y : 0) + (i + 2 < n ? v.z : 0) + (i + 3 < n ? v.w : 0));
}
void padded(int n) { masksPadding<<<(n + 1023) / 1024, 256>>>(allocate((n + 3) / 4 * 4), allocate(1), n); }
__global__ void body(float *y, int n) { if (THREAD < n / 4) WIDE(y, 4 * THREAD) = {}; }
__global__ void rest(float *y, int from, int n) { if (from + threadIdx.x < n) y[from + threadIdx.x] = 0; }
void secondKernel(int n) {
  float *y = allocate(n);
  body<<<n / 1024 + 1, 256>>>(y, n);
  if (n % 4) rest<<<1, 4>>>(y, n / 4 * 4, n);
}
void fillsRest(int n) {
  float *y = allocate(n);
  body<<<n / 1024 + 1, 256>>>(y, n);
  cudaMemset(y + n / 4 * 4, 0, n % 4 * sizeof(float));
}
void hostAsserts(int n) { assert(n % 4 == 0); body<<<n / 1024 + 1, 256>>>(allocate(n), n); }
void hostMultiplies(int n) { body<<<n / 256 + 1, 256>>>(allocate(4 * n), 4 * n); }
void hostRounds(int n) { n = (n + 3) & ~3; body<<<n / 1024 + 1, 256>>>(allocate(n), n); }
void roundConstant() { body<<<1, 256>>>(allocate(1000), 1000); }
void nativeVectors(int n) {
  float4 *y;
  cudaMalloc(&y, n * sizeof(float4));
  countsVectors<<<n / 256 + 1, 256>>>(y, n);
}

// What a loop and an allocator test on the way says nothing of the size.
__global__ void everyStep(float *y, int n) { if (4 * THREAD < n) WIDE(y, 4 * THREAD) = {}; } // CHECK: [[@LINE]]: 16-byte store runs 3 elements {{.*}}
int stepsFor(int n);
void train(int n, int every) {
  float *y = allocate(n);
  int last = -1;
  for (int step = 0; step < 100; ++step) {
    everyStep<<<(n + 1023) / 1024, 256>>>(y, n);
    if (step % every == 1 && stepsFor(n) == last)
      return;
  }
}

// A pitch that bounds nothing is no length.
__global__ void firstOfRows(float *y, const float4 *x, int pitch, int planes) {
  float4 v = x[blockIdx.x * pitch + blockIdx.y * planes + threadIdx.x];
  y[threadIdx.x] = v.x + v.y + v.z + v.w;
}
void run_firstOfRows(float *y, int pitchBytes, int planeBytes) {
  float *x;
  cudaMalloc(&x, 4 * planeBytes);
  firstOfRows<<<dim3(2, 2), 32>>>(y, (float4 *)x, pitchBytes / 16, planeBytes / 16);
}
