// Declares what CUB 3 has dropped, so that code for CUDA 12 is analysed with a
// later toolkit. A project's own replacement of such a name goes first.

#pragma once
#include_next <cub/version.cuh>

#if CUB_VERSION >= 300000
namespace cub {
namespace __dropped {

#define __CUDA_TIDY_OPERATION(Name, Result)                                    \
  struct Name {                                                                \
    template <class T, class U>                                                \
    __host__ __device__ Result operator()(const T &, const U &) const;         \
  };
__CUDA_TIDY_OPERATION(Sum, T)
__CUDA_TIDY_OPERATION(Difference, T)
__CUDA_TIDY_OPERATION(Division, T)
__CUDA_TIDY_OPERATION(Min, T)
__CUDA_TIDY_OPERATION(Max, T)
__CUDA_TIDY_OPERATION(Equality, bool)
__CUDA_TIDY_OPERATION(Inequality, bool)
#undef __CUDA_TIDY_OPERATION

template <class T> struct FpLimits {
  static __host__ __device__ T Max();
  static __host__ __device__ T Lowest();
};

template <int Number> struct Int2Type {
  enum { VALUE = Number };
};

__device__ unsigned LaneId();
__device__ unsigned WarpId();

} // namespace __dropped
using namespace __dropped;
} // namespace cub
#endif
