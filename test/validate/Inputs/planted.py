#!/usr/bin/env python3
"""planted.py before|after: prints kernels, or hand-made fixes of them.

Each `right_*` fix is correct. Every other one is the same fix with one fault.
"""

import sys
from typing import NamedTuple


class Family(NamedTuple):
    """A kernel, its correct fix, and the edits that break that fix."""

    before: str
    after: str
    faults: dict[str, tuple[str, str]]


AXPY = Family(
    """
__global__ void NAME(const float *a, const float *b, float *c, float s, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) c[i] = fmaf(s, a[i], -b[i]);
}
void run_NAME(const float *a, const float *b, float *c, float s, int n) {
  NAME<<<(n + 255) / 256, 256>>>(a, b, c, s, n);
}""",
    """
__global__ void NAME(const float *a, const float *b, float *c, float s, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, step = gridDim.x * blockDim.x;
  bool wide = ((size_t)a | (size_t)b | (size_t)c) % 16 == 0;
  int packs = wide ? n / 4 : 0;
  for (int p = i; p < packs; p += step) {
    float4 x = ((const float4 *)a)[p], y = ((const float4 *)b)[p], r;
    r.x = fmaf(s, x.x, -y.x);
    r.y = fmaf(s, x.y, -y.y);
    r.z = fmaf(s, x.z, -y.z);
    r.w = fmaf(s, x.w, -y.w);
    ((float4 *)c)[p] = r;
  }
  for (int j = packs * 4 + i; j < n; j += step) c[j] = fmaf(s, a[j], -b[j]);
}
void run_NAME(const float *a, const float *b, float *c, float s, int n) {
  NAME<<<(n + 1023) / 1024, 256>>>(a, b, c, s, n);
}""",
    {
        "dropped_remainder": ("j < n;", "!wide && j < n;"),
        "overrun_by_one": ("j < n;", "j <= n;"),
        "unguarded_cast": ("wide ? n / 4 : 0", "n / 4"),
        "wrong_lane": ("x.z, -y.z", "x.y, -y.z"),
        "last_element_dropped": ("j < n;", "j < n - 1;"),
        "one_pointer_unguarded": ("(size_t)b | ", ""),
        "output_unguarded": (" | (size_t)c", ""),
        "guard_of_eight_bytes": ("% 16 == 0", "% 8 == 0"),
        "packs_rounded_up": ("n / 4 : 0", "(n + 3) / 4 : 0"),
        "one_pack_too_many": ("p < packs", "wide && p <= packs"),
        "remainder_starts_late": ("packs * 4 + i", "packs * 4 + i + 1"),
        "lane_not_written": ("r.w = fmaf(s, x.w, -y.w)", "r.w = ((float4 *)c)[p].w"),
        "operands_swapped": ("x.y, -y.y", "y.y, -x.y"),
        "rounded_twice": ("fmaf(s, x.w, -y.w)", "__fmul_rn(s, x.w) - y.w"),
        "factor_lost_in_remainder": ("fmaf(s, a[j]", "fmaf(1, a[j]"),
        "grid_rounded_down": ("(n + 1023) / 1024", "n / 1024"),
        "scalar_path_does_not_stride": ("j += step", "j = n"),
        "write_before_start": ("  bool wide", "  if (i == 0) c[-1] = 0;\n  bool wide"),
        "input_overwritten": ("[p] = r;", "[p] = ((float4 *)a)[p] = r;"),
        "short_index": ("(const float4 *)b)[p]", "(const float4 *)b)[p & 0xffff]"),
        "in_place_unsafe": ("c[j] = fmaf", "c[j] = 0, c[j] = fmaf"),
        "block_too_large": ("/ 1024, 256", "/ 1024, 2048"),
        "never_ends": ("p += step", "p += n == 17 ? 0 : step, __threadfence()"),
        "unused_over_read": (
            "  bool wide",
            "  if (i == 0 && ((volatile float *)a)[n] == 0.5f) c[0] = 0;\n  bool wide",
        ),
    },
)

IN_PLACE = Family(
    """
__global__ void NAME(half *x, size_t n) {
  for (size_t i = blockIdx.x * 256 + threadIdx.x; i < n; i += gridDim.x * 256)
    x[i] = __hadd(x[i], half(1));
}
void run_NAME(half *x, size_t n) { NAME<<<128, 256>>>(x, n); }""",
    """
__global__ void NAME(half *x, size_t n) {
  struct alignas(16) Pack { half lane[8]; };
  size_t first = blockIdx.x * 256 + threadIdx.x, step = gridDim.x * 256;
  size_t packs = (size_t)x % 16 == 0 ? n / 8 : 0;
  for (size_t p = first; p < packs; p += step) {
    Pack v = ((Pack *)x)[p];
    for (int k = 0; k < 8; ++k) v.lane[k] = __hadd(v.lane[k], half(1));
    ((Pack *)x)[p] = v;
  }
  for (size_t i = packs * 8 + first; i < n; i += step) x[i] = __hadd(x[i], half(1));
}
void run_NAME(half *x, size_t n) { NAME<<<128, 256>>>(x, n); }""",
    {
        "half_the_lanes": ("k < 8", "k < 4"),
        "remainder_done_twice": ("packs * 8 + first", "packs * 4 + first"),
        "stride_too_long": ("p += step", "p += 8 * step"),
        "guard_of_four_bytes": ("x % 16", "x % 4"),
        "lanes_reversed": ("__hadd(v.lane[k]", "__hadd(v.lane[7 - k]"),
    },
)

ROW_SUM = Family(
    """
__global__ void NAME(const int *x, int *sums, int cols) {
  const int *row = x + (size_t)blockIdx.x * cols;
  int sum = 0;
  for (int i = threadIdx.x; i < cols; i += blockDim.x) sum += row[i];
  atomicAdd(&sums[blockIdx.x], sum);
}
void run_NAME(const int *x, int *sums, int rows, int cols) {
  NAME<<<rows, 128>>>(x, sums, cols);
}""",
    """
__global__ void NAME(const int *x, int *sums, int cols) {
  const int *row = x + (size_t)blockIdx.x * cols;
  int sum = 0, packs = (size_t)row % 16 == 0 ? cols / 4 : 0;
  for (int p = threadIdx.x; p < packs; p += blockDim.x) {
    int4 v = ((const int4 *)row)[p];
    sum += v.x + v.y + v.z + v.w;
  }
  for (int i = packs * 4 + threadIdx.x; i < cols; i += blockDim.x) sum += row[i];
  atomicAdd(&sums[blockIdx.x], sum);
}
void run_NAME(const int *x, int *sums, int rows, int cols) {
  NAME<<<rows, 128>>>(x, sums, cols);
}""",
    {
        "base_guarded_not_row": ("(size_t)row % 16", "(size_t)x % 16"),
        "lane_summed_twice": ("v.z + v.w", "v.z + v.z"),
        "sum_reads_next_row": ("i < cols", "i <= cols"),
        "every_thread_sums_remainder": ("packs * 4 + threadIdx.x", "packs * 4"),
        "sum_restarts": ("sum += v.x", "sum = v.x"),
        "grid_of_rows_divided": ("<<<rows,", "<<<(rows + 3) / 4,"),
    },
)


def main() -> None:
    """Prints the file that the argument names."""
    fixed = sys.argv[1] == "after"
    print("#include <cuda_fp16.h>")
    for title, family in {"axpy": AXPY, "in_place": IN_PLACE, "sum": ROW_SUM}.items():
        for name, (old, new) in {f"right_{title}": ("NAME", "NAME"), **family.faults}.items():
            assert old in family.after, name
            text = family.after.replace(old, new) if fixed else family.before
            print(text.replace("NAME", name))


if __name__ == "__main__":
    main()
