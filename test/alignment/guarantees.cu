// RUN: %findings %s | FileCheck %s --implicit-check-not=[cuda-
// RUN: %findings %s -- -DNDEBUG | FileCheck %s --implicit-check-not=[cuda-
// What makes a wide access safe, and what only seems to.
#include <cassert>
#include <cstdint>
#include <cstdio>
#include <stdexcept>

#define REQUIRE(x) do { if (!(x)) throw std::runtime_error(#x); } while (0)
#define DIE_UNLESS(x) ((x) ? (void)0 : abort())
#define KERNEL(name) __global__ void name(float *x, int ld) { *(float4 *)(x + blockIdx.x * ld) = {}; }
static float *allocate() {
  float *x;
  cudaMalloc(&x, 1 << 24);
  return x;
}
__host__ __device__ bool isAligned(const void *p) { return (uintptr_t)p % 16 == 0; }
static bool fitsVectors(const float *x, int ld) { return isAligned(x) && (ld & 3) == 0; }

KERNEL(safe)
void asserted(int ld) { assert(ld % 4 == 0); safe<<<4, 1>>>(allocate(), ld); }
void thrown(int ld) { REQUIRE(ld % 8 == 0); safe<<<4, 1>>>(allocate(), ld); }
void aborted(int ld) { DIE_UNLESS(!(ld & 3)); safe<<<4, 1>>>(allocate(), ld); }
void returned(int ld) { if (ld % 4) return; safe<<<4, 1>>>(allocate(), ld); }
void rounded(int ld) { safe<<<4, 1>>>(allocate(), (ld + 3) / 4 * 4); }
void masked(int ld) { safe<<<4, 1>>>(allocate(), (ld + 3) & ~3); }
void padded(int ld) { safe<<<4, 1>>>(allocate(), ld % 4 ? ld + 4 - ld % 4 : ld); }
void counted(int ld) { while (ld % 4 != 0) ++ld; safe<<<4, 1>>>(allocate(), ld); }
void inBytes(int ld) { REQUIRE(ld * sizeof(float) % 16 == 0); safe<<<4, 1>>>(allocate(), ld); }
void oneRow(int ld) { safe<<<1, 1>>>(allocate(), ld); }
void namedBool(float *x, int ld) {
  const bool wide = ld % 4 == 0 && (uintptr_t)x % sizeof(float4) == 0;
  if (wide) safe<<<4, 1>>>(x, ld);
}
void helper(float *x, int ld) { if (fitsVectors(x, ld)) safe<<<4, 1>>>(x, ld); }
void merged(float *x, int ld) { if ((((uintptr_t)x | ld * 4) & 15) == 0) safe<<<4, 1>>>(x, ld); }
void switched(int ld) {
  switch (ld) { case 64: case 128: safe<<<4, 1>>>(allocate(), ld); break; default: break; }
}
template <int Ld> void constant() { static_assert(Ld % 4 == 0); safe<<<4, 1>>>(allocate(), Ld); }
template void constant<12>();

template <bool Wide> __global__ void flagged(float *x, int ld) {
  if (Wide) *(float4 *)(x + blockIdx.x * ld) = {};
  else x[blockIdx.x * ld] = 0;
}
__global__ void withFlag(float *x, int ld, bool wide) { if (wide) *(float4 *)(x + blockIdx.x * ld) = {}; }
void dispatch(float *x, int ld) {
  auto kernel = fitsVectors(x, ld) ? flagged<true> : flagged<false>;
  kernel<<<4, 1>>>(x, ld);
  withFlag<<<4, 1>>>(x, ld, fitsVectors(x, ld));
}
__global__ void testsItself(float *x, int ld) {
  float *row = x + blockIdx.x * ld;
  if (isAligned(row)) *(float4 *)row = {};
}
__global__ void assertsItself(float *x, int ld) {
  assert(isAligned(x) && ld % 4 == 0);
  *(float4 *)(x + blockIdx.x * ld) = {};
}
__global__ void peels(float *x, int ld) {
  float *row = x + blockIdx.x * ld;
  int head = (16 - (uintptr_t)row % 16) % 16 / sizeof(float);
  *(float4 *)(row + head) = {};
}
__global__ void peelsInLoop(float *x, int ld) {
  float *row = x + blockIdx.x * ld;
  while (!isAligned(row)) *row++ = 0;
  *(float4 *)row = {};
}
__global__ void peelsByIndex(float *x, int ld) {
  int start = blockIdx.x * ld;
  *(float4 *)(x + start + (-start & 3)) = {};
}
void byIndex(int ld) { peelsByIndex<<<4, 1>>>(allocate(), ld); }

KERNEL(tooWeak) // CHECK: [[@LINE]]: {{.*}} is misaligned when ld % 4 != 0 (ld = 1002, {{.*}}
void weak(int ld) { assert(ld % 2 == 0); tooWeak<<<4, 1>>>(allocate(), ld); }
KERNEL(otherSize) // CHECK: [[@LINE]]: {{.*}} is misaligned {{.*}}
void other(int cols, int ld) { REQUIRE(cols % 4 == 0); otherSize<<<4, 1>>>(allocate(), ld); }
KERNEL(onlyProduct) // CHECK: [[@LINE]]: {{.*}} is misaligned {{.*}}
void product(int rows, int ld) { REQUIRE(rows * ld % 4 == 0); onlyProduct<<<rows, 1>>>(allocate(), ld); }
KERNEL(onlyWarns) // CHECK: [[@LINE]]: {{.*}} is misaligned {{.*}}
void warns(int ld) { if (ld % 4) puts("odd"); onlyWarns<<<4, 1>>>(allocate(), ld); }
KERNEL(eitherTest) // CHECK: [[@LINE]]: {{.*}} is misaligned {{.*}}
void either(int ld, int n) { if (ld % 4 == 0 || n > 9) eitherTest<<<4, 1>>>(allocate(), ld); }
KERNEL(changedAfter) // CHECK: [[@LINE]]: {{.*}} is misaligned{{.*}}
void changed(int ld) { REQUIRE(ld % 4 == 0); ++ld; changedAfter<<<4, 1>>>(allocate(), ld); }
KERNEL(oneBadCaller) // CHECK: [[@LINE]]: {{.*}} is misaligned{{.*}}
static void launch(int ld) { oneBadCaller<<<4, 1>>>(allocate(), ld); }
void callers() { launch(64); launch(66); }

// A check that is not seen may be the right one.
bool isSupported(int ld);
KERNEL(unseenCheck) // CHECK: [[@LINE]]: {{.*}} is not proved aligned: ld % 4 must be 0 {{.*}}
void unseen(int ld) { if (isSupported(ld)) unseenCheck<<<4, 1>>>(allocate(), ld); }
__global__ void offsetsFromData(float *x, const int *starts) {
  *(float4 *)(x + starts[blockIdx.x]) = {}; // CHECK: [[@LINE]]: {{.*}} is not proved aligned: {{.*}}
}
