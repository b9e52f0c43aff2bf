// Kernels that come out wrong if integers are taken to be unbounded, arrays to
// be apart, or names to be free.
// REQUIRES: nvcc
// RUN: %check_fix %s %t

#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)
#define GRID_LOOP for (int i = THREAD; i < n; i += gridDim.x * blockDim.x)

// CHECK-LABEL: .entry {{.*}}sinceEpoch
// CHECK: st.global.v4
__global__ void sinceEpoch(int *log, unsigned now, unsigned epoch, int n) {
  GRID_LOOP log[now + i - epoch] += i;
}

// CHECK-LABEL: .entry {{.*}}throughInt
// CHECK: st.global.v4
__global__ void throughInt(int *middle, int shift, int n) {
  for (int i = threadIdx.x; i < n; i += blockDim.x) {
    const int at = blockIdx.x * n + shift + i;
    middle[at] += i;
  }
}

// CHECK-LABEL: .entry {{.*}}belowZero
// CHECK: st.global.v4
__global__ void belowZero(int *middle, int from, int upto) {
  for (int i = from + threadIdx.x; i < upto; i += blockDim.x)
    middle[i] += i;
}

// The threads that start below zero do nothing.
// CHECK-LABEL: .entry {{.*}}unsignedBound
// CHECK: st.global.v4
__global__ void unsignedBound(int *x, int from, size_t n) {
  for (int i = from + threadIdx.x; i < n; i += blockDim.x)
    x[i] += 1;
}

// CHECK-LABEL: .entry {{.*}}farOrigin
// CHECK: st.global.v4
__global__ void farOrigin(int *x, size_t from, size_t upto) {
  for (size_t i = from + threadIdx.x; i < upto; i += blockDim.x)
    x[i - from] += 1;
}

// CHECK-LABEL: .entry {{.*}}stopsEarly
// CHECK: st.global.v4
__global__ void stopsEarly(int *x, unsigned shift, unsigned n) {
  int *own = x + threadIdx.x * 8;
  for (int k = 0; k < 8; ++k) {
    if (threadIdx.x * 8 + shift + k >= n)
      break;
    own[k] += 1;
  }
}

// CHECK-LABEL: .entry {{.*}}skipsSome
// CHECK: st.global.v4
__global__ void skipsSome(int *x, unsigned shift, unsigned n) {
  int *own = x + threadIdx.x * 8;
  for (int k = 0; k < 8; ++k) {
    if (threadIdx.x * 8 + shift + k >= n)
      continue;
    own[k] += 1;
  }
}

// CHECK-LABEL: .entry {{.*}}readsAfterWriting
// CHECK: st.global.v4
__global__ void readsAfterWriting(const int *x, int *y, int *z, int n) {
  GRID_LOOP {
    y[i] = 7;
    z[i] = x[i] + 1;
  }
}

// CHECK-LABEL: .entry {{.*}}runningSum
// CHECK: st.global.v4
__global__ void runningSum(const int *before, int *y, int length) {
  const int first = threadIdx.x * (length + 4);
  for (int k = 0; k < length; ++k)
    y[first + k] += before[first + k - 1];
}

// CHECK-LABEL: .entry {{.*}}tables
// CHECK: st.global.v4
__global__ void tables(int *y, const int *perColumn, const int *perRow,
                       const int *optional, int cols, int n) {
  GRID_LOOP {
    const int column = i % cols;
    y[i] += perColumn[column] + perRow[i / cols] + (optional ? optional[i] : 0);
  }
}

// CHECK-LABEL: .entry {{.*}}twoSlices
// CHECK: st.global.v4
__global__ void twoSlices(const int *x, int *y, int *z, int cols, int ld, int n) {
  int i = THREAD;
  if (i < n) {
    y[i] = x[i / cols * ld + i % cols] + 1;
    z[i] = x[i / cols * ld + i % cols + cols] + 2;
  }
}
void slice(const int *x, int *y, int *z, int cols, int ld, int n) {
  twoSlices<<<(n + 31) / 32, 32>>>(x, y, z, cols, ld, n);
}

enum { x_i = 3 };
#define BIAS x_i
#define lanes 5
// CHECK-LABEL: .entry {{.*}}takenNames
// CHECK: st.global.v4
__global__ void takenNames(int *x, int n) {
  GRID_LOOP x[i] += BIAS + lanes;
}
