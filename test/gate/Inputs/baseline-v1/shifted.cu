__global__ void clear(float *p) {
  reinterpret_cast<float2 *>(p)[threadIdx.x] = float2{};
}
void start_clear() {
  float *p; cudaMalloc(&p, 4096);
  clear<<<1, 32>>>(p + 1);
}
