// Three layers as they are first written, for beside_torch.py.

#include <cuda_fp16.h>

constexpr int Threads = 256;

struct Add {
  __device__ float operator()(float a, float b) const { return a + b; }
};
struct Greater {
  __device__ float operator()(float a, float b) const { return fmaxf(a, b); }
};

/// Every thread gets the result.
template <typename Combine>
__device__ float overBlock(float value, Combine combine) {
  __shared__ float ofWarp[Threads / 32];
  for (int offset = 16; offset > 0; offset /= 2)
    value = combine(value, __shfl_xor_sync(~0U, value, offset));
  __syncthreads();
  if (threadIdx.x % 32 == 0)
    ofWarp[threadIdx.x / 32] = value;
  __syncthreads();
  value = ofWarp[0];
  for (int warp = 1; warp < Threads / 32; ++warp)
    value = combine(value, ofWarp[warp]);
  return value;
}

template <typename T>
__global__ void softmax(const T *__restrict__ x, T *__restrict__ y, int cols) {
  const size_t row = (size_t)blockIdx.x * cols;
  float peak = -INFINITY, sum = 0;
  for (int i = threadIdx.x; i < cols; i += blockDim.x)
    peak = fmaxf(peak, (float)x[row + i]);
  peak = overBlock(peak, Greater());
  for (int i = threadIdx.x; i < cols; i += blockDim.x)
    sum += __expf((float)x[row + i] - peak);
  const float scale = 1 / overBlock(sum, Add());
  for (int i = threadIdx.x; i < cols; i += blockDim.x)
    y[row + i] = (T)(__expf((float)x[row + i] - peak) * scale);
}

template <typename T>
__global__ void layerNorm(const T *__restrict__ x, const T *__restrict__ weight,
                          const T *__restrict__ bias, T *__restrict__ y,
                          int cols) {
  const size_t row = (size_t)blockIdx.x * cols;
  float sum = 0, squares = 0;
  for (int i = threadIdx.x; i < cols; i += blockDim.x)
    sum += (float)x[row + i];
  const float mean = overBlock(sum, Add()) / cols;
  for (int i = threadIdx.x; i < cols; i += blockDim.x) {
    const float deviation = (float)x[row + i] - mean;
    squares += deviation * deviation;
  }
  const float scale = rsqrtf(overBlock(squares, Add()) / cols + 1e-5F);
  for (int i = threadIdx.x; i < cols; i += blockDim.x)
    y[row + i] = (T)(((float)x[row + i] - mean) * scale * (float)weight[i] +
                     (float)bias[i]);
}

template <typename T>
__global__ void biasGelu(const T *__restrict__ x, const T *__restrict__ bias,
                         T *__restrict__ y, int n, int cols) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) {
    const float sum = (float)x[i] + (float)bias[i % cols];
    y[i] = (T)(0.5F * sum * (1 + erff(sum * 0.70710678F)));
  }
}

template <typename T>
void launch(int layer, const T *x, const T *weight, const T *bias, T *y,
            int rows, int cols) {
  const int n = rows * cols;
  if (layer == 0)
    softmax<<<rows, Threads>>>(x, y, cols);
  else if (layer == 1)
    layerNorm<<<rows, Threads>>>(x, weight, bias, y, cols);
  else
    biasGelu<<<(n + Threads - 1) / Threads, Threads>>>(x, bias, y, n, cols);
}

extern "C" void launch_float32(int layer, const float *x, const float *weight,
                               const float *bias, float *y, int rows,
                               int cols) {
  launch(layer, x, weight, bias, y, rows, cols);
}
extern "C" void launch_float16(int layer, const __half *x, const __half *weight,
                               const __half *bias, __half *y, int rows,
                               int cols) {
  launch(layer, x, weight, bias, y, rows, cols);
}
