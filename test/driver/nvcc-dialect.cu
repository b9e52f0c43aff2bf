// What nvcc accepts and stock Clang does not.
// RUN: cuda-tidy %s 2>&1 | FileCheck %s
// CHECK: 0 findings; 1 file analysed; 7 kernels analysed, 1 unused

#include <cooperative_groups.h>
#include <omp.h>

omp_lock_t Lock;

__global__ void __cluster_dims__(2, 1, 1) clustered(unsigned *Rank) {
  *Rank = cooperative_groups::this_cluster().block_rank();
}

struct Counter {
  int Count = 0;
};

__managed__ int Managed;

__global__ void child() { Managed = min(1, 2U); }

__global__ void parent(unsigned *Flag) {
  asm volatile("st.global.u32 [%1], %0;" ::"r"(1) "l"(Flag) : "memory");
  child<<<1, 1>>>();
}

template <int Step> __global__ void counts() {
  __shared__ Counter Shared;
  Shared.Count = Step;
}

template <int Size = 4> __global__ void hasDefaults(int *Out) { *Out = Size; }
template <class T> __global__ void hasNone(T *Out) { *Out = T(); }
template <class T = int> __global__ void badDefault(T *Out) { Out->Member = 0; }

__global__ void loads(const long *In, long *Out) { *Out = __ldcs(In); }

void launch() { counts<1> << <max(1, 2), 32 >> >(); }

#define SQUARE(Side) {Side, Side}
template <int Step> void launchBraced(int Rows) {
  counts<Step><<<{max(Rows, 1), 2}, SQUARE(4), 0>>>();
}
template void launchBraced<1>(int);
