#!/usr/bin/env python3
"""resources.py BUNDLE...: holds the results of bundles that were run against cuobjdump.

cuobjdump prints registers and the stack frame, in which spills are kept.
"""

import json
import re
import subprocess
import sys
from pathlib import Path
from typing import Any


def dumped(bundle: Path) -> dict[tuple[int, str], tuple[int, int]]:
    """Registers and stack bytes, by the manifest's unit and the kernel's symbol."""
    found = {}
    # The runner numbers its compilations in the order of first use, after its own.
    kernels = json.loads((bundle / "manifest.json").read_text())["kernels"]
    units = dict.fromkeys(version["unit"] for each in kernels for version in each["versions"])
    for number, unit in enumerate(units, start=1):
        cubin = bundle / f"build/unit{number}/unit.cubin"
        if cubin.exists():
            text = subprocess.check_output(["cuobjdump", "-res-usage", cubin], text=True)
            for name, registers, stack in re.findall(r"(\S+):\s+REG:(\d+) STACK:(\d+)", text):
                found[unit, demangled(name)] = (int(registers), int(stack))
    return found


def demangled(symbol: str) -> str:
    """Clang and nvcc mangle static kernels differently."""
    return subprocess.check_output(["c++filt", symbol], text=True)


def load(bundle: Path, name: str) -> Any:
    """The kernels of one of the bundle's files."""
    return json.loads((bundle / name).read_text())["kernels"]


def main() -> None:
    """Prints each difference, and the counts."""
    compared = differing = spilling = 0
    for bundle in map(Path, sys.argv[1:]):
        expected = dumped(bundle)
        for plan, row in zip(load(bundle, "manifest.json"), load(bundle, "results.json")):
            chosen = next(each for each in plan["versions"] if each["label"] == row["variant"])
            for side, version in (("before", plan["versions"][0]), ("after", chosen)):
                use = row["resources"][0].get(side) if row["resources"] else None
                if use is None:
                    continue
                wanted = expected[version["unit"], demangled(version["symbol"])]
                compared += 1
                spilling += use["spill_store_bytes"] > 0
                if wanted != (use["registers"], use["stack_bytes"]):
                    differing += 1
                    print(row["name"], side, wanted, use)
    print(f"{compared} compiled kernels, {spilling} with spills, {differing} differ")
    sys.exit(differing > 0)


if __name__ == "__main__":
    main()
