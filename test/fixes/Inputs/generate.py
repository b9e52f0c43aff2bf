#!/usr/bin/env python3
"""Writes random element-wise kernels, each with a host function that launches it.

A kernel is one shape, one body and three element types. `run_N` takes the arrays
a, b and c, and either a length or rows and columns.
"""

import argparse
import random
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

KERNELS_PER_FILE = 25
TYPES = ["float", "double", "int", "short", "signed char", "unsigned char", "__half",
         "__nv_bfloat16", "__nv_fp8_e4m3", "real"]
HINTED_TYPES = {"float", "double", "int", "short", "signed char", "unsigned char"}
THREAD = "blockIdx.x * blockDim.x + threadIdx.x"

PRELUDE = """#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

typedef float real;

#define KERNEL_LOOP(i, n) \\
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < (n); i += blockDim.x * gridDim.x)

static __device__ float clamped(float x) { return x < 1 ? 1 : x > 9 ? 9 : x; }

struct Blend {
  float weight;
  template <typename X, typename Y> __device__ float operator()(const X &x, const Y &y) const {
    return weight * (float)x + (float)y;
  }
};

template <typename T> __device__ void bump(T &x) { x = (T)((float)x + 1); }
"""

# In a body, $a, $b and $c are the elements, $i is their index and $C the type of c.
BODIES = [
    "$c = ($C)((float)$a + (float)$b);",
    "$c = ($C)(0.3f * (float)$a + (float)$c);",
    "$c = ($C)((float)$a * (float)$b + 0.7f * (float)$c);",
    "$c = ($C)(0.3f * (float)$a + 0.7f * (float)$c);",
    "{ float x = (float)$a; $c = ($C)(x * x * 0.3f + 0.7f * tanhf(x)); }",
    "$c = ($C)(float)($i % 11);",
    "$c = ($C)clamped((float)$a);",
    "$c = ($C)Blend{0.7f}($a, $b);",
    "bump($c);",
    "if ((float)$a > 3) { $c = ($C)(float)$b; } else { $c = ($C)2.0f; }",
    "if ((float)$c > 3) { $c = ($C)(float)$a; }",
    "$c = ($C)((float)$a * (float)b[0]);",
    "$c = ($C)((float)$a - (float)b[$i % 7] + 8);",
    "{ $c = ($C)1.0f; float late = (float)$a; $c = ($C)((float)$c + late); }",
    "{ const auto &x = $a; $c = ($C)((float)x / 3); }",
]
HINTED_BODY = "__stcs(&$c, ($C)((float)__ldcs(&$a) + (float)__ldg(&$b)));"
ARITHMETIC_BODIES = ["$c += ($C)$a;", "$c *= 3;", "$c = $c > 4 ? $c : ($C)$b;"]
FOLDS = [
    ("total += (int)(float)$a;", "atomicAdd"),
    ("total += (float)$a > (float)$b;", "atomicAdd"),
    ("total = max(total, (int)(float)$a);", "atomicMax"),
    ("{ int next = (int)(float)$a; if (next > total) total = next; }", "atomicMax"),
    ("total ^= (int)(float)$a + $i;", "atomicXor"),
]


@dataclass
class Code:
    """A kernel's body and launch. They may use `n`, or `rows`, `cols` and `ld`."""

    body: str
    grid: str
    block: str
    has_rows: bool = False
    helper: str = ""


class Kernel:
    def __init__(self, number: int, rng: random.Random) -> None:
        self.number = number
        self.rng = rng
        self.types = [rng.choice(TYPES) for _ in "abc"]
        if rng.random() < 0.6:
            self.types = [self.types[0]] * 3
        self.is_template = rng.random() < 0.25
        self.threads = rng.choice([32, 64, 96, 256])
        self.padding = rng.choice([0, 0, 3, 16])
        self.index = rng.choice(["int", "unsigned", "long long", "size_t"])
        self.work = rng.choice(BODIES)
        if set(self.types) <= HINTED_TYPES:
            self.work = rng.choice([self.work] * 4 + ARITHMETIC_BODIES + [HINTED_BODY])

    def element(self, at: str, work: str = "") -> str:
        text = work or self.work
        for array in "abc":
            text = text.replace("$" + array, f"{array}[{at}]")
        return text.replace("$i", f"({at})").replace("$C", self.spelled()[2])

    def spelled(self) -> list[str]:
        return ["A", "B", "C"] if self.is_template else self.types

    def arrays(self, types: list[str]) -> str:
        return f"const {types[0]} *a, const {types[1]} *b, {types[2]} *c"

    def blocks(self, length: str, each: int = 1) -> str:
        span = self.threads * each
        return self.rng.choice([f"({length} + {span - 1}) / {span}", f"{length} / {span} + 1"])

    def per_thread(self) -> Code:
        work = self.element("i")
        guarded = self.rng.choice([f"if (i < n) {{ {work} }}", f"if (i >= n) return;\n  {work}",
                                   f"if (n > i) {{\n    {work}\n  }}"])
        return Code(f"{self.index} i = {THREAD};\n  {guarded}", self.blocks("n"), str(self.threads))

    def whole_blocks(self) -> Code:
        return Code(f"int i = {THREAD};\n  {self.element('i')}", f"n / {self.threads}",
                    str(self.threads))

    def stride_loop(self, work: str = "") -> str:
        work = self.element("i", work)
        step = "gridDim.x * blockDim.x"
        return self.rng.choice([
            f"for ({self.index} i = {THREAD}; i < n; i += {step}) {{\n    {work}\n  }}",
            f"int i = {THREAD};\n  while (i < n) {{\n    {work}\n    i += {step};\n  }}",
            f"KERNEL_LOOP(i, n) {{ {work} }}"])

    def grid_stride(self) -> Code:
        return Code(self.stride_loop(), self.rng.choice(["3", self.blocks("n")]), str(self.threads))

    def adjacent(self) -> Code:
        each = self.rng.choice([16, 20, 32, 48])
        loop = self.rng.choice([
            f"for (int k = 0; k < {each}; ++k)\n    if (first + k < n) {{ "
            f"{self.element('first + k')} }}",
            f"for (int i = first; i < first + {each} && i < n; i++) {{ {self.element('i')} }}"])
        return Code(f"int first = ({THREAD}) * {each};\n  {loop}", self.blocks("n", each),
                    str(self.threads))

    def written_out(self) -> Code:
        each = self.rng.choice([4, 8, 16])
        lanes = [(k, self.element(f"i + {k}")) for k in range(each)]
        lines = self.rng.choice([
            [f"if (i + {k} < n) {{ {work} }}" for k, work in lanes],
            [f"if (i + {k} >= n) return;\n  {work}" for k, work in lanes],
            [f"if (i + {each} > n) return;"] + [work for _, work in lanes]])
        return Code("\n  ".join([f"int i = {each} * ({THREAD});"] + lines),
                    self.blocks("n", each), str(self.threads))

    def row_loop(self, work: str = "") -> tuple[str, str]:
        """A loop of a block or a warp over `row`, and its grid."""
        work = self.element("row * ld + col", work)
        if self.rng.random() < 0.5:
            return ("int row = blockIdx.x;\n  for (int col = threadIdx.x; col < cols; "
                    f"col += blockDim.x) {{ {work} }}", "rows")
        warps = self.threads // 32
        return (f"int row = blockIdx.x * {warps} + threadIdx.x / 32;\n"
                "  if (row >= rows) return;\n"
                f"  for (int col = threadIdx.x % 32; col < cols; col += 32) {{ {work} }}",
                f"(rows + {warps - 1}) / {warps}")

    def row(self) -> Code:
        body, grid = self.row_loop()
        return Code(body, grid, str(self.threads), has_rows=True)

    def plane(self) -> Code:
        return Code(f"int col = {THREAD};\n  int row = blockIdx.y * blockDim.y + threadIdx.y;\n"
                    "  if (row < rows && col < cols) {\n    int at = row * ld + col;\n"
                    f"    {self.element('at')}\n  }}",
                    "dim3((cols + 31) / 32, (rows + 3) / 4)", "dim3(32, 4)", has_rows=True)

    def split(self) -> Code:
        column = self.rng.choice(["i % cols", "i - row * cols"])
        return Code(f"int i = {THREAD};\n  if (i >= rows * cols) return;\n"
                    f"  int row = i / cols;\n  int col = {column};\n"
                    f"  {self.element('row * ld + col')}",
                    self.blocks("rows * cols"), str(self.threads), has_rows=True)

    def in_helper(self) -> Code:
        name = f"sweep_{self.number}"
        helper = (f"{self.heading()}__device__ void {name}({self.arrays(self.spelled())}, "
                  "int n, int rank, int size) {\n  for (int i = rank; i < n; i += size) { "
                  f"{self.element('i')} }}\n}}\n\n")
        return Code(f"int at = blockIdx.x * ld;\n  {name}(a + at, b + at, c + at, cols, "
                    "threadIdx.x, blockDim.x);", "rows", str(self.threads), True, helper)

    def reduction(self) -> Code:
        self.types[2] = "int"
        fold, atomic = self.rng.choice(FOLDS)
        if self.rng.random() < 0.5:
            return Code(f"int total = 0;\n  {self.stride_loop(fold)}\n  {atomic}(c, total);",
                        self.rng.choice(["3", self.blocks("n")]), str(self.threads))
        body, grid = self.row_loop(fold)
        return Code(f"int total = 0;\n  {body}\n  {atomic}(&c[row], total);", grid,
                    str(self.threads), has_rows=True)

    def heading(self) -> str:
        return "template <typename A, typename B, typename C>\n" if self.is_template else ""

    def text(self) -> str:
        shapes: list[Callable[[], Code]] = [
            self.per_thread, self.whole_blocks, self.grid_stride, self.adjacent, self.written_out,
            self.row, self.plane, self.split, self.in_helper, self.reduction]
        shape = shapes[self.number % len(shapes)]
        code = shape()
        name = f"{shape.__name__}_{self.number}"
        sizes = "int rows, int cols" if code.has_rows else "int n"
        passed = f"rows, cols, cols + {self.padding}" if code.has_rows else "n"
        return (f"\n{code.helper}{self.heading()}"
                f"__global__ void {name}({self.arrays(self.spelled())}, {sizes}"
                f"{', int ld' if code.has_rows else ''}) {{\n  {code.body}\n}}\n\n"
                f"void run_{self.number}({self.arrays(self.types)}, {sizes}) {{\n"
                f"  {name}<<<{code.grid}, {code.block}>>>(a, b, c, {passed});\n}}\n"
                f"// COMPARE({self.number}, {self.padding})\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--kernels", type=int, default=500)
    parser.add_argument("folder", type=Path)
    options = parser.parse_args()
    rng = random.Random(options.seed)
    options.folder.mkdir(parents=True, exist_ok=True)
    for first in range(0, options.kernels, KERNELS_PER_FILE):
        numbers = range(first, min(first + KERNELS_PER_FILE, options.kernels))
        text = PRELUDE + "".join(Kernel(number, rng).text() for number in numbers)
        (options.folder / f"kernels_{first}.cu").write_text(text)


if __name__ == "__main__":
    main()
