// A small random CUDA program, both as source and as a model that runs it.

#ifndef CUDA_TIDY_TEST_UNIT_RANDOMKERNEL_H
#define CUDA_TIDY_TEST_UNIT_RANDOMKERNEL_H

#include <cstdint>
#include <random>
#include <set>
#include <string>
#include <vector>

namespace cudatidy {

/// What the host is called with, and then what one thread sees.
struct Variables {
  int64_t N = 0;
  int64_t Shift = 0;
  int64_t Stride = 0;
  int64_t Row = 0;
  int64_t Thread = 0;
  int64_t I = 0;
};

/// An expression in CUDA's spelling and in the model's.
struct Spelled {
  const char *Text;
  int64_t (*Value)(const Variables &);
};

/// What one call of the host function does to the buffer.
struct Outcome {
  bool IsLaunched = false;
  bool IsMisaligned = false;
  /// Elements, counted from the start of the first row.
  std::set<int64_t> Written;
};

class RandomKernel {
public:
  explicit RandomKernel(std::mt19937 &Engine);

  /// The kernel's parameters are the buffer, `n`, `shift` and `stride`.
  std::string source(const std::string &Name) const;
  Outcome run(int64_t N, int64_t Shift) const;
  /// Whether the first row is written exactly.
  bool coversExactly(int64_t N, int64_t Shift) const;

private:
  void runThread(Variables Own, int64_t Threads, Outcome &Result) const;

  Spelled Accepts, Stride, Start, Grid, Bound, Dispatch;
  bool Loops;
  bool HasTail;
  int64_t Rows;
};

} // namespace cudatidy

#endif
