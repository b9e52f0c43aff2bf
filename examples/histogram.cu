// Each thread counts in an array of its own. The index is data, so the array
// lives in local memory instead of registers.

constexpr int kBins = 16;

__global__ void histogram(const unsigned *keys, int *totals, int n) {
  int first = blockIdx.x * blockDim.x + threadIdx.x;
  int step = gridDim.x * blockDim.x;
  int counts[kBins] = {};
  for (int i = first; i < n; i += step)
    ++counts[keys[i] % kBins];
#pragma unroll
  for (int bin = 0; bin < kBins; ++bin)
    totals[bin * step + first] = counts[bin];
}

void launch_histogram(const unsigned *keys, int *totals, int n) {
  histogram<<<1024, 256>>>(keys, totals, n);
}
