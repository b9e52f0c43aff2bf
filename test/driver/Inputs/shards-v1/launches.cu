__global__ void clear(float4 *rows);
__global__ void halve(float *x, int n);
int limitOf(int);

void step(int rows, int cols) {
  float *x;
  cudaMalloc(&x, sizeof(float) * rows * cols);
  if (rows > 1)
    cudaMemset(x + cols, 0, sizeof(float) * cols);
  for (int row = 0; row < rows; ++row)
    clear<<<1, 1001 / 8>>>(reinterpret_cast<float4 *>(x + row * cols));
  int n = limitOf(rows);
  dim3 grid((n + 255) / 256);
  halve<<<grid, 256>>>(x, n);
}
