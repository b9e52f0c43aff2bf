"""As much of an editor as the tests and the latency benchmark need."""

import json
import queue
import subprocess
import threading
from pathlib import Path
from typing import IO, Any, Callable, Optional
from urllib.parse import unquote, urlparse

Json = dict[str, Any]

# Background runs have a low priority, and other tests may take both cores.
PATIENCE_SECONDS = 300
CAPABILITIES: Json = {
    "textDocument": {
        "publishDiagnostics": {"relatedInformation": True},
        "codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": []}}},
    },
    "general": {"positionEncodings": ["utf-16"]},
}


def path_of(uri: str) -> Path:
    return Path(unquote(urlparse(uri).path))


def offset_of(text: str, position: Json) -> int:
    lines = text.split("\n")
    row = position["line"]
    head = lines[row].encode("utf-16-le")[:2 * position["character"]].decode("utf-16-le")
    return sum(len(line) + 1 for line in lines[:row]) + len(head)


def position_of(text: str, offset: int) -> Json:
    lines = text[:offset].split("\n")
    return {"line": len(lines) - 1, "character": len(lines[-1].encode("utf-16-le")) // 2}


def apply_edits(text: str, edits: list[Json]) -> str:
    result, done = "", 0
    for edit in sorted(edits, key=lambda each: offset_of(text, each["range"]["start"])):
        start = offset_of(text, edit["range"]["start"])
        if start < done:
            raise ValueError(f"edits overlap, which the protocol forbids: {edit}")
        result += text[done:start] + edit["newText"]
        done = offset_of(text, edit["range"]["end"])
    return result + text[done:]


class Server:
    def __init__(self, command: list[str], root: Path) -> None:
        self.process = subprocess.Popen(
            [*command, "--log=error"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=root,
        )
        self.inbox: queue.Queue[Optional[Json]] = queue.Queue()
        self.requests = 0
        threading.Thread(target=self._read, args=[self.process.stdout], daemon=True).start()
        self.request("initialize", {"rootUri": root.as_uri(), "capabilities": CAPABILITIES})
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

    def wait_for(self, wanted: Callable[[Json], bool], seconds: int = PATIENCE_SECONDS) -> Json:
        while message := self.inbox.get(timeout=seconds):
            if wanted(message):
                return message
        raise RuntimeError(f"the server ended with status {self.process.wait()}")

    def notify(self, method: str, parameters: Json) -> None:
        self._send({"method": method, "params": parameters})

    def request(self, method: str, parameters: Json) -> Any:
        self.requests += 1
        self._send({"id": self.requests, "method": method, "params": parameters})
        reply = self.wait_for(lambda got: got.get("id") == self.requests and "method" not in got)
        if "error" in reply:
            raise RuntimeError(f"{method}: {reply['error']}")
        return reply["result"]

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
        self.text = path.read_bytes().decode("utf-8-sig", errors="replace")
        self.version = 0
        server.notify("textDocument/didOpen", {"textDocument": {
            "uri": self.uri, "languageId": "cuda", "version": 0, "text": self.text}})
        self.diagnostics = self._wait()

    def _wait(self, seconds: int = PATIENCE_SECONDS) -> list[Json]:
        def is_current(message: Json) -> bool:
            return (message.get("method") == "textDocument/publishDiagnostics"
                    and message["params"]["uri"] == self.uri
                    and message["params"].get("version") == self.version)

        return list(self.server.wait_for(is_current, seconds)["params"]["diagnostics"])

    def change(self, text: str, debounce: bool = False) -> None:
        """With `debounce`, the server waits for more typing, as under most editors."""
        self.text = text
        self.version += 1
        self.server.notify("textDocument/didChange", {
            "textDocument": {"uri": self.uri, "version": self.version},
            "contentChanges": [{"text": text}],
            **({} if debounce else {"wantDiagnostics": True}),
        })
        self.diagnostics = self._wait()

    def await_more(self, seconds: int = PATIENCE_SECONDS) -> None:
        """Waits for other diagnostics for the same text."""
        self.diagnostics = self._wait(seconds)

    def ask(self, method: str, **parameters: Any) -> Any:
        return self.server.request(
            "textDocument/" + method, {"textDocument": {"uri": self.uri}, **parameters})

    def first_fix(self, diagnostic: Json) -> list[Json]:
        """The edits of the first quick fix, if there is one."""
        actions = self.ask(
            "codeAction", range=diagnostic["range"], context={"diagnostics": [diagnostic]})
        fixes = (action["edit"]["changes"][self.uri]
                 for action in actions if action.get("kind") == "quickfix")
        return next(fixes, [])

    def close(self) -> None:
        self.server.notify("textDocument/didClose", {"textDocument": {"uri": self.uri}})
