// Each way of sharing out elements among threads.

__global__ void guarded(const float *a, const float *b, float *c, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  wide::each(wide::grid(i, n), [&](int, const float &a_i, const float &b_i, float &c_i) {
    // The sum.
    c_i = a_i + b_i;
  }, wide::in(a), wide::in(b), wide::out(c));
}

__global__ void returns(float *x, size_t last) {
  const size_t i = blockIdx.x * (size_t)blockDim.x + threadIdx.x;
  wide::each(wide::grid(i, last + 1LL), [&](size_t, float &x_i) {
    x_i *= 2;
  }, wide::inout(x));
}

__global__ void unbounded(int *x, int step, size_t count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  wide::each(wide::grid(i, count), [&](int, int &x_i) {
    x_i += step;
  }, wide::inout(x));
}

__global__ void chunk(float *x, int offset, int end) {
  int i = offset + blockIdx.x * blockDim.x + threadIdx.x;
  wide::each(wide::grid(i, end), [&](int i, float &x_i) {
    x_i += i;
  }, wide::inout(x));
}

__global__ void gridStride(const float *__restrict__ x, float *__restrict__ y,
                           float a, long long n) {
  wide::each(wide::loop<long long>(blockIdx.x * blockDim.x + threadIdx.x, n, gridDim.x * blockDim.x), [&](long long, const float &x_i, float &y_i) {
    y_i = a * x_i + y_i;
  }, wide::in(x), wide::inout(y));
}

__global__ void whileLoop(int *x, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  wide::each(wide::loop<int>(i, n, gridDim.x * blockDim.x), [&](int i, int &x_i) {
    x_i = i;
  }, wide::out(x));
}

__global__ void declaredFirst(int *x, int n) {
  int i;
  wide::each(wide::loop<decltype(i)>(threadIdx.x, n, blockDim.x), [&](int, int &x_i) {
    x_i = 7;
  }, wide::out(x, blockIdx.x * n));
}

#define KERNEL_LOOP(i, n)                                                      \
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < (n);                 \
       i += blockDim.x * gridDim.x)

__global__ void macroLoop(int count, const float *in, float *out) {
  wide::each(wide::loop<int>(blockIdx.x * blockDim.x + threadIdx.x, count, blockDim.x * gridDim.x), [&](int, const float &in_index, float &out_index) {
    out_index = in_index > 0 ? in_index : 0;
  }, wide::in(in), wide::out(out));
}

__global__ void adjacent(const float *x, float *y, int n) {
  int first = 8 * (blockIdx.x * blockDim.x + threadIdx.x);
  wide::each<64>(wide::span<int>(0, 8).packed_below(first, n), [&](int k, const float &x_k, float &y_k) {
    if (first + k < n) {
      y_k = x_k + 1;
    }
  }, wide::in(x + first), wide::out(y + first));
}

__global__ void intoRegisters(const int *x, int *peaks, int n) {
  int thread = blockIdx.x * blockDim.x + threadIdx.x;
  int items[4];
  wide::each<64>(wide::span<int>(0, 4).packed_below(thread * 4, n), [&](int k, const int &x_k) {
    items[k] = thread * 4 + k < n ? x_k : 0;
  }, wide::in(x + thread * 4));
  atomicMax(peaks, items[0] * items[3] - items[1] * items[2]);
}

__global__ void writtenOut(const float *x, float *y, int n) {
  int i = 4 * (blockIdx.x * blockDim.x + threadIdx.x);
  if (i + 3 < n) {
    wide::run<4>(true, [&](const float *x_run, float *y_run) {
      float low = x_run[0] + x_run[1];
      float high = x_run[2] + x_run[3];
      y_run[0] = low;
      y_run[1] = -low;
      y_run[2] = high;
      y_run[3] = -high;
    }, wide::in(&x[i]), wide::out(&y[i]));
  } else {
    for (int j = i; j < n; ++j)
      y[j] = 0 * x[j];
  }
}

__global__ void eachGuarded(int *x, int n) {
  int i = 4 * (blockIdx.x * blockDim.x + threadIdx.x);
  wide::run<4>(i + 3 < n, [&](int *x_run) {
    if (i < n) x_run[0] += 1;
    if (i + 1 < n) x_run[1] += 1;
    if (i + 2 < n) x_run[2] += 1;
    if (i + 3 < n) x_run[3] += 1;
  }, wide::inout(&x[i]));
}

__global__ void blockRow(const int *x, int *sums, int cols) {
  const int *row = x + (size_t)blockIdx.x * cols;
  int sum = 0;
  wide::each<4>(wide::loop<int>(threadIdx.x, cols, blockDim.x), [&](int, const int &row_c) {
    sum += row_c;
  }, wide::in(row));
  atomicAdd(&sums[blockIdx.x], sum);
}

__global__ void warpRow(const float *x, float *peaks, int rows, int cols) {
  int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
  int lane = threadIdx.x % 32;
  if (row >= rows)
    return;
  float peak = -1e30f;
  wide::each<4>(wide::loop<int>(lane, cols, 32), [&](int, const float &x_c) {
    peak = fmaxf(peak, x_c);
  }, wide::in(x + row * cols));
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
  wide::each(wide::loop<int>(threadIdx.x, cols, 256).packed_if(blockDim.x == 256), [&](int, float &row_c) {
    row_c *= scale;
  }, wide::inout(row));
  // From here on, other threads may take these elements.
  __syncthreads();
  // From here on, other threads may take these elements.
  __syncthreads();
  wide::each(wide::loop<int>(threadIdx.x, cols, 256).packed_if(blockDim.x == 256), [&](int, float &row_c) {
    row_c += 1;
  }, wide::inout(row));
}

// What shares a line with the loop must survive the barrier's comment.
__global__ void oneLine(int *x, int *total, int n) {
  wide::each(wide::loop<int>(threadIdx.x, n, blockDim.x), [&](int c, int &x_c) {
    x_c += c;
  }, wide::inout(x));
  // From here on, other threads may take these elements.
  __syncthreads(); atomicAdd(total, x[threadIdx.x]);
}

__global__ void threadPerColumn(const float *x, float *y, int cols) {
  int col = threadIdx.x;
  wide::each(wide::block(col, cols), [&](int, const float &x_col, float &y_col) {
    y_col = -x_col;
  }, wide::in(x, blockIdx.x * cols), wide::out(y, blockIdx.x * cols));
}

__global__ void image(const unsigned char *in, unsigned char *out, int width,
                      int height) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (y < height) {
    wide::each(wide::grid(x, width), [&](int, const unsigned char &in_x, unsigned char &out_x) {
      out_x = 255 - in_x;
    }, wide::in(in + y * width), wide::out(out + y * width));
  }
}

__global__ void pitched(float *data, size_t pitch, int width, int height) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  float *row = (float *)((char *)data + y * pitch);
  if (y >= height) return;
  wide::each(wide::grid(x, width), [&](int, float &row_x) {
    row_x += 1;
  }, wide::inout(row));
}

__global__ void rejoined(float *x, const float *bias, int rows, int cols) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  wide::each(wide::grid(i, wide::area(rows, cols)), [&](int i, float &x_i) {
    int col = i % cols;
    x_i += bias[col];
  }, wide::inout(x));
}

__global__ void split(const float *in, float *out, int rows, int cols, int ld) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  auto in_at = [&](int i) {
    int row = i / cols;
    int col = i % cols;
    return &in[row * ld + col];
  };
  wide::each(wide::grid(i, rows * cols).multiple(cols).multiple(ld), [&](int, const float &in_i, float &out_i) {
    out_i = in_i;
  }, wide::in(in_at), wide::out(out));
}

__global__ void lookUp(const int *ids, const float *__restrict__ table,
                       float *out, int n, int dim) {
  auto table_at = [&](int i) {
    int token = i / dim;
    const float *entry = table + ids[token] * dim;
    return &entry[i - token * dim];
  };
  wide::each(wide::loop<int>(blockIdx.x * blockDim.x + threadIdx.x, n * dim, gridDim.x * blockDim.x).multiple(dim), [&](int, const float &table_i, float &out_i) {
    out_i = table_i;
  }, wide::in(table_at), wide::out(out));
}

__device__ void scaleRow(float *row, float factor, int n, int rank, int size) {
  wide::each(wide::loop<int>(rank, n, size), [&](int, float &row_i) {
    row_i *= factor;
  }, wide::inout(row));
}

__global__ void callsHelper(float *x, const float *factors, int cols) {
  scaleRow(x + blockIdx.x * cols, factors[blockIdx.x], cols, threadIdx.x,
           blockDim.x);
}

template <typename T> __device__ int partialSum(const T *row, int n) {
  int sum = 0;
  wide::each<4>(wide::loop<int>(threadIdx.x, n, blockDim.x), [&](int, const T &row_i) {
    sum += row_i;
  }, wide::in(row));
  return sum;
}

__global__ void sumsInHelper(const short *x, int *sums, int cols) {
  int sum = partialSum(x + blockIdx.x * cols, cols);
  atomicAdd(&sums[blockIdx.x], sum);
}

void launch(float *a, float *b, int *k, unsigned char *bytes, int n, int rows,
            int cols, size_t pitch) {
  int blocks = (n + 255) / 256;
  guarded<<<wide::fewer(blocks, 256, 4), 256>>>(a, b, b, n);
  returns<<<wide::fewer(n / 256 + 1, 256, 4), 256>>>(a, n - 1);
  unbounded<<<wide::fewer(rows, 256, 4), 256>>>(k, 1, (size_t)rows * 256);
  chunk<<<wide::fewer((n + 255) / 256, 256, 4), 256>>>(a, rows, rows + n);
  gridStride<<<1024, 256>>>(a, b, 2, n);
  macroLoop<<<wide::fewer((n + 511) / 512, 512, 4), 512>>>(n, a, b);
  warpRow<<<(rows + 7) / 8, 256>>>(a, b, rows, cols);
  threadPerColumn<<<rows, wide::narrower(rows, cols, 4)>>>(a, b, cols);
  dim3 block(32, 8);
  dim3 grid((cols + block.x - 1) / block.x, (rows + block.y - 1) / block.y);
  image<<<wide::fewer(grid, block, 16), block>>>(bytes, bytes, cols, rows);
  pitched<<<wide::fewer(grid, block, 4), block>>>(a, pitch, cols, rows);
  rejoined<<<wide::fewer((rows * cols + 255) / 256, 256, 4), 256>>>(a, b, rows, cols);
  split<<<wide::fewer((rows * cols + 255) / 256, 256, 4), 256>>>(a, b, rows, cols, n);
}
