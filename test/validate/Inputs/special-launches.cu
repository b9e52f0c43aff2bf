// Each kernel traps unless it is launched in its own special way, or has its
// whole input. The validator must replay them all from a recording.

#include <cooperative_groups.h>
#include <cstdio>
#include <cuda.h>
#include <vector>

namespace cg = cooperative_groups;

__global__ void roomy(int *__restrict__ y, const int *__restrict__ x, int n) {
  __shared__ volatile int fixed[6000];
  extern __shared__ int more[];
  for (int c = threadIdx.x; c < n; c += blockDim.x)
    y[blockIdx.x * n + c] = x[blockIdx.x * n + c] + 1;
  fixed[threadIdx.x] = more[7000 + threadIdx.x] = 1;
}

__global__ void cooperative(int *__restrict__ y, const int *__restrict__ x, int n) {
  for (int c = threadIdx.x; c < n; c += blockDim.x)
    y[blockIdx.x * n + c] = x[blockIdx.x * n + c] + 1;
  cg::this_grid().sync();
}

__global__ void clustered(int *__restrict__ y, const int *__restrict__ x, int n) {
  if (cg::this_cluster().num_blocks() != 2)
    __trap();
  for (int c = threadIdx.x; c < n; c += blockDim.x)
    y[blockIdx.x * n + c] = x[blockIdx.x * n + c] + 1;
}

__global__ void captured(int *__restrict__ y, const int *__restrict__ x, int n) {
  for (int c = threadIdx.x; c < n; c += blockDim.x)
    y[blockIdx.x * n + c] = x[blockIdx.x * n + c] + 1;
}

__global__ void mapped(int *__restrict__ y, const int *__restrict__ x, int n) {
  for (int c = threadIdx.x; c < n; c += blockDim.x)
    y[blockIdx.x * n + c] = x[blockIdx.x * n + c] + 1;
}

/// Pieces of 2 MiB, side by side in a larger reserved range.
int *mapPieces(int count) {
  const size_t piece = 2 << 20;
  CUdeviceptr start;
  cuMemAddressReserve(&start, size_t{1} << 32, 0, 0, 0);
  CUmemAllocationProp kind{CU_MEM_ALLOCATION_TYPE_PINNED, {}, {CU_MEM_LOCATION_TYPE_DEVICE, 0}};
  CUmemAccessDesc access{kind.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  for (int i = 0; i < count; ++i) {
    CUmemGenericAllocationHandle memory;
    cuMemCreate(&memory, piece, &kind, 0);
    cuMemMap(start + i * piece, piece, 0, memory, 0);
    cuMemSetAccess(start + i * piece, piece, &access, 1);
  }
  return reinterpret_cast<int *>(start);
}

void launchAll(int *y, const int *x, int *pieces, int rows, int n) {
  cudaFuncSetAttribute(roomy, cudaFuncAttributeMaxDynamicSharedMemorySize, 40000);
  roomy<<<rows, 256, 40000>>>(y, x, n);

  void *arguments[] = {&y, &x, &n};
  cudaLaunchCooperativeKernel((const void *)cooperative, dim3(rows), dim3(256), arguments);

  cudaLaunchAttribute pair{cudaLaunchAttributeClusterDimension};
  pair.val.clusterDim = {2, 1, 1};
  cudaLaunchConfig_t how{dim3(rows), dim3(256), 0, nullptr, &pair, 1};
  cudaLaunchKernelEx(&how, clustered, y, x, n);

  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  cudaDeviceSynchronize();
  cudaStreamCreate(&stream);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  captured<<<rows, 256, 0, stream>>>(y, x, n);
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiate(&executable, graph);
  cudaGraphDestroy(graph);
  cudaGraphLaunch(executable, stream);
  cudaStreamSynchronize(stream);

  mapped<<<rows, 256>>>(pieces + rows * n, pieces, n);
}

int main() {
  const int rows = 64, n = 16384;
  const std::vector<int> ones(rows * n, 1);
  int *x, *y;
  cudaMalloc(&x, rows * n * sizeof(int));
  cudaMalloc(&y, rows * n * sizeof(int));
  int *pieces = mapPieces(4);
  for (int *input : {x, pieces})
    cudaMemcpy(input, ones.data(), rows * n * sizeof(int), cudaMemcpyHostToDevice);
  launchAll(y, x, pieces, rows, n);
  return cudaDeviceSynchronize() != cudaSuccess;
}
