// Products of ints whose sizes are bounded, or not shown to be meant as large.
// RUN: cuda-tidy --checks=-*,cuda-index-overflow %s

#include <cassert>
#include <climits>
#include <cstdint>
#include <cstdlib>

#define ROWS(name)                                                             \
  __global__ void name(float *x, int cols) {                                   \
    int row = blockIdx.x;                                                      \
    for (int c = threadIdx.x; c < cols; c += blockDim.x)                       \
      x[row * cols + c] = 0;                                                   \
  }

ROWS(allInts)
void runAllInts(float *x, int rows, int cols) { allInts<<<rows, 256>>>(x, cols); }

// The host could not allocate such a buffer.
ROWS(narrowAllocation)
void runNarrowAllocation(int rows, int cols) {
  float *x;
  cudaMalloc(&x, rows * cols * sizeof(float));
  narrowAllocation<<<rows, 256>>>(x, cols);
}

ROWS(checked)
void runChecked(float *x, size_t rows, int cols) {
  assert(rows * cols <= INT_MAX);
  checked<<<rows, 256>>>(x, cols);
}

ROWS(checkedOutOfSight)
bool isSmall(size_t count);
void runCheckedOutOfSight(float *x, size_t rows, int cols) {
  if (isSmall(rows * cols))
    checkedOutOfSight<<<rows, 256>>>(x, cols);
}

ROWS(unknownLimit)
size_t limit();
void runUnknownLimit(float *x, size_t rows, int cols) {
  if (rows * cols < limit())
    unknownLimit<<<rows, 256>>>(x, cols);
}

ROWS(smallTypes)
void runSmallTypes(short rows, short cols) {
  float *x;
  cudaMalloc(&x, sizeof(float) * rows * cols);
  smallTypes<<<rows, 256>>>(x, cols);
}

ROWS(constants)
void runConstants() {
  const size_t rows = 4096;
  float *x;
  cudaMalloc(&x, rows * 4096 * sizeof(float));
  constants<<<rows, 256>>>(x, 4096);
}

__global__ void intLength(float *x, int n) {
  size_t i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    x[i] = 0;
}
void runIntLength(float *x, int n) { intLength<<<(n + 255) / 256, 256>>>(x, n); }
void runOutOfHabit(float *x, int rows, int cols) {
  size_t n = rows * cols;
  intLength<<<(n + 255) / 256, 256>>>(x, n);
}
// The cast says that the author knows.
void runCastLength(float *x, size_t n) { intLength<<<(n + 255) / 256, 256>>>(x, (int)n); }

__global__ void cappedGrid(float *x, size_t n) {
  for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    x[i] = 0;
}
void runCappedGrid(float *x, size_t n) { cappedGrid<<<1024, 256>>>(x, n); }

__global__ void shortStep(float *x, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    x[i] = 0;
}
void runShortStep(int n) {
  float *x;
  cudaMalloc(&x, n * sizeof(float));
  shortStep<<<1024, 256>>>(x, n);
}

// So many elements of this size fit no GPU.
struct Large {
  double parts[16];
};
__global__ void largeElements(Large *x, size_t n) {
  size_t i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    x[i].parts[0] = 0;
}
void runLargeElements(Large *x, size_t n) { largeElements<<<(n + 255) / 256, 256>>>(x, n); }

__global__ void hashed(float *table, size_t n) {
  unsigned slot = (blockIdx.x * 2654435761u + threadIdx.x) % 4096;
  table[slot] = n;
}
void runHashed(float *table, size_t n) { hashed<<<n, 256>>>(table, n); }

__global__ void chosenInKernel(float *x, size_t rows, int cols) {
  if (rows * cols < INT_MAX)
    x[blockIdx.x * cols + threadIdx.x] = 0;
  else
    x[(size_t)blockIdx.x * cols + threadIdx.x] = 0;
}
void runChosenInKernel(float *x, size_t rows, int cols) { chosenInKernel<<<rows, 32>>>(x, rows, cols); }

template <class Index> __global__ void either(float *x, Index cols) {
  Index row = blockIdx.x;
  x[row * cols + threadIdx.x] = 0;
}
bool fits(const void *tensor);
void runEither(float *x, int64_t rows, int cols) {
  if (fits(x))
    either<int><<<rows, 32>>>(x, cols);
  else
    either<int64_t><<<rows, 32>>>(x, cols);
}

__global__ void silenced(float *x, int cols) {
  x[blockIdx.x * cols + threadIdx.x] = 0; // NOLINT(cuda-index-overflow)
}
void runSilenced(float *x, size_t rows, int cols) { silenced<<<rows, 32>>>(x, cols); }

ROWS(weighed)
void runWeighed(float *x, size_t rows, int cols) {
  if (1.0 * rows * cols < 2e9)
    weighed<<<rows, 256>>>(x, cols);
}
