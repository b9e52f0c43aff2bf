"""As much of an editor as the tests and the latency benchmark need."""

import codecs
import json
import queue
import subprocess
import threading
from pathlib import Path
from typing import IO, Any, Callable, Optional
from urllib.parse import unquote, urlparse

Json = dict[str, Any]

PATIENCE_SECONDS = 60
CAPABILITIES: Json = {
    "textDocument": {
        "publishDiagnostics": {"relatedInformation": True},
        "codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": []}}},
    },
    "general": {"positionEncodings": ["utf-16"]},
}
# Those of a client that makes the other choice at each point.
OTHER_CAPABILITIES: Json = {
    "textDocument": {
        "publishDiagnostics": {"relatedInformation": True},
        "hover": {"contentFormat": ["markdown"]},
    },
    "workspace": {"workspaceEdit": {"documentChanges": True}},
    "general": {"positionEncodings": ["utf-8"]},
}
# For each encoding: Python's name of it, and the bytes of its unit.
UNITS = {"utf-16": ("utf-16-le", 2), "utf-8": ("utf-8", 1)}


def path_of(uri: str) -> Path:
    return Path(unquote(urlparse(uri).path))


def read(path: Path) -> str:
    """As an editor loads it."""
    return path.read_bytes().decode("utf-8-sig", errors="replace")


def write(path: Path, text: str) -> None:
    has_mark = path.read_bytes().startswith(codecs.BOM_UTF8)
    path.write_bytes(text.encode("utf-8-sig" if has_mark else "utf-8"))


def offset_of(text: str, position: Json, encoding: str) -> int:
    codec, unit = UNITS[encoding]
    lines = text.split("\n")
    row = position["line"]
    head = lines[row].encode(codec)[:unit * position["character"]].decode(codec)
    return sum(len(line) + 1 for line in lines[:row]) + len(head)


def position_of(text: str, offset: int, encoding: str) -> Json:
    codec, unit = UNITS[encoding]
    lines = text[:offset].split("\n")
    return {"line": len(lines) - 1, "character": len(lines[-1].encode(codec)) // unit}


def apply_edits(text: str, edits: list[Json], encoding: str) -> str:
    result, done = "", 0
    for edit in sorted(edits, key=lambda each: offset_of(text, each["range"]["start"], encoding)):
        start = offset_of(text, edit["range"]["start"], encoding)
        if start < done:
            raise ValueError(f"edits overlap, which the protocol forbids: {edit}")
        result += text[done:start] + edit["newText"]
        done = offset_of(text, edit["range"]["end"], encoding)
    return result + text[done:]


class Server:
    def __init__(self, command: list[str], root: Path, capabilities: Json = CAPABILITIES) -> None:
        self.process = subprocess.Popen(
            [*command, "--log=error"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=root,
        )
        self.inbox: queue.Queue[Optional[Json]] = queue.Queue()
        self.requests = 0
        self.documents: dict[str, Document] = {}
        threading.Thread(target=self._read, args=[self.process.stdout], daemon=True).start()
        self.encoding: str = capabilities["general"]["positionEncodings"][0]
        self.request("initialize", {"rootUri": root.as_uri(), "capabilities": capabilities})
        self.notify("initialized", {})

    def _read(self, stream: IO[bytes]) -> None:
        while header := stream.readline():
            stream.readline()
            self.inbox.put(json.loads(stream.read(int(header.split(b":")[1]))))
        self.inbox.put(None)

    def _send(self, message: Json) -> None:
        assert self.process.stdin
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def receive(self) -> Json:
        message = self.inbox.get(timeout=PATIENCE_SECONDS)
        if not message:
            raise RuntimeError(f"the server ended with status {self.process.wait()}")
        if message.get("method") == "textDocument/publishDiagnostics":
            published = message["params"]
            document = self.documents.get(published["uri"])
            if document and published.get("version") == document.version:
                document.published = published["diagnostics"]
        return message

    def notify(self, method: str, parameters: Json) -> None:
        self._send({"method": method, "params": parameters})

    def request(self, method: str, parameters: Json) -> Any:
        self.requests += 1
        self._send({"id": self.requests, "method": method, "params": parameters})
        while (reply := self.receive()).get("id") != self.requests or "method" in reply:
            pass
        if "error" in reply:
            raise RuntimeError(f"{method}: {reply['error']}")
        return reply["result"]

    def texts_after(self, fix: Json) -> dict[Path, str]:
        """Each file that a quick fix edits, with its new text."""
        edit = fix["edit"] if "edit" in fix else fix["arguments"][0]
        changes = dict(edit.get("changes", {}))
        for each in edit.get("documentChanges", []):
            uri, version = each["textDocument"]["uri"], each["textDocument"]["version"]
            if version != (self.documents[uri].version if uri in self.documents else None):
                raise ValueError(f"the edit is for another version: {each}")
            changes[uri] = each["edits"]
        return {path_of(uri): apply_edits(
            self.documents[uri].text if uri in self.documents else read(path_of(uri)),
            edits, self.encoding) for uri, edits in changes.items()}

    def close(self) -> None:
        self.request("shutdown", {})
        self.notify("exit", {})
        if status := self.process.wait(PATIENCE_SECONDS):
            raise RuntimeError(f"the server ended with status {status}")


class Document:
    """An open file. Opening or changing it waits for its diagnostics."""

    def __init__(self, server: Server, path: Path) -> None:
        self.server = server
        self.path = path
        self.uri = path.as_uri()
        self.text = read(path)
        self.version = 0
        self.published: Optional[list[Json]] = None
        server.documents[self.uri] = self
        server.notify("textDocument/didOpen", {"textDocument": {
            "uri": self.uri, "languageId": "cuda", "version": 0, "text": self.text}})
        self.wait_until(lambda: True)

    @property
    def diagnostics(self) -> list[Json]:
        """The last that were received for the current text."""
        assert self.published is not None
        return self.published

    def wait_until(self, holds: Callable[[], bool]) -> None:
        while self.published is None or not holds():
            self.server.receive()

    def change(self, text: str, debounce: bool = False) -> None:
        self.send(text, debounce)
        self.wait_until(lambda: True)

    def send(self, text: str, debounce: bool) -> None:
        """With `debounce`, the server waits for more typing, as under most editors."""
        self.text = text
        self.version += 1
        self.published = None
        self.server.notify("textDocument/didChange", {
            "textDocument": {"uri": self.uri, "version": self.version},
            "contentChanges": [{"text": text}],
            **({} if debounce else {"wantDiagnostics": True}),
        })

    def save(self) -> None:
        write(self.path, self.text)
        self.server.notify("textDocument/didSave", {"textDocument": {"uri": self.uri}})

    def ask(self, method: str, **parameters: Any) -> Any:
        return self.server.request(
            "textDocument/" + method, {"textDocument": {"uri": self.uri}, **parameters})

    def fixes(self, diagnostic: Json) -> list[Json]:
        actions = self.ask(
            "codeAction", range=diagnostic["range"], context={"diagnostics": [diagnostic]})
        return [action for action in actions
                if action.get("kind") == "quickfix" or action.get("command") == "clangd.applyFix"]

    def close(self) -> None:
        del self.server.documents[self.uri]
        self.server.notify("textDocument/didClose", {"textDocument": {"uri": self.uri}})
