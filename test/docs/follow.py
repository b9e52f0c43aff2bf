"""follow.py PAGE: does what a guide says, in the working directory.

A `yaml` block is written to the file that its first line names. Each command of a `console`
block must print the lines below it, in their order, and may print others too.
"""

import re
import subprocess
import sys
from pathlib import Path

BLOCK = re.compile(r"^```(console|yaml)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def main(page: Path) -> int:
    status = commands = 0
    for kind, text in BLOCK.findall(page.read_text()):
        if kind == "yaml":
            Path(text.splitlines()[0].removeprefix("# ")).write_text(text)
            continue
        for step in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
            command, *quoted = step.splitlines()
            # The status of the last command is there for `echo $?`.
            done = subprocess.run(["bash", "-c", f"(exit {status}); {command}"], text=True,
                                  stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False)
            status = done.returncode
            commands += 1
            printed = iter(done.stdout.splitlines())
            for line in quoted:
                if line not in printed:
                    print(f"$ {command}\n{done.stdout}\n{page}: that lacks the line\n{line}")
                    return 1
    print(f"followed {commands} commands")
    return 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
