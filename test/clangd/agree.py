"""agree.py PLUGIN FILE...: compares the command line, the plugin and the server.

Each file is linted by itself. The three must give the same findings with the
same notes, and the server's quick fixes must be the command line's fixes. It
prints what differs, and then a count.

With `--tree` in place of PLUGIN, the command line lints the working directory,
and the server must come to the same findings in each file, and the same edits
in all.
"""

import difflib
import json
import queue
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from lsp import Document, Json, Server, path_of

REMARK = re.compile(r"^(.+?):(\d+):(\d+): (warning|error|note): (.*)$", re.MULTILINE)

# A finding's own line, the lines of its notes, and the files after its fix.
Finding = tuple[list[str], str]


def remark(file: str | Path, line: int | str, column: int | str, text: str) -> str:
    """clangd starts a message with a capital."""
    return f"{Path(file).name}:{line}:{column}: {text[:1].lower()}{text[1:]}"


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout


def joined(texts: dict[Path, str]) -> str:
    return "".join(f"{path.name}:\n{text}" for path, text in sorted(texts.items()))


def from_command_line(file: Path, linted: Path) -> list[Finding]:
    findings = []
    for each in json.loads(output_of("cuda-tidy", "--format=json", linted))["findings"]:
        each["message"] += f" [{each['check']}]"
        texts: dict[Path, bytes] = {}
        for edit in reversed(each["fix"]):
            path, start = Path(edit["file"]).resolve(), edit["offset"]
            text = texts.get(path, path.read_bytes())
            texts[path] = text[:start] + edit["text"].encode() + text[start + edit["length"]:]
        if linted == file or Path(each["file"]).resolve() == file:
            findings.append(([remark(said["file"], said["line"], said["column"], said["message"])
                              for said in [each, *each["notes"]]],
                             joined({path: text.decode() for path, text in texts.items()})))
    return findings


def from_plugin(plugin: str, file: Path) -> list[Finding]:
    with tempfile.TemporaryDirectory() as flags:
        output_of("cuda-tidy", "export", "-o", flags, file)
        report = output_of("clang-tidy", "-load", plugin, "-checks=-*,cuda-*", "-p", flags, file)
    findings: list[Finding] = []
    for name, line, column, level, text in REMARK.findall(report):
        if level != "note":
            findings.append(([], ""))
        findings[-1][0].append(remark(name, line, column, text))
    return findings


def from_server(document: Document) -> list[Finding]:
    def located(uri: str, where: Json, text: str) -> str:
        return remark(path_of(uri), where["start"]["line"] + 1,
                      where["start"]["character"] + 1, text)

    findings = []
    for each in document.diagnostics:
        message = each["message"].removesuffix(" (fix available)")
        remarks = [located(document.uri, each["range"], f"{message} [{each.get('code')}]")]
        remarks += [located(note["location"]["uri"], note["location"]["range"], note["message"])
                    for note in each.get("relatedInformation", [])]
        fixes = document.fixes(each)
        findings.append((remarks, joined(document.server.texts_after(fixes[0])) if fixes else ""))
    return findings


def differences(name: str, wanted: list[Finding], got: list[Finding], fixes: bool) -> list[str]:
    def lines(findings: list[Finding]) -> list[str]:
        return [line for remarks, fixed in sorted(findings)
                for line in remarks + (fixed.splitlines() if fixes else [])]

    return list(difflib.unified_diff(lines(wanted), lines(got), "cuda-tidy", name, lineterm=""))


def compare_alone(plugin: str, document: Document) -> tuple[list[Finding], list[str]]:
    wanted = from_command_line(document.path, document.path)
    return wanted, (differences("plugin", wanted, from_plugin(plugin, document.path), fixes=False)
                    + differences("server", wanted, from_server(document), fixes=True))


def compare_in_tree(document: Document) -> tuple[list[Finding], list[str]]:
    wanted = from_command_line(document.path, Path.cwd())
    while True:
        seen = document.diagnostics
        if not (lines := differences("server", wanted, from_server(document), fixes=True)):
            return wanted, lines
        try:
            document.wait_until(lambda: document.diagnostics is not seen)
        except queue.Empty:
            return wanted, lines


def main(plugin: str, files: list[Path]) -> int:
    server = Server(["cuda-tidy-clangd", "--background-index=false"], Path.cwd())
    findings = differing = 0
    for file in files:
        document = Document(server, file)
        wanted, lines = (compare_in_tree(document) if plugin == "--tree"
                         else compare_alone(plugin, document))
        document.close()
        if lines:
            print(file, *lines, sep="\n", flush=True)
        findings += len(wanted)
        differing += bool(lines)
    server.close()
    print(f"{len(files)} files, {findings} findings, {differing} files differ")
    return 1 if differing else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], [Path(name).resolve() for name in sys.argv[2:]]))
