// Arrays that a run-time index keeps in local memory.
// RUN: nvcc -arch=sm_90 -cubin -Xptxas -v -o %t.cubin %s 2>&1 | FileCheck --check-prefix=CHECK-BEFORE %s
// RUN: %check_fix %s %t --checks=-*,cuda-register-pressure
// CHECK-BEFORE-NOT: {{ }}0 bytes stack frame
// CHECK-BEFORE-COUNT-5: {{[1-9][0-9]}} bytes stack frame

// CHECK-LABEL: .entry {{.*}}histogram
__global__ void histogram(const int *x, int *totals, int n) {
  int counts[16] = {};
  for (int i = threadIdx.x; i < n; i += blockDim.x)
    ++counts[x[i] & 15];
#pragma unroll
  for (int k = 0; k < 16; ++k)
    totals[k * blockDim.x + threadIdx.x] = counts[k];
}

// CHECK-LABEL: .entry {{.*}}lookUp
__global__ void lookUp(const int *x, double *y, double scale, int n) {
  double levels[4] = {0, scale, 2 + scale, 7};
  if (threadIdx.x < n)
    y[threadIdx.x] = levels[x[threadIdx.x] & 3] - levels[x[threadIdx.x] >> 2 & 3];
}

// CHECK-LABEL: .entry {{.*}}keepPositive
__global__ void keepPositive(const double *x, double *y, int n) {
  double kept[4] = {};
  int count = 0;
  for (int i = threadIdx.x; i < n && count < 4; i += blockDim.x)
    if (x[i] > 0)
      kept[count++] = x[i];
  y[threadIdx.x] = kept[0] + kept[1] + kept[2] + kept[3];
}

// CHECK-LABEL: .entry {{.*}}byAxis
__global__ void byAxis(const double *x, double *y, int first, int second, int n) {
  const int i = threadIdx.x % n;
  const double position[3] = {x[i], x[i + n], x[i + 2 * n]};
  y[threadIdx.x] = position[first] - position[second];
}

// CHECK-LABEL: .entry {{.*}}spell
__global__ void spell(const int *x, char *y, int n) {
  char digits[] = "0123456789abcdefghijklmnopqrstuv";
  if (threadIdx.x < n)
    y[threadIdx.x] = digits[x[threadIdx.x] & 31];
}
