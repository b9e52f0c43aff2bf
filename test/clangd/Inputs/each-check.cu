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

__global__ void smooth(const float *in, float *out, int stride) {
  float window[16];
#pragma unroll 1
  for (int k = 0; k < 16; ++k)
    window[k] = in[k * stride];
  *out = window[0] * window[7] + window[15];
}

void run(int rows, int cols, int n) {
  float *x, *y;
  cudaMalloc(&x, sizeof(float) * rows * cols);
  cudaMalloc(&y, sizeof(float) * rows);
  heads<<<1, rows>>>(x, y, cols);
  staged<<<1, 128>>>(y);
  smooth<<<1, 1>>>(x, y, cols);

  float *in, *out;
  cudaMalloc(&in, sizeof(float) * n);
  cudaMalloc(&out, sizeof(float) * n);
  scale<<<(n + 255) / 256, 256>>>(in, out, n);
  copy<<<(n + 1023) / 1024, 256>>>(in, out, n);
}
