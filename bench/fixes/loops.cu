// The rolled loops that the benchmark fixes: one for each kind of finding.

#include "common.cuh"

namespace VERSION {

constexpr int Taps = 8;

/// The array has room for more sums than a caller may ask for.
__global__ void moments(const float *x, float *y, int orders, int samples) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float sums[Taps] = {};
  for (int sample = 0; sample < samples; ++sample) {
    float value = x[sample * gridDim.x * blockDim.x + i], power = 1;
    for (int k = 0; k < orders; ++k)
      sums[k] += power *= value;
  }
  for (int k = 0; k < orders; ++k)
    y[k * gridDim.x * blockDim.x + i] = sums[k];
}

/// A large body that works on little else than its arrays.
__global__ void mix(const float *x, float *y, int rounds) {
  constexpr int Size = 32;
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float state[Size];
  for (int k = 0; k < Size; ++k)
    state[k] = x[k * gridDim.x * blockDim.x + i];
  for (int round = 0; round < rounds; ++round)
    for (int row = 0; row < Size; ++row) {
      float pivot = state[row];
#pragma unroll
      for (int col = 0; col < Size; ++col)
        state[col] =
            fminf(fmaxf(fmaf(pivot, 0.1f * col - 1, state[col]), -9.f), 9.f);
    }
  for (int k = 0; k < Size; ++k)
    y[k * gridDim.x * blockDim.x + i] = state[k];
}

/// A large body that spends its time in the maths library.
__global__ void smooth(const float *x, float *y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float weight[Taps];
  for (int k = 0; k < Taps; ++k)
    weight[k] = 1 / (1 + fabsf(x[i] - k));
  float sum = 0;
  for (int row = 0; row < Taps; ++row) {
#pragma unroll
    for (int col = 0; col < Taps; ++col) {
      float t = weight[row] * weight[col] * x[row * Taps + col];
      sum += tanhf(t) + expf(-t) * log1pf(t * t);
    }
  }
  y[i] = sum;
}

__global__ void columnSums(const float *x, float *y, int rows, int cols) {
  int col = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int row = threadIdx.y; row < rows; row += blockDim.y)
    sum += x[(size_t)row * cols + col];
  y[threadIdx.y * cols + col] = sum;
}

void launchLoop(Loop loop, const float *x, float *y, int n, int count) {
  switch (loop) {
  case Loop::RunTimeCount:
    moments<<<n / 64 / Threads, Threads>>>(x, y, count, 64);
    break;
  case Loop::LargeOnArray:
    mix<<<n / 256 / Threads, Threads>>>(x, y, count);
    break;
  case Loop::LargeOnMaths:
    smooth<<<n / 64 / Threads, Threads>>>(x, y);
    break;
  case Loop::UnsignedStep:
    columnSums<<<RowLength / 32, dim3(32, 8)>>>(x, y, n / RowLength, RowLength);
    break;
  }
}

} // namespace VERSION
