#!/usr/bin/env python3
"""resources.py BUNDLE...: holds the results of bundles that were run against cuobjdump.

cuobjdump prints registers and the stack frame, but no spills. In a kernel whose
PTX uses no local memory, they are the STL and LDL instructions of its listing.
"""

import json
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path
from typing import Any

Figures = dict[str, int]
BYTES = {"": 4, "64": 8, "128": 16, "U8": 1, "S8": 1, "U16": 2, "S16": 2}


def output(*command: str) -> str:
    """What the command prints."""
    return subprocess.check_output(command, text=True)


def plain(symbol: str) -> str:
    """A name on which Clang and nvcc agree."""
    name = re.sub(r"_INTERNAL_\w+::", "", output("c++filt", symbol))
    return re.sub(r"&\(([\w:]+)\([^()]*\)\)", r"&\1", name)


def sections(heading: str, text: str) -> dict[str, str]:
    """The text after each match of the heading, by the heading's group."""
    parts = re.split(heading, text)
    return dict(zip(parts[1::2], parts[2::2]))


def moved(instruction: str, listing: str) -> int:
    """The bytes that all instructions of one kind move."""
    widths = re.findall(rf"\b{instruction}(?:\.LU)?\.?(64|128|[US]\d+|)\b", listing)
    return sum(BYTES[width] for width in widths)


def dumped(folder: Path) -> dict[str, Figures]:
    """The figures of one compilation, by kernel."""
    cubin = str(folder / "unit.cubin")
    usage = re.findall(r"(\S+):\s+REG:(\d+) STACK:(\d+)", output("cuobjdump", "-res-usage", cubin))
    listings = sections(r"Function : (\S+)", output("cuobjdump", "-sass", cubin))
    entries = sections(r"\.entry (\w+)", (folder / "unit.ptx").read_text())
    found = {}
    for symbol, registers, stack in usage:
        figures = {"registers": int(registers), "stack_bytes": int(stack)}
        if not re.search(r"\.local|\bcall\b", entries.get(symbol, ".local")):
            figures["spill_store_bytes"] = moved("STL", listings[symbol])
            figures["spill_load_bytes"] = moved("LDL", listings[symbol])
        found[plain(symbol)] = figures
    return found


def load(bundle: Path, name: str) -> Any:
    """The kernels of one of the bundle's files."""
    return json.loads((bundle / name).read_text())["kernels"]


def compare(bundle: Path, counts: Counter[str]) -> None:
    """Prints each difference."""
    plans = load(bundle, "manifest.json")
    # The runner numbers its compilations in the order of first use, after its own.
    units = dict.fromkeys(version["unit"] for plan in plans for version in plan["versions"])
    folders = {unit: bundle / f"build/unit{number}" for number, unit in enumerate(units, start=1)}
    dumps = {unit: dumped(at) for unit, at in folders.items() if (at / "unit.cubin").exists()}
    for plan, row in zip(plans, load(bundle, "results.json")):
        chosen = next(each for each in plan["versions"] if each["label"] == row["variant"])
        for side, version in (("before", plan["versions"][0]), ("after", chosen)):
            use = row["resources"][0].get(side) if row["resources"] else None
            if use is None:
                continue
            wanted = dumps[version["unit"]][plain(version["symbol"])]
            counts["compiled kernels"] += 1
            counts["with spills"] += use["spill_store_bytes"] > 0
            counts["with spills that the listing shows"] += wanted.get("spill_store_bytes", 0) > 0
            if any(use[name] != value for name, value in wanted.items()):
                counts["differing"] += 1
                print(row["name"], side, wanted, use)


def main() -> None:
    """Prints the counts, and fails if a figure differs."""
    counts = Counter({"differing": 0})
    for bundle in sys.argv[1:]:
        compare(Path(bundle), counts)
    print(", ".join(f"{count} {what}" for what, count in counts.items()))
    sys.exit(counts["differing"] > 0)


if __name__ == "__main__":
    main()
