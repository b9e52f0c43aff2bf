// Where no change to the kernel is proved right, there is a reason instead.
// RUN: %exits 2 cuda-tidy '--checks=-*,cuda-mis*' '--config={CheckOptions: {Repair: Scalar}}' %s 2>&1 \
// RUN:   | grep 'note: no fix' | sort -s -t: -k2,2n | FileCheck --implicit-check-not='no fix' %s
#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)
#define THREADS (gridDim.x * blockDim.x)
#define QUADS(q) for (int q = THREAD; q < n / 4; q += THREADS)
#define AT(array, q) ((float4 *)array)[q]

// Tails.

__global__ void tailInEachBlock(float *y, int n) {
  QUADS(q) AT(y, q) = float4{};
  // CHECK: :[[@LINE+1]]:{{.*}} no fix: this tail is not shared among the threads as the vectors are, and might do an element twice
  for (int i = (n + 3) / 4 * 4 + threadIdx.x; i < n; i += blockDim.x) y[i] = 0;
}

__global__ void tailWithoutLoop(float *y, int n) {
  QUADS(q) AT(y, q) = float4{};
  // CHECK: :[[@LINE+1]]:{{.*}} no fix: this tail is not a plain 'for' loop in the kernel; correct its range by hand
  if (THREAD == 0 && n % 4 != 0) y[n - 1] = 0;
}

__global__ void tailWithBarrier(float *y, int n) {
  QUADS(q) AT(y, q) = float4{};
  // CHECK: :[[@LINE+1]]:{{.*}} no fix: this tail does more than compute elements
  for (int i = (n + 3) / 4 * 4 + THREAD; i < n; i += THREADS) y[i] = 0, __syncthreads();
}

__global__ void tailReadsMore(float *y, const float *x, int n) {
  QUADS(q) AT(y, q) = float4{};
  // CHECK: :[[@LINE+1]]:{{.*}} no fix: this access has no counterpart among the vectors and their tail
  for (int i = (n + 3) / 4 * 4 + THREAD; i < n; i += THREADS) y[i] = x[i];
}

__global__ void narrowTail(float *y, long n) {
  QUADS(q) AT(y, q) = float4{};
  // CHECK: :[[@LINE+1]]:{{.*}} no fix: this tail does not count up to a parameter, in its type
  for (int i = (n + 3) / 4 * 4 + THREAD; i < n; i += THREADS) y[i] = 0;
}

// Partial vectors.

__global__ void unbounded(float *y) {
  // CHECK: :[[@LINE+1]]:{{.*}} no fix: this vector is not under one comparison of its index with a length in elements
  AT(y, THREAD) = float4{};
}

__global__ void indexChanges(float *y, int n) {
  int q = THREAD;
  if (q < n / 4) {
    q *= 4;
    // CHECK: :[[@LINE+1]]:{{.*}} no fix: this vector is not under one comparison
    *(float4 *)(y + q) = float4{};
  }
}

__global__ void scalarBeside(float *y, const float *scale, int n) {
  int q = THREAD;
  // CHECK: :[[@LINE+1]]:{{.*}} no fix: this access is not known to end with the last elements
  if (q < n / 4) AT(y, q) = make_float4(scale[q], 0, 0, 0);
}

__global__ void shortGrid(float *y, int n) {
  int q = THREAD;
  // CHECK: :[[@LINE+1]]:7: note: no fix: not every launch is known to start a thread for the last, partial vector
  if (q < n / 4) AT(y, q) = float4{};
}

__device__ int negatives;
__device__ float counted(float value) { return atomicAdd(&negatives, value < 0), value; }
__global__ void calleeCounts(float *y, int n) {
  int q = THREAD;
  if (q < n / 4) {
    float4 v = AT(y, q);
    // CHECK: :[[@LINE+1]]:{{.*}} no fix: in a last, partial vector this could act on the missing elements
    v.w = counted(v.w);
    AT(y, q) = v;
  }
}

__global__ void keepsLeast(float *y, float *least, int n) {
  int q = THREAD;
  if (q < n / 4) {
    float4 v = AT(y, q);
    // CHECK: :[[@LINE+1]]:{{.*}} no fix: in a last, partial vector this could store the missing elements
    *least = fminf(fminf(v.x, v.y), fminf(v.z, v.w));
  }
}

__global__ void mixesLanes(float *y, int n) {
  int q = THREAD;
  if (q < n / 4) {
    float4 v = AT(y, q);
    float last = logf(v.z);
    v.y += last;
    // CHECK: :[[@LINE+1]]:{{.*}} no fix: in a last, partial vector a missing element could reach one that this stores
    AT(y, q) = v;
  }
}

__global__ void swapsLanes(float *y, int n) {
  int q = THREAD;
  if (q < n / 4) {
    float4 v = AT(y, q);
    // CHECK: :[[@LINE+1]]:{{.*}} no fix: in a last, partial vector a missing element could reach one
    AT(y, q) = make_float4(v.x, v.y, v.w, v.z);
  }
}

__global__ void branchesOnLane(float *y, int n) {
  int q = THREAD;
  if (q < n / 4) {
    float4 v = AT(y, q);
    // CHECK: :[[@LINE+1]]:{{.*}} no fix: in a last, partial vector the missing elements could steer this
    if (v.w < 0) v.x = 0;
    AT(y, q) = v;
  }
}

__device__ void elsewhere(float *);
__global__ void escapes(float *y, float *z, int n) {
  int q = THREAD;
  if (q < n / 4) AT(y, q) = float4{};
  // CHECK: :[[@LINE-3]]:{{.*}} no fix: in a last, partial vector code that is not followed would get the missing elements
  elsewhere(z);
}

// CHECK: :[[@LINE+1]]:{{.*}} no fix: the instantiations of this template need different repairs
template <bool Wide> __global__ void eitherWay(float *y, int n) {
  int q = THREAD;
  if (q < n / 4)
    if constexpr (Wide) AT(y, q) = float4{};
}

// Misaligned vectors.

__global__ void straddlesRows(float *y, const float *table, int cols) {
  int i = 4 * THREAD;
  // CHECK: :[[@LINE+1]]:{{.*}} no fix: a scalar path would turn the fault into a wrong result where this vector does not end with its row
  AT(y, THREAD) = *(const float4 *)(table + 2 * (i / cols) * cols + i % cols);
}

__device__ void clearFour(float *at) { *(float4 *)at = {}; }
__global__ void sharesHelper(float *y, int cols) {
  // CHECK: :[[@LINE+1]]:3: note: no fix: the access is made in a function that other code may share
  clearFour(y + blockIdx.x * cols);
}

__global__ void hinted(float *y, const float *x, int cols) {
  // CHECK: :[[@LINE+1]]:{{.*}} no fix: this kind of access has no scalar form
  *y = __ldcs((const float4 *)(x + blockIdx.x * cols)).w;
}

__global__ void movesOn(float *y, int cols) {
  int row = blockIdx.x;
  // CHECK: :[[@LINE+1]]:{{.*}} no fix: this assignment also changes where it stores
  *(float4 *)(y + row * cols) = make_float4(row++, 0, 0, 0);
}

__device__ int depth(int n) { return n ? depth(n - 1) : 0; }
// CHECK: :[[@LINE+1]]:17: note: no fix: the kernel is not followed to its end
__global__ void recurses(float *y, int cols) {
  *(float4 *)(y + blockIdx.x * cols) = make_float4(depth(cols), 0, 0, 0);
}

// These are found at their launches.

// CHECK: :[[@LINE+1]]:17: note: no fix: the kernel is given vectors, not elements; launch a second kernel for the rest
__global__ void takesVectors(float4 *y, int quads) {
  if (THREAD < quads) y[THREAD] = float4{};
}

static float *floats(int n) {
  float *y;
  cudaMalloc(&y, n * sizeof(float));
  return y;
}

void run(float *z, int n, int m) {
  const int blocks = n / 128 + 1;
  tailInEachBlock<<<2, 32>>>(floats(n), n);
  tailWithoutLoop<<<2, 32>>>(floats(n), n);
  tailWithBarrier<<<2, 32>>>(floats(n), n);
  tailReadsMore<<<2, 32>>>(floats(n), z, n);
  narrowTail<<<2, 32>>>(floats(n), n);
  takesVectors<<<blocks, 32>>>((float4 *)floats(n), n / 4);
  unbounded<<<n / 4, 1>>>(floats(n));
  indexChanges<<<blocks, 32>>>(floats(n), n);
  scalarBeside<<<blocks, 32>>>(floats(n), z, n);
  shortGrid<<<(n / 4 + 31) / 32, 32>>>(floats(n), n);
  calleeCounts<<<blocks, 32>>>(floats(n), n);
  keepsLeast<<<blocks, 32>>>(floats(n), z, n);
  mixesLanes<<<blocks, 32>>>(floats(n), n);
  swapsLanes<<<blocks, 32>>>(floats(n), n);
  branchesOnLane<<<blocks, 32>>>(floats(n), n);
  escapes<<<blocks, 32>>>(floats(n), z, n);
  eitherWay<true><<<blocks, 32>>>(floats(n), n);
  eitherWay<false><<<blocks, 32>>>(floats(n), n);
  straddlesRows<<<1, 32>>>(floats(128), z, m);
}
