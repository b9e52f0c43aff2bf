"""layers.py ROOT: fails if a folder below ROOT includes one that is not below it in the layers."""

import re
import sys
from graphlib import TopologicalSorter
from pathlib import Path

# A folder may include those that it names here, and all that those may.
MAY_INCLUDE: dict[str, list[str]] = {
    "runtime-validate/support": [],
    "runtime-validate/format": ["runtime-validate/support"],
    "runtime-validate/gpu": ["runtime-validate/format"],
    "runtime-validate/compile": ["runtime-validate/format"],
    "runtime-validate/report": ["runtime-validate/format"],
    "runtime-validate/judge": ["runtime-validate/gpu", "runtime-validate/compile",
                               "runtime-validate/report"],
    "runtime-validate/record": ["runtime-validate/compile", "runtime-validate/report"],
    "runtime-validate/record/injected": ["runtime-validate/record", "runtime-validate/gpu"],
    "runtime-validate": ["runtime-validate/judge", "runtime-validate/record"],

    "analysis/domain": [],
    "analysis/syntax": [],
    "analysis/model": ["analysis/domain"],
    "analysis/trace/machine": ["analysis/model", "analysis/syntax"],
    "analysis/trace/library": ["analysis/trace/machine"],
    "analysis/trace": ["analysis/trace/library"],
    "analysis/unit": ["analysis/trace"],
    "analysis/judge": ["analysis/unit"],
    "analysis/idiom": ["analysis/judge"],
    "analysis/cost": ["analysis/idiom"],

    "fixits/edit": ["analysis/syntax"],
    "fixits/plan": ["fixits/edit", "analysis/idiom"],
    "fixits/vectorize": ["fixits/plan", "analysis/cost"],
    "fixits/repair": ["fixits/plan", "analysis/cost"],
    "fixits/unroll": ["fixits/plan", "analysis/cost"],
    "fixits/rejoin": ["fixits/plan", "analysis/cost"],
    "fixits/registers": ["fixits/plan", "analysis/cost"],
    "checks": ["fixits/vectorize", "fixits/repair", "fixits/unroll", "fixits/rejoin",
               "fixits/registers"],

    "tool/support": [],
    "tool/compile": ["tool/support"],
    "tool/project": ["tool/compile", "checks"],
    "tool/lint": ["tool/project", "runtime-validate/compile"],
    "tool/report": ["tool/lint"],
    "tool/fix": ["tool/lint"],
    "tool/cli": ["tool/report", "tool/fix"],
    "tool/integrate": ["tool/cli"],
    "tool/validate/plan": ["tool/cli", "runtime-validate"],
    "tool/validate/report": ["runtime-validate"],
    "tool/validate": ["tool/validate/plan", "tool/validate/report"],
    "tool/plugin": ["tool/lint"],
    "tool/clangd": ["tool/plugin", "tool/integrate"],
    "tool": ["tool/integrate", "tool/validate"],
}
TOPS = {folder.split("/")[0] for folder in MAY_INCLUDE}
# Stand-ins for the user's headers, which the product only embeds.
EMBEDDED = "tool/compile/shims"
INCLUDE = re.compile(r'^#include "([^"]+)"', re.MULTILINE)
# Generated code has includes of its own.
RAW_STRING = re.compile(r'R"(\w*)\(.*?\)\1"', re.DOTALL)


def reachable() -> dict[str, set[str]]:
    """Raises CycleError if the table itself has a cycle."""
    below: dict[str, set[str]] = {}
    for folder in TopologicalSorter(MAY_INCLUDE).static_order():
        below[folder] = {folder}.union(*(below[each] for each in MAY_INCLUDE[folder]))
    return below


def faults_of(file: Path, text: str, below: dict[str, set[str]]) -> list[str]:
    folder = file.parent.as_posix()
    if folder not in below:
        return [f"{file}: the layers have no folder '{folder}'"]
    # A bundle is built without LLVM.
    checked = TOPS | {"llvm", "clang"} if folder.startswith("runtime-validate") else TOPS
    return [f"{file}: '{folder}' may not include {header}"
            for header in map(Path, INCLUDE.findall(RAW_STRING.sub("", text)))
            if header.parts[0] in checked and header.parent.as_posix() not in below[folder]]


def main(root: Path) -> int:
    below = reachable()
    files = sorted(path.relative_to(root) for top in TOPS for path in (root / top).rglob("*")
                   if path.suffix in (".h", ".cpp", ".cu"))
    faults = [fault for file in files if not file.is_relative_to(EMBEDDED)
              for fault in faults_of(file, (root / file).read_text(), below)]
    print("\n".join(faults) or f"{len(files)} files keep to the layers")
    return 1 if faults or not files else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
