// Each spelling of one kernel gets the same verdicts, with and without a fault.
// RUN: %findings %s > %t
// RUN: grep misaligned-access %t | FileCheck %s --check-prefix=ALIGN --implicit-check-not=[cuda-
// RUN: grep -v misaligned-access %t | FileCheck %s --check-prefix=TAIL --implicit-check-not=[cuda-
// RUN: %findings %s -- -DCORRECT | FileCheck %s --check-prefix=QUIET --implicit-check-not=[cuda-
// ALIGN-COUNT-7: is misaligned when {{.*}} % 4 != 0 (n = 1001, blockIdx.x = 1) {{.*}}
// TAIL-COUNT-7: stores leave 4 elements of {{.*}} unwritten when n = 257 {{.*}}
// QUIET: findings:

__global__ void plain(float *x, int cols) {
  for (int q = threadIdx.x; q < cols / 4; q += blockDim.x)
    reinterpret_cast<float4 *>(x + blockIdx.x * cols)[q] = {};
}
__global__ void renamed(float *aligned, int tail) {
  for (int n = threadIdx.x; n < tail / 4; n += blockDim.x)
    reinterpret_cast<float4 *>(aligned + blockIdx.x * tail)[n] = {};
}
__global__ void withLocals(float *x, int cols) {
  const int quads = cols / 4, start = blockIdx.x * cols;
  float4 *row = reinterpret_cast<float4 *>(&x[start]);
  for (int q = threadIdx.x; q < quads; q += blockDim.x)
    row[q] = {};
}
__device__ int offsetOf(int row, int quad, int cols) { return row * cols + 4 * quad; }
__global__ void withHelper(float *x, int cols) {
  for (int q = threadIdx.x; q < cols / 4; q += blockDim.x)
    *reinterpret_cast<float4 *>(x + offsetOf(blockIdx.x, q, cols)) = {};
}
__global__ void withShift(float *x, int cols) {
  for (int q = threadIdx.x; q < cols >> 2; q += blockDim.x)
    *reinterpret_cast<float4 *>(x + blockIdx.x * cols + (q << 2)) = {};
}
__global__ void withMask(float *x, int cols) {
  for (int i = 4 * threadIdx.x; i < cols - (cols & 3); i += 4 * blockDim.x)
    *reinterpret_cast<float4 *>(x + blockIdx.x * cols + i) = {};
}
__global__ void withWhile(float *x, int cols) {
  int q = threadIdx.x;
  while (q < cols / 4) {
    reinterpret_cast<float4 *>(x + blockIdx.x * cols)[q] = {};
    q += blockDim.x;
  }
}

void run(int n) {
  float *x;
  cudaMalloc(&x, 4 * n * sizeof(float));
#ifdef CORRECT
  if (n % 4 == 0)
#endif
  {
    plain<<<4, 64>>>(x, n);
    renamed<<<4, 64>>>(x, n);
    withLocals<<<4, 64>>>(x, n);
  }
#ifdef CORRECT
  if ((n & 3) == 0)
#endif
  {
    withHelper<<<4, 64>>>(x, n);
    withShift<<<4, 64>>>(x, n);
    withMask<<<4, 64>>>(x, n);
    withWhile<<<4, 64>>>(x, n);
  }
}
