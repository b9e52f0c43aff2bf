// A kernel that was vectorized by hand. It works while `cols` is a multiple of
// 4; otherwise the second row is misaligned, and each row's end is dropped.

__global__ void relu_rows(const float *x, float *y, int cols) {
  const float4 *in = reinterpret_cast<const float4 *>(x + blockIdx.x * cols);
  float4 *out = reinterpret_cast<float4 *>(y + blockIdx.x * cols);
  for (int q = threadIdx.x; q < cols / 4; q += blockDim.x) {
    float4 v = in[q];
    v.x = fmaxf(v.x, 0.0f);
    v.y = fmaxf(v.y, 0.0f);
    v.z = fmaxf(v.z, 0.0f);
    v.w = fmaxf(v.w, 0.0f);
    out[q] = v;
  }
}

void launch_relu_rows(const float *x, float *y, int rows, int cols) {
  relu_rows<<<rows, 256>>>(x, y, cols);
}
