// Overflows in programs that show that they mean to handle such sizes.
// RUN: %exits 1 cuda-tidy --checks=-*,cuda-index-overflow %s | FileCheck --implicit-check-not=warning: %s

#include <cstdint>
#include <cstdlib>

__global__ void lateCast(float *x, size_t n) {
  // CHECK: :[[@LINE+2]]:14: warning: 32-bit index overflows when n = {{[0-9]+}}, blockIdx.x = {{[0-9]+}}: {{[0-9]+}} does not fit 'unsigned'
  // CHECK: note: it is widened to 64 bits only afterwards
  size_t i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    x[i] = 0;
}
void runLateCast(float *x, size_t n) { lateCast<<<(n + 255) / 256, 256>>>(x, n); }

__global__ void wideLength(float *x, int64_t n) {
  // CHECK: :[[@LINE+2]]:11: warning: 32-bit index overflows when {{.*}} does not fit 'int'
  // CHECK: note: such sizes are meant to work: 'n' has 64 bits
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    x[i] = 0;
}
void runWideLength(float *x, int64_t n) { wideLength<<<(n + 255) / 256, 256>>>(x, n); }

__global__ void cappedGrid(float *x, int64_t n) {
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: 32-bit {{.*}}index overflows
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    x[i] = 0;
}
int multiprocessors();
void runCappedGrid(float *x, int64_t n) { cappedGrid<<<multiprocessors() * 4, 256>>>(x, n); }

__global__ void wideAllocation(float *x, int cols) {
  int row = blockIdx.x;
  for (int c = threadIdx.x; c < cols; c += blockDim.x)
    // CHECK: :[[@LINE+2]]:7: warning: 32-bit index overflows when rows = {{[0-9]+}}, cols = 256
    // CHECK: note: such sizes are meant to work: the size of 'x' is computed in 64 bits, and is 9.0 GiB then
    x[row * cols + c] = 0;
}
void runWideAllocation(int rows, int cols) {
  float *x;
  cudaMalloc(&x, (size_t)rows * cols * sizeof(float));
  wideAllocation<<<rows, 256>>>(x, cols);
}

// The grid has at most 65,535 rows, so the columns have to grow too.
__global__ void twoAxes(char *x, int rows, int cols) {
  int c = blockIdx.x * blockDim.x + threadIdx.x, r = blockIdx.y;
  if (c < cols)
    // CHECK: :[[@LINE+1]]:7: warning: 32-bit index overflows
    x[r * cols + c] = 0;
}
void runTwoAxes(int rows, int cols) {
  char *x;
  cudaMalloc(&x, sizeof(char) * rows * cols);
  twoAxes<<<dim3((cols + 255) / 256, rows), 256>>>(x, rows, cols);
}

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: 32-bit index overflows
__device__ int offsetOf(int row, int cols) { return row * cols; }
__global__ void inHelper(float *x, int cols) { x[offsetOf(blockIdx.x, cols) + threadIdx.x] = 0; }
void runInHelper(float *x, int64_t rows, int cols) { inHelper<<<rows, 128>>>(x, cols); }

__global__ void fromTable(const int *ids, const float *table, float *y, int width) {
  // CHECK: :[[@LINE+1]]:19: warning: 32-bit index overflows when {{.*}}ids[
  int64_t start = ids[blockIdx.x] * width;
  y[threadIdx.x] = table[start + threadIdx.x];
}
void runFromTable(const int *ids, const float *table, float *y, int width) {
  fromTable<<<8, 128>>>(ids, table, y, width);
}

__global__ void right(float *x, size_t n) {
  size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    x[i] = 0;
}
void scaledOnHost(float *x, int pages) {
  // CHECK: :[[@LINE+1]]:14: warning: 32-bit size overflows when pages = 524288:
  size_t n = pages * 4096;
  right<<<(n + 255) / 256, 256>>>(x, n);
}

void lateOnHost(float *x, int rows, int cols) {
  // CHECK: :[[@LINE+1]]:14: warning: 32-bit size overflows when rows = {{[0-9]+}}, cols = 256
  size_t n = rows * cols;
  right<<<(n + 255) / 256, 256>>>(x, n);
}

__global__ void narrow(float *x, int n) {
  size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    x[i] = 0;
}
void cutOnHost(float *x, size_t count) {
  // CHECK: :[[@LINE+1]]:43: warning: 64-bit length is cut to 32 bits when count =
  narrow<<<(count + 255) / 256, 256>>>(x, count);
}

__global__ void lastStep(char *x, int n) {
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: 32-bit loop index overflows on its last step when n = 1207959552
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    x[i] = 0;
}
void runLastStep(int n) {
  char *x;
  cudaMalloc(&x, n * sizeof(char));
  lastStep<<<(n - 1) / 256 + 1, 256>>>(x, n);
}

__global__ void equalSizes(float *x, int cols) {
  // CHECK: :[[@LINE+1]]:5: warning: 32-bit index overflows
  x[blockIdx.x * cols + threadIdx.x] = 0;
}
void runEqualSizes(float *x, size_t rows, size_t others, int cols) {
  if (rows != others || cols % 3 != 0)
    abort();
  equalSizes<<<rows, 64>>>(x, cols);
}

// The first access is to a small table, and only the second lies so far out.
__global__ void spread(const float *perRow, float *x, size_t rows, size_t cols) {
  // CHECK: :[[@LINE+1]]:11: warning: 32-bit index overflows when rows = 9437184,
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < rows * cols) {
    const float value = perRow[i / cols];
    x[i] = value;
  }
}
void runSpread(const float *perRow, float *x, size_t rows, size_t cols) {
  spread<<<(rows * cols + 255) / 256, 256>>>(perRow, x, rows, cols);
}

__global__ void paged(const int *table, const float *cache, float *y) {
  // CHECK: :[[@LINE+1]]:26: warning: 32-bit index overflows when {{.*}}table[blockIdx.x] = {{.*}}pages =
  y[threadIdx.x] = cache[table[blockIdx.x] * 4096];
}
void runPaged(const int *table, float *y, int pages) {
  float *cache;
  cudaMalloc(&cache, sizeof(float) * pages * 4096);
  paged<<<8, 32>>>(table, cache, y);
}

// RUN: %exits 1 cuda-tidy --checks=-*,cuda-index-overflow %s \
// RUN:   --config='{CheckOptions: {cuda-index-overflow.LargestAllocationGiB: 2}}' \
// RUN:   | FileCheck --check-prefix=SMALL --implicit-check-not=warning: %s
// SMALL: warning: 32-bit loop index overflows on its last step
