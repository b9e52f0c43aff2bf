// What a file of cases is written with. It is plain C++11, and works on a GPU
// as on the CPU. See ../on-cpu.

#ifndef CUDA_TIDY_CASES_H
#define CUDA_TIDY_CASES_H

#include <stddef.h>

namespace cases {

struct Case {
  Case(const char *Name, void (*Body)(int Size, int Layout));
  const char *Name;
  void (*Body)(int Size, int Layout);
  Case *Next;
};

/// Makes the element at `To` from a number in [0, 1).
typedef void (*Filler)(void *To, double Random, int Limit);

void *allocate(size_t Count, size_t ElementBytes, Filler Fill, int Limit);
void recordBytes(const void *Bytes, size_t Count);

/// Records and frees all that cudaMalloc has given out. Only on the CPU.
void freeAllMemory();

/// Numbers between -2 and 2 whose sums and products round.
template <typename T> T *fractions(size_t Count) {
  Filler Fill = [](void *To, double Random, int) {
    *static_cast<T *>(To) = T(4 * Random - 2);
  };
  return static_cast<T *>(allocate(Count, sizeof(T), Fill, 0));
}

/// Whole numbers from 0 to `Limit` - 1. Small ones add up alike in any order.
template <typename T> T *integers(size_t Count, int Limit = 9) {
  Filler Fill = [](void *To, double Random, int Limit) {
    *static_cast<T *>(To) = T(double(int(Random * Limit)));
  };
  return static_cast<T *>(allocate(Count, sizeof(T), Fill, Limit));
}

template <typename T> T *zeros(size_t Count) {
  return static_cast<T *>(allocate(Count, sizeof(T), nullptr, 0));
}

/// Adds a number of the host to what is compared.
inline void record(long long Value) { recordBytes(&Value, sizeof Value); }

/// States what a right result is.
void expect(bool Holds);

/// States that the program has turned this input down, as by an error return.
void refused();

} // namespace cases

#define CASE(NAME)                                                             \
  namespace cases {                                                            \
  static void run_##NAME(int, int);                                            \
  static Case case_##NAME(#NAME, run_##NAME);                                  \
  }                                                                            \
  void cases::run_##NAME(int n, int layout)

#endif
