"""Times cuda-tidy on a tree, beside clang-tidy and `nvcc -c` on the same files and cores.

clang-tidy gets the working flags of `cuda-tidy export` and one trivial check.
nvcc gets each file's own flags, for one architecture. A file on which a peer
fails counts with the time that the failure took, which favours the peer.
"""

import argparse
import json
import math
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from measure import BUILT_PROGRAM, Run, measure

TRIVIAL_CHECK = "--config={Checks: '-*,misc-unused-alias-decls'}"


def row(name: str, cost: Run, first: Run, note: str) -> str:
    return (f"| {name} | {cost.wall_seconds:.2f} | {cost.wall_seconds / first.wall_seconds:.3g}"
            f" | {cost.cpu_seconds:.2f} | {cost.cpu_seconds / first.cpu_seconds:.3g}"
            f" | {cost.peak_mib:.0f} | {note} |")


def run_peer(commands: list[list[str]], jobs: int, sample: int) -> tuple[Run, str]:
    """The cost of all commands, estimated from at most `sample` of them, and a note."""
    chosen = random.Random(0).sample(commands, min(sample, len(commands)))
    start = time.perf_counter()
    with ThreadPoolExecutor(jobs) as pool:
        runs = list(pool.map(measure, chosen))
    scale = len(commands) / len(chosen)
    seconds = [run.cpu_seconds for run in runs]
    note = f"{len(runs)} of {len(commands)} files, {sum(run.status != 0 for run in runs)} failed"
    if scale > 1:
        error = statistics.stdev(seconds) * math.sqrt((1 - 1 / scale) / len(runs))
        note += f"; scaled up, standard error {error / statistics.mean(seconds):.0%}"
    return Run(0, "", scale * (time.perf_counter() - start), scale * sum(seconds),
               max(run.peak_mib for run in runs)), note


def clang_tidy_commands(program: str, files: list[str], scratch: Path) -> list[list[str]]:
    subprocess.run([program, "export", "-o", str(scratch), *files], check=True,
                   capture_output=True)
    return [["clang-tidy-22", "--quiet", TRIVIAL_CHECK, entry["file"], "--",
             *(word for word in entry["arguments"][1:] if word != entry["file"])]
            for entry in json.loads((scratch / "compile_commands.json").read_text())]


def nvcc_commands(program: str, files: list[str], scratch: Path) -> list[list[str]]:
    entries = json.loads(subprocess.check_output([program, "--dump-commands", *files]))
    return [[*entry["arguments"], "-o", str(scratch / f"{number}.o")]
            for number, entry in enumerate(entries)]


def compare(given: argparse.Namespace, scratch: Path) -> None:
    files = [str(given.tree), *(["-p", given.p] if given.p else [])]
    lint = [given.program, f"-j{given.jobs}", "--profile", f"--cache-dir={scratch / 'cache'}"]
    first = measure(lint + files)
    if first.analysis_seconds() == 0:
        sys.exit(f"error: cuda-tidy analysed nothing:\n{first.output}")
    second = measure(lint + files)
    share = f"analysis is {first.analysis_seconds() / first.cpu_seconds:.1%} of the CPU time"
    print(f"{first.summary()}\n")
    print("| Run | Wall, s | Ratio | CPU, s | Ratio | Peak, MiB | |\n|---|--:|--:|--:|--:|--:|---|")
    print(row("cuda-tidy, empty cache", first, first, share))
    print(row("cuda-tidy, again", second, first, ""), flush=True)
    for name, commands, sample in (("clang-tidy", clang_tidy_commands, given.tidy_sample),
                                   ("nvcc -c", nvcc_commands, given.nvcc_sample)):
        cost, note = run_peer(commands(given.program, files, scratch), given.jobs, sample)
        print(row(name, cost, first, note), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tree", type=Path)
    parser.add_argument("-p", metavar="BUILD", help="the folder of compile_commands.json")
    parser.add_argument("--program", default=str(BUILT_PROGRAM), help="the cuda-tidy to time")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    for peer in "tidy", "nvcc":
        parser.add_argument(f"--{peer}-sample", type=int, default=sys.maxsize, metavar="N",
                            help="run this peer on a seeded sample of N files, and scale up")
    given = parser.parse_args()
    if given.jobs < 1 or min(given.tidy_sample, given.nvcc_sample) < 2:
        parser.error("--jobs must be at least 1, and a sample at least 2")
    with tempfile.TemporaryDirectory() as scratch:
        compare(given, Path(scratch))


if __name__ == "__main__":
    main()
