#!/usr/bin/env python3
"""Writes random kernels into a folder, and fixes a copy of them with cuda-tidy.

The folder is all that `compare-on-gpu`, which is copied into it, needs on a machine with
a GPU. With --on-cpu the two versions are compared here.
"""

import argparse
import json
import random
import re
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import names
from program import Written, write_file
from subject import Dialect

HERE = Path(__file__).resolve().parent
INPUTS = HERE.parent / "Inputs"
SIZES = "1,4,7,16,67,256,1029"
STANDARDS = [17, 11, 20, 14]


def dialect_of(number: int, rng: random.Random, is_unsafe: bool) -> Dialect:
    macros = tuple(rng.sample(names.MACROS, rng.choice([0, 0, 1, 3])))
    return Dialect(STANDARDS[number % len(STANDARDS)], has_halves=number % 3 == 0,
                   is_release=rng.random() < 0.4, macros=macros, is_unsafe=is_unsafe)


def is_changed(subject: Written, fixed: str) -> bool:
    """A helper that a fix has put in front of the subject does not count."""
    bare = re.sub(r"(?ms)^namespace (wide\w*) \{\n#ifndef .*?^\} // namespace \1\n", "", fixed)
    return "".join(subject.text.split()) not in "".join(bare.split())


def make(folder: Path, rng: random.Random, dialect: Dialect, numbers: range,
         linter: list[str]) -> tuple[list[Written], list[Written]]:
    """Writes and fixes one file. Returns its subjects, and those that have changed."""
    text, subjects = write_file(rng, dialect, numbers)
    for version in ("before", "after"):
        (folder / version).mkdir(parents=True)
        (folder / version / "kernels.cu").write_text(text)
    result = subprocess.run([*linter, "kernels.cu", "--", *dialect.flags()], cwd=folder / "after",
                            stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False)
    (folder / "report.txt").write_bytes(result.stdout)
    if result.returncode not in (0, 1):
        sys.exit(f"cuda-tidy ended with status {result.returncode}; see {folder}/report.txt")
    fixed = (folder / "after/kernels.cu").read_text()
    changed = [each for each in subjects if is_changed(each, fixed)]
    (folder / "cases.cu").write_text("".join(each.case + "\n" for each in changed))
    (folder / "batch.json").write_text(json.dumps({
        "flags": dialect.flags(), "sizes": SIZES,
        "kinds": {each.name: each.kinds for each in changed}}))
    return subjects, changed


def agrees_on_cpu(folder: Path, dialect: Dialect) -> bool:
    # The harness needs C++14, and no subject can tell that from C++11.
    flags = [flag.replace("c++11", "c++14") for flag in dialect.flags()]
    result = subprocess.run([INPUTS / "on-cpu", "--some-kernels", "--sizes", SIZES, "cases.cu",
                             "before/kernels.cu", "after/kernels.cu", "--", *flags],
                            cwd=folder, stdout=subprocess.PIPE, text=True, check=False)
    for line in result.stdout.splitlines():
        if not line.endswith(" same"):
            print(f"{folder.name}: {line}", flush=True)
    return result.returncode == 0


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--fixed", type=int, default=2000,
                        help="write files until this many kernels have a fix")
    parser.add_argument("--per-file", type=int, default=100, help="kernels in a file")
    parser.add_argument("--on-cpu", action="store_true", help="compare each file on the CPU")
    parser.add_argument("--unsafe", action="store_true",
                        help="make the unsafe fixes too; only the CPU then gives equal bits")
    parser.add_argument("--kinds", action="store_true", help="count the kernels of each kind")
    parser.add_argument("--linter", default="cuda-tidy", help="the command, with any options")
    parser.add_argument("folder", type=Path, help="must not exist")
    return parser.parse_args()


def main() -> int:
    options = parse_options()
    options.folder.mkdir(parents=True)
    for tool in (HERE / "compare-on-gpu", INPUTS / "cases/cases.h", INPUTS / "cases/runner.cpp"):
        shutil.copy(tool, options.folder)
    linter = [*options.linter.split(), "--checks=-*,cuda-vectorize-access,cuda-unroll-candidate",
              "--config={CheckOptions: {cuda-vectorize-access.LeastGain: 0}}",
              "--fix"] + ["--unsafe-fixes"] * options.unsafe
    drawn: Counter[str] = Counter()
    fixed: Counter[str] = Counter()
    files, is_right = 0, True
    while fixed["all"] < options.fixed:
        rng = random.Random(f"{options.seed}.{files}")
        dialect = dialect_of(options.seed + files, rng, options.unsafe)
        folder = options.folder / f"batch{files:03}"
        numbers = range(files * options.per_file, (files + 1) * options.per_file)
        written, changed = make(folder, rng, dialect, numbers, linter)
        for count, subjects in ((drawn, written), (fixed, changed)):
            for each in subjects:
                count.update({"all", each.name.rsplit("_", 1)[0], *each.kinds})
        files += 1
        if files >= 8 and not fixed["all"]:
            sys.exit("no kernel gets a fix")
        if options.on_cpu and changed:
            is_right &= agrees_on_cpu(folder, dialect)
    for kind in sorted(drawn) if options.kinds else []:
        print(f"{fixed[kind]:6} of {drawn[kind]:6} {kind}")
    print(f"{fixed['all']} of {drawn['all']} kernels in {files} files have a fix")
    return 0 if is_right else 1


if __name__ == "__main__":
    sys.exit(main())
