// Where a repair could change a result that was right, there is none.
// RUN: %fresh && cp %s kernels.cu
// RUN: %exits 1 cuda-tidy --fix '--checks=-*,cuda-mis*' kernels.cu | FileCheck %s
// RUN: cmp %s kernels.cu
#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)

// The missing lanes would read as 0, which is not neutral to a maximum.
__global__ void largest(int *best, const int *x, int n) {
  int i = 4 * THREAD, high = -1000;
  if (i + 3 < n) {
    int4 v = *(const int4 *)(x + i);
    high = max(max(v.x, v.y), max(v.z, v.w)); // CHECK-DAG: :[[@LINE]]:{{.*}} no fix: what this does with the missing elements
  }
  atomicMax(best, high);
}

__device__ void clearFour(float *at) { *(float4 *)at = {}; }
__global__ void sharesHelper(float *y, int cols) {
  clearFour(y + blockIdx.x * cols); // CHECK-DAG: :[[@LINE]]:{{.*}} no fix: the access is made in a function that other code may share
}

__global__ void gridHasOtherUses(float *y, int n) {
  int q = THREAD;
  if (q < n / 4)
    ((float4 *)y)[q] = make_float4(0, 0, 0, 0);
}

int run(int *best, int n) {
  float *y;
  cudaMalloc(&y, n * sizeof(float));
  largest<<<n / 1024 + 1, 256>>>(best, (const int *)y, n);
  sharesHelper<<<2, 1>>>(y, n / 2);
  int quads = n / 4;
  gridHasOtherUses<<<(quads + 255) / 256, 256>>>(y, n); // CHECK-DAG: :[[@LINE]]:{{.*}} no fix: this launch needs a thread for the last, partial vector
  return quads;
}
