#include "test/unit/RandomKernel.h"

#include "llvm/Support/FormatVariadic.h"

namespace cudatidy {

constexpr int64_t BlockThreads = 8;

// NOLINTBEGIN(readability-identifier-naming,misc-redundant-expression)
#define SPELLED(...)                                                           \
  Spelled {                                                                    \
    #__VA_ARGS__, [](const Variables &Own) -> int64_t {                        \
      [[maybe_unused]] const auto [n, shift, stride, row, thread, i] = Own;    \
      return __VA_ARGS__;                                                      \
    }                                                                          \
  }

static constexpr std::array HostChecks = {
    SPELLED(true),
    SPELLED(n > 2),
    SPELLED(n % 4 == 0),
    SPELLED((n & 1) == 0),
    SPELLED(shift % 4 == 0),
    SPELLED(((n | shift) & 3) == 0),
    SPELLED((n + shift) % 4 == 0),
    SPELLED(n % 8 == 0 || shift == 0),
    SPELLED(n % 6 == 0 && shift % 2 == 0)};
static constexpr std::array Strides = {SPELLED(n),
                                       SPELLED((n + 3) / 4 * 4),
                                       SPELLED((n + 3) & ~3),
                                       SPELLED(2 * n),
                                       SPELLED(n + shift),
                                       SPELLED(n + (4 - n % 4) % 4),
                                       SPELLED(n + (n & 1)),
                                       SPELLED(n << 2)};
static constexpr std::array Starts = {SPELLED(0),
                                      SPELLED(0),
                                      SPELLED(shift),
                                      SPELLED(2 * shift),
                                      SPELLED(shift - shift % 4),
                                      SPELLED(shift >> 1 << 1),
                                      SPELLED(shift > 4 ? 8 : 4)};
static constexpr std::array Grids = {
    SPELLED((n + 31) / 32), SPELLED((n / 4 + 7) / 8), SPELLED(n / 32 + 1)};
static constexpr std::array Bounds = {SPELLED(i < n), SPELLED(i + 3 < n),
                                      SPELLED(i + 4 <= n), SPELLED(i + 2 < n),
                                      SPELLED(i / 4 < n >> 2)};
static constexpr std::array Dispatches = {
    SPELLED(true), SPELLED(true), SPELLED(stride % 4 == 0),
    SPELLED((row * stride & 3) == 0), SPELLED(row % 2 == 0)};
// NOLINTEND(readability-identifier-naming,misc-redundant-expression)

RandomKernel::RandomKernel(std::mt19937 &Engine) {
  auto Pick = [&](const auto &Choices) {
    return Choices[Engine() % Choices.size()];
  };
  Accepts = Pick(HostChecks);
  Stride = Pick(Strides);
  Start = Pick(Starts);
  Grid = Pick(Grids);
  Bound = Pick(Bounds);
  Dispatch = Pick(Dispatches);
  Loops = Engine() % 2;
  HasTail = Engine() % 2;
  Rows = Engine() % 2 ? 1 : 3;
}

std::string RandomKernel::source(const std::string &Name) const {
  constexpr const char *Program = R"(
__global__ void {0}(float *x, int n, int shift, int stride) {{
  int row = blockIdx.y, thread = blockIdx.x * blockDim.x + threadIdx.x;
  float *line = x + row * stride;
  for (int i = 4 * thread; {1}; i += 4 * gridDim.x * blockDim.x) {{
    if ({2}) *(float4 *)(line + i) = {{};
    else for (int k = 0; k < 4; ++k) line[i + k] = 0;
    {3}
  }
  {4}
}
void run_{0}(int n, int shift) {{
  if (!({5})) return;
  int stride = {6}, start = {7};
  float *x;
  cudaMalloc((void **)&x, (start + {8} * stride + n) * sizeof(float));
  {0}<<<dim3({9}, {8} + 1), {10}>>>(x + start, n, shift, stride);
}
)";
  return llvm::formatv(
      Program, Name, Bound.Text, Dispatch.Text, Loops ? "" : "break;",
      HasTail ? "if (thread < n % 4) line[n - 1 - thread] = 0;" : "",
      Accepts.Text, Stride.Text, Start.Text, Rows - 1, Grid.Text, BlockThreads);
}

void RandomKernel::runThread(Variables Own, int64_t Threads,
                             Outcome &Result) const {
  auto Write = [&](int64_t Element) {
    if (Own.Row == 0)
      Result.Written.insert(Element);
  };
  for (Own.I = 4 * Own.Thread; Bound.Value(Own); Own.I += 4 * Threads) {
    Result.IsMisaligned |=
        Dispatch.Value(Own) &&
        (Start.Value(Own) + Own.Row * Own.Stride + Own.I) % 4 != 0;
    for (int64_t Lane = 0; Lane < 4; ++Lane)
      Write(Own.I + Lane);
    if (!Loops)
      break;
  }
  if (HasTail && Own.Thread < Own.N % 4)
    Write(Own.N - 1 - Own.Thread);
}

Outcome RandomKernel::run(int64_t N, int64_t Shift) const {
  Variables Own{N, Shift};
  Own.Stride = Stride.Value(Own);
  const int64_t Threads = Grid.Value(Own) * BlockThreads;
  Outcome Result{.IsLaunched = Accepts.Value(Own) != 0};
  for (Own.Row = 0; Result.IsLaunched && Own.Row < Rows; ++Own.Row)
    for (Own.Thread = 0; Own.Thread < Threads; ++Own.Thread)
      runThread(Own, Threads, Result);
  return Result;
}

bool RandomKernel::coversExactly(int64_t N, int64_t Shift) const {
  const Outcome Result = run(N, Shift);
  return !Result.IsLaunched || (std::ssize(Result.Written) == N &&
                                (N == 0 || *Result.Written.rbegin() == N - 1));
}

} // namespace cudatidy
