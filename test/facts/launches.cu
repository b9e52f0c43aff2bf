// RUN: cuda-tidy --dump-facts %s | FileCheck %s --match-full-lines
#include <stdexcept>
__global__ void fill(float *y, int n) { y[n] = 0; }

template <typename Kernel, typename... Arguments>
void launch(Kernel kernel, int items, Arguments... arguments) {
  kernel<<<(items + 127) / 128, 128>>>(arguments...);
}

void wrapped(int n) {
  if (n % 8 != 0)
    throw std::invalid_argument("n");
  float *y;
  cudaMalloc(&y, (n + 2) * sizeof(float));
  launch(fill, n, y + 2, n);
}

void byApi(float *y, int rows) {
  int count = 2 * rows;
  void *arguments[] = {&y, &count};
  cudaLaunchKernel((void *)fill, dim3(4, rows), dim3(32, 8), arguments);
}

// CHECK: kernel fill
// CHECK-NEXT: line 3: store 4 align 4 at y + 4 * n
// CHECK-NEXT: launch at line 21: grid (4, rows, 1) block (32, 8, 1)
// CHECK-NEXT: y = y (base aligned to 4)
// CHECK-NEXT: n = 2 * rows
// CHECK-NEXT: launch at line 15: grid ((n + 127) / 128, 1, 1) block (128, 1, 1) if n % 8 == 0
// CHECK-NEXT: y = y + 8 (base aligned to 256, 4 * n + 8 bytes)
// CHECK-NEXT: n = n
