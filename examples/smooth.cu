// The outer loop is too large for nvcc to unroll by itself, so the array that
// it indexes lives in local memory instead of registers. Unrolling takes more
// registers, though, and `validate` shows whether it pays.

constexpr int kTaps = 8;

__global__ void smooth(const float *table, const float *x, float *y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  float weight[kTaps];
#pragma unroll
  for (int k = 0; k < kTaps; ++k)
    weight[k] = 1.0f / (1.0f + fabsf(x[i] - k));
  float sum = 0.0f;
  for (int row = 0; row < kTaps; ++row) {
#pragma unroll
    for (int col = 0; col < kTaps; ++col) {
      float t = weight[row] * weight[col] * table[row * kTaps + col];
      sum += tanhf(t) + expf(-t) * log1pf(t * t);
    }
  }
  y[i] = sum;
}

void launch_smooth(const float *table, const float *x, float *y, int n) {
  smooth<<<(n + 127) / 128, 128>>>(table, x, y, n);
}
