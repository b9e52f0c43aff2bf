// Without --ptxas, an array is reported only where ptxas does give it a stack frame.
// RUN: %exits 1 cuda-tidy --checks=-*,cuda-register-pressure %s | FileCheck --implicit-check-not=warning: %s
// RUN: nvcc -arch=sm_90 -cubin -Xptxas -v -o %t.cubin %s 2>&1 | grep -A1 'properties for quiet' >%t
// RUN: test $(grep -c ' 0 bytes stack frame' %t) = 5

#define KERNEL extern "C" __global__ void
#define FILL(array, count) _Pragma("unroll") for (int k = 0; k < count; ++k) array[k] = x[threadIdx.x + k * n]

KERNEL tooMany(const int *x, int *y, int n) {
  int counts[32] = {};
  for (int i = threadIdx.x; i < n; i += blockDim.x)
    // CHECK: :[[@LINE+2]]:7: warning: this index is known only at run time, so 'counts' (128 bytes per thread) is in local memory
    // CHECK: no fix: comparing the index with so many constants would cost more
    ++counts[x[i] & 31];
  y[threadIdx.x] = counts[0] + counts[31];
}

KERNEL alsoRolled(const int *x, double *y, int n) {
  double sums[8] = {};
  // CHECK: :[[@LINE+2]]:3: warning: this index
  // CHECK: no fix: a rolled loop or a pointer to it keeps it in memory too
  sums[x[threadIdx.x] & 7] = 1;
  for (int k = 0; k < n; ++k)
    y[k] = sums[k];
}

KERNEL scaled(const int *x, double *y, int n) {
  double sums[4] = {1, 2, 3, y[0]};
  // CHECK: :[[@LINE+2]]:3: warning: this index
  // CHECK: no fix: only a read, and '=', '+=' and '++' as statements, are rewritten
  sums[x[threadIdx.x] & 3] *= 2;
  y[threadIdx.x] = sums[0] + sums[3];
}

KERNEL fused(const int *x, double *y, int n) {
  double sums[4] = {};
  for (int i = threadIdx.x; i < n; i += blockDim.x)
    // CHECK: :[[@LINE+2]]:5: warning: this index
    // CHECK: no fix: nvcc might fuse a product with this sum in another way; --unsafe-fixes allows that
    sums[x[i] & 3] += y[i] * y[i];
  y[threadIdx.x] = sums[0] + sums[3];
}

// ptxas compares the index of a few words with each constant.
KERNEL quietFewWords(const int *x, int *y, int n) {
  int words[8];
  FILL(words, 8);
  y[threadIdx.x] = words[y[0] & 7];
}

KERNEL quietUnrolled(const int *x, double *y, int n) {
  double parts[8];
  FILL(parts, 8);
  int next = 0;
#pragma unroll
  for (int row = 0; row < 2; ++row)
#pragma unroll
    for (int column = 0; column < 4; ++column)
      y[threadIdx.x + n * column] += parts[next++];
}

KERNEL quietTable(const int *x, double *y, int n) {
  const int order[4] = {2, 0, 3, 1};
  double parts[4];
  FILL(parts, 4);
#pragma unroll
  for (int k = 0; k < 4; ++k)
    y[threadIdx.x + n * k] = parts[order[k]];
}

KERNEL quietSides(const int *x, double *y, int n) {
  double sides[2] = {};
  int side = 0;
  for (int i = 0; i < n; ++i) {
    sides[side] += x[i];
    side ^= 1;
    sides[side] -= x[i];
    side ^= 1;
  }
  y[threadIdx.x] = sides[0] * sides[1];
}

struct Table { float entries[64]; };
KERNEL quietParameter(Table table, const int *x, float *y, int n) {
  for (int i = threadIdx.x; i < n; i += blockDim.x)
    y[i] = table.entries[x[i]];
}

// Other threads would race with a fix that writes every element.
struct Bins {
  double parts[4];
  // CHECK: :[[@LINE+2]]:{{[0-9]+}}: warning: this index
  // CHECK: no fix: this code may serve arrays that threads share
  __device__ void set(int bin, double value) { parts[bin] = value; }
};
KERNEL ownBins(const int *x, double *y) {
  Bins own{};
  own.set(x[threadIdx.x], y[0]);
  y[threadIdx.x] = own.parts[0] - own.parts[3];
}
KERNEL sharedBins(Bins *all) { all->set(threadIdx.x, 1); }

KERNEL inserted(const float *x, float *y, int n) {
  float best[8] = {};
  for (int i = threadIdx.x; i < n; i += 256) {
    int place = 7;
    for (; place > 0 && best[place - 1] < x[i]; --place)
      best[place] = best[place - 1];
    // CHECK: :[[@LINE+1]]:5: warning: this index is known only at run time, so 'best'
    best[place] = x[i];
  }
  y[threadIdx.x] = best[0] + best[7];
}
