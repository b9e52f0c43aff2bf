// What nvcc gives every file, and Clang does not. Nothing is compiled, so
// declarations will do.

#pragma once

#include <assert.h>
#include <cuda_device_runtime_api.h>
#include <math.h>
#include <new>
#include <stdio.h>
#include <time.h>

#define __CUDACC_VER_MAJOR__ (CUDA_VERSION / 1000)
#define __CUDACC_VER_MINOR__ (CUDA_VERSION % 1000 / 10)
#define __CUDACC_VER_BUILD__ 0

// Without nvcc, cooperative groups would leave out its clusters.
#define _CG_CLUSTER_INTRINSICS_AVAILABLE

// Clang ignores the attribute, which would leave a variable of the host.
#undef __managed__
#define __managed__ __attribute__((device))

// Clang has these for the device alone.
#define __CUDA_TIDY_MIN_MAX(Result, A, B)                                      \
  __host__ Result min(A, B);                                                   \
  __host__ Result max(A, B);
#define __CUDA_TIDY_PAIR(Narrow, Wide)                                         \
  __CUDA_TIDY_MIN_MAX(Narrow, Narrow, Narrow)                                  \
  __CUDA_TIDY_MIN_MAX(Wide, Narrow, Wide)                                      \
  __CUDA_TIDY_MIN_MAX(Wide, Wide, Narrow)                                      \
  __CUDA_TIDY_MIN_MAX(Wide, Wide, Wide)
__CUDA_TIDY_PAIR(int, unsigned)
__CUDA_TIDY_PAIR(long, unsigned long)
__CUDA_TIDY_PAIR(long long, unsigned long long)
__CUDA_TIDY_PAIR(float, double)
#undef __CUDA_TIDY_PAIR
#undef __CUDA_TIDY_MIN_MAX

// As templates, these give way to the overloads that Clang or a file has.
template <class T> struct __cuda_tidy_same {
  typedef T type;
};
template <class T> __device__ T __ldca(const T *);
template <class T> __device__ T __ldcg(const T *);
template <class T> __device__ T __ldcs(const T *);
template <class T> __device__ T __ldcv(const T *);
template <class T> __device__ T __ldlu(const T *);
template <class T>
__device__ void __stcg(T *, typename __cuda_tidy_same<T>::type);
template <class T>
__device__ void __stcs(T *, typename __cuda_tidy_same<T>::type);
template <class T>
__device__ void __stwb(T *, typename __cuda_tidy_same<T>::type);
template <class T>
__device__ void __stwt(T *, typename __cuda_tidy_same<T>::type);

#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 900
__device__ float2 atomicAdd(float2 *, float2);
__device__ float4 atomicAdd(float4 *, float4);
#endif

__device__ void *__nv_aligned_device_malloc(size_t, size_t);

// The guess for a template parameter that is called.
struct __cuda_tidy_functor {
#if __cplusplus >= 201103L
  template <class First, class... Rest>
  __host__ __device__ First operator()(First Value, Rest...) const {
    return Value;
  }
#endif
};
