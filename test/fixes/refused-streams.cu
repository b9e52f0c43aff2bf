// An array that cannot be held in a pack gets a reason instead of a fix.
// RUN: %exits 1 cuda-tidy --by-place --checks=-*,cuda-vectorize-access %s 2>%t.summary \
// RUN:   | FileCheck --implicit-check-not='no fix' %s
// RUN: FileCheck --check-prefix=SUMMARY %s <%t.summary
// SUMMARY: findings;

#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)
#define GRID_LOOP for (int i = THREAD; i < n; i += gridDim.x * blockDim.x)

__global__ void maskedRead(const int *x, int *total, int mask, int n) {
  int sum = 0;
  // CHECK: :[[@LINE+1]]:{{.*}} no fix: some elements are not accessed
  GRID_LOOP if (i & mask) sum += x[i];
  atomicAdd(total, sum);
}

__global__ void beforeIndex(float *x) {
  // CHECK: :[[@LINE+1]]:3: note: no fix: this access is outside the test of the index
  x[THREAD] = 1;
  int i = THREAD;
  x[i] += 1;
}

__device__ float at(const float *x, int i) { return x[i]; }
__global__ void readInCall(const float *x, float *y, int n) {
  // CHECK: :[[@LINE+1]]:20: note: no fix: the array is accessed inside this call
  GRID_LOOP y[i] = at(x, i);
}

__global__ void pairs(float *y, const float *x) {
  int i = THREAD * 2;
  // CHECK: :[[@LINE+1]]:{{.*}} no fix: the array is already accessed through a cast; cast to a 16-byte type instead
  ((float2 *)y)[i] = make_float2(1, 2);
  ((float2 *)y)[i + 1] = make_float2(3, 4);
}

struct Metres { float value; };
__global__ void member(Metres *x, int n) {
  // CHECK: :[[@LINE+1]]:13: note: no fix: the element is reached through a member, a call or a reference; subscript a plain pointer instead
  GRID_LOOP x[i].value = 0;
}

__global__ void twoHints(const float *x, float *y, int n) {
  // CHECK: :[[@LINE+1]]:35: note: no fix: the array is accessed with different cache hints
  GRID_LOOP y[i] = __ldg(&x[i]) * x[i];
}

__global__ void coherent(const float *x, float *y, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} no fix: this access may be meant to reach other threads, which a pack would not
  GRID_LOOP y[i] = __ldcg(&x[i]);
}

struct View {
  float *data;
  __device__ float &operator[](int i) const { return data[i]; }
};
__global__ void overloaded(View h, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} no fix: the element is reached through an overloaded operator; subscript a plain pointer instead
  GRID_LOOP h[i] = 0;
}

using Floats = float *;
__global__ void aliasedPointer(Floats x, int n) {
  // CHECK: :[[@LINE+1]]:13: note: no fix: the type of this element is not spelled out
  GRID_LOOP x[i] = 0;
}

__device__ int same(int i) { return i; }
__global__ void indexFromCall(float *x, int row, int n) {
  // CHECK: :[[@LINE+1]]:13: note: no fix: this address is not written as a pointer plus the index
  GRID_LOOP x[row * n + same(i)] = 0;
}

__global__ void twoTypes(void *x, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} no fix: the array is accessed as two types
  GRID_LOOP ((float *)x)[i] = ((int *)x)[i];
}

__global__ void dividedByFirst(float *x, int n) {
  // CHECK: :[[@LINE+1]]:21: note: no fix: 'x' would be held in a pack, and may also be reached here
  GRID_LOOP x[i] /= x[0];
}

__global__ void scatters(float *x, int *last, int count) {
  int first = THREAD * 8;
  for (int k = 0; k < 8; ++k) {
    x[first + k] = 0;
    // CHECK: :[[@LINE+1]]:5: note: no fix: this store would change places with the other accesses
    *last = k;
  }
}

__global__ void twoPitches(float *x, int cols, int ld, int n) {
  GRID_LOOP {
    // CHECK: :[[@LINE+1]]:5: note: no fix: nothing shows that this access stays clear of the thread's other elements
    x[i / cols * ld + i % cols] = 0;
    x[i] += 1;
  }
}

__global__ void leavesRun(float *x, const int *stop) {
  int i = THREAD * 4;
  x[i] = 0;
  x[i + 1] = 0;
  // CHECK: :[[@LINE+1]]:14: note: no fix: the code may leave here, in the middle of the accesses
  if (*stop) return;
  x[i + 2] = 0;
  x[i + 3] = 0;
}

__global__ void skipsLane(float *x, const int *keep) {
  int i = THREAD * 4;
  x[i] = 0;
  x[i + 1] = 0;
  x[i + 2] = 0;
  // CHECK: :[[@LINE+1]]:15: note: no fix: this element is not always accessed
  if (!*keep) x[i + 3] = 0;
}

__device__ float table[1024];
// CHECK: :[[@LINE+1]]:{{.*}} no fix: the accesses are not in one block
__device__ float sumOfFour(float v = table[4 * threadIdx.x] + table[4 * threadIdx.x + 1] + table[4 * threadIdx.x + 2] + table[4 * threadIdx.x + 3]) { return v; }
__global__ void inDefaultArgument(float *y) { *y = sumOfFour(); }
