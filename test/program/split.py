"""Splits seeded programs across files at random, and fails if a verdict changes.

Each program has kernels, and a chain of host functions above each that round,
check, shift and pass on a size and a pointer. It works in the current folder.
"""

import argparse
import json
import random
import subprocess
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

BODIES = [
    "*(float4 *)(x + blockIdx.x * n) = {};",
    "*(float2 *)(x + blockIdx.x * n) = {};",
    "for (int i = threadIdx.x; i < n / 4; i += blockDim.x) ((float4 *)x)[i] = {};",
    "for (int i = 2 * threadIdx.x; i + 2 <= n; i += 2 * blockDim.x) *(float2 *)(x + i) = {};",
]
Verdict = tuple[str, str, str]


@dataclass
class Function:
    head: str
    body: str
    is_cuda: bool = False


def step(draw: random.Random, name: str, helpers: list[Function]) -> str:
    """A statement that may change or check `x` and `n`, perhaps through a helper."""
    by = draw.choice([2, 4, 8])
    inline, head, body, call = draw.choice([
        (f"if (n % {by}) throw 1;", f"void {name}(int n)", f"if (n % {by}) throw 1;",
         f"{name}(n);"),
        (f"if (n % {by}) return;", f"bool {name}(int n)", f"return n % {by} == 0;",
         f"if (!{name}(n)) return;"),
        (f"n = (n + {by - 1}) / {by} * {by};", f"int {name}(int n)",
         f"return (n + {by - 1}) / {by} * {by};", f"n = {name}(n);"),
        (f"n *= {by // 2};", f"void {name}(int &n)", f"n *= {by // 2};", f"{name}(n);"),
        (f"x += {by};", f"float *{name}(float *x)", f"return x + {by};", f"x = {name}(x);"),
        ("", f"int {name}(int n)", "return n;", f"n = {name}(n);"),
    ])
    if draw.random() < 0.5:
        return inline
    helpers.append(Function(head, body))
    return call


def chain(draw: random.Random, name: str) -> list[Function]:
    functions = [Function(f"__global__ void {name}(float *x, int n)", draw.choice(BODIES), True)]
    call = f"{name}<<<4, 32>>>(x, n);"
    for level in range(draw.randint(1, 3)):
        before = step(draw, f"{name}Helper{level}", functions)
        head = f"void {name}Level{level}(float *x, int n)"
        functions.append(Function(head, f"{before} {call}", level == 0))
        call = f"{name}Level{level}(x, n);"
    for entry in range(draw.randint(1, 2)):
        size = draw.choice(["size", "size", "64", "30"])
        functions.append(Function(f"void {name}Entry{entry}(int size)",
                                  f"int n = {size}; float *x; cudaMalloc(&x, 1 << 28); {call}"))
    return functions


def verdicts(folder: Path, functions: list[Function], files: list[list[Function]]) -> set[Verdict]:
    (folder / ".git").mkdir(parents=True)
    for index, members in enumerate(files):
        is_cuda = any(each.is_cuda for each in members)
        lines = ["#include <cuda_runtime.h>"]
        lines += [f"{each.head};" for each in functions if is_cuda or "__global__" not in each.head]
        lines += [f"{each.head} {{\n  {each.body}\n}}" for each in members]
        (folder / f"part{index}.{'cu' if is_cuda else 'cpp'}").write_text("\n".join(lines) + "\n")
    command = ["cuda-tidy", "--checks=-*,cuda-mis*,cuda-unproven*", "--format=json", "."]
    run = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if run.returncode > 1:
        sys.exit(f"{folder}: {run.stderr}")
    return {(each["function"], each["check"], each.get("entry") or each.get("reach", ""))
            for each in json.loads(run.stdout)["findings"]}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--programs", type=int, default=4)
    options = parser.parse_args()
    totals: Counter[str] = Counter()
    for number in range(options.programs):
        draw = random.Random(f"{options.seed} {number}")
        names = [f"kernel{index}" for index in range(6)]
        functions = [each for name in names for each in chain(draw, name)]
        files: list[list[Function]] = [[] for _ in range(draw.randint(2, 6))]
        for each in functions:
            draw.choice(files).append(each)
        whole = verdicts(Path(f"{number}-whole"), functions, [functions])
        split = verdicts(Path(f"{number}-split"), functions, files)
        for verdict in sorted(whole ^ split):
            print(f"only in {number}-{'whole' if verdict in whole else 'split'}:", *verdict)
        faulty = len({name for name, _, _ in whole})
        totals.update(faulty=faulty, clean=len(names) - faulty, changed=len(whole ^ split))
    summary = "{faulty} kernels with findings, {clean} clean, {changed} verdicts changed"
    print(summary.format_map(totals))
    return 1 if totals["changed"] else 0


if __name__ == "__main__":
    sys.exit(main())
