// Each finding is an access that nvcc splits, and each quiet form one that it does not.
// RUN: %exits 1 cuda-tidy --checks=-*,cuda-narrowed-access %s | FileCheck --implicit-check-not=warning: %s
// RUN: nvcc -arch=sm_90 -ptx -o %t.ptx %s && FileCheck --check-prefix=PTX %s <%t.ptx

#include <cuda_fp16.h>

#define KERNEL extern "C" __global__ void
#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)

struct Quad { float v[4]; };
struct Halves { __half v[8]; };
struct alignas(16) Aligned { float v[4]; };
struct Triple { float x, y, z; };

// PTX-LABEL: .entry pack(
// PTX-COUNT-4: ld.global.{{[a-z]}}32
KERNEL pack(const Quad *x, Quad *y) {
  // CHECK: :[[@LINE+1]]:15: warning: 16-byte load from 'x' is split into loads of as little as 4 bytes, because 'Quad' is aligned to only 4 bytes
  y[THREAD] = x[THREAD];
}

// PTX-LABEL: .entry castToPack(
// PTX-COUNT-8: st.global.{{[a-z]}}16
KERNEL castToPack(__half *y, Halves value) {
  // CHECK: :[[@LINE+1]]:3: warning: 16-byte store to 'y' is split into stores of as little as 2 bytes
  reinterpret_cast<Halves *>(y)[THREAD] = value;
}

// PTX-LABEL: .entry copied(
// PTX-COUNT-16: ld.global.{{[a-z]}}8
KERNEL copied(const float4 *x, float *y) {
  float4 v;
  // CHECK: :[[@LINE+1]]:3: warning: 16-byte load from 'x' is split into loads of as little as 1 byte, because nvcc takes the pointers of memcpy to be unaligned
  memcpy(&v, x + THREAD, sizeof v);
  y[THREAD] = v.x + v.y + v.z + v.w;
}

// PTX-LABEL: .entry members(
// PTX-COUNT-4: ld.global.{{[a-z]}}32
KERNEL members(const float4 *x, float *y, int n) {
  const float4 &v = x[THREAD];
  // CHECK: :[[@LINE+2]]:15: warning: 16-byte load from 'x' is split {{.*}} because its members are accessed one by one, with a store between them
  // CHECK: :[[@LINE+1]]:3: note: nvcc cannot tell that this is another buffer
  y[THREAD] = v.x;
  y[THREAD + n] = v.y;
  y[THREAD + 2 * n] = v.z;
  y[THREAD + 3 * n] = v.w;
}

// PTX-LABEL: .entry storedMembers(
// PTX-COUNT-2: st.global.{{[a-z]}}32
KERNEL storedMembers(const float *x, float2 *y, int n) {
  // CHECK: :[[@LINE+1]]:3: warning: 8-byte store to 'y' is split {{.*}} with a load between them
  y[THREAD].x = x[THREAD];
  y[THREAD].y = x[THREAD + n];
}

// PTX-LABEL: .entry points(
// PTX-COUNT-3: ld.global.{{[a-z]}}32
KERNEL points(const float3 *x, float *y) {
  // CHECK: :[[@LINE+2]]:14: warning: 12-byte load from 'x' is split {{.*}} because no instruction moves a 'float3'
  // CHECK: note: no fix: that takes another layout
  float3 p = x[THREAD];
  y[THREAD] = p.x * p.y * p.z;
}

// PTX-LABEL: .entry aligned(
// PTX: ld.global.v4
KERNEL aligned(const Aligned *x, Aligned *y) { y[THREAD] = x[THREAD]; }

// PTX-LABEL: .entry membersTogether(
// PTX: ld.global.v4
KERNEL membersTogether(const float4 *x, float *y) {
  const float4 &v = x[THREAD];
  y[THREAD] = v.x + v.y + v.z + v.w;
}

// PTX-LABEL: .entry vectorToVector(
// PTX: ld.global.v4
KERNEL vectorToVector(const float4 *x, float4 *y) {
  const float4 &v = x[THREAD];
  y[THREAD].x = 2 * v.x;
  y[THREAD].y = 2 * v.y;
  y[THREAD].z = 2 * v.z;
  y[THREAD].w = 2 * v.w;
}

// PTX-LABEL: .entry restricted(
// PTX: ld.global.nc.v2
KERNEL restricted(const float2 *__restrict__ x, float *__restrict__ y, int n) {
  const float2 &v = x[THREAD];
  y[THREAD] = v.x;
  y[THREAD + n] = v.y;
}

// PTX-LABEL: .entry promised(
// PTX: ld.global.v4
KERNEL promised(const Quad *x, float *y) {
  Quad q = static_cast<const Quad *>(__builtin_assume_aligned(x, 16))[THREAD];
  y[THREAD] = q.v[0] + q.v[1] + q.v[2] + q.v[3];
}

// One member is all that is loaded.
KERNEL oneMember(const Quad *x, float *y) {
  Quad q = x[THREAD];
  y[THREAD] = q.v[1];
}

// No instruction has this size, the address is odd on purpose, and all threads share it.
KERNEL notMeantAsOne(const Triple *x, const char *bytes, const Quad *shared, Triple *y, float *z) {
  y[THREAD] = x[THREAD];
  unsigned word;
  memcpy(&word, bytes + 18 * THREAD + 2, 4);
  Quad q = *shared;
  z[THREAD] = word + q.v[0] + q.v[1];
}

// PTX-LABEL: .entry castReferences(
// PTX-COUNT-4: ld.global.{{[a-z]}}32
KERNEL castReferences(float *x, float *y) {
  const int i = THREAD;
  float4 &from = reinterpret_cast<float4 &>(x[4 * i]), &to = reinterpret_cast<float4 &>(y[4 * i]);
  // CHECK: :[[@LINE+2]]:{{[0-9]+}}: warning: 16-byte {{.*}} because its members are accessed one by one
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: 16-byte {{.*}} because its members are accessed one by one
  to.x = 2 * from.x;
  to.y = 2 * from.y;
  to.z = 2 * from.z;
  to.w = 2 * from.w;
}
