"""agree.py PLUGIN FILE...: compares the command line, the plugin and the server.

Each file is linted by itself. The three must give the same findings with the
same notes, and the server's quick fixes must be the command line's fixes. It
prints what differs, and then a count.
"""

import difflib
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from lsp import Document, Json, Server, apply_edits, path_of

REMARK = re.compile(r"^(.+?):(\d+):(\d+): (warning|error|note): (.*)$", re.MULTILINE)

# A finding's own line, the lines of its notes, and the file after its fix.
Finding = tuple[list[str], str]


def remark(file: str | Path, line: int | str, column: int | str, text: str) -> str:
    """clangd starts a message with a capital."""
    return f"{Path(file).name}:{line}:{column}: {text[:1].lower()}{text[1:]}"


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout


def from_command_line(file: Path) -> list[Finding]:
    findings = []
    for each in json.loads(output_of("cuda-tidy", "--format=json", file))["findings"]:
        each["message"] += f" [{each['check']}]"
        text = file.read_bytes()
        for edit in reversed(each["fix"]):
            start = edit["offset"]
            text = text[:start] + edit["text"].encode() + text[start + edit["length"]:]
        findings.append(([remark(said["file"], said["line"], said["column"], said["message"])
                          for said in [each, *each["notes"]]], text.decode()))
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


def from_server(server: Server, file: Path) -> list[Finding]:
    def located(uri: str, where: Json, text: str) -> str:
        return remark(path_of(uri), where["start"]["line"] + 1,
                      where["start"]["character"] + 1, text)

    document = Document(server, file)
    findings = []
    for each in document.diagnostics:
        message = each["message"].removesuffix(" (fix available)")
        remarks = [located(document.uri, each["range"], f"{message} [{each.get('code')}]")]
        remarks += [located(note["location"]["uri"], note["location"]["range"], note["message"])
                    for note in each.get("relatedInformation", [])]
        findings.append((remarks, apply_edits(document.text, document.first_fix(each))))
    document.close()
    return findings


def differences(name: str, wanted: list[Finding], got: list[Finding], fixes: bool) -> list[str]:
    def lines(findings: list[Finding]) -> list[str]:
        return [line for remarks, fixed in sorted(findings)
                for line in remarks + (fixed.splitlines() if fixes else [])]

    return list(difflib.unified_diff(lines(wanted), lines(got), "cuda-tidy", name, lineterm=""))


def main(plugin: str, files: list[Path]) -> int:
    server = Server(["cuda-tidy-clangd", "--background-index=false"], Path.cwd())
    findings = differing = 0
    for file in files:
        wanted = from_command_line(file)
        lines = (differences("plugin", wanted, from_plugin(plugin, file), fixes=False)
                 + differences("server", wanted, from_server(server, file), fixes=True))
        if lines:
            print(file, *lines, sep="\n", flush=True)
        findings += len(wanted)
        differing += bool(lines)
    server.close()
    print(f"{len(files)} files, {findings} findings, {differing} files differ")
    return 1 if differing else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], [Path(name).resolve() for name in sys.argv[2:]]))
