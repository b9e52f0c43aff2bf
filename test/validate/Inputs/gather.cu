// A program to record: its kernel follows indices, and
// its pointers lie inside a struct and inside one allocation.

#include <cstdio>
#include <vector>

struct Lookup {
  const float *table;
  const int *index;
};

__global__ void gather(Lookup from, float *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    out[i] = from.table[from.index[i]];
}

int main() {
  const int rows = 1000, n = (1 << 22) + 3;
  std::vector<float> values(rows + n);
  std::vector<int> order(n);
  for (int i = 0; i < rows; ++i)
    values[i] = i;
  for (int i = 0; i < n; ++i)
    order[i] = i % 7 * 100;
  float *arena;
  int *index;
  cudaMalloc(&arena, values.size() * sizeof(float));
  cudaMalloc(&index, n * sizeof(int));
  cudaMemcpy(arena, values.data(), values.size() * sizeof(float),
             cudaMemcpyHostToDevice);
  cudaMemcpy(index, order.data(), n * sizeof(int), cudaMemcpyHostToDevice);
  gather<<<(n + 255) / 256, 256>>>({arena, index}, arena + rows, n);
  cudaMemcpy(values.data(), arena, values.size() * sizeof(float),
             cudaMemcpyDeviceToHost);
  printf("sixth: %g\n", values[rows + 6]);
  return 3;
}
