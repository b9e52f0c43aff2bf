// Each way of sharing out elements among threads.
// RUN: %check_fix %s %t

// CHECK-LABEL: .entry {{.*}}guarded
// CHECK: ld.global.v4
// CHECK: st.global.v4
__global__ void guarded(const float *a, const float *b, float *c, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) {
    // The sum.
    c[i] = a[i] + b[i];
  }
}

// CHECK-LABEL: .entry {{.*}}returns
// CHECK: st.global.v4
__global__ void returns(float *x, size_t last) {
  const size_t i = blockIdx.x * (size_t)blockDim.x + threadIdx.x;
  if (i > last)
    return;
  x[i] *= 2;
}

// CHECK-LABEL: .entry {{.*}}unbounded
// CHECK: st.global.v4
__global__ void unbounded(int *x, int step) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  x[i] += step;
}

// CHECK-LABEL: .entry {{.*}}chunk
// CHECK: st.global.v4
__global__ void chunk(float *x, int offset, int end) {
  int i = offset + blockIdx.x * blockDim.x + threadIdx.x;
  if (i < end)
    x[i] += i;
}

// CHECK-LABEL: .entry {{.*}}gridStride
// CHECK: ld.global.nc.v4
// CHECK: st.global.v4
__global__ void gridStride(const float *__restrict__ x, float *__restrict__ y,
                           float a, long long n) {
  for (long long i = blockIdx.x * blockDim.x + threadIdx.x; i < n;
       i += gridDim.x * blockDim.x)
    y[i] = a * x[i] + y[i];
}

// CHECK-LABEL: .entry {{.*}}whileLoop
// CHECK: st.global.v4
__global__ void whileLoop(int *x, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  while (i < n) {
    x[i] = i;
    i += gridDim.x * blockDim.x;
  }
}

// CHECK-LABEL: .entry {{.*}}declaredFirst
// CHECK: st.global.v4
__global__ void declaredFirst(int *x, int n) {
  int i;
  for (i = threadIdx.x; i < n; i += blockDim.x)
    x[blockIdx.x * n + i] = 7;
}

#define KERNEL_LOOP(i, n)                                                      \
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < (n);                 \
       i += blockDim.x * gridDim.x)

// CHECK-LABEL: .entry {{.*}}macroLoop
// CHECK: st.global.v4
__global__ void macroLoop(int count, const float *in, float *out) {
  KERNEL_LOOP(index, count) {
    out[index] = in[index] > 0 ? in[index] : 0;
  }
}

// CHECK-LABEL: .entry {{.*}}adjacent
// CHECK: st.global.v4
__global__ void adjacent(const float *x, float *y, int n) {
  int first = 8 * (blockIdx.x * blockDim.x + threadIdx.x);
#pragma unroll
  for (int k = 0; k < 8; ++k)
    if (first + k < n)
      y[first + k] = x[first + k] + 1;
}

// CHECK-LABEL: .entry {{.*}}intoRegisters
// CHECK: ld.global.v4
__global__ void intoRegisters(const int *x, int *peaks, int n) {
  int thread = blockIdx.x * blockDim.x + threadIdx.x;
  int items[4];
#pragma unroll
  for (int k = 0; k < 4; ++k)
    items[k] = thread * 4 + k < n ? x[thread * 4 + k] : 0;
  atomicMax(peaks, items[0] * items[3] - items[1] * items[2]);
}

// CHECK-LABEL: .entry {{.*}}writtenOut
// CHECK: ld.global.v4
// CHECK: st.global.v4
__global__ void writtenOut(const float *x, float *y, int n) {
  int i = 4 * (blockIdx.x * blockDim.x + threadIdx.x);
  if (i + 3 < n) {
    float low = x[i] + x[i + 1];
    float high = x[i + 2] + x[i + 3];
    y[i] = low;
    y[i + 1] = -low;
    y[i + 2] = high;
    y[i + 3] = -high;
  } else {
    for (int j = i; j < n; ++j)
      y[j] = 0 * x[j];
  }
}

// CHECK-LABEL: .entry {{.*}}eachGuarded
// CHECK: st.global.v4
__global__ void eachGuarded(int *x, int n) {
  int i = 4 * (blockIdx.x * blockDim.x + threadIdx.x);
  if (i < n) x[i] += 1;
  if (i + 1 < n) x[i + 1] += 1;
  if (i + 2 < n) x[i + 2] += 1;
  if (i + 3 < n) x[i + 3] += 1;
}

// CHECK-LABEL: .entry {{.*}}blockRow
// CHECK: ld.global.v4
__global__ void blockRow(const int *x, int *sums, int cols) {
  const int *row = x + (size_t)blockIdx.x * cols;
  int sum = 0;
  for (int c = threadIdx.x; c < cols; c += blockDim.x)
    sum += row[c];
  atomicAdd(&sums[blockIdx.x], sum);
}

// CHECK-LABEL: .entry {{.*}}warpRow
// CHECK: ld.global.v4
__global__ void warpRow(const float *x, float *peaks, int rows, int cols) {
  int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
  int lane = threadIdx.x % 32;
  if (row >= rows)
    return;
  float peak = -1e30f;
  for (int c = lane; c < cols; c += 32)
    peak = fmaxf(peak, x[row * cols + c]);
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
// CHECK-LABEL: .entry {{.*}}normalize
// CHECK-COUNT-3: bar.sync
// CHECK-COUNT-2: st.global.v4
__global__ void normalize(float *x, const float *weights, int cols) {
  float *row = x + blockIdx.x * cols;
  float scale = 1 / blockSum(weights[threadIdx.x]);
  for (int c = threadIdx.x; c < cols; c += 256)
    row[c] *= scale;
  for (int c = threadIdx.x; c < cols; c += 256)
    row[c] += 1;
}

// What shares a line with the loop must survive the barrier's comment.
// CHECK-LABEL: .entry {{.*}}oneLine
// CHECK: bar.sync
// CHECK: atom.global
__global__ void oneLine(int *x, int *total, int n) {
  for (int c = threadIdx.x; c < n; c += blockDim.x) x[c] += c; atomicAdd(total, x[threadIdx.x]);
}

// CHECK-LABEL: .entry {{.*}}threadPerColumn
// CHECK: st.global.v4
__global__ void threadPerColumn(const float *x, float *y, int cols) {
  int col = threadIdx.x;
  if (col < cols)
    y[blockIdx.x * cols + col] = -x[blockIdx.x * cols + col];
}

// CHECK-LABEL: .entry {{.*}}image
// CHECK: st.global.v4
__global__ void image(const unsigned char *in, unsigned char *out, int width,
                      int height) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < width && y < height) {
    int at = y * width + x;
    out[at] = 255 - in[at];
  }
}

// CHECK-LABEL: .entry {{.*}}pitched
// CHECK: st.global.v4
__global__ void pitched(float *data, size_t pitch, int width, int height) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height)
    return;
  float *row = (float *)((char *)data + y * pitch);
  row[x] += 1;
}

// CHECK-LABEL: .entry {{.*}}rejoined
// CHECK: st.global.v4
__global__ void rejoined(float *x, const float *bias, int rows, int cols) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int row = i / cols;
  int col = i % cols;
  if (row < rows)
    x[row * cols + col] += bias[col];
}

// CHECK-LABEL: .entry {{.*}}split
// CHECK: ld.global.v4
// CHECK: st.global.v4
__global__ void split(const float *in, float *out, int rows, int cols, int ld) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < rows * cols) {
    int row = i / cols;
    int col = i % cols;
    out[i] = in[row * ld + col];
  }
}

// CHECK-LABEL: .entry {{.*}}lookUp
// CHECK: ld.global.nc.v4
// CHECK: st.global.v4
__global__ void lookUp(const int *ids, const float *__restrict__ table,
                       float *out, int n, int dim) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n * dim;
       i += gridDim.x * blockDim.x) {
    int token = i / dim;
    const float *entry = table + ids[token] * dim;
    out[i] = entry[i - token * dim];
  }
}

__device__ void scaleRow(float *row, float factor, int n, int rank, int size) {
  for (int i = rank; i < n; i += size)
    row[i] *= factor;
}

// CHECK-LABEL: .entry {{.*}}callsHelper
// CHECK: st.global.v4
__global__ void callsHelper(float *x, const float *factors, int cols) {
  scaleRow(x + blockIdx.x * cols, factors[blockIdx.x], cols, threadIdx.x,
           blockDim.x);
}

template <typename T> __device__ int partialSum(const T *row, int n) {
  int sum = 0;
  for (int i = threadIdx.x; i < n; i += blockDim.x)
    sum += row[i];
  return sum;
}

// CHECK-LABEL: .entry {{.*}}sumsInHelper
// CHECK: ld.global.v4
__global__ void sumsInHelper(const short *x, int *sums, int cols) {
  int sum = partialSum(x + blockIdx.x * cols, cols);
  atomicAdd(&sums[blockIdx.x], sum);
}

void launch(float *a, float *b, int *k, unsigned char *bytes, int n, int rows,
            int cols, size_t pitch) {
  int blocks = (n + 255) / 256;
  guarded<<<blocks, 256>>>(a, b, b, n);
  returns<<<n / 256 + 1, 256>>>(a, n - 1);
  unbounded<<<rows, 256>>>(k, 1);
  chunk<<<(n + 255) / 256, 256>>>(a, rows, rows + n);
  gridStride<<<1024, 256>>>(a, b, 2, n);
  macroLoop<<<(n + 511) / 512, 512>>>(n, a, b);
  warpRow<<<(rows + 7) / 8, 256>>>(a, b, rows, cols);
  threadPerColumn<<<rows, cols>>>(a, b, cols);
  dim3 block(32, 8);
  dim3 grid((cols + block.x - 1) / block.x, (rows + block.y - 1) / block.y);
  image<<<grid, block>>>(bytes, bytes, cols, rows);
  pitched<<<grid, block>>>(a, pitch, cols, rows);
  rejoined<<<(rows * cols + 255) / 256, 256>>>(a, b, rows, cols);
  split<<<(rows * cols + 255) / 256, 256>>>(a, b, rows, cols, n);
}
