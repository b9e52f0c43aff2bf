// Work on an element that cannot move into a lambda, or to another thread.
// RUN: %exits 1 cuda-tidy --by-place --checks=-*,cuda-vectorize-access %s -- -std=c++17 2>%t.summary \
// RUN:   | FileCheck --implicit-check-not='no fix' %s
// RUN: FileCheck --check-prefix=SUMMARY %s <%t.summary
// SUMMARY: findings;

#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)
#define GRID_LOOP for (int i = THREAD; i < n; i += gridDim.x * blockDim.x)

__global__ void fenced(float *x, int n) {
  GRID_LOOP {
    x[i] += 1;
    // CHECK: :[[@LINE+1]]:5: note: no fix: the work on an element includes an atomic operation
    __threadfence();
  }
}

__global__ void polled(float *x, volatile float *level, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} no fix: the work on an element accesses volatile memory
  GRID_LOOP x[i] += *level;
}

__global__ void waits(float *x, int n) {
  GRID_LOOP {
    // CHECK: :[[@LINE+1]]:5: note: no fix: the work on an element waits for another launch
    asm volatile("griddepcontrol.wait;");
    x[i] += 1;
  }
}

__global__ void laneNumber(int *x, int n) {
  GRID_LOOP {
    int lane;
    // CHECK: :[[@LINE+1]]:5: note: no fix: the work on an element includes inline assembly
    asm("mov.u32 %0, %%laneid;" : "=r"(lane));
    x[i] += lane;
  }
}

__device__ void publish(float *x);
// CHECK: :[[@LINE+1]]:17: note: no fix: the kernel hands a pointer to code that is not seen
__global__ void handsOver(float *x, int n) {
  publish(x);
  GRID_LOOP x[i] += 1;
}

__global__ void barrierAfter(float *x, int n) {
  int i = THREAD;
  if (i < n) x[i] = 0;
  // CHECK: :[[@LINE+1]]:3: note: no fix: each element's thread waits at a barrier
  __syncthreads();
}

__global__ void meanOverBlock(float *x, int cols) {
  int i = threadIdx.x;
  // CHECK: :[[@LINE+1]]:{{.*}} no fix: the block would have to shrink, and this depends on its size
  if (i < cols) x[blockIdx.x * cols + i] /= blockDim.x;
}

__global__ void raisesFlag(float *x, int *flag, int n) {
  GRID_LOOP {
    x[i] += 1;
    // CHECK: :[[@LINE+1]]:5: note: no fix: this store is not to the element's own position
    *flag = 1;
  }
}

__global__ void jumps(float *x, int n) {
  GRID_LOOP {
    float v = x[i];
    // CHECK: :[[@LINE+1]]:16: note: no fix: the body has a 'goto'
    if (v < 0) goto store;
    v *= 2;
  store:
    x[i] = v;
  }
}

__global__ void hasLambda(float *x, int n) {
  GRID_LOOP {
    // CHECK: :[[@LINE+1]]:18: note: no fix: the body defines a lambda
    auto twice = [](float v) { return 2 * v; };
    x[i] = twice(x[i]);
  }
}

__global__ void hasStatic(float *x, int n) {
  GRID_LOOP {
    // CHECK: :[[@LINE+1]]:5: note: no fix: the body declares a shared or static variable
    static const float gain = 2;
    x[i] *= gain;
  }
}

template <bool Negates> __global__ void chosen(float *x, int n) {
  GRID_LOOP {
    // CHECK: :[[@LINE+1]]:5: note: no fix: the body differs between instantiations
    if constexpr (Negates) x[i] = -x[i];
    else x[i] += 1;
  }
}
template __global__ void chosen<true>(float *, int);

__global__ void bound(float *x, float2 line, int n) {
  auto [slope, offset] = line;
  // CHECK: :[[@LINE+1]]:20: note: no fix: the body uses a structured binding
  GRID_LOOP x[i] = slope * x[i] + offset;
}

__global__ void someThreads(float *x, const int *awake, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} no fix: some threads may not reach the accesses
  if (awake[threadIdx.x])
    GRID_LOOP x[i] = 0;
}

__global__ void sumPerBlock(const int *x, int *sums, int n) {
  int sum = 0;
  GRID_LOOP sum += x[i];
  // CHECK: :[[@LINE+1]]:{{.*}} no fix: this stores a partial result, which would change
  atomicAdd(&sums[blockIdx.x], sum);
}

__global__ void repeated(float *x, int n, int rounds) {
  // CHECK: :[[@LINE+1]]:3: note: no fix: an element could change threads between the iterations of this loop
  for (int round = 0; round < rounds; ++round)
    GRID_LOOP x[i] += 1;
}

__global__ void intoRegisters(const float *x, float *y, int count) {
  float kept[16];
  int first = THREAD * 16;
  for (int k = 0; k < count; ++k)
    // CHECK: :[[@LINE+1]]:5: note: no fix: with vectors, this array could not stay out of local memory
    kept[k] = x[first + k];
  y[THREAD] = kept[0] + kept[15];
}
