// RUN: %exits 1 cuda-tidy --checks=-*,cuda-narrowed-access %s >%t 2>&1
// RUN: FileCheck %s <%t
// CHECK-NOT: with a fix

#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)
#define COPY(name, Type) __global__ void name(const Type *x, Type *y) { y[THREAD] = x[THREAD]; }

struct Shifted { float a, b; };
// CHECK: no fix: this address is not proved to be 8-byte aligned under every launch
COPY(shifted, Shifted)
void runShifted() {
  float *x;
  cudaMalloc(&x, 4096);
  shifted<<<1, 32>>>((Shifted *)(x + 1), (Shifted *)x);
}

struct Unlaunched { float a, b; };
// CHECK: no fix: no launch of this kernel is seen
COPY(unlaunched, Unlaunched)

struct Inner { float a, b; };
// CHECK: :[[@LINE+1]]:{{[0-9]+}}: note: no fix: the type is part of this, which is not followed; if all its objects lie so, give it alignas(8)
struct Outer { float first; Inner inner; };
COPY(nested, Inner)

struct OnHost { float a, b; };
COPY(castOnHost, OnHost)
// CHECK: :[[@LINE+1]]:{{[0-9]+}}: note: no fix: it is not known where this cast leads
float second(float *x) { return reinterpret_cast<OnHost *>(x + 1)->b; }

template <int N> struct Several { float v[N]; };
COPY(several, Several<4>)
// CHECK: no fix: this instantiation of 12 bytes cannot be aligned to its size
Several<3> three;

template <class T> struct Mixed { T a; float b; };
// CHECK: no fix: its alignment cannot be written for every use
COPY(mixed, Mixed<int>)

struct Elsewhere { float a, b; };
COPY(elsewhere, Elsewhere)
#ifdef OTHER
// CHECK: no fix: only another build sees this use of the type
Elsewhere *other(float *x) { return (Elsewhere *)(x + 1); }
#endif

__device__ float2 fetch(const float *x) {
  float2 v;
  // CHECK: no fix: this code is shared by more than one kernel or type
  memcpy(&v, x, 8);
  return v;
}
__global__ void throughHelper(const float *x, float2 *y) { y[THREAD] = fetch(x + 2 * THREAD); }

__global__ void tooWide(const float *x, float *y) {
  // CHECK: no fix: no one access is so wide
  memcpy(y + 8 * THREAD, x + 8 * THREAD, 32);
}

__global__ void inPlace(const float2 *x, float *y, int n) {
  const float2 &v = x[THREAD];
  // CHECK: no fix: this is not proved to leave the vector as it is
  y[THREAD] = v.x;
  y[THREAD + n] = v.y;
}
void runInPlace(int n) {
  float *x;
  cudaMalloc(&x, 4096);
  inPlace<<<1, 32>>>((float2 *)x, x, n);
}

__global__ void guardedLater(const float2 *x, float *y, int n) {
  // CHECK: no fix: a copy would also be loaded where no member is
  const float2 &v = x[THREAD];
  if (THREAD >= n)
    return;
  y[THREAD] = v.x;
  y[THREAD + n] = v.y;
}

__global__ void noReference(const float2 *x, float *y, int n) {
  // CHECK: no fix: load the whole vector into a variable first
  y[THREAD] = x[THREAD].x;
  y[THREAD + n] = x[THREAD].y;
}

#include <cuda_fp16.h>
#include <utility>

struct Paired { float a, b; };
COPY(paired, Paired)
// CHECK: :[[@LINE+1]]:{{[0-9]+}}: note: no fix: the type is part of this
std::pair<int, Paired> saved;

struct TwoPairs { __half2 a, b; };
// CHECK: no fix: it is copied member by member, however it is aligned
COPY(twoPairs, TwoPairs)
