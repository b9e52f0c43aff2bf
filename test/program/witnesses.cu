// Sizes that are small, capped or read from memory are tried too.
// RUN: %marked %s
static float *buffer(int n) {
  float *x;
  cudaMalloc(&x, n * sizeof(float));
  return x;
}
#define PAIRS(name)                                   \
  __global__ void name(float *y, int n) {             \
    int i = blockIdx.x * blockDim.x + threadIdx.x;    \
    if (i < n / 2) ((float2 *)y)[i] = {};             \
    if (i == 0 && n % 2) y[n - 1] = 0;                \
  }
PAIRS(noBlockForOne) // FAULT
PAIRS(blockForOne)
void pairs(int n) {
  noBlockForOne<<<(n / 2 + 255) / 256, 256>>>(buffer(n), n);
  blockForOne<<<n / 512 + 1, 256>>>(buffer(n), n);
}

__global__ void oneBlock(float *y, int n) {
  if (threadIdx.x < n / 4) ((float4 *)y)[threadIdx.x] = {}; // FAULT
}
void small(int n) {
  if (n <= 32) oneBlock<<<1, 8>>>(buffer(n), n);
}

__global__ void firstLane(float *sums, const float *x, const int *lengths) {
  const float *row = x + 4096 * blockIdx.x;
  float sum = 0;
  for (int i = 4 * threadIdx.x; i + 4 <= lengths[blockIdx.x]; i += 4 * blockDim.x) {
    float4 v = *(const float4 *)(row + i); // FAULT
    sum += v.x + v.y + v.z + v.w;
  }
  atomicAdd(sums + blockIdx.x, sum);
}
void ragged(float *sums, const int *lengths) { firstLane<<<4, 32>>>(sums, buffer(4 * 4096), lengths); }

__global__ void optional(float *sums, const float *x, const int *lengths, int cols) {
  const int length = lengths ? lengths[blockIdx.x] : cols;
  float sum = 0;
  for (int i = 4 * threadIdx.x; i < length; i += 4 * blockDim.x) {
    float4 v = *(const float4 *)(x + blockIdx.x * cols + i); // FAULT
    sum += v.x + v.y + v.z + v.w;
  }
  atomicAdd(sums + blockIdx.x, sum);
}
void mayBeRagged(float *sums, const int *lengths, int quads) {
  optional<<<4, 32>>>(sums, buffer(16 * quads), lengths, 4 * quads);
}
