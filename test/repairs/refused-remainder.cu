// A remainder that no edit can be sure to cover gets a reason instead of a fix.
// RUN: %exits 1 cuda-tidy --checks=-*,cuda-missing-remainder %s 2>%t.summary \
// RUN:   | FileCheck --implicit-check-not='no fix' %s
// RUN: FileCheck --check-prefix=SUMMARY %s <%t.summary
// SUMMARY: findings;

#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)
#define THREADS (gridDim.x * blockDim.x)

// CHECK: :[[@LINE+1]]:17: note: no fix: the kernel does not compare its index with a length in elements; check the size on the host, or add a remainder
__global__ void countsVectors(float *y) {
  ((float4 *)y)[THREAD] = float4{};
}

__global__ void twoTails(float *y, int n) {
  for (int q = THREAD; q < n / 4; q += THREADS) ((float4 *)y)[q] = float4{};
  for (int i = n / 4 * 4 + 2 + THREAD; i < n; i += THREADS) y[i] = 0;
  // CHECK: :[[@LINE+1]]:{{.*}} no fix: the kernel goes by elements in more than one place
  if (THREAD == 0 && n % 4 > 1) y[n / 4 * 4 + 1] = 0;
}

__global__ void tailWithoutLoop(float *y, int n) {
  for (int q = THREAD; q < n / 4; q += THREADS) ((float4 *)y)[q] = float4{};
  // CHECK: :[[@LINE+1]]:{{.*}} no fix: the kernel also goes by elements here; correct the range of that code
  if (THREAD == 0 && n % 4 != 0) y[n - 1] = 0;
}

__global__ void tailWithTwoTests(float *y, int n) {
  for (int q = THREAD; q < n / 4; q += THREADS) ((float4 *)y)[q] = float4{};
  // CHECK: :[[@LINE+1]]:{{.*}} no fix: the kernel also goes by elements here
  for (int i = n / 4 * 4 + THREAD; i < n && i < n / 4 * 4 + 2; i += THREADS) y[i] = 0;
}

__global__ void tailFromItsOwnIndex(float *y, int n) {
  for (int q = THREAD; q < n / 4; q += THREADS) ((float4 *)y)[q] = float4{};
  // CHECK: :[[@LINE+1]]:{{.*}} no fix: the kernel also goes by elements here
  for (int k = THREAD; k < n % 4 - 1; k += THREADS) y[n / 4 * 4 + k] = 0;
}

__global__ void tailSkips(float *y, int n) {
  for (int q = THREAD; q < n / 4; q += THREADS) ((float4 *)y)[q] = float4{};
  // CHECK: :[[@LINE+1]]:{{.*}} no fix: the kernel also goes by elements here
  for (int i = n / 4 * 4; i < n; i += 2) y[i] = 0;
}

__global__ void scalarBeside(float *y, const float *scale, int n) {
  int q = THREAD;
  if (q < n / 4) {
    // CHECK: :[[@LINE+1]]:15: note: no fix: this access moves with the vectors, and would need a bound of its own
    float s = scale[q];
    ((float4 *)y)[q] = make_float4(s, s, s, s);
  }
}

__global__ void everyOther(float *y, const float *table, int n) {
  int q = THREAD;
  if (q < n / 4) {
    ((float4 *)y)[q] = float4{};
    // CHECK: :[[@LINE+1]]:{{.*}} no fix: this vector is not a fixed number of elements from the bounded index
    float4 unused = ((const float4 *)table)[2 * q];
  }
}

__global__ void twoBounds(float *y, float *z, int n, int m) {
  int q = THREAD;
  if (q < n / 4) ((float4 *)y)[q] = float4{};
  // CHECK: :[[@LINE+1]]:14: note: no fix: this store has another bound than the one at fault
  if (q < m) ((float4 *)z)[q] = float4{};
}

__global__ void readsAhead(float *y, const float *table, int n) {
  int q = THREAD;
  // CHECK: :[[@LINE+1]]:7: note: no fix: the bound does not match the width of the vectors
  if (q < n / 4) ((float4 *)y)[q] = ((const float4 *)table)[q + 1];
}

__global__ void loadsFarAway(float *y, const float *table, int n) {
  int q = THREAD;
  float4 v = ((const float4 *)table)[q];
  if (n > 0) {
    // CHECK: :[[@LINE+1]]:9: note: no fix: some of the vectors are accessed far from this bound
    if (q < n / 4) ((float4 *)y)[q] = v;
  }
}

__global__ void indexChanges(float *y, int n) {
  int q = THREAD;
  // CHECK: :[[@LINE+1]]:7: note: no fix: this variable changes among the vector accesses
  if (q < n / 4) {
    q *= 4;
    *(float4 *)(y + q) = float4{};
  }
}

__global__ void productBound(float *y, int rows, int cols) {
  int i = 4 * THREAD;
  // CHECK: :[[@LINE+1]]:15: note: no fix: the launch cannot be shown to cover this length
  if (i + 3 < rows * cols) *(float4 *)(y + i) = float4{};
}

// CHECK: :[[@LINE+1]]:{{.*}} no fix: the instantiations of this template need different repairs
template <bool Wide> __global__ void eitherWay(float *y, int n) {
  for (int q = THREAD; q < n / 4; q += THREADS) {
    if constexpr (Wide) ((float4 *)y)[q] = float4{};
  }
}

// CHECK: :[[@LINE+1]]:17: note: no fix: the kernel is given vectors, not elements; check the size on the host, or launch a second kernel for the rest
__global__ void takesVectors(float4 *y, int quads) {
  int q = THREAD;
  if (q < quads) y[q] = float4{};
}

static float *floats(int n) {
  float *y;
  cudaMalloc(&y, n * sizeof(float));
  return y;
}

void run(const float *table, float *z, int n, int m) {
  int blocks = n / 1024 + 1;
  takesVectors<<<blocks, 256>>>((float4 *)floats(n), n / 4);
  countsVectors<<<n / 4, 1>>>(floats(n));
  twoTails<<<8, 256>>>(floats(n), n);
  tailWithoutLoop<<<8, 256>>>(floats(n), n);
  tailWithTwoTests<<<8, 256>>>(floats(n), n);
  tailFromItsOwnIndex<<<8, 256>>>(floats(n), n);
  tailSkips<<<8, 256>>>(floats(n), n);
  scalarBeside<<<blocks, 256>>>(floats(n), table, n);
  everyOther<<<blocks, 256>>>(floats(n), table, n);
  twoBounds<<<blocks, 256>>>(floats(n), z, n, m);
  readsAhead<<<blocks, 256>>>(floats(n), table, n);
  loadsFarAway<<<blocks, 256>>>(floats(n), table, n);
  indexChanges<<<blocks, 256>>>(floats(n), n);
  productBound<<<n * m / 1024 + 1, 256>>>(floats(n * m), n, m);
  eitherWay<true><<<8, 256>>>(floats(n), n);
  eitherWay<false><<<8, 256>>>(floats(n), n);
}
