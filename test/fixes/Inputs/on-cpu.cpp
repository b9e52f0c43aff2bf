// Runs generated kernels before and after their fixes, one thread at a time,
// and compares the arrays. The sanitizers catch what is misaligned or out of
// bounds.

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>
#include <vector>

#undef __global__
#undef __device__
#define __global__
#define __device__

using std::max;
static dim3 gridDim, blockDim;
static uint3 blockIdx, threadIdx;

template <typename T> T __ldg(const T *from) { return *from; }
template <typename T> T __ldcs(const T *from) { return *from; }
template <typename T> void __stcs(T *to, T value) { *to = value; }
inline void atomicAdd(int *to, int value) { *to += value; }
inline void atomicXor(int *to, int value) { *to ^= value; }
inline void atomicMax(int *to, int value) { *to = max(*to, value); }

template <typename Kernel> void launch(dim3 grid, dim3 block, Kernel kernel) {
  gridDim = grid;
  blockDim = block;
  for (blockIdx.y = 0; blockIdx.y < grid.y; ++blockIdx.y)
    for (blockIdx.x = 0; blockIdx.x < grid.x; ++blockIdx.x)
      for (threadIdx.y = 0; threadIdx.y < block.y; ++threadIdx.y)
        for (threadIdx.x = 0; threadIdx.x < block.x; ++threadIdx.x)
          kernel();
}

namespace before {
#include "before.inc"
}
namespace after {
#include "after.inc"
}

struct Element {
  size_t bytes;
  void (*set)(void *, float);
};

template <typename T> Element elementOf() {
  return {sizeof(T), [](void *to, float value) { *(T *)to = (T)value; }};
}

struct Case {
  int rows, cols;
  /// The array, if any, that starts one element past an aligned address.
  int shifted;
  bool inPlace;
};

struct Subject {
  int number;
  int padding;
  bool hasRows;
  bool mayRunInPlace;
  Element elements[3];
  void (*versions[2])(char **, int, int);
};

/// The bytes of the output after one version has run.
static std::vector<char> outputOf(const Subject &subject, int version,
                                  Case run) {
  // A body may also look up the first seven elements.
  const int length =
      max(7, (run.rows - 1) * (run.cols + subject.padding) + run.cols);
  char *blocks[3], *arrays[3];
  for (int k = 0; k < 3; ++k) {
    const Element &element = subject.elements[k];
    const size_t shift = run.shifted == k ? element.bytes : 0;
    blocks[k] = (char *)malloc(shift + length * element.bytes);
    arrays[k] = blocks[k] + shift;
    for (int i = 0; i < length; ++i)
      element.set(arrays[k] + i * element.bytes, (i * 7 + k * 3 + i / 5) % 9);
  }
  if (run.inPlace)
    arrays[0] = arrays[2];
  subject.versions[version](arrays, run.rows, run.cols);
  std::vector<char> output(arrays[2],
                           arrays[2] + length * subject.elements[2].bytes);
  for (char *block : blocks)
    free(block);
  return output;
}

static int compared = 0, wrong = 0;

static void compare(const Subject &subject) {
  ++compared;
  for (int cols : {0, 1, 3, 4, 5, 48, 67, 289})
    for (int layout = 0; layout < 4 + subject.mayRunInPlace; ++layout) {
      const Case run{subject.hasRows ? 3 : 1, cols, layout - 1, layout == 4};
      if (outputOf(subject, 0, run) == outputOf(subject, 1, run))
        continue;
      printf("kernel %d differs: length %d, layout %d\n", subject.number, cols,
             layout);
      ++wrong;
      return;
    }
}

template <typename A, typename B, typename C, typename... Sizes>
void call(void (*run)(const A *, const B *, C *, Sizes...), char **arrays,
          int rows, int cols) {
  if constexpr (sizeof...(Sizes) == 2)
    run((A *)arrays[0], (B *)arrays[1], (C *)arrays[2], rows, cols);
  else
    run((A *)arrays[0], (B *)arrays[1], (C *)arrays[2], cols);
}

template <auto Before, auto After, typename A, typename B, typename C,
          typename... Sizes>
Subject subjectOf(void (*)(const A *, const B *, C *, Sizes...), int number,
                  int padding) {
  // Every tenth kernel is a reduction, whose output is not element for element.
  return {number,
          padding,
          sizeof...(Sizes) == 2,
          std::is_same_v<A, C> && number % 10 != 9,
          {elementOf<A>(), elementOf<B>(), elementOf<C>()},
          {[](char **arrays, int rows, int cols) {
             call(Before, arrays, rows, cols);
           },
           [](char **arrays, int rows, int cols) {
             call(After, arrays, rows, cols);
           }}};
}

int main() {
#define COMPARE(N, PADDING)                                                    \
  compare(subjectOf<before::run_##N, after::run_##N>(before::run_##N, N,       \
                                                     PADDING));
#include "kernels.inc"
  printf("%d compared, %d wrong\n", compared, wrong);
  return wrong != 0;
}
