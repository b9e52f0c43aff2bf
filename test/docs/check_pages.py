"""check_pages.py FOLDER PLUGIN: holds each check's page in FOLDER to what the check does.

It works in the current folder, and prints what is untrue.
"""

import difflib
import json
import re
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

OUTLINE = ["What it finds", "Why it matters", "Before", "After", "Options", "Limits"]
BLOCK = re.compile(r"^```([^\n]*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
HELPER = re.compile(r"^namespace wide \{.*?^\} // namespace wide\n\n", re.MULTILINE | re.DOTALL)
EXAMPLE = "example.cu"


@dataclass
class Page:
    check: str
    text: str

    def section(self, title: str) -> str:
        return self.text.partition(f"\n## {title}\n")[2].partition("\n## ")[0]

    def block(self, title: str, *kinds: str) -> str:
        found = (code for kind, code in BLOCK.findall(self.section(title)) if kind in kinds)
        return next(found, "")

    @property
    def before(self) -> str:
        return self.block("Before", "cuda")

    @property
    def after(self) -> str:
        return self.block("After", "cuda", "cuda by-hand")


def run(*command: str, folder: Path = Path()) -> tuple[int, str]:
    done = subprocess.run(command, cwd=folder, text=True, check=False,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    return done.returncode, done.stdout


def lint(folder: Path, source: str, *options: str) -> tuple[int, str]:
    (folder / EXAMPLE).write_text(source)
    return run("cuda-tidy", *options, EXAMPLE, folder=folder)


def outline_faults(page: Page) -> Iterator[str]:
    headings = re.findall(r"^#{1,2} (.*)", BLOCK.sub("", page.text), re.MULTILINE)
    if headings != [page.check, *OUTLINE]:
        yield f"its headings are {headings}"
    if run("cuda-tidy", "explain", page.check) != (0, page.text):
        yield "'cuda-tidy explain' prints another text"


def example_faults(page: Page) -> Iterator[str]:
    folder = Path(page.check)
    (folder / ".git").mkdir(parents=True)  # Else the other examples would count as its callers.
    if config := page.block("Before", "yaml"):
        (folder / ".clang-tidy").write_text(config)
    status, report = lint(folder, page.before)
    if status != 1 or f"[{page.check}]" not in report:
        yield f"the check does not fire on Before:\n{report}"
    for line in page.block("Before", "text").splitlines():
        if line.rstrip() not in map(str.rstrip, report.splitlines()):
            yield f"the report lacks {line!r}:\n{report}"

    after = page.after
    if not page.block("After", "cuda by-hand"):
        lint(folder, page.before, "--fix", f"--checks=-*,{page.check}")
        after = (folder / EXAMPLE).read_text()
        # A page need not show the helper.
        if page.after not in (after, shown := HELPER.sub("", after)):
            yield "After is not what --fix gives:\n" + "".join(difflib.unified_diff(
                page.after.splitlines(True), shown.splitlines(True), "After", "--fix"))
    status, report = lint(folder, after, f"--checks=-*,{page.check}")
    if status != 0:
        yield f"After is not clean:\n{report}"
    status, report = run("nvcc", "-ptx", "-o", "after.ptx", EXAMPLE, folder=folder)
    if status != 0 or ".entry" not in (folder / "after.ptx").read_text():
        yield f"nvcc makes no kernel of After:\n{report}"


def option_faults(page: Page, defaults: str) -> Iterator[str]:
    for option in re.findall(rf"^ *{page.check}\.(\w+):", defaults, re.MULTILINE):
        if option not in page.section("Options"):
            yield f"it does not give the option {option}"
    for option in re.findall(r"^\| `(\w+)` \|", page.section("Options"), re.MULTILINE):
        config = json.dumps({"CheckOptions": {f"{page.check}.{option}": ""}})
        report = run("cuda-tidy", f"--config={config}", "--dump-commands", page.check)[1]
        if "unknown option" in report:
            yield f"there is no option {option}"


def main(folder: Path, plugin: str) -> int:
    checks = run("cuda-tidy", "explain")[1].split()
    defaults = run("clang-tidy", "-load", plugin, "-checks=-*,cuda-*", "--dump-config")[1]
    pages = [Page(file.stem, file.read_text()) for file in sorted(folder.glob("*.md"))]
    faults = [f"{check}: it has no page" for check in checks
              if not any(page.check == check for page in pages)]
    for page in pages:
        found = [*outline_faults(page), *example_faults(page), *option_faults(page, defaults)]
        faults += [f"{page.check}.md: {fault}" for fault in found]
    print(*faults, f"{len(pages)} pages, {len(faults)} faults", sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2]))
