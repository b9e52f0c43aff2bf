__global__ void scale(float *x, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    x[i] *= 2;
}
void start(float *x, int n) { scale<<<(n + 255) / 256, 256>>>(x, n); }
int main() {
  float *x, host[5] = {1, 2, 3, 4, 5};
  cudaMalloc(&x, sizeof host);
  cudaMemcpy(x, host, sizeof host, cudaMemcpyHostToDevice);
  start(x, 5);
  return cudaDeviceSynchronize();
}
void startAny(float *x, int n) { start(x, n); }
