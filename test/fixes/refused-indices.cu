// An index that the rewrite cannot read gets a reason instead of a fix.
// RUN: %exits 1 cuda-tidy --by-place --checks=-*,cuda-vectorize-access %s 2>%t.summary \
// RUN:   | FileCheck --implicit-check-not='no fix' %s
// RUN: FileCheck --check-prefix=SUMMARY %s <%t.summary
// SUMMARY: findings;

#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)
#define THREADS (gridDim.x * blockDim.x)

// CHECK: :[[@LINE+1]]:17: note: no fix: no variable holds the thread's index
__global__ void unnamed(float *x, int n) {
  if (THREAD < n) x[THREAD] = 0;
}

__global__ void shifted(float *x, int base) {
  int i = THREAD;
  // CHECK: :[[@LINE+1]]:3: note: no fix: the index changes here
  i += base;
  x[i] = 0;
}

__global__ void unused(float *x) {
  // CHECK: :[[@LINE+1]]:7: note: no fix: the accesses do not use this index
  int i = THREAD;
  x[THREAD] = 0;
}

__global__ void twoTests(float *x, float *y, int n) {
  int i = THREAD;
  // CHECK: :[[@LINE+1]]:3: note: no fix: the work is not all under one test 'index < length'
  if (i < n) x[i] = 0;
  if (i < n) y[i] = 0;
}

__global__ void movingOrigin(float *x, int base) {
  // CHECK: :[[@LINE+1]]:11: note: no fix: this part of the index may change
  int i = base + THREAD;
  base = 0;
  x[i] = base;
}

__global__ void countsRounds(float *x, int rounds) {
  // CHECK: :[[@LINE+1]]:3: note: no fix: the loop is not of the form 'for (i = first; i < end; i += step)'
  for (int k = 0; k < rounds; ++k)
    x[k * THREADS + THREAD] = 0;
}

__global__ void looksAhead(float *x, int n) {
  for (int i = THREAD; i < n; i += THREADS) {
    // CHECK: :[[@LINE+1]]:5: note: no fix: the index changes here
    i += 4;
    x[i] = 0;
    i -= 4;
  }
}

__global__ void keepsIndex(float *x, int *end, int n) {
  int i = THREAD;
  // CHECK: :[[@LINE+1]]:3: note: no fix: the index is also used outside the loop
  for (; i < n; i += THREADS)
    x[i] = 0;
  atomicMax(end, i);
}

__global__ void loadedStart(float *x, const int *start, int n) {
  // CHECK: :[[@LINE+1]]:3: note: no fix: the first index is not a plain offset plus the thread's number
  for (int i = *start + THREAD; i < n; i += THREADS)
    x[i] = 0;
}

__global__ void subtractedStart(float *x, int back, int n) {
  // CHECK: :[[@LINE+1]]:16: note: no fix: the first index is not a plain offset plus the thread's number
  for (int i = THREAD - back; i < n; i += THREADS)
    x[i] = 0;
}

#define CLEAR_ALL(x) for (int i = THREAD; i < n; i += THREADS) x[i] = 0
#define CLEAR_AND_RETURN(x) CLEAR_ALL(x); return
__global__ void inMacro(float *x, int n) {
  // CHECK: :[[@LINE+1]]:3: note: no fix: the code to change is part of a macro
  CLEAR_AND_RETURN(x);
}

__device__ int tick;
// CHECK: :[[@LINE+1]]:17: note: no fix: code that this build leaves out changes what the accesses are
__global__ void strideOfAnotherBuild(float *x, int n) {
  int before = tick;
  if (sizeof(int) == 8)
    ++tick;
  int stride = 1 + tick - before;
  for (int i = THREAD; i < n; i += THREADS)
    x[i * stride] = 0;
}
