// The element types and the kinds of work that a rewrite carries over.
// RUN: %check_fix %s %t --unsafe-fixes

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)

// CHECK-LABEL: .entry {{.*}}halves
// CHECK: ld.global.v4
// CHECK: st.global.v4
__global__ void halves(const __half *a, __half *b, int n) {
  int i = THREAD;
  if (i < n)
    b[i] += __hmul(a[i], a[i]);
}

// CHECK-LABEL: .entry {{.*}}mixed
// CHECK: ld.global.v4
__global__ void mixed(const float *x, const __nv_bfloat16 *scale,
                      __nv_fp8_e4m3 *y, int n) {
  int i = THREAD;
  if (i < n)
    y[i] = __nv_fp8_e4m3(x[i] * (float)scale[i]);
}

// CHECK-LABEL: .entry {{.*}}hinted
// CHECK: ld.global.cs.v4
// CHECK: st.global.cg.v4
__global__ void hinted(const float *x, float *y, int n) {
  int i = THREAD;
  if (i < n)
    __stcg(y + i, __ldcs(&x[i]) + 1);
}

// CHECK-LABEL: .entry {{.*}}hintedPacks
// CHECK: ld.global.cs.v4
// CHECK: ld.global.nc.v2
__global__ void hintedPacks(const float *x, const __half *h, float *y, int n) {
  int i = THREAD;
  if (i < n)
    y[i] = __ldcs(&x[i]) + __half2float(__ldg(&h[i]));
}

// CHECK-LABEL: .entry {{.*}}branches
// CHECK: st.global.v4
__global__ void branches(const float *x, const float *dy, float *dx,
                         const float *slope, int n) {
  for (int i = THREAD; i < n; i += gridDim.x * blockDim.x) {
    if (x[i] > 0) {
      dx[i] = dy[i]; // Passes through.
      continue;
    }
    dx[i] = dy[i] * slope[0];
  }
}

__device__ void accumulate(float &total, const float &part) { total += part; }

// CHECK-LABEL: .entry {{.*}}references
// CHECK: st.global.v4
__global__ void references(float *total, const float *part, float *copy,
                           int n) {
  int i = THREAD;
  if (i >= n)
    return;
  const float &next = part[i];
  accumulate(total[i], next);
  copy[i] = next;
}

// CHECK-LABEL: .entry {{.*}}dot
// CHECK: ld.global.v4
__global__ void dot(const float *x, const float *y, float *result, int n) {
  float sum = 0;
  for (int i = THREAD; i < n; i += gridDim.x * blockDim.x)
    sum = fmaf(x[i], y[i], sum);
  atomicAdd(result, sum);
}

// CHECK-LABEL: .entry {{.*}}largest
// CHECK: ld.global.v4
__global__ void largest(const int *x, int *result, int n) {
  int best = 0;
  for (int i = THREAD; i < n; i += gridDim.x * blockDim.x)
    if (x[i] > best)
      best = x[i];
  atomicMax(result, best);
}

// CHECK-LABEL: .entry {{.*}}countPositive
// CHECK: ld.global.v4
__global__ void countPositive(const float *x, int *result, int n) {
  int count = 0;
  for (int i = THREAD; i < n; i += gridDim.x * blockDim.x)
    if (x[i] > 0)
      ++count;
  if (count > 0)
    atomicAdd(result, count);
}

// CHECK-LABEL: .entry {{.*}}treeSum
// CHECK: ld.global.v4
__global__ void treeSum(const int *x, int *sums, int cols) {
  __shared__ int parts[256];
  int sum = 0;
  for (int c = threadIdx.x; c < cols; c += blockDim.x)
    sum += x[blockIdx.x * cols + c];
  parts[threadIdx.x] = sum;
  for (int half = blockDim.x / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half)
      parts[threadIdx.x] += parts[threadIdx.x + half];
  }
  if (threadIdx.x == 0)
    sums[blockIdx.x] = parts[0];
}

// CHECK-LABEL: .entry {{.*}}temporary
// CHECK: st.global.v4
__global__ void temporary(float *x, int n) {
  float value;
  for (int i = THREAD; i < n; i += gridDim.x * blockDim.x) {
    value = x[i] + 1;
    x[i] = value * value;
  }
}

// CHECK-LABEL: .entry {{.*}}groups
// CHECK: ld.global.v4
// CHECK: st.global.v4
__global__ void groups(const float *x, float *y, int cols) {
  namespace cg = cooperative_groups;
  auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  int row = blockIdx.x * warp.meta_group_size() + warp.meta_group_rank();
  float peak = 0;
  for (int c = warp.thread_rank(); c < cols; c += warp.size())
    peak = fmaxf(peak, x[row * cols + c]);
  peak = cg::reduce(warp, peak, cg::greater<float>());
  for (int c = warp.thread_rank(); c < cols; c += warp.size())
    y[row * cols + c] = x[row * cols + c] / peak;
}

// CHECK-LABEL: .entry {{.*}}constView
// CHECK: st.global.v4
__global__ void constView(float *x, int cols) {
  const int start = blockIdx.x * cols;
  const float *row = x + start;
  for (int c = threadIdx.x; c < cols; c += blockDim.x)
    x[start + c] = row[c] / 3;
}

struct Square {
  template <typename T> __device__ T operator()(const T &x) const {
    return x * x;
  }
};

// CHECK-LABEL: .entry {{.*}}transform
// CHECK: st.global.v{{[24]}}
template <typename In, typename Out, typename Op>
__global__ void transform(const In *in, Out *out, size_t n, Op op) {
  size_t i = THREAD;
  if (i < n)
    out[i] = static_cast<Out>(op(in[i]));
}

template <typename In, typename Out> void square(In *in, Out *out, size_t n) {
  const int threads = 128;
  const auto blocks = (n + threads - 1) / threads;
  transform<<<blocks, threads>>>(in, out, n, Square());
}

void launch(float *f, double *d, __half *h, __nv_bfloat16 *b, __nv_fp8_e4m3 *e,
            signed char *c, int n) {
  const int blocks = (n - 1) / 256 + 1;
  halves<<<blocks, 256>>>(h, h, n);
  mixed<<<blocks, 256>>>(f, b, e, n);
  hinted<<<blocks, 256>>>(f, f, n);
  hintedPacks<<<blocks, 256>>>(f, h, f + n, n);
  references<<<blocks, 256>>>(f, f, f + n, n);
  dot<<<blocks, 256>>>(f, f, f + n, n);
  square(d, d, n);
  square(h, f, n);
  square(c, c, n);
}
