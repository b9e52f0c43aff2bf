// Loops that gain from unrolling. Before its fix, each array is in local memory.

#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)

__global__ void large(const float *table, float *y) {
  float weight[8];
  for (int k = 0; k < 8; ++k)
    weight[k] = 1 / (1 + fabsf(THREAD * 0.1f - k));
  float sum = 0;
  #pragma unroll
  for (int row = 0; row < 8; ++row) {
#pragma unroll
    for (int col = 0; col < 8; ++col) {
      float t = weight[row] * weight[col] * table[row * 8 + col];
      sum += tanhf(t) + expf(-t) * log1pf(t * t);
    }
  }
  atomicAdd(y, sum);
}

constexpr int MostBins = 8;

__global__ void counted(const float *edges, int *totals, int bins, int steps) {
  int below[MostBins] = {};
  for (int step = 0; step < steps; ++step)
    #pragma unroll
    for (int k = 0; k < MostBins && k < bins; ++k)
      below[k] += THREAD * step < edges[k];
int k;
#pragma unroll
  for (k = 0; k < MostBins && k < bins; k++)
    atomicAdd(&totals[k], below[k]);
}

__global__ void stalled(const float *x, float *total, int rows, int ld) {
  float sum = 0;
  #pragma unroll 4
  for (int row = threadIdx.y; row < rows; row += (int)blockDim.y)
    sum += x[row * ld + threadIdx.x];
  atomicAdd(total, sum);
}

// The host's compiler must not see the pragma.
__host__ __device__ int countBelow(const float *edges, int bins, int steps) {
  int below[8] = {};
  for (int step = 0; step < steps; ++step)
    #ifdef __CUDA_ARCH__
    #pragma unroll
    #endif
    for (int k = 0; k < 8 && k < bins; ++k)
      below[k] += step < edges[k];
  return below[0] + below[7];
}
__global__ void alsoOnHost(const float *edges, int *totals, int bins, int steps) {
  totals[threadIdx.x] = countBelow(edges, bins, steps);
}
