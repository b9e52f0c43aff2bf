"""Times an edit until its diagnostics arrive, in cuda-tidy-clangd and in stock clangd.

Stock clangd gets the working flags of `cuda-tidy export`. Both servers hold the
file open at once and take turns, so that they meet the same load. Each edit
changes a declaration at the end of the file, which makes both parse it again.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT / "test" / "clangd"))

from lsp import Document, Server  # noqa: E402

WARM_UP_EDITS = 5


def time_edit(document: Document, text: str, debounce: bool) -> float:
    start = time.perf_counter()
    document.change(text, debounce)
    return time.perf_counter() - start


def compare(stock: Document, ours: Document, edits: int, debounce: bool) -> str:
    original = stock.text
    pairs = []
    for number in range(WARM_UP_EDITS + edits):
        text = f"{original}\nint edit_{number};\n"
        pairs.append((time_edit(stock, text, debounce), time_edit(ours, text, debounce)))
    pairs = pairs[WARM_UP_EDITS:]
    low, middle, high = statistics.quantiles([after / before for before, after in pairs])
    before, after = (1000 * statistics.median(times) for times in zip(*pairs))
    return (f"clangd {before:.0f} ms, cuda-tidy-clangd {after:.0f} ms, "
            f"ratio {middle:.2f} (quartiles {low:.2f} to {high:.2f})")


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
        print("  as editors send it:", compare(stock, ours, options.edits, debounce=True))
        print("  without debounce:  ", compare(stock, ours, options.edits, debounce=False))
        stock.server.close()
        ours.server.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--edits", type=int, default=30)
    parser.add_argument("--clangd", default="clangd-22")
    parser.add_argument("--bin", type=lambda name: Path(name).resolve(), default=ROOT / "build/bin")
    options = parser.parse_args()
    for file in options.files:
        measure(file.resolve(), options)


if __name__ == "__main__":
    main()
