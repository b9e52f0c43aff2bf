// RUN: %exits 1 cuda-tidy --by-place --checks=-*,cuda-vectorize-access %s | FileCheck %s

__global__ void ownLoopBound(float *y, const float *x, int n) {
  int own = n - threadIdx.x % 3 * 40;
  // CHECK: :[[@LINE+1]]:{{.*}} no fix: elements would move between threads, and this value may differ
  for (int i = threadIdx.x; i < own; i += blockDim.x)
    y[i] = x[i];
}

__global__ void ownGuard(float *y, const float *x, int n) {
  const int most = n - (threadIdx.x > 4) * 24;
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  // CHECK: :[[@LINE+1]]:{{.*}} no fix: elements would move between threads, and this value may differ
  if (i < most)
    y[i] = x[i];
}

__global__ void convertedBound(float *y, const float *x, long long n) {
  size_t i = blockIdx.x * blockDim.x + threadIdx.x;
  // CHECK: :[[@LINE+1]]:{{.*}} no fix: this test may let every index pass
  if (i > n - 1)
    return;
  y[i] = x[i];
}

__global__ void branchInLibrary(float *y, const float *a, const float *b, int n) {
  for (int i = threadIdx.x; i < n; i += blockDim.x)
    // CHECK: :[[@LINE+1]]:{{.*}} no fix: a product reaches this sum across a branch
    y[i] = a[i] * b[i] + sinf(b[i]);
}

void launch(float *y, const float *x, int n) {
  ownGuard<<<(n + 63) / 64, 64>>>(y, x, n);
  convertedBound<<<2, 64>>>(y, x, n);
}
