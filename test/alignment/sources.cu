// RUN: %findings %s | FileCheck %s --implicit-check-not=[cuda-
// Where pointers come from.
#include <thrust/device_vector.h>

template <int Id> __global__ void fine(float *x) { ((float4 *)x)[threadIdx.x] = {}; }
__global__ void rows(float *x, size_t pitch) {
  ((float4 *)((char *)x + blockIdx.x * pitch))[threadIdx.x] = {};
}
struct Arena {
  char *base;
  size_t used = 0;
  float *take(size_t count, size_t alignment) {
    used = (used + alignment - 1) & ~(alignment - 1);
    float *part = (float *)(base + used);
    used += count * sizeof(float);
    return part;
  }
};
void aligned(int n, cudaStream_t stream) {
  float *a, *b, *c, *d;
  size_t pitch;
  cudaMalloc((void **)&a, n);
  cudaMallocManaged(&b, n);
  cudaMallocAsync(&c, n, stream);
  cudaMallocPitch(&d, &pitch, n, 8);
  thrust::device_vector<float> vector(n);
  fine<0><<<1, 32>>>(a);
  fine<1><<<1, 32>>>(b + 4 * n);
  fine<2><<<1, 32>>>(c + (n + 3) / 4 * 4);
  fine<3><<<1, 32>>>(thrust::raw_pointer_cast(vector.data()));
  fine<4><<<1, 32>>>(vector.data().get() + 8);
  rows<<<8, 32>>>(d, pitch);
  Arena arena{(char *)a};
  arena.take(n, 16);
  fine<5><<<1, 32>>>(arena.take(n, 16));
}

__global__ void slice(float *x) { *(float4 *)x = {}; } // CHECK: [[@LINE]]: {{.*}} is misaligned when n % 4 != 0 {{.*}}
__global__ void carved(float *x) { *(float4 *)x = {}; } // CHECK: [[@LINE]]: {{.*}} is misaligned {{.*}}
__global__ void inVector(float *x) { *(float4 *)x = {}; } // CHECK: [[@LINE]]: {{.*}} it starts 4 bytes past {{.*}}
struct Job {
  float *data;
  int ld;
};
__global__ void inStruct(Job job) { *(float4 *)(job.data + blockIdx.x * job.ld) = {}; } // CHECK: [[@LINE]]: {{.*}} is misaligned when job.ld % 4 != 0 {{.*}}
void misaligned(int n) {
  float *a;
  cudaMalloc(&a, 64 * n);
  slice<<<1, 1>>>(a + n);
  Arena arena{(char *)a};
  arena.take(n, 8);
  carved<<<1, 1>>>(arena.take(n, 8));
  thrust::device_vector<float> vector(n);
  inVector<<<1, 1>>>(thrust::raw_pointer_cast(&vector[1]));
  inStruct<<<4, 1>>>({a, n});
}

struct Record {
  int id;
  float values[4];
};
struct alignas(16) PaddedRecord {
  int id[4];
  float values[4];
};
__device__ float table[64]; // CHECK: [[@LINE]]: 'table' is only sure to be aligned to 4 bytes, but the 16-byte load needs 16 [cuda-unproven-alignment]
__global__ void declared(float4 *out, PaddedRecord *padded) {
  __shared__ float tile[64]; // CHECK: [[@LINE]]: 'tile' is only sure {{.*}}
  __shared__ __align__(16) float alignedTile[64];
  extern __shared__ float dynamic[];
  float local[4] = {}; // CHECK: [[@LINE]]: 'local' is only sure {{.*}}
  alignas(16) float alignedLocal[4] = {};
  out[0] = ((float4 *)tile)[threadIdx.x];
  out[1] = ((float4 *)alignedTile)[threadIdx.x];
  out[2] = ((float4 *)dynamic)[threadIdx.x];
  out[3] = *(float4 *)local;
  out[4] = *(float4 *)alignedLocal;
  out[5] = *(float4 *)table;
  out[6] = *(float4 *)padded[threadIdx.x].values;
}
__global__ void member(float4 *out, Record *records) {
  *out = *(float4 *)records[threadIdx.x].values; // CHECK: [[@LINE]]: {{.*}} it starts 4 bytes past {{.*}}
}
__global__ void paddedTile(float4 *out) {
  alignas(16) __shared__ float tile[32][33];
  *out = *(float4 *)tile[threadIdx.x]; // CHECK: [[@LINE]]: {{.*}} it starts 4 bytes past a 16-byte boundary (threadIdx.x = 1) {{.*}}
}
__global__ void swizzledTile(float4 *out) {
  alignas(16) __shared__ float tile[32][32];
  int row = threadIdx.x / 8, column = threadIdx.x % 8 * 4;
  out[0] = *(float4 *)&tile[row][column ^ ((row % 8) << 2)];
  out[1] = *(float4 *)&tile[row][((column >> 2) ^ (row >> 1)) % 8 << 2];
}
__global__ void unknownBase(float *x) { *(float4 *)x = {}; } // CHECK: [[@LINE]]: 16-byte store to 'x' is not proved aligned: 'x' must be 16-byte aligned [cuda-unproven-alignment]
void exported(float *x) { unknownBase<<<1, 1>>>(x); }
