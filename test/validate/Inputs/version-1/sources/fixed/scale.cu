__global__ void scale(float *x, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  auto element = [&](float &x_i) {
    x_i *= 2;
  };

  // Go 16 bytes at a time where the arrays allow it, else one by one.
  const bool wide = (size_t)x % sizeof(float4) == 0;
  const ptrdiff_t packs = wide ? n / 4 : 0;
  const ptrdiff_t stride = (ptrdiff_t)gridDim.x * blockDim.x;
  #pragma unroll 1
  for (ptrdiff_t p = i; p < packs; p += stride) {
    float4 x_pack = reinterpret_cast<const float4 *>(x)[p];
    element(x_pack.x);
    element(x_pack.y);
    element(x_pack.z);
    element(x_pack.w);
    reinterpret_cast<float4 *>(x)[p] = x_pack;
  }
  #pragma unroll 1
  for (ptrdiff_t j = packs * 4 + i; j < n; j += stride) {
    element(x[j]);
  }
}
void start(float *x, int n) { scale<<<((n + 255) / 256 + 3) / 4, 256>>>(x, n); }
int main() {
  float *x, host[5] = {1, 2, 3, 4, 5};
  cudaMalloc(&x, sizeof host);
  cudaMemcpy(x, host, sizeof host, cudaMemcpyHostToDevice);
  start(x, 5);
  return cudaDeviceSynchronize();
}
void startAny(float *x, int n) { start(x, n); }
