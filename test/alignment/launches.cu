// RUN: %findings %s | FileCheck %s --implicit-check-not=[cuda-
// Every way of launching passes its arguments on: the aligned ones are proved,
// and the others refuted.
#include <utility>

#define KERNEL(name) __global__ void name(float *x, int ld) { *(float4 *)(x + blockIdx.x * ld) = {}; }
#define LAUNCH(kernel, ...) kernel<<<4, 1>>>(__VA_ARGS__)
template <typename Kernel, typename... Arguments>
void wrapper(Kernel kernel, dim3 grid, Arguments &&...arguments) {
  kernel<<<grid, 1>>>(std::forward<Arguments>(arguments)...);
}
template <typename Work> void timed(Work work) { work(); }

KERNEL(safe)
KERNEL(byMacro)   // CHECK: [[@LINE]]: {{.*}} (ld = 5, blockIdx.x = 1) {{.*}}
KERNEL(byWrapper) // CHECK: [[@LINE]]: {{.*}} (ld = 6, blockIdx.x = 1) {{.*}}
KERNEL(byLambda)  // CHECK: [[@LINE]]: {{.*}} (ld = 7, blockIdx.x = 1) {{.*}}
KERNEL(byArray)   // CHECK: [[@LINE]]: {{.*}} (ld = 9, blockIdx.x = 1) {{.*}}
KERNEL(byConfig)  // CHECK: [[@LINE]]: {{.*}} (ld = 10, blockIdx.x = 1) {{.*}}
__global__ void byBlockSize(float *x) { *(float4 *)(x + blockIdx.x * blockDim.x) = {}; } // CHECK: [[@LINE]]: {{.*}} is misaligned{{.*}}

int main() {
  float *x;
  cudaMalloc(&x, 4096);
  LAUNCH(safe, x, 4);
  LAUNCH(byMacro, x, 5);
  wrapper(safe, 4, x, 8);
  wrapper(byWrapper, 4, x, 6);
  int good = 12, bad = 7;
  timed([&] {
    safe<<<4, 1>>>(x, good);
    byLambda<<<4, 1>>>(x, bad);
  });
  bad = 9;
  void *goodArguments[] = {&x, &good}, *badArguments[] = {&x, &bad};
  cudaLaunchKernel((void *)safe, 4, 1, goodArguments, 0, nullptr);
  cudaLaunchKernel((void *)byArray, 4, 1, badArguments, 0, nullptr);
  cudaLaunchConfig_t config = {};
  config.gridDim = 4;
  config.blockDim = 1;
  cudaLaunchKernelEx(&config, safe, x, 16);
  cudaLaunchKernelEx(&config, byConfig, x, 10);
  byBlockSize<<<2, 100 / 3>>>(x);
}
