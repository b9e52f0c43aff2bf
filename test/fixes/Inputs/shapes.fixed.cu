// Each way of sharing out elements among threads.

__global__ void guarded(const float *a, const float *b, float *c, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  auto element = [&](const float &a_i, const float &b_i, float &c_i) {
    // The sum.
    c_i = a_i + b_i;
  };

  // Go 16 bytes at a time where the arrays allow it, else one by one.
  auto apart = [&](const float *lhs, const float *rhs) {
    return lhs + n <= rhs || rhs + n <= lhs;
  };
  const bool wide = ((size_t)a | (size_t)b | (size_t)c) % sizeof(float4) == 0 &&
                    (c == a || apart(c, a)) && (c == b || apart(c, b));
  const ptrdiff_t packs = wide ? n / 4 : 0;
  const ptrdiff_t stride = (ptrdiff_t)gridDim.x * blockDim.x;
  #pragma unroll 1
  for (ptrdiff_t p = i; p < packs; p += stride) {
    const float4 a_pack = reinterpret_cast<const float4 *>(a)[p];
    const float4 b_pack = reinterpret_cast<const float4 *>(b)[p];
    float4 c_pack;
    element(a_pack.x, b_pack.x, c_pack.x);
    element(a_pack.y, b_pack.y, c_pack.y);
    element(a_pack.z, b_pack.z, c_pack.z);
    element(a_pack.w, b_pack.w, c_pack.w);
    reinterpret_cast<float4 *>(c)[p] = c_pack;
  }
  #pragma unroll 1
  for (ptrdiff_t j = packs * 4 + i; j < n; j += stride) {
    element(a[j], b[j], c[j]);
  }
}

__global__ void returns(float *x, size_t last) {
  const size_t i = blockIdx.x * (size_t)blockDim.x + threadIdx.x;
  auto element = [&](float &x_i) {
    x_i *= 2;
  };

  // Go 16 bytes at a time where the arrays allow it, else one by one.
  const bool wide = (size_t)x % sizeof(float4) == 0;
  const size_t packs = wide ? (last + 1) / 4 : 0;
  const size_t stride = (size_t)gridDim.x * blockDim.x;
  #pragma unroll 1
  for (size_t p = i; p < packs; p += stride) {
    float4 x_pack = reinterpret_cast<const float4 *>(x)[p];
    element(x_pack.x);
    element(x_pack.y);
    element(x_pack.z);
    element(x_pack.w);
    reinterpret_cast<float4 *>(x)[p] = x_pack;
  }
  #pragma unroll 1
  for (size_t j = packs * 4 + i; j < last + 1; j += stride) {
    element(x[j]);
  }
}

__global__ void unbounded(int *x, int step, size_t count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  auto element = [&](int &x_i) {
    x_i += step;
  };

  // Go 16 bytes at a time where the arrays allow it, else one by one.
  const bool wide = (size_t)x % sizeof(int4) == 0;
  const size_t packs = wide ? count / 4 : 0;
  const size_t stride = (size_t)gridDim.x * blockDim.x;
  #pragma unroll 1
  for (size_t p = i; p < packs; p += stride) {
    int4 x_pack = reinterpret_cast<const int4 *>(x)[p];
    element(x_pack.x);
    element(x_pack.y);
    element(x_pack.z);
    element(x_pack.w);
    reinterpret_cast<int4 *>(x)[p] = x_pack;
  }
  #pragma unroll 1
  for (size_t j = packs * 4 + i; j < count; j += stride) {
    element(x[j]);
  }
}

__global__ void chunk(float *x, int offset, int end) {
  int i = offset + blockIdx.x * blockDim.x + threadIdx.x;
  auto element = [&](int i, float &x_i) {
    x_i += i;
  };

  // Go 16 bytes at a time where the arrays allow it, else one by one.
  const bool wide = offset < end && (size_t)(x + offset) % sizeof(float4) == 0;
  const ptrdiff_t packs = wide ? (end - offset) / 4 : 0;
  const ptrdiff_t stride = (ptrdiff_t)gridDim.x * blockDim.x;
  #pragma unroll 1
  for (ptrdiff_t p = i - offset; p < packs; p += stride) {
    float4 x_pack = reinterpret_cast<const float4 *>(x + offset)[p];
    element(offset + p * 4, x_pack.x);
    element(offset + p * 4 + 1, x_pack.y);
    element(offset + p * 4 + 2, x_pack.z);
    element(offset + p * 4 + 3, x_pack.w);
    reinterpret_cast<float4 *>(x + offset)[p] = x_pack;
  }
  #pragma unroll 1
  for (ptrdiff_t j = packs * 4 + i; j < end; j += stride) {
    element(j, x[j]);
  }
}

__global__ void gridStride(const float *__restrict__ x, float *__restrict__ y,
                           float a, long long n) {
  auto element = [&](const float &x_i, float &y_i) {
    y_i = a * x_i + y_i;
  };

  // Go 16 bytes at a time where the arrays allow it, else one by one.
  const bool wide = ((size_t)x | (size_t)y) % sizeof(float4) == 0;
  const long long packs = wide ? n / 4 : 0;
  #pragma unroll 1
  for (long long p = blockIdx.x * blockDim.x + threadIdx.x; p < packs; p += gridDim.x * blockDim.x) {
    const float4 x_pack = reinterpret_cast<const float4 *>(x)[p];
    float4 y_pack = reinterpret_cast<const float4 *>(y)[p];
    element(x_pack.x, y_pack.x);
    element(x_pack.y, y_pack.y);
    element(x_pack.z, y_pack.z);
    element(x_pack.w, y_pack.w);
    reinterpret_cast<float4 *>(y)[p] = y_pack;
  }
  #pragma unroll 1
  for (long long i = packs * 4 + blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    element(x[i], y[i]);
  }
}

__global__ void whileLoop(int *x, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  auto element = [&](int i, int &x_i) {
    x_i = i;
  };

  // Go 16 bytes at a time where the arrays allow it, else one by one.
  const bool wide = (size_t)x % sizeof(int4) == 0;
  const int packs = wide ? n / 4 : 0;
  #pragma unroll 1
  for (int p = i; p < packs; p += gridDim.x * blockDim.x) {
    int4 x_pack;
    element(p * 4, x_pack.x);
    element(p * 4 + 1, x_pack.y);
    element(p * 4 + 2, x_pack.z);
    element(p * 4 + 3, x_pack.w);
    reinterpret_cast<int4 *>(x)[p] = x_pack;
  }
  #pragma unroll 1
  for (i += packs * 4; i < n; i += gridDim.x * blockDim.x) {
    element(i, x[i]);
  }
}

__global__ void declaredFirst(int *x, int n) {
  int i;
  auto element = [&](int &x_i) {
    x_i = 7;
  };

  // Go 16 bytes at a time where the arrays allow it, else one by one.
  int *x_row = x + blockIdx.x * n;
  const bool wide = (size_t)x_row % sizeof(int4) == 0;
  const int packs = wide ? n / 4 : 0;
  #pragma unroll 1
  for (int p = threadIdx.x; p < packs; p += blockDim.x) {
    int4 x_pack;
    element(x_pack.x);
    element(x_pack.y);
    element(x_pack.z);
    element(x_pack.w);
    reinterpret_cast<int4 *>(x_row)[p] = x_pack;
  }
  #pragma unroll 1
  for (i = packs * 4 + threadIdx.x; i < n; i += blockDim.x) {
    element(x_row[i]);
  }
}

#define KERNEL_LOOP(i, n)                                                      \
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < (n);                 \
       i += blockDim.x * gridDim.x)

__global__ void macroLoop(int count, const float *in, float *out) {
  auto element = [&](const float &in_index, float &out_index) {
    out_index = in_index > 0 ? in_index : 0;
  };

  // Go 16 bytes at a time where the arrays allow it, else one by one.
  auto apart = [&](const float *lhs, const float *rhs) {
    return lhs + count <= rhs || rhs + count <= lhs;
  };
  const bool wide = ((size_t)in | (size_t)out) % sizeof(float4) == 0 &&
                    (out == in || apart(out, in));
  const int packs = wide ? count / 4 : 0;
  #pragma unroll 1
  for (int p = blockIdx.x * blockDim.x + threadIdx.x; p < packs; p += blockDim.x * gridDim.x) {
    const float4 in_pack = reinterpret_cast<const float4 *>(in)[p];
    float4 out_pack;
    element(in_pack.x, out_pack.x);
    element(in_pack.y, out_pack.y);
    element(in_pack.z, out_pack.z);
    element(in_pack.w, out_pack.w);
    reinterpret_cast<float4 *>(out)[p] = out_pack;
  }
  #pragma unroll 1
  for (int index = packs * 4 + blockIdx.x * blockDim.x + threadIdx.x; index < count; index += blockDim.x * gridDim.x) {
    element(in[index], out[index]);
  }
}

__global__ void adjacent(const float *x, float *y, int n) {
  int first = 8 * (blockIdx.x * blockDim.x + threadIdx.x);
  auto element = [&](const float &x_k, float &y_k) {
    y_k = x_k + 1;
  };

  // Go 16 bytes at a time where the arrays allow it, else one by one.
  const float *x_row = x + first;
  float *y_row = y + first;
  auto apart = [&](const float *lhs, const float *rhs) {
    return lhs + 8 <= rhs || rhs + 8 <= lhs;
  };
  const bool wide = first + 8 <= n && ((size_t)x_row | (size_t)y_row) % sizeof(float4) == 0 &&
                    (y_row == x_row || apart(y_row, x_row));
  if (wide) {
    #pragma unroll
    for (int p = 0; p < 8 / 4; ++p) {
      const float4 x_pack = reinterpret_cast<const float4 *>(x_row)[p];
      float4 y_pack;
      element(x_pack.x, y_pack.x);
      element(x_pack.y, y_pack.y);
      element(x_pack.z, y_pack.z);
      element(x_pack.w, y_pack.w);
      reinterpret_cast<float4 *>(y_row)[p] = y_pack;
    }
  } else {
    #pragma unroll
    for (int k = 0; k < 8; ++k) {
      if (first + k >= n) {
        break;
      }
      element(x_row[k], y_row[k]);
    }
  }
}

__global__ void intoRegisters(const int *x, int *peaks, int n) {
  int thread = blockIdx.x * blockDim.x + threadIdx.x;
  int items[4];
  {
    auto element = [&](int k, const int &x_k) {
      items[k] = thread * 4 + k < n ? x_k : 0;
    };

    // Go 16 bytes at a time where the arrays allow it, else one by one.
    const int *x_row = x + thread * 4;
    const bool wide = thread * 4 + 4 <= n && (size_t)x_row % sizeof(int4) == 0;
    if (wide) {
      #pragma unroll
      for (int p = 0; p < 4 / 4; ++p) {
        const int4 x_pack = reinterpret_cast<const int4 *>(x_row)[p];
        element(p * 4, x_pack.x);
        element(p * 4 + 1, x_pack.y);
        element(p * 4 + 2, x_pack.z);
        element(p * 4 + 3, x_pack.w);
      }
    } else {
      #pragma unroll
      for (int k = 0; k < 4; ++k) {
        element(k, x_row[k]);
      }
    }
  }
  atomicMax(peaks, items[0] * items[3] - items[1] * items[2]);
}

__global__ void writtenOut(const float *x, float *y, int n) {
  int i = 4 * (blockIdx.x * blockDim.x + threadIdx.x);
  if (i + 3 < n) {
    auto elements = [&](const float *x_run, float *y_run) {
      float low = x_run[0] + x_run[1];
      float high = x_run[2] + x_run[3];
      y_run[0] = low;
      y_run[1] = -low;
      y_run[2] = high;
      y_run[3] = -high;
    };

    // Go 16 bytes at a time where the arrays allow it, else one by one.
    struct alignas(16) Pack { float lane[4]; };
    const float *x_row = x + i;
    float *y_row = y + i;
    auto apart = [&](const float *lhs, const float *rhs) {
      return lhs + 4 <= rhs || rhs + 4 <= lhs;
    };
    const bool wide = ((size_t)x_row | (size_t)y_row) % alignof(Pack) == 0 &&
                      (y_row == x_row || apart(y_row, x_row));
    if (wide) {
      const Pack x_pack = *reinterpret_cast<const Pack *>(x_row);
      Pack y_pack;
      elements(x_pack.lane, y_pack.lane);
      *reinterpret_cast<Pack *>(y_row) = y_pack;
    } else {
      elements(x_row, y_row);
    }
  } else {
    for (int j = i; j < n; ++j)
      y[j] = 0 * x[j];
  }
}

__global__ void eachGuarded(int *x, int n) {
  int i = 4 * (blockIdx.x * blockDim.x + threadIdx.x);
  auto elements = [&](int *x_run) {
    if (i < n) x_run[0] += 1;
    if (i + 1 < n) x_run[1] += 1;
    if (i + 2 < n) x_run[2] += 1;
    if (i + 3 < n) x_run[3] += 1;
  };

  // Go 16 bytes at a time where the arrays allow it, else one by one.
  struct alignas(16) Pack { int lane[4]; };
  int *x_row = x + i;
  const bool wide = i + 3 < n && (size_t)x_row % alignof(Pack) == 0;
  if (wide) {
    Pack x_pack = *reinterpret_cast<const Pack *>(x_row);
    elements(x_pack.lane);
    *reinterpret_cast<Pack *>(x_row) = x_pack;
  } else {
    elements(x_row);
  }
}

__global__ void blockRow(const int *x, int *sums, int cols) {
  const int *row = x + (size_t)blockIdx.x * cols;
  int sum = 0;
  {
    auto element = [&](const int &row_c) {
      sum += row_c;
    };

    // Go 16 bytes at a time where the arrays allow it, else one by one.
    const bool wide = (size_t)row % sizeof(int4) == 0;
    const int packs = wide ? cols / 4 : 0;
    for (int p = threadIdx.x; p < packs; p += blockDim.x) {
      const int4 row_pack = reinterpret_cast<const int4 *>(row)[p];
      element(row_pack.x);
      element(row_pack.y);
      element(row_pack.z);
      element(row_pack.w);
    }
    for (int c = packs * 4 + threadIdx.x; c < cols; c += blockDim.x) {
      element(row[c]);
    }
  }
  atomicAdd(&sums[blockIdx.x], sum);
}

__global__ void warpRow(const float *x, float *peaks, int rows, int cols) {
  int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
  int lane = threadIdx.x % 32;
  if (row >= rows)
    return;
  float peak = -1e30f;
  {
    auto element = [&](const float &x_c) {
      peak = fmaxf(peak, x_c);
    };

    // Go 16 bytes at a time where the arrays allow it, else one by one.
    const float *x_row = x + row * cols;
    const bool wide = (size_t)x_row % sizeof(float4) == 0;
    const int packs = wide ? cols / 4 : 0;
    for (int p = lane; p < packs; p += 32) {
      const float4 x_pack = reinterpret_cast<const float4 *>(x_row)[p];
      element(x_pack.x);
      element(x_pack.y);
      element(x_pack.z);
      element(x_pack.w);
    }
    for (int c = packs * 4 + lane; c < cols; c += 32) {
      element(x_row[c]);
    }
  }
  for (int offset = 16; offset > 0; offset /= 2)
    peak = fmaxf(peak, __shfl_down_sync(~0u, peak, offset));
  if (lane == 0)
    peaks[row] = peak;
}

__device__ float warpSum(float value) {
  for (int mask = 16; mask > 0; mask >>= 1)
    value += __shfl_xor_sync(~0u, value, mask);
  return value;
}

__device__ float blockSum(float value) {
  __shared__ float parts[32];
  int lane = threadIdx.x % 32;
  value = warpSum(value);
  if (lane == 0)
    parts[threadIdx.x / 32] = value;
  __syncthreads();
  return warpSum(lane < blockDim.x / 32 ? parts[lane] : 0);
}

// All threads have the same sum, and the last loop has to wait for the first.
__global__ void normalize(float *x, const float *weights, int cols) {
  float *row = x + blockIdx.x * cols;
  float scale = 1 / blockSum(weights[threadIdx.x]);
  // From here on, other threads may take these elements.
  __syncthreads();
  {
    auto element = [&](float &row_c) {
      row_c *= scale;
    };

    // Go 16 bytes at a time where the arrays allow it, else one by one.
    const bool wide = blockDim.x == 256 && (size_t)row % sizeof(float4) == 0;
    const int packs = wide ? cols / 4 : 0;
    for (int p = threadIdx.x; p < packs; p += 256) {
      float4 row_pack = reinterpret_cast<const float4 *>(row)[p];
      element(row_pack.x);
      element(row_pack.y);
      element(row_pack.z);
      element(row_pack.w);
      reinterpret_cast<float4 *>(row)[p] = row_pack;
    }
    for (int c = packs * 4 + threadIdx.x; c < cols; c += 256) {
      element(row[c]);
    }
  }
  // From here on, other threads may take these elements.
  __syncthreads();
  // From here on, other threads may take these elements.
  __syncthreads();
  auto element = [&](float &row_c) {
    row_c += 1;
  };

  // Go 16 bytes at a time where the arrays allow it, else one by one.
  const bool wide = blockDim.x == 256 && (size_t)row % sizeof(float4) == 0;
  const int packs = wide ? cols / 4 : 0;
  for (int p = threadIdx.x; p < packs; p += 256) {
    float4 row_pack = reinterpret_cast<const float4 *>(row)[p];
    element(row_pack.x);
    element(row_pack.y);
    element(row_pack.z);
    element(row_pack.w);
    reinterpret_cast<float4 *>(row)[p] = row_pack;
  }
  for (int c = packs * 4 + threadIdx.x; c < cols; c += 256) {
    element(row[c]);
  }
}

// What shares a line with the loop must survive the barrier's comment.
__global__ void oneLine(int *x, int *total, int n) {
  {
    auto element = [&](int c, int &x_c) {
      x_c += c;
    };

    // Go 16 bytes at a time where the arrays allow it, else one by one.
    const bool wide = (size_t)x % sizeof(int4) == 0;
    const int packs = wide ? n / 4 : 0;
    #pragma unroll 1
    for (int p = threadIdx.x; p < packs; p += blockDim.x) {
      int4 x_pack = reinterpret_cast<const int4 *>(x)[p];
      element(p * 4, x_pack.x);
      element(p * 4 + 1, x_pack.y);
      element(p * 4 + 2, x_pack.z);
      element(p * 4 + 3, x_pack.w);
      reinterpret_cast<int4 *>(x)[p] = x_pack;
    }
    #pragma unroll 1
    for (int c = packs * 4 + threadIdx.x; c < n; c += blockDim.x) {
      element(c, x[c]);
    }
  }
  // From here on, other threads may take these elements.
  __syncthreads(); atomicAdd(total, x[threadIdx.x]);
}

__global__ void threadPerColumn(const float *x, float *y, int cols) {
  int col = threadIdx.x;
  auto element = [&](const float &x_col, float &y_col) {
    y_col = -x_col;
  };

  // Go 16 bytes at a time where the arrays allow it, else one by one.
  const float *x_row = x + blockIdx.x * cols;
  float *y_row = y + blockIdx.x * cols;
  auto apart = [&](const float *lhs, const float *rhs) {
    return lhs + cols <= rhs || rhs + cols <= lhs;
  };
  const bool wide = ((size_t)x_row | (size_t)y_row) % sizeof(float4) == 0 &&
                    (y_row == x_row || apart(y_row, x_row));
  const ptrdiff_t packs = wide ? cols / 4 : 0;
  #pragma unroll 1
  for (ptrdiff_t p = col; p < packs; p += blockDim.x) {
    const float4 x_pack = reinterpret_cast<const float4 *>(x_row)[p];
    float4 y_pack;
    element(x_pack.x, y_pack.x);
    element(x_pack.y, y_pack.y);
    element(x_pack.z, y_pack.z);
    element(x_pack.w, y_pack.w);
    reinterpret_cast<float4 *>(y_row)[p] = y_pack;
  }
  #pragma unroll 1
  for (ptrdiff_t j = packs * 4 + col; j < cols; j += blockDim.x) {
    element(x_row[j], y_row[j]);
  }
}

__global__ void image(const unsigned char *in, unsigned char *out, int width,
                      int height) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (y < height) {
    auto element = [&](const unsigned char &in_x, unsigned char &out_x) {
      out_x = 255 - in_x;
    };

    // Go 16 bytes at a time where the arrays allow it, else one by one.
    constexpr int lanes = 16 / sizeof(unsigned char);
    struct alignas(lanes * sizeof(unsigned char)) Pack { unsigned char lane[lanes]; };
    const unsigned char *in_row = in + y * width;
    unsigned char *out_row = out + y * width;
    auto apart = [&](const unsigned char *lhs, const unsigned char *rhs) {
      return lhs + width <= rhs || rhs + width <= lhs;
    };
    const bool wide = ((size_t)in_row | (size_t)out_row) % sizeof(Pack) == 0 &&
                      (out_row == in_row || apart(out_row, in_row));
    const ptrdiff_t packs = wide ? width / lanes : 0;
    const ptrdiff_t stride = (ptrdiff_t)gridDim.x * blockDim.x;
    #pragma unroll 1
    for (ptrdiff_t p = x; p < packs; p += stride) {
      const Pack in_pack = reinterpret_cast<const Pack *>(in_row)[p];
      Pack out_pack;
      #pragma unroll
      for (int k = 0; k < lanes; ++k) {
        element(in_pack.lane[k], out_pack.lane[k]);
      }
      reinterpret_cast<Pack *>(out_row)[p] = out_pack;
    }
    #pragma unroll 1
    for (ptrdiff_t j = packs * lanes + x; j < width; j += stride) {
      element(in_row[j], out_row[j]);
    }
  }
}

__global__ void pitched(float *data, size_t pitch, int width, int height) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  float *row = (float *)((char *)data + y * pitch);
  if (y >= height) {
    return;
  }
  auto element = [&](float &row_x) {
    row_x += 1;
  };

  // Go 16 bytes at a time where the arrays allow it, else one by one.
  const bool wide = (size_t)row % sizeof(float4) == 0;
  const ptrdiff_t packs = wide ? width / 4 : 0;
  const ptrdiff_t stride = (ptrdiff_t)gridDim.x * blockDim.x;
  #pragma unroll 1
  for (ptrdiff_t p = x; p < packs; p += stride) {
    float4 row_pack = reinterpret_cast<const float4 *>(row)[p];
    element(row_pack.x);
    element(row_pack.y);
    element(row_pack.z);
    element(row_pack.w);
    reinterpret_cast<float4 *>(row)[p] = row_pack;
  }
  #pragma unroll 1
  for (ptrdiff_t j = packs * 4 + x; j < width; j += stride) {
    element(row[j]);
  }
}

__global__ void rejoined(float *x, const float *bias, int rows, int cols) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  auto element = [&](int i, float &x_i) {
    int col = i % cols;
    x_i += bias[col];
  };

  // Go 16 bytes at a time where the arrays allow it, else one by one.
  const bool wide = (size_t)x % sizeof(float4) == 0;
  const ptrdiff_t packs = wide ? rows * cols / 4 : 0;
  const ptrdiff_t stride = (ptrdiff_t)gridDim.x * blockDim.x;
  #pragma unroll 1
  for (ptrdiff_t p = i; p < packs; p += stride) {
    float4 x_pack = reinterpret_cast<const float4 *>(x)[p];
    element(p * 4, x_pack.x);
    element(p * 4 + 1, x_pack.y);
    element(p * 4 + 2, x_pack.z);
    element(p * 4 + 3, x_pack.w);
    reinterpret_cast<float4 *>(x)[p] = x_pack;
  }
  #pragma unroll 1
  for (ptrdiff_t j = packs * 4 + i; j < rows * cols; j += stride) {
    element(j, x[j]);
  }
}

__global__ void split(const float *in, float *out, int rows, int cols, int ld) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  auto element = [&](const float &in_i, float &out_i) {
    out_i = in_i;
  };
  auto locate = [&](int i) {
    int row = i / cols;
    int col = i % cols;
    return &in[row * ld + col];
  };

  // Go 16 bytes at a time where the arrays allow it, else one by one.
  const bool wide = cols % 4 == 0 && ld % 4 == 0 &&
                    ((size_t)in | (size_t)out) % sizeof(float4) == 0;
  const ptrdiff_t packs = wide ? (rows * cols) / 4 : 0;
  const ptrdiff_t stride = (ptrdiff_t)gridDim.x * blockDim.x;
  #pragma unroll 1
  for (ptrdiff_t p = i; p < packs; p += stride) {
    const auto at = locate(p * 4);
    const float4 in_pack = *reinterpret_cast<const float4 *>(at);
    float4 out_pack;
    element(in_pack.x, out_pack.x);
    element(in_pack.y, out_pack.y);
    element(in_pack.z, out_pack.z);
    element(in_pack.w, out_pack.w);
    reinterpret_cast<float4 *>(out)[p] = out_pack;
  }
  #pragma unroll 1
  for (ptrdiff_t j = packs * 4 + i; j < rows * cols; j += stride) {
    const auto at = locate(j);
    element(*at, out[j]);
  }
}

__global__ void lookUp(const int *ids, const float *table, float *out, int n,
                       int dim) {
  auto element = [&](const float &table_i, float &out_i) {
    out_i = table_i;
  };
  auto locate = [&](int i) {
    int token = i / dim;
    const float *entry = table + ids[token] * dim;
    return &entry[i - token * dim];
  };

  // Go 16 bytes at a time where the arrays allow it, else one by one.
  const bool wide = dim % 4 == 0 && ((size_t)table | (size_t)out) % sizeof(float4) == 0;
  const int packs = wide ? (n * dim) / 4 : 0;
  #pragma unroll 1
  for (int p = blockIdx.x * blockDim.x + threadIdx.x; p < packs; p += gridDim.x * blockDim.x) {
    const auto at = locate(p * 4);
    const float4 table_pack = *reinterpret_cast<const float4 *>(at);
    float4 out_pack;
    element(table_pack.x, out_pack.x);
    element(table_pack.y, out_pack.y);
    element(table_pack.z, out_pack.z);
    element(table_pack.w, out_pack.w);
    reinterpret_cast<float4 *>(out)[p] = out_pack;
  }
  #pragma unroll 1
  for (int i = packs * 4 + blockIdx.x * blockDim.x + threadIdx.x; i < n * dim; i += gridDim.x * blockDim.x) {
    const auto at = locate(i);
    element(*at, out[i]);
  }
}

__device__ void scaleRow(float *row, float factor, int n, int rank, int size) {
  auto element = [&](float &row_i) {
    row_i *= factor;
  };

  // Go 16 bytes at a time where the arrays allow it, else one by one.
  const bool wide = (size_t)row % sizeof(float4) == 0;
  const int packs = wide ? n / 4 : 0;
  #pragma unroll 1
  for (int p = rank; p < packs; p += size) {
    float4 row_pack = reinterpret_cast<const float4 *>(row)[p];
    element(row_pack.x);
    element(row_pack.y);
    element(row_pack.z);
    element(row_pack.w);
    reinterpret_cast<float4 *>(row)[p] = row_pack;
  }
  #pragma unroll 1
  for (int i = packs * 4 + rank; i < n; i += size) {
    element(row[i]);
  }
}

__global__ void callsHelper(float *x, const float *factors, int cols) {
  scaleRow(x + blockIdx.x * cols, factors[blockIdx.x], cols, threadIdx.x,
           blockDim.x);
}

template <typename T> __device__ int partialSum(const T *row, int n) {
  int sum = 0;
  {
    auto element = [&](const T &row_i) {
      sum += row_i;
    };

    // Go 16 bytes at a time where the arrays allow it, else one by one.
    constexpr int width = 16 / sizeof(T);
    struct alignas(width * sizeof(T)) Pack { T lane[width]; };
    const bool wide = (size_t)row % sizeof(Pack) == 0;
    const int packs = wide ? n / width : 0;
    for (int p = threadIdx.x; p < packs; p += blockDim.x) {
      const int4 row_pack_bits = reinterpret_cast<const int4 *>(row)[p];
      Pack row_pack;
      memcpy(&row_pack, &row_pack_bits, sizeof(row_pack_bits));
      #pragma unroll
      for (int k = 0; k < width; ++k) {
        element(row_pack.lane[k]);
      }
    }
    for (int i = packs * width + threadIdx.x; i < n; i += blockDim.x) {
      element(row[i]);
    }
  }
  return sum;
}

__global__ void sumsInHelper(const short *x, int *sums, int cols) {
  int sum = partialSum(x + blockIdx.x * cols, cols);
  atomicAdd(&sums[blockIdx.x], sum);
}

void launch(float *a, float *b, int *k, unsigned char *bytes, int n, int rows,
            int cols, size_t pitch) {
  // A thread of guarded takes 16 bytes of each array.
  int blocks = ((n + 255) / 256 + 3) / 4;
  guarded<<<blocks, 256>>>(a, b, b, n);
  // A thread of returns takes 16 bytes of each array.
  returns<<<(n / 256 + 1 + 3) / 4, 256>>>(a, n - 1);
  // A thread of unbounded takes 16 bytes of each array.
  unbounded<<<(rows + 3) / 4, 256>>>(k, 1, (size_t)rows * 256);
  // A thread of chunk takes 16 bytes of each array.
  chunk<<<((n + 255) / 256 + 3) / 4, 256>>>(a, rows, rows + n);
  gridStride<<<1024, 256>>>(a, b, 2, n);
  // A thread of macroLoop takes 16 bytes of each array.
  macroLoop<<<((n + 511) / 512 + 3) / 4, 512>>>(n, a, b);
  warpRow<<<(rows + 7) / 8, 256>>>(a, b, rows, cols);
  // A thread of threadPerColumn takes 16 bytes of each array.
  threadPerColumn<<<rows, (cols + 3) / 4>>>(a, b, cols);
  dim3 block(32, 8);
  dim3 grid((cols + block.x - 1) / block.x, (rows + block.y - 1) / block.y);
  // A thread of image takes 16 bytes of each array.
  image<<<dim3((grid.x + 15) / 16, grid.y, grid.z), block>>>(bytes, bytes, cols, rows);
  // A thread of pitched takes 16 bytes of each array.
  pitched<<<dim3((grid.x + 3) / 4, grid.y, grid.z), block>>>(a, pitch, cols, rows);
  // A thread of rejoined takes 16 bytes of each array.
  rejoined<<<((rows * cols + 255) / 256 + 3) / 4, 256>>>(a, b, rows, cols);
  // A thread of split takes 16 bytes of each array.
  split<<<((rows * cols + 255) / 256 + 3) / 4, 256>>>(a, b, rows, cols, n);
}
