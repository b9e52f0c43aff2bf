"""Times an edit until its diagnostics arrive, in cuda-tidy-clangd and in stock clangd.

Stock clangd gets the working flags of `cuda-tidy export`. Both servers hold the
file open at once and take turns at a burst of edits, so that they meet the same
load. Each edit changes a statement in the file's first kernel. Where the checks
run in the background, the time until their findings arrive is given as well.
"""

import argparse
import os
import queue
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Optional

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT / "test" / "clangd"))

from lsp import Document, Server  # noqa: E402

BURST = 4
LONGEST_CHECK_SECONDS = 20


def edited(text: str, number: int) -> str:
    body = text.index("{", text.index("__global__")) + 1
    return f"{text[:body]} (void){number};{text[body:]}"


def time_edit(document: Document, text: str, debounce: bool) -> float:
    start = time.perf_counter()
    document.change(text, debounce)
    return time.perf_counter() - start


def cpu_seconds(document: Document) -> float:
    """Of the server's own process, without the checks in the background."""
    fields = Path(f"/proc/{document.server.process.pid}/stat").read_text().rsplit(")")[-1].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def time_findings(document: Document) -> Optional[float]:
    start = time.perf_counter()
    try:
        document.await_more(LONGEST_CHECK_SECONDS)
    except queue.Empty:
        return None
    return time.perf_counter() - start


def compare(stock: Document, ours: Document, bursts: int, debounce: bool) -> str:
    original = stock.path.read_text()
    pairs: list[tuple[float, float]] = []
    findings = []
    in_background = True
    cpu = [0.0, 0.0]
    # The first burst warms up.
    for burst in range(bursts + 1):
        texts = [edited(original, burst * BURST + number) for number in range(BURST)]
        times = []
        for side, each in enumerate((stock, ours)):
            start = cpu_seconds(each)
            times.append([time_edit(each, text, debounce) for text in texts])
            cpu[side] += cpu_seconds(each) - start
        later = time_findings(ours) if in_background else None
        in_background = later is not None
        if burst > 0:
            pairs += zip(times[0], times[1])
            findings.append(times[1][-1] + (later or 0))
    low, middle, high = statistics.quantiles([after / before for before, after in pairs])
    before, after = (1000 * statistics.median(times) for times in zip(*pairs))
    return (f"clangd {before:.0f} ms, cuda-tidy-clangd {after:.0f} ms, "
            f"ratio {middle:.2f} (quartiles {low:.2f} to {high:.2f}); "
            f"ratio of CPU time {cpu[1] / cpu[0]:.2f}; "
            f"fresh findings {1000 * statistics.median(findings):.0f} ms")


def measure(file: Path, options: argparse.Namespace) -> None:
    with tempfile.TemporaryDirectory() as flags:
        subprocess.run([options.bin / "cuda-tidy", "export", "-o", flags, file],
                       check=True, capture_output=True, cwd=file.parent)
        commands = [[options.clangd, f"--compile-commands-dir={flags}"],
                    [str(options.bin / "cuda-tidy-clangd")]]
        stock, ours = (Document(Server([*command, "--background-index=false"], file.parent), file)
                       for command in commands)
        for document in stock, ours:
            if errors := [each for each in document.diagnostics if each["severity"] == 1]:
                sys.exit(f"{file} does not parse: {errors[0]['message']}")
        findings = sum(str(each.get("code")).startswith("cuda-") for each in ours.diagnostics)
        print(f"{file.name}, {findings} findings")
        print("  as editors send it:", compare(stock, ours, options.bursts, debounce=True))
        print("  without debounce:  ", compare(stock, ours, options.bursts, debounce=False))
        stock.server.close()
        ours.server.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--bursts", type=int, default=8)
    parser.add_argument("--clangd", default="clangd-22")
    parser.add_argument("--bin", type=lambda name: Path(name).resolve(), default=ROOT / "build/bin")
    options = parser.parse_args()
    for file in options.files:
        measure(file.resolve(), options)


if __name__ == "__main__":
    main()
