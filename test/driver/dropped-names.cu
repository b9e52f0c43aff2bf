// Code for CUDA 12 is analysed with a toolkit whose CUB and Thrust are newer.
// RUN: cuda-tidy %s 2>&1 | FileCheck %s
// CHECK: 0 findings; 1 file analysed; 1 kernel analysed
#include <cub/block/block_reduce.cuh>
#include <thrust/functional.h>

#if CUB_VERSION >= 300000
namespace cub {
using Min = cuda::minimum<>;
}
#endif

struct Twice : thrust::unary_function<float, float> {};

__global__ void range(float *y) {
  using Reduce = cub::BlockReduce<float, 32>;
  __shared__ Reduce::TempStorage room;
  *y = Reduce(room).Reduce(*y, cub::Max()) - cub::Min()(*y, cub::FpLimits<float>::Max());
}
