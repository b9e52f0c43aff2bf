// A loop that cannot be given its pragma and its bound gets a reason instead.
// RUN: %exits 1 cuda-tidy --checks=-*,cuda-unroll-candidate %s 2>%t.summary \
// RUN:   | FileCheck --implicit-check-not='no fix' %s
// RUN: FileCheck --check-prefix=SUMMARY %s <%t.summary
// SUMMARY: findings;

__global__ void stepsInBody(const float *edges, int *totals, int bins, int steps) {
  int below[8] = {};
  for (int step = 0; step < steps; ++step)
    // CHECK: :[[@LINE+1]]:5: note: no fix: the loop does not simply count up from 0
    for (int k = 0; k < bins; k = k + 1)
      below[k] += step < edges[k];
  totals[threadIdx.x] = below[0] + below[7];
}

__global__ void noExtent(const float *edges, int *totals, int bins, int steps) {
  int below[] = {0, 0, 0, 0, 0, 0, 0, 0};
  for (int step = 0; step < steps; ++step)
    // CHECK: :[[@LINE+1]]:5: note: no fix: the extent of 'below' cannot be named here
    for (int k = 0; k < bins; ++k)
      below[k] += step < edges[k];
  totals[threadIdx.x] = below[0] + below[7];
}

#define EACH_ROW for (int row = threadIdx.y; row < rows; row += blockDim.y)
__global__ void stalledInMacro(const float *x, float *total, int rows, int ld) {
  float sum = 0;
  // CHECK: :[[@LINE+1]]:3: note: no fix: the loop is part of a macro
  EACH_ROW sum += x[row * ld + threadIdx.x];
  atomicAdd(total, sum);
}

constexpr int Bins = 8;
__global__ void hiddenExtent(const float *edges, int *totals, int bins, int steps) {
  int below[Bins] = {};
  for (int Bins = 0; Bins < steps; ++Bins)
    // CHECK: :[[@LINE+1]]:5: note: no fix: the extent of 'below' cannot be named here
    for (int k = 0; k < bins; ++k)
      below[k] += Bins < edges[k];
  totals[threadIdx.x] = below[0] + below[7];
}

// RUN: %exits 1 cuda-tidy --checks=-*,cuda-unroll-candidate --unsafe-fixes %s 2>&1 \
// RUN:   | FileCheck --check-prefix=UNSAFE %s
// UNSAFE: findings (2 with a fix);
__global__ void fades(const float *x, float *levels, float keep, int rows, int ld) {
  float level = 0;
  for (int row = threadIdx.y; row < rows; row += blockDim.y)
    // CHECK: :[[@LINE+1]]:{{.*}} no fix: a product reaches this sum across a branch, a store or an iteration, {{.*}}; --unsafe-fixes allows that
    level = keep * (level + x[row * ld + threadIdx.x]);
  levels[threadIdx.x] = level;
}

__global__ void throughArray(const float *x, float *y, float gain, int taps) {
  float scaled[8] = {};
  for (int k = 0; k < taps; ++k)
    scaled[k] = gain * x[k];
  // CHECK: :[[@LINE+1]]:{{.*}} no fix: a product reaches this sum across
  y[threadIdx.x] += scaled[0];
}
