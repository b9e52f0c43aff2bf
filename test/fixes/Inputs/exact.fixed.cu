// Kernels that come out wrong if integers are taken to be unbounded, arrays to
// be apart, or names to be free.

#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)
#define GRID_LOOP for (int i = THREAD; i < n; i += gridDim.x * blockDim.x)

__global__ void sinceEpoch(int *log, unsigned now, unsigned epoch, int n) {
  wide::each(wide::loop<int>((blockIdx.x * blockDim.x + threadIdx.x), n, gridDim.x * blockDim.x), [&](int i, int &log_i) {
    log_i += i;
  }, wide::inout(log, now - epoch));
}

__global__ void throughInt(int *middle, int shift, int n) {
  wide::each(wide::loop<int>(threadIdx.x, n, blockDim.x), [&](int i, int &middle_i) {
    middle_i += i;
  }, wide::inout(middle, (int)(blockIdx.x * n + shift)));
}

__global__ void belowZero(int *middle, int from, int upto) {
  wide::each(wide::loop<int>(from + threadIdx.x, upto, blockDim.x, threadIdx.x), [&](int i, int &middle_i) {
    middle_i += i;
  }, wide::inout(middle));
}

// The threads that start below zero do nothing.
__global__ void unsignedBound(int *x, int from, size_t n) {
  wide::each(wide::loop<int>(from + threadIdx.x, n, blockDim.x, threadIdx.x), [&](int, int &x_element) {
    x_element += 1;
  }, wide::inout(x));
}

__global__ void farOrigin(int *x, size_t from, size_t upto) {
  wide::each(wide::loop<size_t>(from + threadIdx.x, upto, blockDim.x, threadIdx.x), [&](size_t, int &x_element) {
    x_element += 1;
  }, wide::inout(x, 0LL - from));
}

__global__ void stopsEarly(int *x, unsigned shift, unsigned n) {
  int *own = x + threadIdx.x * 8;
  wide::each<4>(wide::span<int>(0, 8).until(threadIdx.x * 8 + shift, n), [&](int, int &own_k) {
    own_k += 1;
  }, wide::inout(own));
}

__global__ void skipsSome(int *x, unsigned shift, unsigned n) {
  int *own = x + threadIdx.x * 8;
  wide::each<64>(wide::span<int>(0, 8).packed_below(threadIdx.x * 8 + shift, n), [&](int k, int &own_k) {
    if (threadIdx.x * 8 + shift + k >= n) return;
    own_k += 1;
  }, wide::inout(own));
}

__global__ void readsAfterWriting(const int *x, int *y, int *z, int n) {
  wide::each(wide::loop<int>((blockIdx.x * blockDim.x + threadIdx.x), n, gridDim.x * blockDim.x).distinct(), [&](int, int &y_i, const int &x_element, int &z_i) {
    y_i = 7;
    z_i = x_element + 1;
  }, wide::out(y), wide::in(x), wide::out(z));
}

__global__ void runningSum(const int *before, int *y, int length) {
  const int first = threadIdx.x * (length + 4);
  wide::each<4>(wide::span<int>(0, length), [&](int k, int &y_k) {
    y_k += before[first + k - 1];
  }, wide::inout(y + first).apart(before, length, 0LL + first - 1));
}

__global__ void tables(int *y, const int *perColumn, const int *perRow,
                       const int *optional, int cols, int n) {
  wide::each(wide::loop<int>((blockIdx.x * blockDim.x + threadIdx.x), n, gridDim.x * blockDim.x), [&](int i, const int *optional_i, int &y_i) {
    const int column = i % cols;
    y_i += perColumn[column] + perRow[i / cols] + (optional ? *optional_i : 0);
  }, wide::when(optional, wide::in(optional)), wide::inout(y).apart(perColumn, cols).apart(perRow, n / (cols ? cols : 1) + 1));
}

__global__ void twoSlices(const int *x, int *y, int *z, int cols, int ld, int n) {
  int i = THREAD;
  wide::each(wide::grid(i, n).multiple(cols).multiple(ld).distinct(), [&](int, const int &x_element, int &y_i, const int &x_i2, int &z_i) {
    y_i = x_element + 1;
    z_i = x_i2 + 2;
  }, wide::in([&](int i) { return &x[i / cols * ld + i % cols]; }), wide::out(y), wide::in([&](int i) { return &x[i / cols * ld + i % cols + cols]; }), wide::out(z));
}
void slice(const int *x, int *y, int *z, int cols, int ld, int n) {
  twoSlices<<<wide::fewer((n + 31) / 32, 32, 4), 32>>>(x, y, z, cols, ld, n);
}

enum { x_i = 3 };
#define BIAS x_i
#define lanes 5
__global__ void takenNames(int *x, int n) {
  wide::each(wide::loop<int>((blockIdx.x * blockDim.x + threadIdx.x), n, gridDim.x * blockDim.x), [&](int, int &x_element) {
    x_element += BIAS + lanes;
  }, wide::inout(x));
}
