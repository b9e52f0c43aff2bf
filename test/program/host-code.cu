// Sizes and pointers are followed through objects, as people write them.
// RUN: %marked %s
#include <memory>
#include <numeric>
#include <vector>
#define KERNEL(name)                          \
  __global__ void name(float *x, int cols) {  \
    *(float4 *)(x + blockIdx.x * cols) = {};  \
  }
static float *buffer() {
  float *x;
  cudaMalloc(&x, 1 << 20);
  return x;
}

KERNEL(padded)
class Padded {
  float *x;
  int pitch;
public:
  explicit Padded(int cols) : x(buffer()), pitch((cols + 3) / 4 * 4) {}
  void run() { padded<<<4, 1>>>(x, pitch); }
};
void usePadded(int cols) { std::make_unique<Padded>(cols)->run(); }

KERNEL(unpadded) // FAULT
struct Layer {
  virtual void run(int cols) = 0;
};
struct Unpadded : Layer {
  void run(int cols) override { unpadded<<<4, 1>>>(buffer(), cols); }
};
void useLayer() {
  std::unique_ptr<Layer> layer(new Unpadded);
  layer->run(30);
}

KERNEL(roundShape)
KERNEL(oddShape) // FAULT
void useShapes() {
  std::vector<int> shape{6, 64};
  roundShape<<<4, 1>>>(buffer(), shape[1]);
  oddShape<<<4, 1>>>(buffer(), shape[0]);
}

KERNEL(roundOffsets)
KERNEL(oddOffsets) // FAULT
void useOffsets() {
  const int round[] = {0, 8, 24}, odd[] = {0, 8, 26};
  for (int i = 0; i < 3; ++i) {
    roundOffsets<<<4, 1>>>(buffer() + round[i], 64);
    oddOffsets<<<4, 1>>>(buffer() + odd[i], 64);
  }
}

KERNEL(byDivisor)
KERNEL(byWrongDivisor) // FAULT
void useDivisor(int cols) {
  const int width = std::gcd(4, cols);
  if (width == 4) byDivisor<<<4, 1>>>(buffer(), cols);
  if (width == 2) byWrongDivisor<<<4, 1>>>(buffer(), cols);
}
