"""Times an edit until its findings arrive, beside stock clangd's own diagnostics.

Stock clangd gets the working flags of `cuda-tidy export`. Both servers hold the
file open at once and take turns at a burst of edits, so that they meet the same
load. Each edit gives a kernel a wide store to a new array that is not aligned.
Stock clangd is timed until it publishes for that text, and cuda-tidy-clangd
until it publishes the finding that names this array.

The last figure is from the last edit of a burst until the background has linted
the whole file and those that it needs, which is when fixes are offered again.
"""

import argparse
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT / "test" / "clangd"))

from lsp import Document, Server  # noqa: E402

BURST = 4
# Its finding has a fix, which only a run on the whole file offers.
STORE = " __shared__ float {0}[8]; *reinterpret_cast<float4 *>({0}) = float4();"


def edited(text: str, kernel: str, array: str) -> str:
    head = re.search(rf"__global__[^;{{]*{kernel}[^;{{]*{{", text)
    if not head:
        sys.exit(f"no kernel has '{kernel}' in its head")
    return text[:head.end()] + STORE.format(array) + text[head.end():]


def says(document: Document, *words: str) -> bool:
    return any(all(word in each["message"] for word in words) for each in document.diagnostics)


def compare(stock: Document, ours: Document, options: argparse.Namespace, debounce: bool) -> str:
    original = stock.path.read_text()
    rows: list[tuple[float, float, float]] = []
    fixes = []
    # The first burst warms up.
    for burst in range(options.bursts + 1):
        arrays = [f"planted{burst}x{number}" for number in range(BURST)]
        theirs, first, fresh = [], [], []
        for array in arrays:
            start = time.perf_counter()
            stock.change(edited(original, options.kernel, array), debounce)
            theirs.append(time.perf_counter() - start)
        for array in arrays:
            start = time.perf_counter()
            ours.change(edited(original, options.kernel, array), debounce)
            first.append(time.perf_counter() - start)
            ours.wait_until(lambda: says(ours, f"'{array}'"))
            fresh.append(time.perf_counter() - start)
        ours.wait_until(lambda: says(ours, f"'{array}'", "(fix available)"))
        if burst > 0:
            fixes.append(time.perf_counter() - start)
            rows += zip(theirs, first, fresh)
    low, middle, high = statistics.quantiles([row[2] / row[0] for row in rows])
    medians = [1000 * statistics.median(times) for times in (*zip(*rows), fixes)]
    return ("clangd {:.0f} ms; cuda-tidy-clangd: diagnostics {:.0f} ms, fresh findings {:.0f} ms, "
            f"ratio {middle:.2f} (quartiles {low:.2f} to {high:.2f}); "
            "fixes {:.0f} ms").format(*medians)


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
        print("  as editors send it:", compare(stock, ours, options, debounce=True))
        print("  without debounce:  ", compare(stock, ours, options, debounce=False))
        stock.server.close()
        ours.server.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--bursts", type=int, default=8)
    parser.add_argument("--kernel", default="", help="the one to edit (default: the first)")
    parser.add_argument("--clangd", default="clangd-22")
    parser.add_argument("--bin", type=lambda name: Path(name).resolve(), default=ROOT / "build/bin")
    options = parser.parse_args()
    for file in options.files:
        measure(file.resolve(), options)


if __name__ == "__main__":
    main()
