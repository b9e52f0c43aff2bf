__global__ void clear(float4 *rows) { rows[threadIdx.x] = float4{}; }

__global__ void halve(float *x, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    x[i] *= 0.5f;
}
