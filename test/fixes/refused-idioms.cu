// Near misses of the forms in idioms.cu.
// RUN: %exits 1 cuda-tidy --by-place --checks=-*,cuda-vectorize-access %s 2>&1 | FileCheck %s

__global__ void namesTile(int *x, int n) {
  for (int tile = 0; tile < n; tile += blockDim.x) {
    int i = tile + threadIdx.x;
    if (i < n)
      // CHECK: :[[@LINE+1]]:{{.*}} no fix: the body needs the start of the tile
      x[i] += tile;
  }
}

__global__ void worksOutsideMask(int *x, int *rounds, int n) {
  int count = 0;
  // CHECK: :[[@LINE+1]]:{{.*}} no fix: the work on a tile is not all under one test
  for (int tile = 0; tile < n; tile += blockDim.x) {
    int i = tile + threadIdx.x;
    ++count;
    if (i < n)
      x[i] += 1;
  }
  atomicMax(rounds, count);
}

__global__ void unrolledDiffers(const float *x, float *y, int n) {
  int i = threadIdx.x;
  for (; i + blockDim.x < n; i += 2 * blockDim.x)
    for (int k = 0; k < 2; ++k)
      // CHECK: :[[@LINE+1]]:{{.*}} no fix: the unrolled loop is not seen to do the same
      y[i + k * blockDim.x] = x[i + k * blockDim.x] + 2;
  for (; i < n; i += blockDim.x)
    y[i] = x[i] + 1;
}

// CHECK: 3 findings;
