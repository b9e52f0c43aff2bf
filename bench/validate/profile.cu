// Launches the examples at the largest size that `validate` times, for Nsight
// Compute. Build it with -I and one of the folders under a bundle's sources/.

#include "elementwise.cu"
#include "rows.cu"
#include "smooth.cu"

__global__ void fill(float *x, half *h) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  x[i] = 0.02f + (i * 2654435761u >> 8) * 0x1p-22f;
  h[i] = __float2half(x[i]);
}

int main() {
  const int n = 1 << 26;
  float *a, *b, *c;
  half *h;
  for (float **array : {&a, &b, &c})
    cudaMalloc(array, n * sizeof(float));
  cudaMalloc(&h, n * sizeof(half));
  fill<<<n / 256, 256>>>(a, h);
  fill<<<n / 256, 256>>>(b, h);
  for (int round = 0; round < 3; ++round) {
    launch_add(a, b, c, n);
    launch_scale(h, 0.5f, n);
    launch_relu_rows(a, c, n / 4096, 4096);
    launch_smooth(a, b, c, n);
  }
  return cudaDeviceSynchronize() != cudaSuccess;
}
