"""Runs commands and tells what they cost."""

import os
import re
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

BUILT_PROGRAM = Path(__file__).resolve().parents[2] / "build" / "bin" / "cuda-tidy"
PROFILE_LINE = re.compile(r": parse \S+ s, analysis (\S+) s, memory ")


@dataclass(frozen=True)
class Run:
    status: int
    output: str
    wall_seconds: float
    # Of the command and all that it started.
    cpu_seconds: float
    # Of the largest single process.
    peak_mib: float

    def analysis_seconds(self) -> float:
        """The CPU time after the parse, from the output of `cuda-tidy --profile`."""
        return sum(float(seconds) for seconds in PROFILE_LINE.findall(self.output))

    def summary(self) -> str:
        return self.output.strip().rpartition("\n")[2]


def measure(command: list[str], folder: Path | None = None) -> Run:
    with tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, stdout=output, stderr=output)
        _, status, usage = os.wait4(process.pid, 0)
        wall_seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        return Run(process.returncode, output.read().decode(errors="replace"), wall_seconds,
                   usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
