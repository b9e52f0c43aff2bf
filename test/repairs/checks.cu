// RUN: %repairs
// What a check tests. It lets every input pass that worked, such as a misaligned
// pointer with too few elements for a vector.
#include <cassert>
#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)
#define THREADS (gridDim.x * blockDim.x)

// CHECK-DAG: dropped: {{[0-9]+ same, [0-9]+ refused}}
__global__ void least(int *result, const int *x, int n) {
  for (int q = THREAD; q < n / 4; q += THREADS) {
    int4 v = reinterpret_cast<const int4 *>(x)[q];
    atomicMin(result, min(min(v.x, v.y), min(v.z, v.w)));
  }
}
void runLeast(int *result, const int *x, int n) {
  assert(result);
  // NOLINTNEXTLINE(readability-magic-numbers)
  least<<<2, 32>>>(result, x, n);
}

// CHECK-DAG: stride: {{[0-9]+ same, [0-9]+ refused}}
__global__ void fillRows(float *y, int cols) {
  float *row = y + blockIdx.x * cols;
  for (int q = threadIdx.x; q < cols / 4; q += blockDim.x)
    reinterpret_cast<float4 *>(row)[q] = make_float4(1, 1, 1, 1);
  for (int i = cols / 4 * 4 + threadIdx.x; i < cols; i += blockDim.x)
    row[i] = 1;
}
void runFillRows(float *y, int rows, int cols) {
  fillRows<<<rows, 32>>>(y, cols);
}

// CHECK-DAG: counted: {{[0-9]+ same, [0-9]+ refused}}
__global__ void copyQuads(float4 *y, const float4 *x, int quads) {
  int q = THREAD;
  if (q < quads)
    y[q] = x[q];
}
void runCopyQuads(float *y, const float *x, int n) {
  const int quads = n / 4;
  copyQuads<<<quads / 32 + 1, 32>>>((float4 *)y, (const float4 *)x, quads);
}

// A pointer and an offset are aligned together.
// CHECK-DAG: offset: {{[0-9]+ same, [0-9]+ refused}}
struct Slice {
  const float *data;
  int first;
};
__device__ float2 loadPair(const float *at) { return *(const float2 *)at; }
__global__ void addPair(float *sum, Slice from) {
  float2 v = loadPair(from.data + from.first);
  *sum = v.x + v.y;
}
void runAddPair(float *sum, Slice from) {
  addPair<<<1, 1>>>(sum, from);
}

// An argument with a side effect is evaluated once, and a branch keeps its launch.
// CHECK-DAG: branches: {{[0-9]+ same, [0-9]+ refused}}
__global__ void mark(int *y, int value) { *(int2 *)y = make_int2(value, value); }
int tickets;
int nextTicket() { return ++tickets; }
void runMark(int *y, int *z, int how) {
  if (how == 0)
    mark<<<1, 1>>>(y, nextTicket()); // the first
  else if (how == 1) mark<<<1, 1>>>(z, nextTicket());
  switch (how) {
  case 2:
    mark<<<1, 1>>>(y + how, 7);
    break;
  case 3: mark<<<1, 1>>>(z, 8); break;
  }
}

// A tail is corrected in place.
// CHECK-DAG: tails: {{[0-9]+ same, [0-9]+ repaired}}
__global__ void lateTail(int *y, int n) {
  for (int q = THREAD; q < n / 4; q += THREADS)
    reinterpret_cast<int4 *>(y)[q] = make_int4(1, 1, 1, 1);
  for (int i = (n + 3) / 4 * 4 + THREAD; i < n; i += THREADS)
    y[i] = 1;
}
__global__ void shortTail(int *total, const int *x, int n) {
  int sum = 0;
  for (int q = threadIdx.x; q < n / 4; q += blockDim.x) {
    int4 v = reinterpret_cast<const int4 *>(x)[q];
    sum += v.x + v.y + v.z + v.w;
  }
  for (int i = n - n % 4 + threadIdx.x; i < n - 1; i += blockDim.x)
    sum += x[i];
  atomicAdd(total, sum);
}
int runTails(int n) {
  int *y, *total, result = 0;
  cudaMalloc(&y, n * sizeof(int));
  cudaMalloc(&total, sizeof(int));
  cudaMemset(y, 0, n * sizeof(int));
  cudaMemset(total, 0, sizeof(int));
  lateTail<<<2, 32>>>(y, n);
  shortTail<<<1, 32>>>(total, y, n);
  cudaMemcpy(&result, total, sizeof(int), cudaMemcpyDeviceToHost);
  return result;
}

// An array gets an alignas.
// CHECK-DAG: arrays: {{[0-9]+ same.*}}
__global__ void reversed(int *y) {
  __shared__ int tile[32];
  int parts[4];
  tile[threadIdx.x] = threadIdx.x;
  __syncthreads();
  *reinterpret_cast<int4 *>(parts) = reinterpret_cast<int4 *>(tile)[7 - threadIdx.x / 4];
  y[threadIdx.x] = parts[3 - threadIdx.x % 4];
}
