// The element types and the kinds of work that a rewrite carries over.

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)

__global__ void halves(const __half *a, __half *b, int n) {
  int i = THREAD;
  wide::each(wide::grid(i, n), [&](int, const __half &a_i, __half &b_i) {
    b_i += __hmul(a_i, a_i);
  }, wide::in(a), wide::inout(b));
}

__global__ void mixed(const float *x, const __nv_bfloat16 *scale,
                      __nv_fp8_e4m3 *y, int n) {
  int i = THREAD;
  wide::each(wide::grid(i, n), [&](int, const float &x_i, const __nv_bfloat16 &scale_i, __nv_fp8_e4m3 &y_i) {
    y_i = __nv_fp8_e4m3(x_i * (float)scale_i);
  }, wide::in(x), wide::in(scale), wide::out(y));
}

__global__ void hinted(const float *x, float *y, int n) {
  int i = THREAD;
  wide::each(wide::grid(i, n), [&](int, const float &x_i, float &y_i) {
    y_i = x_i + 1;
  }, wide::in<wide::Ldcs>(x), wide::out<wide::Stcg>(y));
}

__global__ void hintedPacks(const float *x, const __half *h, float *y, int n) {
  int i = THREAD;
  wide::each(wide::grid(i, n), [&](int, const float &x_i, const __half &h_i, float &y_i) {
    y_i = x_i + __half2float(h_i);
  }, wide::in<wide::Ldcs>(x), wide::in<wide::Ldg>(h), wide::out(y));
}

__global__ void branches(const float *x, const float *dy, float *dx,
                         const float *slope, int n) {
  wide::each(wide::loop<int>(THREAD, n, gridDim.x * blockDim.x), [&](int, const float &x_i, const float &dy_i, float &dx_i) {
    if (x_i > 0) {
      dx_i = dy_i; // Passes through.
      return;
    }
    dx_i = dy_i * slope[0];
  }, wide::in(x), wide::in(dy), wide::out(dx).apart(slope, 1));
}

__device__ void accumulate(float &total, const float &part) { total += part; }

__global__ void references(float *total, const float *part, float *copy,
                           int n) {
  int i = THREAD;
  wide::each(wide::grid(i, n).distinct(), [&](int, const float &part_i, float &total_i, float &copy_i) {
    const float &next = part_i;
    accumulate(total_i, next);
    copy_i = next;
  }, wide::in(part), wide::inout(total), wide::out(copy));
}

__global__ void dot(const float *x, const float *y, float *result, int n) {
  float sum = 0;
  wide::each<4>(wide::loop<int>(THREAD, n, gridDim.x * blockDim.x), [&](int, const float &x_i, const float &y_i) {
    sum = fmaf(x_i, y_i, sum);
  }, wide::in(x), wide::in(y));
  atomicAdd(result, sum);
}

__global__ void largest(const int *x, int *result, int n) {
  int best = 0;
  wide::each<4>(wide::loop<int>(THREAD, n, gridDim.x * blockDim.x), [&](int, const int &x_i) {
    if (x_i > best)
      best = x_i;
  }, wide::in(x));
  atomicMax(result, best);
}

__global__ void countPositive(const float *x, int *result, int n) {
  int count = 0;
  wide::each<4>(wide::loop<int>(THREAD, n, gridDim.x * blockDim.x), [&](int, const float &x_i) {
    if (x_i > 0)
      ++count;
  }, wide::in(x));
  if (count > 0)
    atomicAdd(result, count);
}

__global__ void treeSum(const int *x, int *sums, int cols) {
  __shared__ int parts[256];
  int sum = 0;
  wide::each<4>(wide::loop<int>(threadIdx.x, cols, blockDim.x), [&](int, const int &x_c) {
    sum += x_c;
  }, wide::in(x, blockIdx.x * cols));
  parts[threadIdx.x] = sum;
  for (int half = blockDim.x / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half)
      parts[threadIdx.x] += parts[threadIdx.x + half];
  }
  if (threadIdx.x == 0)
    sums[blockIdx.x] = parts[0];
}

__global__ void temporary(float *x, int n) {
  float value;
  wide::each(wide::loop<int>(THREAD, n, gridDim.x * blockDim.x), [&](int, float &x_i) {
    value = x_i + 1;
    x_i = value * value;
  }, wide::inout(x));
}

__global__ void groups(const float *x, float *y, int cols) {
  namespace cg = cooperative_groups;
  auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  int row = blockIdx.x * warp.meta_group_size() + warp.meta_group_rank();
  float peak = 0;
  wide::each<4>(wide::loop<int>(warp.thread_rank(), cols, warp.size()), [&](int, const float &x_c) {
    peak = fmaxf(peak, x_c);
  }, wide::in(x + row * cols));
  peak = cg::reduce(warp, peak, cg::greater<float>());
  wide::each(wide::loop<int>(warp.thread_rank(), cols, warp.size()), [&](int, const float &x_c, float &y_c) {
    y_c = x_c / peak;
  }, wide::in(x + row * cols), wide::out(y + row * cols));
}

__global__ void constView(float *x, int cols) {
  const int start = blockIdx.x * cols;
  wide::each(wide::loop<int>(threadIdx.x, cols, blockDim.x), [&](int, float &x_c) {
    x_c = x_c / 3;
  }, wide::inout(x + start));
}

struct Square {
  template <typename T> __device__ T operator()(const T &x) const {
    return x * x;
  }
};

template <typename In, typename Out, typename Op>
__global__ void transform(const In *in, Out *out, size_t n, Op op) {
  size_t i = THREAD;
  wide::each(wide::grid(i, n), [&](size_t, const In &in_i, Out &out_i) {
    out_i = static_cast<Out>(op(in_i));
  }, wide::in(in), wide::out(out));
}

template <typename In, typename Out> void square(In *in, Out *out, size_t n) {
  const int threads = 128;
  const auto blocks = (n + threads - 1) / threads;
  transform<<<wide::fewer(blocks, threads, 16 / (sizeof(*in) > sizeof(*out) ? sizeof(*in) : sizeof(*out))), threads>>>(in, out, n, Square());
}

void launch(float *f, double *d, __half *h, __nv_bfloat16 *b, __nv_fp8_e4m3 *e,
            signed char *c, int n) {
  const int blocks = (n - 1) / 256 + 1;
  halves<<<wide::fewer(blocks, 256, 8), 256>>>(h, h, n);
  mixed<<<wide::fewer(blocks, 256, 4), 256>>>(f, b, e, n);
  hinted<<<wide::fewer(blocks, 256, 4), 256>>>(f, f, n);
  hintedPacks<<<wide::fewer(blocks, 256, 4), 256>>>(f, h, f + n, n);
  references<<<wide::fewer(blocks, 256, 4), 256>>>(f, f, f + n, n);
  dot<<<wide::fewer(blocks, 256, 4), 256>>>(f, f, f + n, n);
  square(d, d, n);
  square(h, f, n);
  square(c, c, n);
}
