__global__ void scale(const float *in, float *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    out[i] = 2.f * in[i];
}

__global__ void heads(const float *x, float *y, int cols) {
  int row = threadIdx.x;
  y[row] = reinterpret_cast<const float4 *>(x + row * cols)->w;
}

__global__ void copy(const float *in, float *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n / 4)
    reinterpret_cast<float4 *>(out)[i] = reinterpret_cast<const float4 *>(in)[i];
}

__global__ void staged(float *out) {
  __shared__ float tile[128];
  tile[threadIdx.x] = threadIdx.x;
  __syncthreads();
  *out = reinterpret_cast<float4 *>(tile)[1].y;
}

__global__ void smooth(const float *x, float *y) {
  float weight[8];
#pragma unroll
  for (int k = 0; k < 8; ++k)
    weight[k] = *x - k;
  float sum = 0;
  for (int row = 0; row < 8; ++row) {
#pragma unroll
    for (int col = 0; col < 8; ++col) {
      float t = weight[row] * weight[col];
      sum += tanhf(t) + expf(-t) * log1pf(t * t);
    }
  }
  *y = sum;
}

void run(int rows, int cols, int n) {
  float *x, *y;
  cudaMalloc(&x, sizeof(float) * rows * cols);
  cudaMalloc(&y, sizeof(float) * rows);
  heads<<<1, rows>>>(x, y, cols);
  staged<<<1, 128>>>(y);
  smooth<<<1, 1>>>(x, y);

  float *in, *out;
  cudaMalloc(&in, sizeof(float) * n);
  cudaMalloc(&out, sizeof(float) * n);
  scale<<<(n + 255) / 256, 256>>>(in, out, n);
  copy<<<(n + 1023) / 1024, 256>>>(in, out, n);
}
