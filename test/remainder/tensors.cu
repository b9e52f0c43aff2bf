// What a tensor says of itself hangs together, in ways that are not seen.
// RUN: %findings %s | FileCheck %s --implicit-check-not=[cuda-
#include <cassert>
struct Tensor {
  __attribute__((assume_aligned(16))) float *data() const;
  long size(int axis) const;
  long numel() const;
  long bytesPerElement() const;
};
#define KERNEL(name)                                      \
  __global__ void name(float *y, long n) {                \
    long i = 4 * (blockIdx.x * blockDim.x + threadIdx.x); \
    if (i < n) *(float4 *)(y + i) = {};                   \
  }

KERNEL(unchecked) // CHECK: [[@LINE]]: 16-byte store runs 3 elements past the end of 'y' when y.numel() = 1025 [cuda-missing-remainder]
void anyShape(const Tensor &y) { unchecked<<<(y.numel() + 1023) / 1024, 256>>>(y.data(), y.numel()); }

KERNEL(rowsChecked)
void wholeRows(const Tensor &y) {
  long count = y.numel();
  assert(y.size(1) % 4 == 0);
  rowsChecked<<<(count + 1023) / 1024, 256>>>(y.data(), count);
}

KERNEL(gridFromType)
void byElementSize(const Tensor &y, long quads) {
  long perBlock = 256 * (16 / y.bytesPerElement());
  gridFromType<<<(4 * quads + perBlock - 1) / perBlock, 256>>>(y.data(), 4 * quads);
}
