// RUN: cuda-tidy --dump-facts %s | FileCheck %s --match-full-lines
#include <cassert>
__global__ void guarded(float *y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  y[i] += 1;
}
__global__ void strided(const float *x, float *y, int cols) {
  assert((cols & 3) == 0);
  const float4 *row = (const float4 *)(x + blockIdx.x * cols);
  int q = threadIdx.x;
  while (q < cols >> 2) {
    atomicAdd(y, row[q].x);
    q += 32;
  }
}
template <typename T> __device__ T &element(T *base, int row, int ld) { return base[row * ld + threadIdx.x]; }
template <typename T> __global__ void throughHelper(T *y, int ld, bool upper) {
  element(y, upper ? 0 : 1, ld) = 0;
}
template __global__ void throughHelper(short *, int, bool);
struct View { double *data; int offset; };
__global__ void gathers(View view, const int *rows) {
  view.data[view.offset + rows[threadIdx.x]] = 0;
}
__device__ void wait() { __syncthreads(); }
__global__ void cooperates(int n) {
  if (n > 32)
    wait();
  __syncwarp();
}

// CHECK: kernel guarded
// CHECK-NEXT: line 7: load 4 align 4 at y + 4 * threadIdx.x + 4 * blockIdx.x * blockDim.x if threadIdx.x + blockIdx.x * blockDim.x < n
// CHECK-NEXT: line 7: store 4 align 4 at y + 4 * threadIdx.x + 4 * blockIdx.x * blockDim.x if threadIdx.x + blockIdx.x * blockDim.x < n
// CHECK-NEXT: kernel strided
// CHECK-NEXT: asserts cols % 4 == 0
// CHECK-NEXT: line 13: loop k0 while threadIdx.x + 32 * k0 < cols / 4
// CHECK-NEXT: line 14: cast promise 16 align 16 at x + 16 * threadIdx.x + 4 * blockIdx.x * cols + 512 * k0 if cols % 4 == 0 and threadIdx.x + 32 * k0 < cols / 4
// CHECK-NEXT: line 14: cast load 4 align 4 at x + 16 * threadIdx.x + 4 * blockIdx.x * cols + 512 * k0 if cols % 4 == 0 and threadIdx.x + 32 * k0 < cols / 4
// CHECK-NEXT: line 14: atomic 4 align 4 at y if cols % 4 == 0 and threadIdx.x + 32 * k0 < cols / 4
// CHECK-NEXT: line 14: effect atomic if cols % 4 == 0 and threadIdx.x + 32 * k0 < cols / 4
// CHECK-NEXT: kernel throughHelper<short>
// CHECK-NEXT: line 20: store 2 align 2 at y + 2 * threadIdx.x + 2 * ld * (upper == 0)
// CHECK-NEXT: kernel gathers
// CHECK-NEXT: line 25: load 4 align 4 at rows + 4 * threadIdx.x
// CHECK-NEXT: line 25: store 8 align 8 at view.data + 8 * view.offset + 8 * rows[threadIdx.x]
// CHECK-NEXT: kernel cooperates
// CHECK-NEXT: line 30: effect barrier if 32 < n
// CHECK-NEXT: line 31: effect warp operation
