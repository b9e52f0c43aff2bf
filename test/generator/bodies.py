"""The work on one element.

@a, @b and @c are the elements, and $a, $b and $c their values as floating-point numbers.
`@c <- x;` converts and stores. $i is the index, and $A and $C are types. A body that
names one of OPERANDS gets it as a parameter.
"""

from subject import FLOATING, INTEGRAL, Parameter, Subject

OPERANDS = [
    Parameter("float", "alpha", "0.731f"),
    Parameter("float", "beta", "layout % 2 ? 0.377f : -1.113f"),
    Parameter("bool", "flag", "n % 2"),
    Parameter("const float *", "table", "fractions<float>(9)"),
    Parameter("const float *", "bias", "n % 2 ? nullptr : fractions<float>(length)"),
    Parameter("const float *", "shorter", "fractions<float>(length / 2)"),
    Parameter("int", "cut", "length / 2"),
    Parameter("float *", "second", "fractions<float>(length)"),
    Parameter("int *", "tally", "zeros<int>(4)"),
]

HELPERS = """\
__device__ inline float clamped(float x) { return x < -1 ? -1 : x > 5 ? 5 : x; }
__device__ inline float product(float x, float y) { return x * y; }
__device__ inline float laneBias() { return threadIdx.x % 3; }
__device__ inline float shifted(float x, float by = laneBias()) { return x + by; }
__device__ inline float counted(float x, int *count) { return atomicAdd(count, 1), x; }
template <typename T> __device__ void bump(T &x) { x = (T)((float)x + 1); }
template <typename T> __device__ void clearIf(bool should, T &x) { if (should) x = (T)0.f; }
template <typename T> __device__ float through(const T *x) { return (float)*x; }
template <typename T, typename I> __device__ float fetch(const T *x, I at) { return (float)x[at]; }
template <typename T> __device__ float place(const T &x, const T *all) { return &x - all; }
template <typename T, typename U> __device__ float afterStore(T &to, const U &from) {
  to = (T)1.f;
  return (float)from;
}
template <typename T> __device__ float widthOf(T) { return sizeof(T) + (T(-1) < T(0)); }
template <typename T> __device__ float isConst(T &) { return 1; }
template <typename T> __device__ float isConst(const T &) { return 2; }

struct Blend {
  float weight;
  template <typename X, typename Y> __device__ float operator()(const X &x, const Y &y) const {
    return weight * (float)x - (float)y / 3;
  }
};
struct Halves { float low, high; };
struct ThreadTag { float value = blockIdx.x % 5; };
"""

PLAIN = [
    "@c <- $a + $b;",
    "@c <- $a * alpha;",
    "@c <- $a / 3 - $c;",
    "@c <- fmaxf($a, $b);",
    "@c <- $a > 0 ? $a : $b;",
    "@c <- sqrtf(fabsf($a));",
    "@c <- $a * (float)b[0];",
    "@c <- $a - table[(int)fabsf($b) % 9];",
    "@c <- $a + $b;\nsecond[$i] = $a - $b;",
    "if ($a > 1) {\n  @c <- $b;\n} else {\n  @c <- 2.5f;\n}",
    "if ($c > 1) @c <- $a;",
    "const auto &x = @a;\n@c <- (float)x / 3;",
]
FUSED = [
    "@c <- alpha * $a + $c;",
    "@c <- $a * $b + alpha * $c;",
    "@c <- alpha * $a - beta * $b;",
    "@c <- ($a + $b) * alpha + beta;",
    "@c <- $a * $b + alpha * beta;",
    "@c <- $a * alpha * beta + $b;",
    "@c <- -($a * alpha) - $b;",
    "@c <- $a / 2 + $b * alpha;",
    "@c <- fmaf($a, $b, alpha * $c);",
    "@c <- product($a, alpha) + $b;",
    "@c <- product($a, alpha) + product($b, beta);",
    "@c <- __expf($a / 4) + alpha * $b;",
    "@c <- __log2f(fabsf($a) + 1) * beta + __logf(fabsf($b) + 1);",
    "@c <- __fdividef($a, 3.f) + $b * beta;",
    "@c <- tanhf($a) * $b + sinf($b);",
    "@c <- __fmul_rn($a, alpha) + $b * beta;",
    "@c <- (flag ? $a * alpha : $a) + $b;",
    "@c <- $a * table[0] + table[1] * table[2];",
    "float x = $a * alpha;\nif (flag) x += beta;\n@c <- x;",
    "float x = $a * alpha;\nif (bias) x += bias[$i];\n@c <- x;",
    "float x = $a;\nif (beta > 0) x *= beta;\n@c <- x + $b;",
    "float x = $a * $b;\nsecond[$i] = x;\n@c <- x + alpha;",
    "float x = $a * alpha;\n@c <- x > 0 ? x + $b : x - beta;",
    "float x = $a;\nfor (int round = 0; round < 3; ++round) x = x * alpha + beta;\n@c <- x;",
    "@c <- $c * alpha;\n@c <- $c + $a;",
]
CALLS = [
    "@c <- clamped($a);",
    "@c <- Blend{0.5f}(@a, @b);",
    "bump(@c);",
    "clearIf($a > 1, @c);",
    "@c <- through(&@a);",
    "@c <- fetch(a, $i);",
    "@c <- $a;\n@c <- fetch(c, $i) + 1;",
    "@c <- place(@a, a);",
    "second[$i] = afterStore(@c, @a);",
    "@c <- $a + laneBias();",
    "@c <- shifted($a);",
    "@c <- $a + ThreadTag().value;",
    "@c <- counted($a, tally);",
    "@c <- $a + isConst(@c);",
    "auto twice = [](float x) { return x + x; };\n@c <- twice($a);",
    "auto other = [&] { return $b; };\n@c <- $a - other();",
    "auto put = [&](float x) { @c <- x; };\nput($a);",
    "auto seen = [=] { return $c; };\n@c <- $a;\nsecond[$i] = seen();",
    "auto lane = [] { return threadIdx.x % 4; };\n@c <- $a + lane();",
]
ALIASES = [
    "@c <- 1.5f;\nfloat afterwards = $a;\n@c <- $c + afterwards;",
    "const $C *view = c;\n@c <- $a;\nsecond[$i] = (float)view[$i];",
    "$C &to = @c;\nto = ($C)2.f;\n@c <- $c + $b;",
    "$C *to = c + $i;\n*to = ($C)3.f;\nsecond[$i] = $a;",
    "second[$i] = $c;\n@c <- $a;",
    "@c <- $i < cut ? shorter[$i] : $a;",
    "@c <- bias ? bias[$i] : $a;",
    "if (flag) @c <- $a;\nsecond[$i] = $b;",
]
INDICES = [
    "@c <- $i % 11;",
    "@c <- $a - table[$i % 7];",
    "@c <- $i - 5 < 3 ? $a : $b;",
    "@c <- $a + widthOf($i);",
    "@c <- $a + sizeof($i) + sizeof(@b);",
    "@c <- $a + sizeof(__func__);",
    "@c <- $a + ($i * 2654435761u >> 7) % 13;",
    "@c <- $a + (~$i >> 9) % 7;",
]
NEWER = {
    14: ["auto half = [](auto x) { return (float)x / 2; };\n@c <- half(@a);",
         "decltype(auto) x = @a;\n@c <- 1.f;\n@c <- (float)x + 1'0;",
         "auto add = [x = $a](float y) { return x + y; };\n@c <- add($b);"],
    17: ["if constexpr (sizeof($A) > 2) @c <- $a; else @c <- $b;",
         "auto [low, high] = Halves{(float)$a, (float)$b};\n@c <- high - low;",
         "if (float x = $a; x > 1) @c <- x; else @c <- -x;"],
    20: ["if ($a > 1) [[unlikely]] @c <- $b; else @c <- $a;",
         "auto get = []<typename T>(const T &x) { return (float)x; };\n@c <- get(@a);",
         "Halves both{.low = (float)$a, .high = (float)$b};\n@c <- both.low - both.high;"],
}
# These need types that the language itself has.
BUILT_IN = [
    "@c += ($C)(int)$a;",
    "@c *= 3;",
    "@c++;",
    "@c = @c > 1 ? @c : ($C)(int)$b;",
    "__stcs(&@c, ($C)(int)(__ldcs(&@a) + __ldg(&@b)));",
    "@c <- (float)__ldg(a + $i);",
]
# Its values stay small however often its output is fed back.
DAMPED = "@c <- $a / 2 + $b;"


def draw_work(subject: Subject) -> str:
    standard = subject.dialect.standard
    groups = {"plain": (PLAIN, 8), "fma": (FUSED, 5), "calls": (CALLS, 4),
              "aliases": (ALIASES, 2), "indices": (INDICES, 2)}
    if standard > 11:
        groups["standard"] = ([body for first, bodies in NEWER.items() if first <= standard
                               for body in bodies], 1)
    if set(subject.types) <= set(FLOATING + INTEGRAL):
        groups["built-in"] = (BUILT_IN, 2)
    name = subject.rng.choices(list(groups), [weight for _, weight in groups.values()])[0]
    subject.kinds.append(name)
    return subject.pick(*groups[name][0])
