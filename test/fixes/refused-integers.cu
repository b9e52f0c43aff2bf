// Indices that the helper would not count as the original does.
// RUN: %exits 1 cuda-tidy --by-place --checks=-*,cuda-vectorize-access %s 2>%t.summary \
// RUN:   | FileCheck --implicit-check-not='no fix' %s
// RUN: FileCheck --check-prefix=SUMMARY %s <%t.summary
// SUMMARY: {{findings;}}

#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)
#define GRID_LOOP for (int i = THREAD; i < n; i += gridDim.x * blockDim.x)

__global__ void clipped(float *x, int left, unsigned width) {
  int i = left + THREAD;
  // CHECK: :[[@LINE+1]]:7: note: no fix: this unsigned test also skips the threads whose offset takes them below zero
  if (i < width)
    x[i] = 0;
}

__global__ void shiftedRows(float *x, int first, int rows, int cols) {
  int i = first + THREAD;
  // CHECK: :[[@LINE+1]]:7: note: no fix: an index with an offset is divided here
  if (i / cols < rows)
    x[i] = 0;
}

__global__ void inclusive(float *x, unsigned last) {
  // CHECK: :[[@LINE+1]]:29: note: no fix: a signed index is compared with an unsigned bound by '<='
  for (int i = threadIdx.x; i <= last; i += blockDim.x)
    x[i] = 0;
}

__global__ void converted(float *x, unsigned n) {
  // CHECK: :[[@LINE+1]]:29: note: no fix: the loop does not compare the index itself
  for (int i = threadIdx.x; (long long)i < n; i += blockDim.x)
    x[i] = 0;
}

__global__ void narrowed(float *x, size_t n) {
  for (size_t i = threadIdx.x; i < n; i += blockDim.x) {
    int at = i;
    // CHECK: :[[@LINE+1]]:5: note: no fix: the index is converted to a type that cannot hold all its values
    x[at] = 0;
  }
}

__global__ void twoSums(float *x, unsigned start, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} no fix: this subscript may wrap around where the array's others do not
  GRID_LOOP x[start + i] = x[(size_t)start + i] + 1;
}

__global__ void wrappingRun(float *x, unsigned start) {
  unsigned i = start + THREAD * 4;
  // CHECK: :[[@LINE+1]]:{{.*}} no fix: this subscript may wrap around where the array's others do not
  x[i] = 1, x[i + 1] = 2, x[i + 2] = 3, x[i + 3] = 4;
}

__global__ void countsInSubscript(float *x, int n) {
  GRID_LOOP {
    int reads = 0;
    // CHECK: :[[@LINE+1]]:{{.*}} no fix: this subscript does more than compute an index
    const float value = x[i + 0 * ++reads];
    x[i] = value * reads;
  }
}

__global__ void changedByLambda(float *x, int n) {
  auto shorten = [&] { n /= 2; };
  // CHECK: :[[@LINE+1]]:{{.*}} no fix: the loop is not of the form
  for (int i = threadIdx.x; i < n; i += blockDim.x) {
    x[i] += 1;
    shorten();
  }
}

__global__ void unknownSyntax(float *x, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} no fix: the rewrite does not know this syntax; move it to a function
  GRID_LOOP x[i] += sizeof(__func__);
}

struct Scoped {
  __device__ ~Scoped() {}
};
__global__ void destructor(float *x, int n) {
  GRID_LOOP {
    // CHECK: :[[@LINE+1]]:5: note: no fix: the body has a variable with a destructor
    Scoped guard;
    x[i] += 1;
  }
}

__global__ void localType(float *x, int n) {
  GRID_LOOP {
    // CHECK: :[[@LINE+1]]:5: note: no fix: the body declares something other than a variable or an alias
    enum { Step = 2 };
    x[i] += Step;
  }
}
