"""Times cuda-tidy on a tree, beside clang-tidy and `nvcc -c` on the same files and cores.

clang-tidy gets the working flags of `cuda-tidy export` and one trivial check.
nvcc gets each file's own flags, for one architecture. A file on which a peer
fails counts with the time that the failure took, which favours the peer.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from measure import BUILT_PROGRAM, Run, measure

TRIVIAL_CHECK = "--config={Checks: '-*,misc-unused-alias-decls'}"


@dataclass(frozen=True)
class Tally:
    runs: list[Run]
    wall_seconds: float
    note: str

    def cpu_seconds(self) -> float:
        return sum(run.cpu_seconds for run in self.runs)

    def row(self, name: str, first: Run) -> str:
        return (f"| {name} | {self.wall_seconds:.2f} | {self.wall_seconds / first.wall_seconds:.3g}"
                f" | {self.cpu_seconds():.2f} | {self.cpu_seconds() / first.cpu_seconds:.3g}"
                f" | {max(run.peak_mib for run in self.runs):.0f} | {self.note} |")


def run_peer(commands: list[list[str]], jobs: int, cpu_budget: float) -> Tally:
    runs: list[Run] = []

    def run_within_budget(command: list[str]) -> None:
        if sum(run.cpu_seconds for run in runs) < cpu_budget:
            runs.append(measure(command))

    # Shuffled, so that a peer that is stopped has had a fair sample.
    shuffled = random.Random(0).sample(commands, len(commands))
    start = time.perf_counter()
    with ThreadPoolExecutor(jobs) as pool:
        list(pool.map(run_within_budget, shuffled))
    stopped = "stopped after " if len(runs) < len(commands) else ""
    failed = sum(run.status != 0 for run in runs)
    return Tally(runs, time.perf_counter() - start,
                 f"{stopped}{len(runs)} of {len(commands)} files, {failed} failed")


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


def compare(program: str, files: list[str], jobs: int, patience: float, scratch: Path) -> None:
    lint = [program, f"-j{jobs}", "--profile", f"--cache-dir={scratch / 'cache'}", *files]
    first = measure(lint)
    if first.analysis_seconds() == 0:
        sys.exit(f"error: cuda-tidy analysed nothing:\n{first.output}")
    second = measure(lint)
    share = f"analysis is {first.analysis_seconds() / first.cpu_seconds:.1%} of the CPU time"
    print(f"{first.summary()}\n")
    print("| Run | Wall, s | Ratio | CPU, s | Ratio | Peak, MiB | |\n|---|--:|--:|--:|--:|--:|---|")
    print(Tally([first], first.wall_seconds, share).row("cuda-tidy, empty cache", first))
    print(Tally([second], second.wall_seconds, "").row("cuda-tidy, again", first), flush=True)
    for name, commands in (("clang-tidy", clang_tidy_commands), ("nvcc -c", nvcc_commands)):
        tally = run_peer(commands(program, files, scratch), jobs, patience * first.cpu_seconds)
        print(tally.row(name, first), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tree", type=Path)
    parser.add_argument("-p", metavar="BUILD", help="the folder of compile_commands.json")
    parser.add_argument("--program", default=str(BUILT_PROGRAM), help="the cuda-tidy to time")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--patience", type=float, default=float("inf"), metavar="N",
                        help="stop a peer once it has used N times cuda-tidy's CPU time")
    given = parser.parse_args()
    if given.patience <= 0 or given.jobs <= 0:
        parser.error("--patience and --jobs must be positive")
    files = [str(given.tree), *(["-p", given.p] if given.p else [])]
    with tempfile.TemporaryDirectory() as scratch:
        compare(given.program, files, given.jobs, given.patience, Path(scratch))


if __name__ == "__main__":
    main()
