// RUN: %findings %s | FileCheck %s --implicit-check-not=[cuda-
// Each kernel has one wide access, in a row that is 'ld' elements from the last.
#include <cuda/barrier>
#include <cuda_fp16.h>
#include <cuda_pipeline.h>

#define AS_FLOAT4(x) (reinterpret_cast<float4 *>(&(x))[0])
#define ROW(p) ((p) + blockIdx.x * ld)
typedef int4 Chunk;
template <typename T, int N> struct alignas(sizeof(T) * N) Pack {
  T lane[N];
};
template <int N, typename T> __device__ Pack<T, N> load(const T *p) {
  return *reinterpret_cast<const Pack<T, N> *>(p);
}
template <int Bytes> __device__ void copy(void *to, const void *from) {
  if constexpr (Bytes == 16)
    *(int4 *)to = *(const int4 *)from;
  else
    *(int2 *)to = *(const int2 *)from;
}

__global__ void cppCast(float *x, float4 *y, int ld) {
  *y = *reinterpret_cast<float4 *>(ROW(x)); // CHECK: [[@LINE]]: 16-byte load from 'x' is misaligned when ld % 4 != 0 (ld = 1001, blockIdx.x = 1) [cuda-misaligned-access]
}
__global__ void cCast(float *x, float2 *y, int ld) {
  *(float2 *)ROW(x) = *y; // CHECK: [[@LINE]]: 8-byte store to 'x' is misaligned when ld % 2 != 0 {{.*}}
}
__global__ void referenceCast(half *x, half2 *y, int ld) {
  *y = reinterpret_cast<half2 &>(*ROW(x)); // CHECK: [[@LINE]]: 4-byte load from 'x' is misaligned when ld % 2 != 0 {{.*}}
}
__global__ void throughVoid(float *x, float4 *y, int ld) {
  void *row = ROW(x);
  *y = *static_cast<float4 *>(row); // CHECK: [[@LINE]]: 16-byte load from 'x' is misaligned {{.*}}
}
__global__ void macro(float *x, float4 *y, int ld) {
  *y = AS_FLOAT4(x[blockIdx.x * ld]); // CHECK: [[@LINE]]: 16-byte load from 'x' is misaligned {{.*}}
}
__global__ void alias(char *x, Chunk *y, int ld) {
  *y = *(Chunk *)ROW(x); // CHECK: [[@LINE]]: 16-byte load from 'x' is misaligned when ld % 16 != 0 {{.*}}
}
__global__ void pack(double *x, double *y, int ld) {
  *y = load<4>(ROW(x)).lane[3]; // CHECK: [[@LINE]]: 32-byte load from 'x' is misaligned when ld % 4 != 0 {{.*}}
}
__global__ void copyHelper(float *x, float2 *y, int ld) {
  copy<8>(y, ROW(x)); // CHECK: [[@LINE]]: 8-byte load from 'x' is misaligned when ld % 2 != 0 {{.*}}
}
__global__ void hintedLoad(float *x, float4 *y, int ld) {
  *y = __ldg((const float4 *)ROW(x)); // CHECK: [[@LINE]]: 16-byte load from 'x' is misaligned {{.*}}
}
__global__ void hintedStore(float *x, float4 *y, int ld) {
  __stcs((float4 *)ROW(x), *y); // CHECK: [[@LINE]]: 16-byte store to 'x' is misaligned {{.*}}
}
__global__ void wideAtomic(int *x, int ld) {
  atomicAdd((unsigned long long *)ROW(x), 1ULL); // CHECK: [[@LINE]]: 8-byte atomic on 'x' is misaligned {{.*}}
}
__global__ void alignedSize(float *x, int ld) {
  alignas(16) __shared__ float tile[4];
  __shared__ cuda::barrier<cuda::thread_scope_block> done;
  cuda::memcpy_async(tile, ROW(x), cuda::aligned_size_t<16>(16), done); // CHECK: [[@LINE]]: 16-byte load from 'x' is misaligned {{.*}}
}
__global__ void pipeline(float *x, int ld) {
  alignas(16) __shared__ float tile[4];
  __pipeline_memcpy_async(tile, ROW(x), 16); // CHECK: [[@LINE]]: 16-byte load from 'x' is misaligned {{.*}}
}
__global__ void asyncAssembly(float *x, int ld) {
  alignas(16) __shared__ float tile[4];
  unsigned to = __cvta_generic_to_shared(tile);
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(to), "l"(ROW(x))); // CHECK: [[@LINE]]: 16-byte load from 'x' is misaligned {{.*}}
}
__global__ void loadAssembly(float *x, float4 *y, int ld) {
  float4 v;
  asm("ld.global.v4.f32 {%0, %1, %2, %3}, [%4];" : "=f"(v.x), "=f"(v.y), "=f"(v.z), "=f"(v.w) : "l"(ROW(x))); // CHECK: [[@LINE]]: 16-byte load from 'x' is misaligned {{.*}}
  *y = v;
}
__global__ void promise(float *x, float *y, int ld) {
  *y = *(float *)__builtin_assume_aligned(ROW(x), 16); // CHECK: [[@LINE]]: 16-byte access to 'x' is misaligned {{.*}}
}
__global__ void wideParameter(float4 *x) { x[threadIdx.x] = {}; }
void castOnHost(int offset) {
  float *x;
  cudaMalloc(&x, 1 << 20);
  wideParameter<<<1, 32>>>((float4 *)(x + offset)); // CHECK: [[@LINE]]: 16-byte store to 'x' is misaligned when offset % 4 != 0 {{.*}}
}

// None of these needs more alignment than its elements have.
struct Unaligned {
  float lane[4];
};
__global__ void narrow(float *x, float *y, int ld) {
  float4 v;
  memcpy(&v, ROW(x), sizeof(v));
  y[0] = v.x + ((Unaligned *)ROW(x))->lane[1];
  y[1] = ((float3 *)ROW(x))->z + *(int *)ROW(x);
}
