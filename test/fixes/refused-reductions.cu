// A thread's part of a reduction changes, so only the whole may be used. The
// kernels with no note keep a safe fix.
// RUN: %exits 1 cuda-tidy --by-place --checks=-*,cuda-vectorize-access %s 2>%t.summary \
// RUN:   | FileCheck --implicit-check-not='no fix' %s
// RUN: FileCheck --check-prefix=SUMMARY %s <%t.summary
// SUMMARY: findings (7 with a fix);

#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)
#define GRID_LOOP for (int i = THREAD; i < n; i += gridDim.x * blockDim.x)
#define ROW_LOOP for (int i = threadIdx.x; i < n; i += blockDim.x)
#define TREE(parts, last)                                                      \
  for (int half = blockDim.x / 2; half >= last; half /= 2) {                   \
    __syncthreads();                                                           \
    if (threadIdx.x < half)                                                    \
      parts[threadIdx.x] += parts[threadIdx.x + half];                         \
  }

__device__ int overLanes(int value, int first = 16) {
  for (int offset = first; offset > 0; offset >>= 1)
    value += __shfl_down_sync(~0u, value, offset);
  return value;
}

__global__ void eachWarp(const int *x, int *total, int n) {
  int sum = 0;
  GRID_LOOP sum += x[i];
  sum = overLanes(sum);
  if (threadIdx.x % 32 == 0)
    atomicAdd(total, sum);
}

__global__ void twoLevels(const int *x, long long *sums, int n) {
  __shared__ int warps[32];
  int sum = 0;
  ROW_LOOP sum += x[blockIdx.x * n + i];
  sum = overLanes(sum);
  if (threadIdx.x % 32 == 0)
    warps[threadIdx.x / 32] = sum;
  __syncthreads();
  sum = overLanes(threadIdx.x < blockDim.x / 32 ? warps[threadIdx.x] : 0);
  if (threadIdx.x == 0)
    sums[blockIdx.x] = sum;
}

__global__ void tree(const int *x, int *sums, int n) {
  __shared__ int parts[256];
  int sum = 0;
  ROW_LOOP sum += x[blockIdx.x * n + i];
  parts[threadIdx.x] = sum;
  TREE(parts, 1)
  if (threadIdx.x == 0)
    sums[blockIdx.x] = parts[0] / n;
}

__global__ void oneByOne(const int *x, int *sums, int n) {
  __shared__ int parts[256];
  int sum = 0;
  ROW_LOOP sum += x[blockIdx.x * n + i];
  parts[threadIdx.x] = sum;
  __syncthreads();
  if (threadIdx.x == 0) {
    for (int t = 1; t < blockDim.x; ++t)
      sum += parts[t];
    sums[blockIdx.x] = sum;
  }
}

__global__ void sharedTotal(const int *x, int *total, int n) {
  __shared__ int block;
  int sum = 0;
  if (threadIdx.x == 0)
    block = 0;
  __syncthreads();
  GRID_LOOP sum += x[i];
  atomicAdd(&block, sum);
  __syncthreads();
  if (threadIdx.x == 0)
    atomicAdd(total, block);
}

__global__ void comparedTree(const int *x, int *peaks, int n) {
  __shared__ int parts[256];
  int peak = 0;
  for (int i = threadIdx.x; i < n; i += 256)
    peak = max(peak, x[blockIdx.x * n + i]);
  parts[threadIdx.x] = peak;
  for (int half = 128; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half && parts[threadIdx.x + half] > parts[threadIdx.x])
      parts[threadIdx.x] = parts[threadIdx.x + half];
  }
  if (threadIdx.x == 0)
    peaks[blockIdx.x] = parts[0];
}

// Its grid stays as it is, and so does the number of seeds.
__global__ void fixedGrid(const int *x, int *total, int n) {
  int sum = 5;
  GRID_LOOP sum += x[i];
  atomicAdd(total, sum);
}

__global__ void narrow(const short *x, int *total, int n) {
  short sum = 0;
  // CHECK: :[[@LINE+1]]:{{.*}} no fix: a thread would take other elements, which may overflow 'sum'; make it an 'int' or wider
  GRID_LOOP sum += x[i];
  atomicAdd(total, sum);
}

__global__ void widenedWarps(const int *x, unsigned long long *total, int n) {
  int sum = 0;
  ROW_LOOP sum += x[blockIdx.x * n + i];
  sum = overLanes(sum);
  // CHECK: :[[@LINE+1]]:{{.*}} no fix: each thread's part of 'sum' would change, and this is not seen to combine all of them, by the operation and in the type that made them
  if (threadIdx.x % 32 == 0) atomicAdd(total, sum);
}

__global__ void everyOther(const int *x, int *total, int n) {
  int sum = 0;
  ROW_LOOP sum += x[blockIdx.x * n + i];
  // CHECK: :[[@LINE+1]]:{{.*}} no fix: each thread's part of 'sum'
  if (threadIdx.x % 2 == 0) atomicAdd(total, sum);
}

__global__ void cleared(const int *x, int *total, int n) {
  int sum = 0;
  ROW_LOOP sum += x[i];
  if (threadIdx.x >= 64) sum = 0;
  // CHECK: :[[@LINE+1]]:{{.*}} no fix: each thread's part of 'sum'
  atomicAdd(total, sum);
}

__global__ void copiedBySome(const int *x, int *total, int n) {
  int sum = 0, mine = 0;
  ROW_LOOP sum += x[i];
  if (threadIdx.x & 1) mine = sum;
  // CHECK: :[[@LINE+1]]:{{.*}} no fix: each thread's part of 'sum'
  atomicAdd(total, mine);
}

__global__ void evenAndOdd(const int *x, int *difference, int n) {
  __shared__ int parts[256];
  int sum = 0;
  ROW_LOOP sum += x[blockIdx.x * n + i];
  parts[threadIdx.x] = sum;
  TREE(parts, 2)
  __syncthreads();
  // CHECK: :[[@LINE+1]]:{{.*}} no fix: each thread's part of 'sum'
  if (threadIdx.x == 0) difference[blockIdx.x] = parts[0] - parts[1];
}

__global__ void sharedBins(const int *x, int *first, int n) {
  __shared__ int bins[2];
  int sum = 0;
  ROW_LOOP sum += x[blockIdx.x * n + i];
  // CHECK: :[[@LINE+1]]:{{.*}} no fix: each thread's part of 'sum'
  atomicAdd(&bins[threadIdx.x & 1], sum);
  __syncthreads();
  first[blockIdx.x] = bins[0];
}

__global__ void halfWarps(const int *x, int *total, int n) {
  int sum = 0;
  ROW_LOOP sum += x[blockIdx.x * n + i];
  sum = overLanes(sum, 8);
  // CHECK: :[[@LINE+1]]:{{.*}} no fix: each thread's part of 'sum'
  if (threadIdx.x % 32 == 0) atomicAdd(total, sum);
}

__global__ void runningTotals(const int *x, int *totals, int n) {
  __shared__ int parts[256];
  int sum = 0;
  ROW_LOOP sum += x[blockIdx.x * n + i];
  parts[threadIdx.x] = sum;
  __syncthreads();
  int total = 0;
  for (int t = 0; t < 256; ++t) {
    total += parts[t];
    // CHECK: :[[@LINE+1]]:{{.*}} no fix: each thread's part of 'sum'
    totals[t] = total;
  }
}

__global__ void ticket(const int *x, int *total, int *last, int n) {
  int sum = 0;
  ROW_LOOP sum += x[blockIdx.x * n + i];
  // CHECK: :[[@LINE+1]]:{{.*}} no fix: each thread's part of 'sum'
  atomicMax(last, atomicAdd(total, sum));
}

__global__ void seedBefore(const int *x, int *total, int n) {
  int sum = 0;
  // CHECK: :[[@LINE+1]]:{{.*}} no fix: the grid would have to shrink, and each of its threads adds this to 'sum'
  if (n > 9) sum = 2;
  GRID_LOOP sum += x[i];
  atomicAdd(total, sum);
}

__global__ void seedAfter(const int *x, int *total, int n) {
  int sum = 0;
  GRID_LOOP sum += x[i];
  // CHECK: :[[@LINE+1]]:{{.*}} no fix: the grid would have to shrink, and each of its threads adds this
  atomicAdd(total, sum + 1);
}

__global__ void ownSeed(const int *x, int *peak, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} no fix: the grid would have to shrink, and each of its threads adds this to 'most'
  int most = THREAD;
  GRID_LOOP most = max(most, x[i]);
  atomicMax(peak, most);
}

__global__ void peeksAtPart(const int *x, int *y, int *total, int n) {
  int sum = 0;
  auto peek = [&] { return sum; };
  GRID_LOOP {
    // CHECK: :[[@LINE+1]]:{{.*}} no fix: 'sum' would carry a value
    sum += x[i];
    y[i] = peek();
  }
  atomicAdd(total, sum);
}

__global__ void stateInClosure(int *x, int n) {
  int calls = 0;
  auto next = [=]() mutable { return ++calls; };
  // CHECK: :[[@LINE+1]]:{{.*}} no fix: {{.*}} would carry a value from one element to another thread's
  GRID_LOOP x[i] += next();
}

__global__ void stateBehindPointer(int *x, int n) {
  int calls = 0, *const counter = &calls;
  // CHECK: :[[@LINE+1]]:{{.*}} no fix: what this changes would carry a value
  GRID_LOOP x[i] += ++*counter;
}

struct Ticker {
  mutable int ticks;
  __device__ int next() const { return ++ticks; }
};
__global__ void stateInMember(int *x, Ticker ticker, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} no fix: what this changes would carry a value
  GRID_LOOP x[i] += ticker.next();
}

void run(int *x, int *total, int n) {
  const int blocks = (n + 255) / 256;
  eachWarp<<<blocks, 256>>>(x, total, n);
  sharedTotal<<<blocks, 256>>>(x, total, n);
  fixedGrid<<<64, 256>>>(x, total, n);
  seedBefore<<<blocks, 256>>>(x, total, n);
  seedAfter<<<blocks, 256>>>(x, total, n);
  ownSeed<<<blocks, 256>>>(x, total, n);
}
