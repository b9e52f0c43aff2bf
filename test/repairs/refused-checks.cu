// Where no check is sure to be right, there is a reason instead. No kernel here
// has a scalar form, since each accesses its vectors in a helper.
// RUN: %exits 1 cuda-tidy '--checks=-*,cuda-mis*,cuda-unproven-alignment' %s 2>&1 \
// RUN:   | grep -v 'in a function that other code may share' \
// RUN:   | FileCheck --implicit-check-not='no fix' %s
#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)
#define THREADS (gridDim.x * blockDim.x)
__device__ void put(float *at) { *(float4 *)at = float4{}; }
float *nextBuffer();
int advance(float *&buffer);
static float *floats(int n) {
  float *y;
  cudaMalloc(&y, n * sizeof(float));
  return y;
}

// CHECK-DAG: :[[@LINE+1]]:17: note: no fix: no launch is seen that needs a check
__global__ void neverLaunched(float *y) { put(y); }

__global__ void byApi(float *y) { put(y); }
void runByApi(float *y) {
  void *arguments[] = {&y};
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} no fix: a check can only stand before a '<<<>>>' that names the kernel
  cudaLaunchKernel((void *)byApi, 1, 1, arguments);
}

__global__ void inMacro(float *y) { put(y); }
#define START(y) do { inMacro<<<1, 1>>>(y); } while (0)
// CHECK-DAG: :[[@LINE+1]]:{{.*}} no fix: the launch is written in a macro; add a check there
void runInMacro(float *y) { START(y); }

__global__ void returned(float *y) { put(y); }
// CHECK-DAG: :[[@LINE+1]]:{{.*}} no fix: the launch is not a statement of its own
void runReturned(float *y) { return returned<<<1, 1>>>(y); }

__global__ void switched(float *y) { put(y); }
void runSwitched(float *y, float *z) {
  switched<<<1, 1>>>(
// CHECK-DAG: :[[@LINE+1]]:1: note: no fix: this directive lies within the launch
#ifdef OTHER
      z
#else
      y
#endif
  );
}

// CHECK-DAG: :[[@LINE+1]]:{{.*}} no fix: what this access needs cannot be tested before the launch, without side effects
__global__ void fromCall(float *y) { put(y); }
void runFromCall() { fromCall<<<1, 1>>>(nextBuffer()); }

// CHECK-DAG: :[[@LINE+1]]:{{.*}} no fix: what this access needs cannot be tested before the launch
__global__ void movedOn(float *y) { put(y); }
void runMovedOn(float *y) { movedOn<<<advance(y), 1>>>(y); }

// CHECK-DAG: :[[@LINE+1]]:{{.*}} no fix: what this access needs cannot be tested before the launch
__global__ void gathered(float *y, const int *starts) { put(y + starts[THREAD]); }
void runGathered(const int *starts) { gathered<<<1, 1>>>(floats(64), starts); }

// CHECK-DAG: :[[@LINE+1]]:{{.*}} no fix: a check would always fail, since this access is misaligned by a constant
__global__ void shifted(float *y) { put(y + 1); }
void runShifted() { shifted<<<1, 1>>>(floats(8)); }

__global__ void constantSize(float *y, int n) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} no fix: a check would always fail, since the size is a constant
  if (THREAD < n / 4) put(y + 4 * THREAD);
}
void runConstantSize() { constantSize<<<1, 32>>>(floats(33), 33); }

__global__ void neverWhole(float *y, int n) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} no fix: what this access needs cannot be tested before the launch
  if (THREAD < n / 12) put(y + 12 * THREAD), put(y + 12 * THREAD + 4), put(y + 12 * THREAD + 8);
}
void runNeverWhole(int n) { neverWhole<<<n / 12 + 1, 32>>>(floats(n), n); }

template <bool Wide> __global__ void eitherWay(float *y) {
  if constexpr (Wide) put(y);
}
// CHECK-DAG: :[[@LINE+1]]:{{.*}} no fix: the kernels that this line launches need different checks
template <bool Wide> void startEitherWay(float *y) { eitherWay<Wide><<<1, 1>>>(y); }
void runEitherWay(float *y) { startEitherWay<true>(y), startEitherWay<false>(y); }

__global__ void governed(float *y) { put(y); }
void runGoverned(float *y, bool wanted) {
#ifdef OPTIONAL
  if (wanted)
#endif
    // CHECK-DAG: :[[@LINE+1]]:5: note: no fix: a pragma, a macro or another build's code in front of the launch may govern it
    governed<<<1, 1>>>(y);
}

__global__ void critical(float *y) { put(y); }
void runCritical(float *y) {
#pragma omp critical
  // CHECK-DAG: :[[@LINE+1]]:3: note: no fix: a pragma, a macro or another build's code
  critical<<<1, 1>>>(y);
}

__global__ void fromBoth(float *y) { put(y); }
// CHECK-DAG: :[[@LINE+1]]:{{.*}} no fix: this launch is not made by a host function
__host__ __device__ void runFromBoth(float *y) { fromBoth<<<1, 1>>>(y); }

// The index is divided, so that no bound is one on the address.
__global__ void halved(float *y, int n) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} no fix: no test that a size is a whole number of vectors rules this out
  if (THREAD < n / 4 * 2) put(y + 4 * (THREAD / 2));
}
void runHalved(int n) { halved<<<n / 64 + 1, 32>>>(floats(n), n); }

// The rest are unsafe.

__global__ void onlyIfSet(float *y, const int *flag) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} no fix: a check may refuse an input that worked: no simple test tells whether this access is made; --unsafe-fixes allows that
  if (*flag) put(y);
}
void runOnlyIfSet(float *y, const int *flag) { onlyIfSet<<<1, 1>>>(y, flag); }

__global__ void overruns(float *y, int n) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} no fix: a check may refuse an input that worked: this access may run only into padding; --unsafe-fixes
  if (4 * THREAD < n) put(y + 4 * THREAD);
}
void runOverruns(int n) { overruns<<<n / 128 + 1, 32>>>(floats(n), n); }

__global__ void twoLimits(float *y, int n, int most) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} no fix: a check may refuse an input that worked: this access may deal with the last elements; --unsafe-fixes
  if (THREAD < n / 4 && THREAD < 4096) put(y + 4 * THREAD);
}
void runTwoLimits(int n) { twoLimits<<<n / 128 + 1, 32>>>(floats(n), n, 0); }

#ifndef LANES
// CHECK-DAG: :[[@LINE+4]]:{{.*}} no fix: another build may have other code here, for which the repair is wrong; --unsafe-fixes
#define LANES 4
#endif
__global__ void byMacro(float *y, int n) {
  if (THREAD < n / LANES) put(y + 4 * THREAD);
}
void runByMacro(int n) { byMacro<<<n / 128 + 1, 32>>>(floats(n), n); }

#ifdef NARROW
__global__ void twin(float *y) { *y = 0; }
#else
// CHECK-DAG: :[[@LINE+1]]:17: note: no fix: another build may have other code here
__global__ void twin(float *y) { put(y); }
#endif
void runTwin(float *y) { twin<<<1, 1>>>(y); }

__global__ void overloaded(float *y) { put(y); }
// CHECK-DAG: :[[@LINE+1]]:17: note: no fix: the check may also refuse inputs of this kernel of the same name; --unsafe-fixes
__global__ void overloaded(int *y) { *y = 0; }
template <typename T> void startOverloaded(T *y) { overloaded<<<1, 1>>>(y); }
void runOverloaded(float *y, int *z) { startOverloaded(y), startOverloaded(z); }

#define QUADS(name)                                                            \
  __global__ void name(float *y, int n) {                                      \
    for (int q = THREAD; q < n / 4; q += THREADS) put(y + 4 * q);              \
  }
QUADS(beforeKernel)
__global__ void first(float *y) { y[0] = 1; }
void runBeforeKernel(int n) {
  float *y = floats(n);
  beforeKernel<<<1, 32>>>(y, n);
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} no fix: a check may refuse an input that worked: this launch may deal with the last elements; --unsafe-fixes
  first<<<2, 1>>>(y);
}

QUADS(beforeCopy)
void runBeforeCopy(int n) {
  float *y = floats(n);
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} no fix: a check may refuse an input that worked: the code around this launch may deal with the last elements itself
  beforeCopy<<<1, 32>>>(y, n);
  cudaMemset(y + n - 1, 0, sizeof(float));
}

QUADS(beforeCall)
void finish(int count);
void runBeforeCall(int n) {
  float *y = floats(n);
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} no fix: a check may refuse an input that worked: the function of this launch works out the last elements
  beforeCall<<<1, 32>>>(y, n);
  finish(n % 4);
}
// CHECK: {{findings?;}}
