// Forms that libraries use.

#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)
#define GRID_LOOP for (int i = THREAD; i < n; i += gridDim.x * blockDim.x)

__global__ void folded(float *x, int n, size_t threads) {
  int i = (blockIdx.y * gridDim.x + blockIdx.x) * blockDim.x + threadIdx.x;
  wide::each(wide::folded(i, n).within(threads), [&](int, float &x_i) {
    x_i += 1;
  }, wide::inout(x));
}

__global__ void partlyCovered(float *x, int n, size_t threads) {
  int i = THREAD;
  wide::each(wide::grid(i, n).within(threads), [&](int, float &x_i) {
    x_i += 1;
  }, wide::inout(x));
}

__global__ void increments(const float *x, int incx, float *y, int incy, int n) {
  wide::each(wide::loop<int>((blockIdx.x * blockDim.x + threadIdx.x), n, gridDim.x * blockDim.x).packed_if(incx == 1 && incy == 1), [&](int, const float &x_i, float &y_i) {
    y_i -= x_i;
  }, wide::in(x, wide::step(incx)), wide::inout(y, wide::step(incy)));
}

__global__ void peeled(float *x, const float *bias, int plane, int n) {
  int i = THREAD;
  wide::each(wide::grid(i, n).by(plane), [&](int i, float &x_i) {
    i /= plane;
    int channel = i % 3;
    i /= 3;
    x_i += bias[channel];
  }, wide::inout(x));
}

__global__ void perChannel(float *x, const float *scale, int plane, int n) {
  wide::each(wide::loop<int>((blockIdx.x * blockDim.x + threadIdx.x), n, gridDim.x * blockDim.x).by(plane), [&](int i, float &x_i) {
    x_i *= scale[i / plane % 3];
  }, wide::inout(x).apart(scale, 3));
}

__global__ void someElements(const float *x, float *y, int n) {
  wide::each(wide::loop<int>((blockIdx.x * blockDim.x + threadIdx.x), n, gridDim.x * blockDim.x), [&](int, const float &x_i, wide::Slot<float> y_i) {
    if (x_i > 0) y_i = x_i;
  }, wide::in(x), wide::some(wide::out(y)));
}

__global__ void optional(const float *x, const float *extra, float *y, int n) {
  wide::each(wide::loop<int>((blockIdx.x * blockDim.x + threadIdx.x), n, gridDim.x * blockDim.x), [&](int, const float &x_i, const float *extra_i, float &y_i) {
    float sum = x_i;
    if (extra)
      sum += *extra_i;
    y_i = sum;
  }, wide::in(x), wide::when(extra, wide::in(extra)), wide::out(y));
}

__global__ void eachBranch(const float *x, float *y, int n) {
  float value;
  wide::each(wide::loop<int>((blockIdx.x * blockDim.x + threadIdx.x), n, gridDim.x * blockDim.x), [&](int, const float &x_i, float &y_i) {
    if (x_i > 0)
      value = x_i;
    else
      value = -1;
    y_i = value;
  }, wide::in(x), wide::out(y));
}

__global__ void chained(float *step, float *history, float momentum, float rate, int n) {
  wide::each(wide::loop<int>((blockIdx.x * blockDim.x + threadIdx.x), n, gridDim.x * blockDim.x).distinct(), [&](int, float &history_i, float &step_i) {
    step_i = history_i = momentum * history_i + rate * step_i;
  }, wide::inout(history), wide::inout(step));
}

__global__ void tiles(float *x, int n) {
  wide::each(wide::loop<int>(threadIdx.x, n, blockDim.x), [&](int, float &x_element) {
    x_element += 1;
  }, wide::inout(x, blockIdx.x * n));
}

__global__ void byHand(const float *x, float *y, int n) {
  int i = threadIdx.x;
  if (!wide::each_if_packed(wide::loop<int>(i, n, blockDim.x), [&](int, const float &x_i, float &y_i) {
    y_i = x_i + 1;
  }, wide::in(x), wide::out(y))) {
    for (; i + 3 * blockDim.x < n; i += 4 * blockDim.x) {
      float held[4];
      for (int k = 0; k < 4; ++k)
        held[k] = x[i + k * blockDim.x];
      for (int k = 0; k < 4; ++k)
        y[i + k * blockDim.x] = held[k] + 1;
    }
    for (; i < n; i += blockDim.x)
      y[i] = x[i] + 1;
  }
}

void launch(float *x, const float *bias, int plane, int n) {
  folded<<<wide::fewer<wide::longest>(dim3(n / 64 + 1, 2), 32, 4), 32>>>(x, n, (size_t)dim3(n / 64 + 1, 2).x * dim3(n / 64 + 1, 2).y * 32);
  partlyCovered<<<wide::fewer(n / 64 + 1, 32, 4), 32>>>(x, n, (size_t)(n / 64 + 1) * 32);
  peeled<<<wide::fewer((n + 31) / 32, 32, 4), 32>>>(x, bias, plane, n);
}
