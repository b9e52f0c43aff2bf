// Forms that libraries use.
// RUN: %check_fix %s %t

#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)
#define GRID_LOOP for (int i = THREAD; i < n; i += gridDim.x * blockDim.x)

// CHECK-LABEL: .entry {{.*}}folded
// CHECK: st.global.v4
__global__ void folded(float *x, int n) {
  int i = (blockIdx.y * gridDim.x + blockIdx.x) * blockDim.x + threadIdx.x;
  if (i < n)
    x[i] += 1;
}

// CHECK-LABEL: .entry {{.*}}partlyCovered
// CHECK: st.global.v4
__global__ void partlyCovered(float *x, int n) {
  int i = THREAD;
  if (i < n)
    x[i] += 1;
}

// CHECK-LABEL: .entry {{.*}}increments
// CHECK: st.global.v4
__global__ void increments(const float *x, int incx, float *y, int incy, int n) {
  GRID_LOOP y[i * incy] -= x[i * incx];
}

// CHECK-LABEL: .entry {{.*}}peeled
// CHECK: st.global.v4
__global__ void peeled(float *x, const float *bias, int plane, int n) {
  int i = THREAD;
  if (i >= n)
    return;
  int within = i % plane;
  i /= plane;
  int channel = i % 3;
  i /= 3;
  x[(i * 3 + channel) * plane + within] += bias[channel];
}

// CHECK-LABEL: .entry {{.*}}perChannel
// CHECK: st.global.v4
__global__ void perChannel(float *x, const float *scale, int plane, int n) {
  GRID_LOOP x[i] *= scale[i / plane % 3];
}

// CHECK-LABEL: .entry {{.*}}someElements
// CHECK: st.global.v4
__global__ void someElements(const float *x, float *y, int n) {
  GRID_LOOP if (x[i] > 0) y[i] = x[i];
}

// CHECK-LABEL: .entry {{.*}}optional
// CHECK: st.global.v4
__global__ void optional(const float *x, const float *extra, float *y, int n) {
  GRID_LOOP {
    float sum = x[i];
    if (extra)
      sum += extra[i];
    y[i] = sum;
  }
}

// CHECK-LABEL: .entry {{.*}}eachBranch
// CHECK: st.global.v4
__global__ void eachBranch(const float *x, float *y, int n) {
  float value;
  GRID_LOOP {
    if (x[i] > 0)
      value = x[i];
    else
      value = -1;
    y[i] = value;
  }
}

// CHECK-LABEL: .entry {{.*}}chained
// CHECK: st.global.v4
// CHECK: st.global.v4
__global__ void chained(float *step, float *history, float momentum, float rate, int n) {
  GRID_LOOP step[i] = history[i] = momentum * history[i] + rate * step[i];
}

// CHECK-LABEL: .entry {{.*}}tiles
// CHECK: st.global.v4
__global__ void tiles(float *x, int n) {
  for (int tile = 0; tile < n; tile += blockDim.x) {
    int i = tile + threadIdx.x;
    if (i < n)
      x[blockIdx.x * n + i] += 1;
  }
}

// CHECK-LABEL: .entry {{.*}}byHand
// CHECK: st.global.v4
__global__ void byHand(const float *x, float *y, int n) {
  int i = threadIdx.x;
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

void launch(float *x, const float *bias, int plane, int n) {
  folded<<<dim3(n / 64 + 1, 2), 32>>>(x, n);
  partlyCovered<<<n / 64 + 1, 32>>>(x, n);
  peeled<<<(n + 31) / 32, 32>>>(x, bias, plane, n);
}
