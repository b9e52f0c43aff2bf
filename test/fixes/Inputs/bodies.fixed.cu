// The element types and the kinds of work that a rewrite carries over.

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)

__global__ void halves(const __half *a, __half *b, int n) {
  int i = THREAD;
  auto element = [&](const __half &a_i, __half &b_i) {
    b_i += __hmul(a_i, a_i);
  };

  // Go 16 bytes at a time where the arrays allow it, else one by one.
  constexpr int width = 16 / sizeof(__half);
  struct alignas(width * sizeof(__half)) Pack { __half lane[width]; };
  auto apart = [&](const __half *lhs, const __half *rhs) {
    return lhs + n <= rhs || rhs + n <= lhs;
  };
  const bool wide = ((size_t)a | (size_t)b) % sizeof(Pack) == 0 && (b == a || apart(b, a));
  const ptrdiff_t packs = wide ? n / width : 0;
  const ptrdiff_t stride = (ptrdiff_t)gridDim.x * blockDim.x;
  #pragma unroll 1
  for (ptrdiff_t p = i; p < packs; p += stride) {
    const Pack a_pack = reinterpret_cast<const Pack *>(a)[p];
    Pack b_pack = reinterpret_cast<const Pack *>(b)[p];
    #pragma unroll
    for (int k = 0; k < width; ++k) {
      element(a_pack.lane[k], b_pack.lane[k]);
    }
    reinterpret_cast<Pack *>(b)[p] = b_pack;
  }
  #pragma unroll 1
  for (ptrdiff_t j = packs * width + i; j < n; j += stride) {
    element(a[j], b[j]);
  }
}

__global__ void mixed(const float *x, const __nv_bfloat16 *scale,
                      __nv_fp8_e4m3 *y, int n) {
  int i = THREAD;
  auto element = [&](const float &x_i, const __nv_bfloat16 &scale_i, __nv_fp8_e4m3 &y_i) {
    y_i = __nv_fp8_e4m3(x_i * (float)scale_i);
  };

  // Go 16 bytes at a time where the arrays allow it, else one by one.
  constexpr int width = 16 / sizeof(float);
  struct alignas(width * sizeof(float)) Pack { float lane[width]; };
  struct alignas(width * sizeof(__nv_bfloat16)) Pack2 { __nv_bfloat16 lane[width]; };
  struct alignas(width * sizeof(__nv_fp8_e4m3)) Pack3 { __nv_fp8_e4m3 lane[width]; };
  auto apart = [&](const auto *lhs, const auto *rhs) {
    return (size_t)(lhs + n) <= (size_t)rhs || (size_t)(rhs + n) <= (size_t)lhs;
  };
  const bool wide = (size_t)x % sizeof(Pack) == 0 && (size_t)scale % sizeof(Pack2) == 0 &&
                    (size_t)y % sizeof(Pack3) == 0 && apart(y, x) && apart(y, scale);
  const ptrdiff_t packs = wide ? n / width : 0;
  const ptrdiff_t stride = (ptrdiff_t)gridDim.x * blockDim.x;
  #pragma unroll 1
  for (ptrdiff_t p = i; p < packs; p += stride) {
    const Pack x_pack = reinterpret_cast<const Pack *>(x)[p];
    const Pack2 scale_pack = reinterpret_cast<const Pack2 *>(scale)[p];
    Pack3 y_pack;
    #pragma unroll
    for (int k = 0; k < width; ++k) {
      element(x_pack.lane[k], scale_pack.lane[k], y_pack.lane[k]);
    }
    reinterpret_cast<Pack3 *>(y)[p] = y_pack;
  }
  #pragma unroll 1
  for (ptrdiff_t j = packs * width + i; j < n; j += stride) {
    element(x[j], scale[j], y[j]);
  }
}

__global__ void hinted(const float *x, float *y, int n) {
  int i = THREAD;
  auto element = [&](const float &x_i, float &y_i) {
    y_i = x_i + 1;
  };

  // Go 16 bytes at a time where the arrays allow it, else one by one.
  auto apart = [&](const float *lhs, const float *rhs) {
    return lhs + n <= rhs || rhs + n <= lhs;
  };
  const bool wide = ((size_t)x | (size_t)y) % sizeof(float4) == 0 && (y == x || apart(y, x));
  const ptrdiff_t packs = wide ? n / 4 : 0;
  const ptrdiff_t stride = (ptrdiff_t)gridDim.x * blockDim.x;
  #pragma unroll 1
  for (ptrdiff_t p = i; p < packs; p += stride) {
    const float4 x_pack = __ldcs(reinterpret_cast<const float4 *>(x) + p);
    float4 y_pack;
    element(x_pack.x, y_pack.x);
    element(x_pack.y, y_pack.y);
    element(x_pack.z, y_pack.z);
    element(x_pack.w, y_pack.w);
    __stcg(reinterpret_cast<float4 *>(y) + p, y_pack);
  }
  #pragma unroll 1
  for (ptrdiff_t j = packs * 4 + i; j < n; j += stride) {
    float y_i;
    element(__ldcs(&x[j]), y_i);
    __stcg(&y[j], y_i);
  }
}

__global__ void hintedPacks(const float *x, const __half *h, float *y, int n) {
  int i = THREAD;
  auto element = [&](const float &x_i, const __half &h_i, float &y_i) {
    y_i = x_i + __half2float(h_i);
  };

  // Go 16 bytes at a time where the arrays allow it, else one by one.
  constexpr int width = 16 / sizeof(float);
  struct alignas(width * sizeof(float)) Pack { float lane[width]; };
  struct alignas(width * sizeof(__half)) Pack2 { __half lane[width]; };
  auto apart = [&](const auto *lhs, const auto *rhs) {
    return (size_t)(lhs + n) <= (size_t)rhs || (size_t)(rhs + n) <= (size_t)lhs;
  };
  const bool wide = ((size_t)x | (size_t)y) % sizeof(Pack) == 0 && (size_t)h % sizeof(Pack2) == 0 &&
                    (y == x || apart(y, x)) && apart(y, h);
  const ptrdiff_t packs = wide ? n / width : 0;
  const ptrdiff_t stride = (ptrdiff_t)gridDim.x * blockDim.x;
  #pragma unroll 1
  for (ptrdiff_t p = i; p < packs; p += stride) {
    const int4 x_pack_bits = __ldcs(reinterpret_cast<const int4 *>(x) + p);
    Pack x_pack;
    memcpy(&x_pack, &x_pack_bits, sizeof(x_pack_bits));
    const int2 h_pack_bits = __ldg(reinterpret_cast<const int2 *>(h) + p);
    Pack2 h_pack;
    memcpy(&h_pack, &h_pack_bits, sizeof(h_pack_bits));
    Pack y_pack;
    #pragma unroll
    for (int k = 0; k < width; ++k) {
      element(x_pack.lane[k], h_pack.lane[k], y_pack.lane[k]);
    }
    reinterpret_cast<Pack *>(y)[p] = y_pack;
  }
  #pragma unroll 1
  for (ptrdiff_t j = packs * width + i; j < n; j += stride) {
    element(__ldcs(&x[j]), __ldg(&h[j]), y[j]);
  }
}

__global__ void branches(const float *x, const float *dy, float *dx,
                         const float *slope, int n) {
  auto element = [&](const float &x_i, const float &dy_i, float &dx_i) {
    if (x_i > 0) {
      dx_i = dy_i; // Passes through.
      return;
    }
    dx_i = dy_i * slope[0];
  };

  // Go 16 bytes at a time where the arrays allow it, else one by one.
  auto apart = [&](const float *lhs, const float *rhs) {
    return lhs + n <= rhs || rhs + n <= lhs;
  };
  const bool wide = ((size_t)x | (size_t)dy | (size_t)dx) % sizeof(float4) == 0 &&
                    (dx == x || apart(dx, x)) && (dx == dy || apart(dx, dy));
  const int packs = wide ? n / 4 : 0;
  #pragma unroll 1
  for (int p = THREAD; p < packs; p += gridDim.x * blockDim.x) {
    const float4 x_pack = reinterpret_cast<const float4 *>(x)[p];
    const float4 dy_pack = reinterpret_cast<const float4 *>(dy)[p];
    float4 dx_pack;
    element(x_pack.x, dy_pack.x, dx_pack.x);
    element(x_pack.y, dy_pack.y, dx_pack.y);
    element(x_pack.z, dy_pack.z, dx_pack.z);
    element(x_pack.w, dy_pack.w, dx_pack.w);
    reinterpret_cast<float4 *>(dx)[p] = dx_pack;
  }
  #pragma unroll 1
  for (int i = packs * 4 + THREAD; i < n; i += gridDim.x * blockDim.x) {
    element(x[i], dy[i], dx[i]);
  }
}

__device__ void accumulate(float &total, const float &part) { total += part; }

__global__ void references(float *total, const float *part, float *copy,
                           int n) {
  int i = THREAD;
  auto element = [&](const float &part_i, float &total_i, float &copy_i) {
    const float &next = part_i;
    accumulate(total_i, next);
    copy_i = next;
  };

  // Go 16 bytes at a time where the arrays allow it, else one by one.
  auto apart = [&](const float *lhs, const float *rhs) {
    return lhs + n <= rhs || rhs + n <= lhs;
  };
  const bool wide = ((size_t)part | (size_t)total | (size_t)copy) % sizeof(float4) == 0 &&
                    apart(total, part) && apart(total, copy) && (copy == part || apart(copy, part));
  const ptrdiff_t packs = wide ? n / 4 : 0;
  const ptrdiff_t stride = (ptrdiff_t)gridDim.x * blockDim.x;
  #pragma unroll 1
  for (ptrdiff_t p = i; p < packs; p += stride) {
    const float4 part_pack = reinterpret_cast<const float4 *>(part)[p];
    float4 total_pack = reinterpret_cast<const float4 *>(total)[p];
    float4 copy_pack;
    element(part_pack.x, total_pack.x, copy_pack.x);
    element(part_pack.y, total_pack.y, copy_pack.y);
    element(part_pack.z, total_pack.z, copy_pack.z);
    element(part_pack.w, total_pack.w, copy_pack.w);
    reinterpret_cast<float4 *>(total)[p] = total_pack;
    reinterpret_cast<float4 *>(copy)[p] = copy_pack;
  }
  #pragma unroll 1
  for (ptrdiff_t j = packs * 4 + i; j < n; j += stride) {
    element(part[j], total[j], copy[j]);
  }
}

__global__ void dot(const float *x, const float *y, float *result, int n) {
  float sum = 0;
  {
    auto element = [&](const float &x_i, const float &y_i) {
      sum = fmaf(x_i, y_i, sum);
    };

    // Go 16 bytes at a time where the arrays allow it, else one by one.
    const bool wide = ((size_t)x | (size_t)y) % sizeof(float4) == 0;
    const int packs = wide ? n / 4 : 0;
    for (int p = THREAD; p < packs; p += gridDim.x * blockDim.x) {
      const float4 x_pack = reinterpret_cast<const float4 *>(x)[p];
      const float4 y_pack = reinterpret_cast<const float4 *>(y)[p];
      element(x_pack.x, y_pack.x);
      element(x_pack.y, y_pack.y);
      element(x_pack.z, y_pack.z);
      element(x_pack.w, y_pack.w);
    }
    for (int i = packs * 4 + THREAD; i < n; i += gridDim.x * blockDim.x) {
      element(x[i], y[i]);
    }
  }
  atomicAdd(result, sum);
}

__global__ void largest(const int *x, int *result, int n) {
  int best = 0;
  {
    auto element = [&](const int &x_i) {
      if (x_i > best)
        best = x_i;
    };

    // Go 16 bytes at a time where the arrays allow it, else one by one.
    const bool wide = (size_t)x % sizeof(int4) == 0;
    const int packs = wide ? n / 4 : 0;
    for (int p = THREAD; p < packs; p += gridDim.x * blockDim.x) {
      const int4 x_pack = reinterpret_cast<const int4 *>(x)[p];
      element(x_pack.x);
      element(x_pack.y);
      element(x_pack.z);
      element(x_pack.w);
    }
    for (int i = packs * 4 + THREAD; i < n; i += gridDim.x * blockDim.x) {
      element(x[i]);
    }
  }
  atomicMax(result, best);
}

__global__ void countPositive(const float *x, int *result, int n) {
  int count = 0;
  {
    auto element = [&](const float &x_i) {
      if (x_i > 0)
        ++count;
    };

    // Go 16 bytes at a time where the arrays allow it, else one by one.
    const bool wide = (size_t)x % sizeof(float4) == 0;
    const int packs = wide ? n / 4 : 0;
    for (int p = THREAD; p < packs; p += gridDim.x * blockDim.x) {
      const float4 x_pack = reinterpret_cast<const float4 *>(x)[p];
      element(x_pack.x);
      element(x_pack.y);
      element(x_pack.z);
      element(x_pack.w);
    }
    for (int i = packs * 4 + THREAD; i < n; i += gridDim.x * blockDim.x) {
      element(x[i]);
    }
  }
  if (count > 0)
    atomicAdd(result, count);
}

__global__ void treeSum(const int *x, int *sums, int cols) {
  __shared__ int parts[256];
  int sum = 0;
  {
    auto element = [&](const int &x_c) {
      sum += x_c;
    };

    // Go 16 bytes at a time where the arrays allow it, else one by one.
    const int *x_row = x + blockIdx.x * cols;
    const bool wide = (size_t)x_row % sizeof(int4) == 0;
    const int packs = wide ? cols / 4 : 0;
    for (int p = threadIdx.x; p < packs; p += blockDim.x) {
      const int4 x_pack = reinterpret_cast<const int4 *>(x_row)[p];
      element(x_pack.x);
      element(x_pack.y);
      element(x_pack.z);
      element(x_pack.w);
    }
    for (int c = packs * 4 + threadIdx.x; c < cols; c += blockDim.x) {
      element(x_row[c]);
    }
  }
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
  auto element = [&](float &x_i) {
    value = x_i + 1;
    x_i = value * value;
  };

  // Go 16 bytes at a time where the arrays allow it, else one by one.
  const bool wide = (size_t)x % sizeof(float4) == 0;
  const int packs = wide ? n / 4 : 0;
  #pragma unroll 1
  for (int p = THREAD; p < packs; p += gridDim.x * blockDim.x) {
    float4 x_pack = reinterpret_cast<const float4 *>(x)[p];
    element(x_pack.x);
    element(x_pack.y);
    element(x_pack.z);
    element(x_pack.w);
    reinterpret_cast<float4 *>(x)[p] = x_pack;
  }
  #pragma unroll 1
  for (int i = packs * 4 + THREAD; i < n; i += gridDim.x * blockDim.x) {
    element(x[i]);
  }
}

__global__ void groups(const float *x, float *y, int cols) {
  namespace cg = cooperative_groups;
  auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  int row = blockIdx.x * warp.meta_group_size() + warp.meta_group_rank();
  float peak = 0;
  {
    auto element = [&](const float &x_c) {
      peak = fmaxf(peak, x_c);
    };

    // Go 16 bytes at a time where the arrays allow it, else one by one.
    const float *x_row = x + row * cols;
    const bool wide = (size_t)x_row % sizeof(float4) == 0;
    const int packs = wide ? cols / 4 : 0;
    for (int p = warp.thread_rank(); p < packs; p += warp.size()) {
      const float4 x_pack = reinterpret_cast<const float4 *>(x_row)[p];
      element(x_pack.x);
      element(x_pack.y);
      element(x_pack.z);
      element(x_pack.w);
    }
    for (int c = packs * 4 + warp.thread_rank(); c < cols; c += warp.size()) {
      element(x_row[c]);
    }
  }
  peak = cg::reduce(warp, peak, cg::greater<float>());
  auto element = [&](const float &x_c, float &y_c) {
    y_c = x_c / peak;
  };

  // Go 16 bytes at a time where the arrays allow it, else one by one.
  const float *x_row = x + row * cols;
  float *y_row = y + row * cols;
  auto apart = [&](const float *lhs, const float *rhs) {
    return lhs + cols <= rhs || rhs + cols <= lhs;
  };
  const bool wide = ((size_t)x_row | (size_t)y_row) % sizeof(float4) == 0 &&
                    (y_row == x_row || apart(y_row, x_row));
  const int packs = wide ? cols / 4 : 0;
  for (int p = warp.thread_rank(); p < packs; p += warp.size()) {
    const float4 x_pack = reinterpret_cast<const float4 *>(x_row)[p];
    float4 y_pack;
    element(x_pack.x, y_pack.x);
    element(x_pack.y, y_pack.y);
    element(x_pack.z, y_pack.z);
    element(x_pack.w, y_pack.w);
    reinterpret_cast<float4 *>(y_row)[p] = y_pack;
  }
  for (int c = packs * 4 + warp.thread_rank(); c < cols; c += warp.size()) {
    element(x_row[c], y_row[c]);
  }
}

__global__ void constView(float *x, int cols) {
  auto element = [&](float &x_c) {
    x_c = x_c / 3;
  };

  // Go 16 bytes at a time where the arrays allow it, else one by one.
  float *x_row = x + blockIdx.x * cols;
  const bool wide = (size_t)x_row % sizeof(float4) == 0;
  const int packs = wide ? cols / 4 : 0;
  #pragma unroll 1
  for (int p = threadIdx.x; p < packs; p += blockDim.x) {
    float4 x_pack = reinterpret_cast<const float4 *>(x_row)[p];
    element(x_pack.x);
    element(x_pack.y);
    element(x_pack.z);
    element(x_pack.w);
    reinterpret_cast<float4 *>(x_row)[p] = x_pack;
  }
  #pragma unroll 1
  for (int c = packs * 4 + threadIdx.x; c < cols; c += blockDim.x) {
    element(x_row[c]);
  }
}

struct Square {
  template <typename T> __device__ T operator()(const T &x) const {
    return x * x;
  }
};

template <typename In, typename Out, typename Op>
__global__ void transform(const In *in, Out *out, size_t n, Op op) {
  size_t i = THREAD;
  auto element = [&](const In &in_i, Out &out_i) {
    out_i = static_cast<Out>(op(in_i));
  };

  // Go 16 bytes at a time where the arrays allow it, else one by one.
  constexpr int width = 16 / (sizeof(In) > sizeof(Out) ? sizeof(In) : sizeof(Out));
  struct alignas(width * sizeof(In)) Pack { In lane[width]; };
  struct alignas(width * sizeof(Out)) Pack2 { Out lane[width]; };
  auto apart = [&](const auto *lhs, const auto *rhs) {
    return (size_t)(lhs + n) <= (size_t)rhs || (size_t)(rhs + n) <= (size_t)lhs;
  };
  const bool wide = (size_t)in % sizeof(Pack) == 0 && (size_t)out % sizeof(Pack2) == 0 &&
                    apart(out, in);
  const size_t packs = wide ? n / width : 0;
  const size_t stride = (size_t)gridDim.x * blockDim.x;
  #pragma unroll 1
  for (size_t p = i; p < packs; p += stride) {
    const Pack in_pack = reinterpret_cast<const Pack *>(in)[p];
    Pack2 out_pack;
    #pragma unroll
    for (int k = 0; k < width; ++k) {
      element(in_pack.lane[k], out_pack.lane[k]);
    }
    reinterpret_cast<Pack2 *>(out)[p] = out_pack;
  }
  #pragma unroll 1
  for (size_t j = packs * width + i; j < n; j += stride) {
    element(in[j], out[j]);
  }
}

template <typename In, typename Out> void square(In *in, Out *out, size_t n) {
  const int threads = 128;
  // A thread of transform takes 16 bytes of each array.
  const auto blocks = (size_t)((((n + threads - 1) / threads) * (sizeof(*in) > sizeof(*out) ? sizeof(*in) : sizeof(*out)) + 15) / 16);
  transform<<<blocks, threads>>>(in, out, n, Square());
}

void launch(float *f, double *d, __half *h, __nv_bfloat16 *b, __nv_fp8_e4m3 *e,
            signed char *c, int n) {
  const int blocks = (n - 1) / 256 + 1;
  // A thread of halves takes 16 bytes of each array.
  halves<<<(blocks + 7) / 8, 256>>>(h, h, n);
  // A thread of mixed takes 16 bytes of each array.
  mixed<<<(blocks + 3) / 4, 256>>>(f, b, e, n);
  // A thread of hinted takes 16 bytes of each array.
  hinted<<<(blocks + 3) / 4, 256>>>(f, f, n);
  // A thread of hintedPacks takes 16 bytes of each array.
  hintedPacks<<<(blocks + 3) / 4, 256>>>(f, h, f + n, n);
  // A thread of references takes 16 bytes of each array.
  references<<<(blocks + 3) / 4, 256>>>(f, f, f + n, n);
  // A thread of dot takes 16 bytes of each array.
  dot<<<(blocks + 3) / 4, 256>>>(f, f, f + n, n);
  square(d, d, n);
  square(h, f, n);
  square(c, c, n);
}
