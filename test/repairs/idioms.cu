// RUN: %repairs --unsafe-fixes
// How a check refuses: as the function does, or else the file, in every build.
// CHECK-COUNT-10: {{[a-z]+: [0-9]+ same, [0-9]+ refused}}
#include <cstdio>
#include <cstdlib>
#include <stdexcept>

#define REQUIRE(holds, why) do { if (!(holds)) { puts(why); exit(1); } } while (0)
#define ENSURE(holds) if (!(holds)) abort()
#define ONLY_WARN(holds) do { if (!(holds)) puts(#holds); } while (0)
#ifdef NDEBUG
#define DEBUG_CHECK(holds)
#else
#define DEBUG_CHECK(holds) do { if (!(holds)) abort(); } while (0)
#endif
#define TIMED(...) do { __VA_ARGS__ } while (0)

__global__ void setPair(int *y) { *(int2 *)y = make_int2(1, 1); }

void withMessage(int *y) {
  REQUIRE(y != nullptr, "no buffer");
  setPair<<<1, 1>>>(y);
}
void withMacro(int *y) {
  ENSURE(y != nullptr);
  setPair<<<1, 1>>>(y);
}
void withWeakMacros(int *y) {
  ONLY_WARN(y != nullptr);
  DEBUG_CHECK(y != nullptr);
  setPair<<<1, 1>>>(y);
}
void withThrow(int *y) {
  if (!y)
    throw std::runtime_error("no buffer");
  setPair<<<1, 1>>>(y);
}
cudaError_t withError(int *y) {
  setPair<<<1, 1>>>(y);
  return cudaGetLastError();
}
enum class Status { Done, InvalidArgument };
Status withStatus(int *y) {
  if (!y)
    return Status::InvalidArgument;
  setPair<<<1, 1>>>(y);
  return Status::Done;
}
int withNumber(int *y) {
  if (!y)
    return -2;
  setPair<<<1, 1>>>(y);
  return 0;
}
// An error that the caller drops would be silent.
cudaError_t withDroppedError(int *y) {
  setPair<<<1, 1>>>(y);
  return cudaGetLastError();
}
void dropsError(int *y) { withDroppedError(y); }
cudaError_t inLambda(int *y) {
  auto start = [&] {
    setPair<<<1, 1>>>(y);
  };
  start();
  return cudaGetLastError();
}
void inMacroArgument(int *y) {
  TIMED({
    setPair<<<1, 1>>>(y);
  });
}

// What runs past the end may run into padding, so this check has to be asked for.
// CHECK: overrun: {{[0-9]+ same, [0-9]+ refused}}
__global__ void total(int *sum, const int *x, int n) {
  int i = 2 * (blockIdx.x * blockDim.x + threadIdx.x);
  if (i < n) {
    int2 v = *(const int2 *)(x + i);
    atomicAdd(sum, v.x + v.y);
  }
}
void runTotal(int *sum, const int *x, int n) {
  total<<<n / 64 + 1, 32>>>(sum, x, n);
}
