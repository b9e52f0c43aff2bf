"""links.py ROOT: prints each link in the README and the docs that leads nowhere."""

import re
import sys
from pathlib import Path

LINK = re.compile(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)")
CODE = re.compile(r"^```.*?^```$|^    [^\n]*|`[^`\n]*`", re.MULTILINE | re.DOTALL)


def anchors(page: Path) -> list[str]:
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]


def main(root: Path) -> int:
    pages = [root / "README.md", *root.glob("docs/**/*.md")]
    # `cuda-tidy explain` leads to the page of each check.
    reached = {page.resolve() for page in [pages[0], *root.glob("docs/checks/*.md")]}
    faults = []
    for page in pages:
        for name, anchor in LINK.findall(CODE.sub("", page.read_text())):
            target = (page.parent / name if name else page).resolve()
            reached.add(target)
            if not target.exists() or (anchor and anchor not in anchors(target)):
                faults.append(f"{page}: {name}#{anchor} is not there")
    faults += [f"{page}: nothing links to it" for page in pages if page.resolve() not in reached]
    print(*faults, sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
