"""session.py [--other-client] <SCRIPT: drives cuda-tidy-clangd, and prints what it answers.

Each line of the script is one of these, with the shell's quoting:

    open FILE           replace OLD NEW     fix CHECK       save
    complete TEXT       define TEXT         type TEXT       close
    hover TEXT          offers CHECK        wait REGEX      run COMMAND
    offered CHECK       blink

`open` also returns to a file that is open. `complete` and `define` ask at the
end of TEXT, and `hover` at its start. `type` removes TEXT and types it again,
and prints each finding that was not there before. `offers` prints the titles
of a finding's fixes, and `offered` first waits until there is one. `fix`
applies the first: a file that is not open is saved at once. `save` saves those
that are. `wait` is for diagnostics from the background, whose printed form
matches REGEX. `blink` makes an edit and undoes it before clangd looks.
"""

import re
import shlex
import subprocess
import sys
from pathlib import Path
from typing import Any

from lsp import (CAPABILITIES, OTHER_CAPABILITIES, Document, Json, Server, path_of, position_of,
                 write)

SEVERITIES = {1: "error", 2: "warning", 3: "information", 4: "hint"}


def place(uri: str, where: Json) -> str:
    start = where["start"]
    return f"{path_of(uri).name}:{start['line'] + 1}:{start['character'] + 1}"


def printed(document: Document) -> str:
    lines = []
    for each in document.diagnostics:
        lines.append(f"{place(document.uri, each['range'])}: {SEVERITIES[each['severity']]}: "
                     f"{each['message']} [{each.get('code')}]")
        if "codeDescription" in each and each["code"].startswith("cuda-"):
            lines.append(f"with a link to {each['codeDescription']['href']}")
        for note in each.get("relatedInformation", []):
            where = note["location"]
            lines.append(f"{place(where['uri'], where['range'])}: note: {note['message']}")
    return "\n".join([*lines, f"{len(document.diagnostics)} diagnostics"])


def ask_at(document: Document, method: str, text: str, skipped: int) -> Any:
    offset = document.text.index(text) + skipped
    return document.ask(
        method, position=position_of(document.text, offset, document.server.encoding))


def fixes_of(document: Document, check: str) -> list[Json]:
    return document.fixes(next(each for each in document.diagnostics if each["code"] == check))


def fix(document: Document, check: str) -> None:
    server = document.server
    texts = server.texts_after(fixes_of(document, check)[0])
    for path in sorted(texts, key=lambda each: each == document.path):
        if path.as_uri() in server.documents:
            server.documents[path.as_uri()].change(texts[path])
        else:
            write(path, texts[path])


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
            print(printed(document))
        case "fix", [check]:
            fix(document, check)
            print(printed(document))
        case "type", [text]:
            retype(document, text)
            print(printed(document))
        case "offers", [check]:
            print([each["title"] for each in fixes_of(document, check)])
        case "offered", [check]:
            while True:
                seen = document.diagnostics
                if fixes := fixes_of(document, check):
                    break
                document.wait_until(lambda: document.diagnostics is not seen)
            print([each["title"] for each in fixes])
        case "wait", [pattern]:
            try:
                document.wait_until(lambda: bool(re.search(pattern, printed(document))))
            finally:
                print(printed(document))
        case "blink", []:
            document.send(document.text + " ", debounce=True)
            document.change(document.text[:-1], debounce=True)
        case "save", []:
            for each in document.server.documents.values():
                each.save()
        case "close", []:
            document.close()
        case "run", [*command]:
            subprocess.run(command, check=True)
        case "complete", [text]:
            answer = ask_at(document, "completion", text, len(text))
            print(*sorted(item["filterText"] for item in answer["items"]))
        case "define", [text]:
            for where in ask_at(document, "definition", text, len(text)):
                print(place(where["uri"], where["range"]))
        case "hover", [text]:
            answer = ask_at(document, "hover", text, 0)
            print("{kind}: {value}".format(**answer["contents"]) if answer else "nothing")
        case _:
            raise ValueError(f"cannot {verb} {arguments}")


def main() -> None:
    server = Server(["cuda-tidy-clangd", "--background-index=false"], Path.cwd(),
                    OTHER_CAPABILITIES if sys.argv[1:] == ["--other-client"] else CAPABILITIES)
    for line in filter(str.strip, sys.stdin):
        print(">", line.strip())
        verb, *arguments = shlex.split(line)
        if verb == "open":
            path = Path(arguments[0]).absolute()
            document = server.documents.get(path.as_uri()) or Document(server, path)
            print(printed(document))
        else:
            perform(document, verb, arguments)
    server.close()


if __name__ == "__main__":
    main()
