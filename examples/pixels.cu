// A pixel is meant to move as one word, but its type is aligned only to a byte.
// So nvcc loads and stores each channel apart.

struct Pixel {
  unsigned char red, green, blue, alpha;
};

__global__ void swap_channels(const Pixel *in, Pixel *out, int n) {
  int step = gridDim.x * blockDim.x;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += step) {
    Pixel old = in[i];
    out[i] = Pixel{old.blue, old.green, old.red, old.alpha};
  }
}

void convert(Pixel *image, int n) {
  Pixel *in, *out;
  cudaMalloc(&in, n * sizeof(Pixel));
  cudaMalloc(&out, n * sizeof(Pixel));
  cudaMemcpy(in, image, n * sizeof(Pixel), cudaMemcpyHostToDevice);
  swap_channels<<<2048, 256>>>(in, out, n);
  cudaMemcpy(image, out, n * sizeof(Pixel), cudaMemcpyDeviceToHost);
  cudaFree(in);
  cudaFree(out);
}
