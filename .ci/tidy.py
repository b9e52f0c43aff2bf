"""tidy.py BUILD FILE...: runs clang-tidy on the files, a folder at a time.

Walking Clang's own headers costs several times as much as a typical source
file, so the sources of a folder are checked as one translation unit. Those that
do not compile beside their neighbours are checked again without them.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
DIAGNOSTIC = re.compile(r"^(?=\S+:\d+:\d+: (?:warning|error): )", re.MULTILINE)
INCLUDE = re.compile(r'^#include "(.+)"', re.MULTILINE)
COMPILE_ERROR = "[clang-diagnostic-error]"


@dataclass(frozen=True)
class Batch:
    files: list[Path]
    flags: tuple[str, ...]


def sources_in(compiled: Path) -> list[Path]:
    """A unity build compiles files that only include the sources."""
    if compiled.parent.name != "Unity":
        return [compiled]
    return [Path(name) for name in INCLUDE.findall(compiled.read_text())]


def read_flags(build: Path) -> dict[Path, tuple[str, ...]]:
    flags = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        for source in sources_in(Path(entry["file"])):
            flags[source.resolve()] = tuple(words[1:words.index("-o")])
    return flags


def clang_tidy(source: Path, flags: tuple[str, ...]) -> list[str]:
    """The diagnostics, each with its notes; empty if the file is clean."""
    done = subprocess.run(
        ["clang-tidy-22", "--quiet", f"--config-file={ROOT}/.clang-tidy",
         str(source), "--", *flags, "-ferror-limit=0", "-Wno-error"],
        capture_output=True, text=True, check=False,
    )
    if done.returncode == 0:
        return []
    found = [each for each in DIAGNOSTIC.split(done.stdout) if each.strip()]
    return found or [f"{source}: clang-tidy failed\n{done.stderr}"]


def check(batch: Batch) -> list[str]:
    if len(batch.files) == 1:
        return clang_tidy(batch.files[0], batch.flags)
    with tempfile.NamedTemporaryFile("w", suffix=".cpp") as unit:
        for file in batch.files:
            unit.write(f'#include "{file}" // NOLINT(bugprone-suspicious-include)\n')
        unit.flush()
        found = clang_tidy(Path(unit.name), batch.flags)

    errors = [each for each in found if COMPILE_ERROR in each]
    if not errors:
        return found
    clashing = [file for file in batch.files
                if any(each.startswith(f"{file}:") for each in errors)]
    prefixes = tuple(f"{file}:" for file in clashing)
    if len(clashing) < len(batch.files) and all(e.startswith(prefixes) for e in errors):
        others = [each for each in found if not each.startswith(prefixes)]
        return others + check(Batch(clashing, batch.flags))
    half = len(batch.files) // 2
    return (check(Batch(batch.files[:half], batch.flags))
            + check(Batch(batch.files[half:], batch.flags)))


def main(build: Path, files: list[Path]) -> int:
    flags = read_flags(build)
    found = []
    groups = defaultdict(list)
    for file in files:
        if file in flags:
            groups[file.parent, flags[file]].append(file)
        elif file.suffix == ".cpp":
            found.append(f"{file}: error: no target builds it, so it cannot be checked\n")
    batches = [Batch(members, key[1]) for key, members in groups.items()]
    batches.sort(key=lambda batch: -len(batch.files))
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for diagnostics in pool.map(check, batches):
            found += diagnostics
    print("".join(dict.fromkeys(found)), end="")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), [Path(name).resolve() for name in sys.argv[2:]]))
