"""Shows how cuda-tidy's time and memory grow with ten times the input, on generated code.

Each run has the precompiled headers in its cache and no results, so that no
fixed cost hides the growth.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from measure import BUILT_PROGRAM, Run, measure

GROWTH = 10
PAIRS = 7
KERNELS_PER_FILE = 4
SILENT_CHECKS = "-*,cuda-unroll-candidate"
# A kernel to vectorize and one with a wide access, so that every check has work.
TWO_KERNELS = """
__global__ void scale_ID(const float *in, float *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    out[i] = 2.f * in[i];
}
__global__ void rows_ID(const float *in, float4 *out, int cols) {
  for (int i = threadIdx.x; i < cols / 4; i += blockDim.x)
    out[i] = reinterpret_cast<const float4 *>(in + blockIdx.x * cols)[i];
}
void run_ID(const float *in, float *out, float4 *wide, int n) {
  scale_ID<<<(n + 255) / 256, 256>>>(in, out, n);
  rows_ID<<<8, 256>>>(in, wide, n);
}
"""


def lint_generated(program: str, scratch: Path, files: int, kernels: int, checks: str) -> Run:
    tree = Path(tempfile.mkdtemp(dir=scratch))
    for file in range(files):
        pairs = (TWO_KERNELS.replace("ID", f"{file}_{pair}") for pair in range(kernels // 2))
        (tree / f"{file}.cu").write_text("".join(pairs))
    run = measure([program, f"--cache-dir={scratch / 'cache'}", f"--checks={checks}", "."], tree)
    if f"; {files * kernels} kernels analysed" not in run.summary() or run.status > 1:
        sys.exit(f"error: cuda-tidy did not analyse every kernel: {run.summary()}")
    return run


def row(name: str, small: Run, large: Run) -> str:
    return (f"| {name} | {small.cpu_seconds:.2f} to {large.cpu_seconds:.2f}"
            f" | {large.cpu_seconds / small.cpu_seconds:.1f}x"
            f" | {small.peak_mib:.0f} to {large.peak_mib:.0f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=BUILT_PROGRAM, help="the cuda-tidy to time")
    parser.add_argument("--files", type=int, default=100, help="files in the smaller tree")
    parser.add_argument("--kernels", type=int, default=200, help="kernels in the smaller file")
    given = parser.parse_args()
    if given.files <= 0 or given.kernels <= 0 or given.kernels % 2:
        parser.error("--files must be positive, and --kernels positive and even")

    with tempfile.TemporaryDirectory() as scratch:
        def lint(files: int, kernels: int, checks: str = "*") -> Run:
            return lint_generated(str(given.program.resolve()), Path(scratch), files, kernels,
                                  checks)

        lint(GROWTH, KERNELS_PER_FILE)
        print("| Input | CPU, s | Growth | Peak, MiB |\n|---|--:|--:|--:|")
        for name, checks in ("files", "*"), ("files, no findings", SILENT_CHECKS):
            print(row(f"{given.files} to {GROWTH * given.files} {name}",
                      lint(given.files, KERNELS_PER_FILE, checks),
                      lint(GROWTH * given.files, KERNELS_PER_FILE, checks)), flush=True)
        # These runs are short, so a change in the machine's speed would decide a single pair.
        pairs = [(lint(1, given.kernels), lint(1, GROWTH * given.kernels)) for _ in range(PAIRS)]
        pairs.sort(key=lambda pair: pair[1].cpu_seconds / pair[0].cpu_seconds)
        print(row(f"{given.kernels} to {GROWTH * given.kernels} kernels in one file,"
                  f" median of {PAIRS} pairs", *pairs[PAIRS // 2]))


if __name__ == "__main__":
    main()
