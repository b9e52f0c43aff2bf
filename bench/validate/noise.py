#!/usr/bin/env python3
"""noise.py DIR: writes a bundle that tests the validator's verdicts on speed.

Of its 200 kernels, each `same_*` is compared with itself. Each `slower_*` is
given 5% more blocks, which do the first 5% of the work again.
"""

import itertools
import subprocess
import sys
import tempfile
from pathlib import Path

KERNEL = """
__global__ void {name}(const {type} *__restrict__ a, const {type} *__restrict__ b,
    {type} *__restrict__ c, unsigned blocks) {{
  {filler}
  unsigned block = blockIdx.x < blocks ? blockIdx.x : blockIdx.x - blocks;
  size_t i = (size_t)block * {block} + threadIdx.x;
  c[i] = {work};
}}
void run_{name}(const {type} *a, const {type} *b, {type} *c, unsigned blocks) {{
  {name}<<<blocks{extra}, {block}>>>(a, b, c, blocks);
}}
"""
TYPES = ["char", "short", "int", "float", "double"]
BLOCKS = [128, 256, 512, 1024]
WORK = [
    "a[i]",
    "a[i] + b[i]",
    "a[i] > b[i] ? a[i] : b[i] / 3",
    "tanhf(a[i]) * b[i]",
    "erff(a[i]) + expf(-fabsf(b[i]))",
]


def source(changed: bool) -> str:
    """The file before or after the change."""
    text = ""
    for number, (kind, block, work) in enumerate(itertools.product(TYPES, BLOCKS, WORK)):
        parts = {"type": kind, "block": block, "work": work}
        # A statement that compiles to nothing makes the kernel count as changed.
        filler = "(void)0;" if changed else ""
        extra = " + blocks / 20" if changed else ""
        text += KERNEL.format(name=f"same_{number}", filler=filler, extra="", **parts)
        text += KERNEL.format(name=f"slower_{number}", filler="", extra=extra, **parts)
    return text


def main() -> None:
    """Commits one file, and bundles the other against it."""
    bundle = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as tree:
        file = Path(tree, "noise.cu")
        file.write_text(source(changed=False))
        author = ["-c", "user.name=bench", "-c", "user.email=bench@example.com"]
        for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "Before"]):
            subprocess.run(["git", *author, *command], cwd=tree, check=True)
        file.write_text(source(changed=True))
        options = ["--against=HEAD", "--checks=-*,cuda-unroll-candidate", f"--bundle={bundle}"]
        subprocess.run(["cuda-tidy", "validate", *options, "."], cwd=tree, check=True)


if __name__ == "__main__":
    main()
