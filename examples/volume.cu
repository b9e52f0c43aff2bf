// The length has 64 bits, but the index is widened only after the product has
// wrapped around. Past 2^32 voxels, the rest of the volume stays as it was.

__global__ void clip(unsigned char *voxels, const unsigned char *limits,
                     size_t n) {
  size_t i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    voxels[i] = min(voxels[i], limits[i % 3]);
}

void launch_clip(unsigned char *voxels, const unsigned char *limits, size_t n) {
  clip<<<(n + 255) / 256, 256>>>(voxels, limits, n);
}
