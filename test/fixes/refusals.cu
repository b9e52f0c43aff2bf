// Findings whose rewrite could change a result get a reason instead of a fix.
// RUN: %exits 1 cuda-tidy --by-place --checks=-*,cuda-vectorize-access %s 2>%t.summary \
// RUN:   | FileCheck --implicit-check-not='no fix' %s
// RUN: FileCheck --check-prefix=SUMMARY %s <%t.summary
// SUMMARY: findings;

#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)
#define GRID_LOOP for (int i = THREAD; i < n; i += gridDim.x * blockDim.x)

__global__ void barrier(float *x, int n) {
  GRID_LOOP {
    x[i] += 1;
    // CHECK: :[[@LINE+1]]:5: note: no fix: the work on an element waits at a barrier
    __syncthreads();
  }
}

__global__ void shuffle(float *x, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} no fix: the work on an element takes part in a warp operation
  GRID_LOOP x[i] = __shfl_xor_sync(~0u, x[i], 1);
}

__device__ float noise() { return threadIdx.x; }
__global__ void threadInCallee(float *x, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} no fix: {{.*}} calls a function that reads the thread's index
  GRID_LOOP x[i] += noise();
}

__global__ void threadInBody(int *x, int n) {
  int owner = threadIdx.x;
  // CHECK: :[[@LINE+1]]:{{.*}} no fix: {{.*}} this value may differ between them
  GRID_LOOP x[i] = owner;
}

__global__ void privateTable(float *x, const float *seeds, int n) {
  float table[2] = {seeds[threadIdx.x], 1};
  // CHECK: :[[@LINE+1]]:{{.*}} no fix: {{.*}} this value may differ between them
  GRID_LOOP x[i] += table[n & 1];
}

__global__ void halfReduced(float *x, const float *weights, int n) {
  float sum = weights[threadIdx.x];
  for (int mask = 16; mask > 0; mask /= 2)
    sum += __shfl_xor_sync(~0u, sum, mask);
  // Each warp has a sum of its own.
  for (int i = threadIdx.x; i < n; i += blockDim.x)
    // CHECK: :[[@LINE+1]]:{{.*}} no fix: {{.*}} this value may differ between them
    x[blockIdx.x * n + i] /= sum;
}

__global__ void counted(int *x, int n) {
  int visits = 0;
  // CHECK: :[[@LINE+1]]:{{.*}} no fix: 'visits' would carry a value
  GRID_LOOP x[i] = visits++;
}

__global__ void rounds(const float *x, float *total, int n) {
  float sum = 0;
  // CHECK: :[[@LINE+1]]:{{.*}} no fix: 'sum' would take its elements in another order, so the result may round differently
  GRID_LOOP sum += x[i];
  atomicAdd(total, sum);
}

__global__ void sumPerThread(const int *x, int *sums, int n) {
  int sum = 0;
  // CHECK: :[[@LINE+2]]:{{.*}} no fix: this stores a partial result
  GRID_LOOP sum += x[i];
  sums[THREAD] = sum;
}

__global__ void largestPart(const int *x, int *largest, int n) {
  int sum = 0;
  // CHECK: no fix: each thread's part of 'sum' would change
  GRID_LOOP sum += x[i];
  atomicMax(largest, sum);
}

__global__ void largestWarp(const int *x, int *largest, int n) {
  int sum = 0;
  // CHECK: no fix: each thread's part of 'sum' would change
  GRID_LOOP sum += x[i];
  for (int offset = 16; offset > 0; offset /= 2)
    sum += __shfl_down_sync(~0u, sum, offset);
  atomicMax(largest, sum);
}

__global__ void largestShared(const int *x, int *largest, int n) {
  __shared__ int parts[256];
  int sum = 0, most = 0;
  // CHECK: no fix: each thread's part of 'sum' would change
  GRID_LOOP sum += x[i];
  parts[threadIdx.x] = sum;
  __syncthreads();
  for (int k = 0; k < 256; ++k)
    most = max(most, parts[k]);
  atomicMax(largest, most);
}

__global__ void testedPart(const int *x, int *total, int n) {
  int sum = 0;
  // CHECK: no fix: each thread's part of 'sum' would change
  GRID_LOOP sum += x[i];
  if (sum > 5) atomicAdd(total, sum);
}

// A part that took more elements could overflow.
__global__ void widerWhole(const unsigned *x, unsigned long long *total, int n) {
  unsigned sum = 0;
  // CHECK: no fix: each thread's part of 'sum' would change
  GRID_LOOP sum += x[i];
  atomicAdd(total, sum);
}

__global__ void lastValue(float *x, float *last, int n) {
  float value = 0;
  GRID_LOOP {
    // CHECK: :[[@LINE+1]]:{{.*}} no fix: 'value' would carry a value
    value = x[i];
    x[i] = value * value;
  }
  atomicAdd(last, value);
}

__global__ void stopsEarly(int *x, int n) {
  GRID_LOOP {
    x[i] += 1;
    // CHECK: :[[@LINE+1]]:{{.*}} no fix: the loop may stop here
    if (x[i] == 0) break;
  }
}

__global__ void twoPasses(float *x, int n) {
  // CHECK: :[[@LINE+3]]:{{.*}} no fix: {{.*}} no barrier separates them
  // CHECK: :[[@LINE+1]]:{{.*}} no fix: {{.*}} no barrier separates them
  GRID_LOOP x[i] = 1;
  GRID_LOOP x[i] += 1;
}

__global__ void linkedSum(const float *x, const float *sums, const int *parent, float *y) {
  int first = THREAD * 8;
  for (int k = 0; k < 8; ++k)
    // CHECK: :[[@LINE+1]]:{{.*}} no fix: nothing shows that this access stays clear of the thread's other elements, {{.*}}; --unsafe-fixes allows that
    y[first + k] = x[first + k] + sums[parent[first + k]];
}

__global__ void lateGather(const float *x, const int *at, float *y, float *z, int n) {
  GRID_LOOP {
    y[i] = 1;
    // CHECK: :[[@LINE+1]]:{{.*}} no fix: this may read the element of 'y' that was just written
    z[i] = x[at[i]];
  }
}

__global__ void otherBuilds(float *x, int n) {
  GRID_LOOP {
    x[i] += 1;
// CHECK: :[[@LINE+1]]:1: note: no fix: the body has a preprocessor directive
#ifdef TRACE
    x[i] = threadIdx.x;
#endif
  }
}

__device__ void clear(float *x, int n, int first, int step) {
  for (int i = first; i < n; i += step)
    x[i] = 0;
}
__global__ void clearsRow(float *x, int n) {
  clear(x + blockIdx.x * n, n, threadIdx.x, blockDim.x);
}
__global__ void clearsColumn(float *x, int n, int ld) {
  // CHECK: :[[@LINE+1]]:3: note: no fix: the rewrite does not suit this call
  clear(x, n, THREAD, ld);
}

// CHECK: :[[@LINE+1]]:{{.*}} no fix: an extern "C" kernel can be launched by name; to gain, each launch needs a smaller grid
extern "C" __global__ void byName(float *x, int n) {
  int i = THREAD;
  if (i < n) x[i] = 0;
}

// CHECK: :[[@LINE+1]]:{{.*}} no fix: no launch of this kernel is seen
__global__ void neverLaunched(float *x, int n) {
  int i = THREAD;
  if (i < n) x[i] = 0;
}

__global__ void escapes(float *x, int n) {
  int i = THREAD;
  if (i < n) x[i] = 0;
}
// CHECK: :[[@LINE+1]]:{{.*}} no fix: the kernel's address is taken here
void (*const entry)(float *, int) = escapes;

__global__ void partlyCovered(float *x, int n = 0) {
  int i = THREAD;
  if (i < n) x[i] = 0;
}

__global__ void first(float *x, int n) {
  int i = THREAD;
  if (i < n) x[i] = 0;
}
__global__ void second(float *x, int n) { atomicAdd(x, n); }
#define LAUNCH(kernel) kernel<<<(n + 255) / 256, 256>>>(x, n)

void launch(float *x, int n) {
  escapes<<<(n + 255) / 256, 256>>>(x, n);
  // CHECK: :[[@LINE+1]]:3: note: no fix: this launch is not seen to have a thread for every element
  partlyCovered<<<n / 256, 256>>>(x, n);
  // CHECK: :[[@LINE+1]]:{{.*}} no fix: other kernels share this launch; to gain, this one needs a smaller grid
  LAUNCH(first);
  LAUNCH(second);
}
