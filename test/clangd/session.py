"""session.py [SERVER_OPTION...] <SCRIPT: drives cuda-tidy-clangd, and prints what it answers.

Each line of the script is one of these, with the shell's quoting:

    open FILE           replace OLD NEW     fix CHECK       save
    complete TEXT       define TEXT         type TEXT       wait


`complete` and `define` ask at the end of TEXT. `type` removes TEXT and types it
again, and prints each finding that was not there before. `wait` is for
the diagnostics that come from the background.
"""

import shlex
import sys
from pathlib import Path

from lsp import Document, Json, Server, apply_edits, path_of, position_of

SEVERITIES = {1: "error", 2: "warning", 3: "information", 4: "hint"}


def place(uri: str, where: Json) -> str:
    start = where["start"]
    return f"{path_of(uri).name}:{start['line'] + 1}:{start['character'] + 1}"


def show(document: Document) -> None:
    for each in document.diagnostics:
        print(f"{place(document.uri, each['range'])}: {SEVERITIES[each['severity']]}: "
              f"{each['message']} [{each.get('code')}]")
        for note in each.get("relatedInformation", []):
            where = note["location"]
            print(f"{place(where['uri'], where['range'])}: note: {note['message']}")
    print(f"{len(document.diagnostics)} diagnostics")


def position_after(document: Document, text: str) -> Json:
    return position_of(document.text, document.text.index(text) + len(text))


def fix(document: Document, check: str) -> None:
    finding = next(each for each in document.diagnostics if each["code"] == check)
    document.change(apply_edits(document.text, document.first_fix(finding)))


def retype(document: Document, text: str) -> None:
    def findings() -> set[str]:
        return {each["message"].removesuffix(" (fix available)")
                for each in document.diagnostics if each.get("source") == "clang-tidy"}

    known = findings()
    start = document.text.index(text)
    before, after = document.text[:start], document.text[start + len(text):]
    for length in range(1, len(text) + 1):
        document.change(before + text[:length] + after)
        for message in findings() - known:
            print(f"after {text[:length]!r}: {message}")


def perform(document: Document, verb: str, arguments: list[str]) -> None:
    match verb, arguments:
        case "replace", [old, new] if old in document.text:
            document.change(document.text.replace(old, new.replace("\\n", "\n"), 1))
            show(document)
        case "fix", [check]:
            fix(document, check)
            show(document)
        case "type", [text]:
            retype(document, text)
            show(document)
        case "wait", []:
            document.await_more()
            show(document)
        case "save", []:
            document.path.write_bytes(document.text.encode())
        case "complete", [text]:
            answer = document.ask("completion", position=position_after(document, text))
            print(*sorted(item["filterText"] for item in answer["items"]))
        case "define", [text]:
            for where in document.ask("definition", position=position_after(document, text)):
                print(place(where["uri"], where["range"]))
        case _:
            raise ValueError(f"cannot {verb} {arguments}")


def main() -> None:
    server = Server(["cuda-tidy-clangd", "--background-index=false", *sys.argv[1:]], Path.cwd())
    for line in filter(str.strip, sys.stdin):
        print(">", line.strip())
        verb, *arguments = shlex.split(line)
        if verb == "open":
            document = Document(server, Path(arguments[0]).absolute())
            show(document)
        else:
            perform(document, verb, arguments)
    server.close()


if __name__ == "__main__":
    main()
