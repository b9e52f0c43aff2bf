// Loops that gain from unrolling. Before its fix, each array is in local memory.
// RUN: nvcc -arch=sm_90 -ptx -o %t.ptx %s
// RUN: FileCheck --check-prefix=CHECK-BEFORE %s <%t.ptx
// RUN: %exits 1 cuda-tidy %s | FileCheck --check-prefix=CHECK-FOUND --implicit-check-not=warning: %s
// RUN: %check_fix %s %t

#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)

// CHECK-BEFORE-LABEL: .entry {{.*}}large
// CHECK-BEFORE: ld.local
// CHECK-LABEL: .entry {{.*}}large
__global__ void large(const float *table, float *y) {
  float weight[8];
  for (int k = 0; k < 8; ++k)
    weight[k] = 1 / (1 + fabsf(THREAD * 0.1f - k));
  float sum = 0;
  // CHECK-FOUND: :[[@LINE+1]]:3: warning: this loop stays rolled because it is large, so 'weight' (32 bytes per thread) is indexed at run time; expect little gain, as the loop only reads it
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

// CHECK-BEFORE-LABEL: .entry {{.*}}counted
// CHECK-BEFORE: ld.local
// CHECK-LABEL: .entry {{.*}}counted
__global__ void counted(const float *edges, int *totals, int bins, int steps) {
  int below[MostBins] = {};
  for (int step = 0; step < steps; ++step)
    // CHECK-FOUND: :[[@LINE+2]]:5: warning: this loop stays rolled because its count is not a constant
    // CHECK-FOUND: :[[@LINE+5]]:3: note: this loop must be unrolled too
    for (int k = 0; k < bins; ++k)
      below[k] += THREAD * step < edges[k];
int k;
#pragma unroll
  for (k = 0; k < bins; k++)
    atomicAdd(&totals[k], below[k]);
}

// CHECK-BEFORE-LABEL: .entry {{.*}}stalled
// CHECK-BEFORE: ld.global
// CHECK-BEFORE-NOT: ld.global
// CHECK-LABEL: .entry {{.*}}stalled
// CHECK-COUNT-4: ld.global
__global__ void stalled(const float *x, float *total, int rows, int ld) {
  float sum = 0;
  // CHECK-FOUND: :[[@LINE+1]]:3: warning: this loop stays rolled because its step is unsigned
  for (int row = threadIdx.y; row < rows; row += blockDim.y)
    sum += x[row * ld + threadIdx.x];
  atomicAdd(total, sum);
}

// The host's compiler must not see the pragma.
__host__ __device__ int countBelow(const float *edges, int bins, int steps) {
  int below[8] = {};
  for (int step = 0; step < steps; ++step)
    // CHECK-FOUND: :[[@LINE+1]]:5: warning: this loop stays rolled because its count is not a constant
    for (int k = 0; k < bins; ++k)
      below[k] += step < edges[k];
  return below[0] + below[7];
}
// CHECK-BEFORE-LABEL: .entry {{.*}}alsoOnHost
// CHECK-BEFORE: ld.local
// CHECK-LABEL: .entry {{.*}}alsoOnHost
__global__ void alsoOnHost(const float *edges, int *totals, int bins, int steps) {
  totals[threadIdx.x] = countBelow(edges, bins, steps);
}
