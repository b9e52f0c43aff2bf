// Launches through the driver, a table and a graph count like any other.
// RUN: %marked %s
#include <cuda.h>
#define KERNEL(name)                                    \
  extern "C" __global__ void name(float *x, int cols) { \
    *(float4 *)(x + blockIdx.x * cols) = {};            \
  }
static float *buffer() {
  float *x;
  cudaMalloc(&x, 1 << 20);
  return x;
}

KERNEL(byNameRound)
KERNEL(byNameOdd) // FAULT
static void byName(CUmodule module, const char *name, int cols) {
  CUfunction kernel;
  cuModuleGetFunction(&kernel, module, name);
  float *x = buffer();
  void *arguments[] = {&x, &cols};
  cuLaunchKernel(kernel, 4, 1, 1, 1, 1, 1, 0, 0, arguments, nullptr);
}
void driver(CUmodule module) {
  byName(module, "byNameRound", 64);
  byName(module, "byNameOdd", 30);
}

KERNEL(extended)
void driverEx(CUmodule module) {
  CUfunction kernel;
  cuModuleGetFunction(&kernel, module, "extended");
  CUlaunchConfig config = {1, 1, 1, 1, 1, 1};
  float *x = buffer();
  int cols = 30; // There is one row.
  void *arguments[] = {&x, &cols};
  cuLaunchKernelEx(&config, kernel, arguments, nullptr);
}

KERNEL(firstOfTable)
KERNEL(secondOfTable) // FAULT
void table(int cols) {
  void (*const kernels[])(float *, int) = {firstOfTable, secondOfTable};
  kernels[cols % 4 != 0]<<<4, 1>>>(buffer(), cols);
}

KERNEL(nodeRound)
KERNEL(nodeOdd) // FAULT
static void addNode(cudaGraph_t graph, void *kernel, int cols) {
  float *x = buffer();
  void *arguments[] = {&x, &cols};
  cudaKernelNodeParams node = {kernel, dim3(4), dim3(1), 0, arguments, nullptr};
  cudaGraphNode_t added;
  cudaGraphAddKernelNode(&added, graph, nullptr, 0, &node);
}
void graph(cudaGraph_t graph) {
  addNode(graph, (void *)nodeRound, 64);
  addNode(graph, (void *)nodeOdd, 30);
}
