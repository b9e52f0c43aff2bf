"""Sums up the results of `cuda-tidy validate`: how many fixes gain, and how well that is predicted.

Only fixes for speed count, and only those whose largest case takes long enough to be large.
"""

import argparse
import json
import statistics
from pathlib import Path
from typing import Any

LARGE_MICROSECONDS = 30
LEAST_SPEED_UP = 0.97
TOLERANCE = 0.2


def row(name: str, kernels: list[dict[str, Any]]) -> str:
    largest = [kernel["timings"][-1]["cold"]["speedup"] for kernel in kernels]
    worst = [min(timing["cold"]["speedup"] for timing in kernel["timings"]) for kernel in kernels]
    near = sum(abs((kernel.get("predicted_speedup") or 0) / measured - 1) <= TOLERANCE
               for kernel, measured in zip(kernels, largest))
    faster = sum(kernel["verdict"] == "faster" for kernel in kernels)
    return (f"| {name} | {len(kernels)} | {faster} | {statistics.median(largest):.2f}"
            f" | {sum(each < LEAST_SPEED_UP for each in worst)} | {min(worst):.2f} | {near} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, nargs="+", help="each in a folder of its own")
    print(f"| Tree | Timed | Faster | Median | Below {LEAST_SPEED_UP} at some size | Worst"
          f" | Predicted within {TOLERANCE:.0%} |\n|---|--:|--:|--:|--:|--:|--:|")
    everything = []
    for path in parser.parse_args().results:
        timed = [kernel for kernel in json.loads(path.read_text())["kernels"]
                 if kernel["purpose"] == "optimization" and kernel["timings"]
                 and kernel["timings"][-1]["cold"]["before_us"] >= LARGE_MICROSECONDS]
        if timed:
            print(row(path.resolve().parent.name, timed))
        everything += timed
    if not everything:
        parser.error("no fix was timed at a large size")
    print(row("All", everything))


if __name__ == "__main__":
    main()
