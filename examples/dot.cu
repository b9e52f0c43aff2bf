// The step is unsigned, so nvcc cannot count the iterations and does not unroll
// the loop. Each load then waits for the one before.

__global__ void dot(const float *a, const float *b, float *parts, int n) {
  int first = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0.0f;
  for (int i = first; i < n; i += gridDim.x * blockDim.x)
    sum += a[i] * b[i];
  parts[first] = sum;
}

void launch_dot(const float *a, const float *b, float *parts, int n) {
  dot<<<256, 256>>>(a, b, parts, n);
}
