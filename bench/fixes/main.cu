// Times each version of each shape, and prints a Markdown table. Fails if a
// version computes something other than the scalar kernel does.

#include "common.cuh"
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <vector>

#define DECLARE_VERSION(Name)                                                  \
  namespace Name {                                                             \
  template <typename T> void launch(Shape, T *, T *, T *, int);                \
  }
DECLARE_VERSION(scalar)
DECLARE_VERSION(fixed)
DECLARE_VERSION(by_hand)
DECLARE_VERSION(library)

namespace loops {
void launchLoop(Loop, const float *, float *, int n, int count);
}
namespace unrolled {
void launchLoop(Loop, const float *, float *, int n, int count);
}

constexpr int Elements = 1 << 28;
constexpr int Batches = 9;
constexpr int LaunchesPerBatch = 10;

static void check(cudaError_t status) {
  if (status == cudaSuccess)
    return;
  fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(status));
  exit(2);
}

static const cudaDeviceProp &device() {
  static const cudaDeviceProp properties = [] {
    cudaDeviceProp found;
    check(cudaGetDeviceProperties(&found, 0));
    return found;
  }();
  return properties;
}

int residentBlocks() {
  return device().multiProcessorCount * device().maxThreadsPerMultiProcessor /
         Threads;
}

dim3 foldedGrid(int n) {
  constexpr int Width = 1024;
  return dim3(Width, (n - 1) / (Width * Threads) + 1);
}

/// Small whole numbers, whose sums are exact in any order.
template <typename T> __global__ void fill(T *values, unsigned seed) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  values[i] = T(int((i + seed) * 2654435761U >> 27));
}

__global__ void countDifferences(const char *left, const char *right,
                                 int *count) {
  size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
  if (left[i] != right[i])
    atomicOr(count, 1);
}

template <typename T> class Benchmark {
public:
  /// Launches a kernel that writes to its argument.
  using Version = std::function<void(T *)>;

  Benchmark() {
    for (T **array : {&a, &b, &c, &expected})
      check(cudaMalloc(array, Bytes));
    check(cudaMalloc(&differs, sizeof(int)));
    check(cudaEventCreate(&start));
    check(cudaEventCreate(&stop));
    fill<<<Elements / Threads, Threads>>>(a, 1);
    fill<<<Elements / Threads, Threads>>>(b, 7);
  }

  ~Benchmark() {
    for (T *array : {a, b, c, expected})
      cudaFree(array);
    cudaFree(differs);
  }

  void printRow(Shape shape, const char *shapeName, const char *typeName) {
    std::vector<Version> versions;
    for (auto launch : {scalar::launch<T>, fixed::launch<T>, by_hand::launch<T>,
                        library::launch<T>})
      versions.push_back([=](T *out) { launch(shape, a, b, out, Elements); });
    if (shape != Shape::PerThread)
      versions.pop_back();
    requireAgreement(versions, shapeName);
    const std::vector<float> time = medianTimes(versions);
    const double bytes = (sumsRows(shape)              ? 1.0
                          : shape == Shape::PerChannel ? 2.0
                                                       : 3.0) *
                         Bytes;
    printf("| %s | %s | %.0f | %.2f | %.2f | %.1f%% |", shapeName, typeName,
           bytes / time[1] / 1e6, time[0] / time[1], time[0] / time[2],
           100 * time[2] / time[1]);
    if (shape == Shape::PerThread)
      printf(" %.1f%%", 100 * time[3] / time[1]);
    printf(" |\n");
  }

  void printRow(Loop loop, const char *name) {
    std::vector<Version> versions;
    for (auto launch : {loops::launchLoop, unrolled::launchLoop})
      versions.push_back([=](T *out) { launch(loop, a, out, Elements, 6); });
    requireAgreement(versions, name);
    const std::vector<float> time = medianTimes(versions);
    printf("| %s | %.3f | %.3f | %.2f |\n", name, time[0], time[1],
           time[0] / time[1]);
  }

private:
  static constexpr size_t Bytes = Elements * sizeof(T);

  void requireAgreement(const std::vector<Version> &versions,
                        const char *name) {
    check(cudaMemset(differs, 0, sizeof(int)));
    check(cudaMemset(expected, 0xff, Bytes));
    versions.front()(expected);
    for (const Version &version : versions) {
      check(cudaMemset(c, 0xff, Bytes));
      version(c);
      countDifferences<<<Bytes / Threads, Threads>>>((char *)c,
                                                     (char *)expected, differs);
    }
    int found = 0;
    check(cudaMemcpy(&found, differs, sizeof(int), cudaMemcpyDeviceToHost));
    check(cudaGetLastError());
    if (found == 0)
      return;
    fprintf(stderr, "%s: the results differ\n", name);
    exit(1);
  }

  /// In milliseconds for a launch. The versions take turns, so that a change of
  /// clock reaches them all.
  std::vector<float> medianTimes(const std::vector<Version> &versions) {
    std::vector<std::vector<float>> samples(versions.size());
    for (int batch = 0; batch < Batches; ++batch)
      for (size_t v = 0; v < versions.size(); ++v)
        samples[v].push_back(timeBatch(versions[v]));
    std::vector<float> medians;
    for (std::vector<float> &times : samples) {
      std::sort(times.begin(), times.end());
      medians.push_back(times[Batches / 2]);
    }
    return medians;
  }

  float timeBatch(const Version &version) {
    version(c);
    check(cudaEventRecord(start));
    for (int launch = 0; launch < LaunchesPerBatch; ++launch)
      version(c);
    check(cudaEventRecord(stop));
    check(cudaEventSynchronize(stop));
    float total = 0;
    check(cudaEventElapsedTime(&total, start, stop));
    return total / LaunchesPerBatch;
  }

  T *a, *b, *c, *expected;
  int *differs;
  cudaEvent_t start, stop;
};

static void printShape(Shape shape, const char *name) {
  Benchmark<double>().printRow(shape, name, "double");
  Benchmark<float>().printRow(shape, name, "float");
  Benchmark<__half>().printRow(shape, name, "half");
  Benchmark<int8_t>().printRow(shape, name, "int8");
}

int main() {
  printf("%s, %d elements\n\n", device().name, Elements);
  printf(
      "| Shape | Type | Fixed, GB/s | Fixed, speed-up | By hand, speed-up | "
      "Fixed, of by hand | Fixed, of CUB |\n|---|---|--:|--:|--:|--:|--:|\n");
  printShape(Shape::PerThread, "One element per thread");
  printShape(Shape::GridStride, "Grid-stride loop");
  printShape(Shape::RowSum, "Sum of a row per block");
  printShape(Shape::Adjacent, "Adjacent elements");
  printShape(Shape::Offset, "Arrays that start an element late");
  printShape(Shape::Folded, "Folded grid");
  printShape(Shape::Increments, "Increments of 1");
  printShape(Shape::Optional, "Optional operand");
  printShape(Shape::PerChannel, "Operand for each channel");
  printShape(Shape::HandUnrolled, "Rows, unrolled by hand");
  printShape(Shape::MaskedTiles, "Sum of a row in masked tiles");
  printShape(Shape::RaggedRows, "Sum of a ragged row");
  printShape(Shape::ShortRows, "Sum of a short row");

  printf("\n| Loop | Rolled, ms | Fixed, ms | Speed-up |\n|---|--:|--:|--:|\n");
  Benchmark<float> rolled;
  rolled.printRow(Loop::RunTimeCount, "Array, count known at run time");
  rolled.printRow(Loop::LargeOnArray, "Array, large body that works on it");
  rolled.printRow(Loop::LargeOnMaths, "Array, large body of maths functions");
  rolled.printRow(Loop::UnsignedStep, "Unsigned step");
}
