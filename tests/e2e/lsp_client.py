"""A small Language Server Protocol client, for the tests and the benchmark."""

import json
import queue
import re
import subprocess
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

Json = dict[str, Any]
PATIENCE_SECONDS = 90


def frame(body: bytes) -> bytes:
    return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)


def offset_of(text: str, position: Json, encoding: str) -> int:
    """Fails for a position past its line's end or inside a character."""
    starts = [0, *(end.end() for end in re.finditer(r"\r\n|\r|\n", text))]
    start = starts[position["line"]]
    codec, unit = ("utf-8", 1) if encoding == "utf-8" else ("utf-16-le", 2)
    line = re.split(r"[\r\n]", text[start:], maxsplit=1)[0].encode(codec)
    assert position["character"] * unit <= len(line), position
    return start + len(line[: position["character"] * unit].decode(codec))


def apply_edits(text: str, edits: list[Json], encoding: str) -> str:
    spans = [
        (*(offset_of(text, edit["range"][end], encoding) for end in ("start", "end")), index)
        for index, edit in enumerate(edits)
    ]
    for start, end, index in sorted(spans, reverse=True):
        text = text[:start] + edits[index]["newText"] + text[end:]
    return text


class Client:
    def __init__(self, argv: Sequence[str | Path], **options: Any) -> None:
        self.process = subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **options)
        self.unclaimed: list[Json] = []
        self.versions: dict[str, int] = {}
        self._arrivals: queue.Queue[Json | None] = queue.Queue()
        self._last_id = 0
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def _read(self) -> None:
        assert self.process.stdout
        with self.process.stdout as stream:
            while header := re.fullmatch(
                rb"Content-Length: (\d+)\r\n\r\n", stream.readline() + stream.read(2)
            ):
                self._arrivals.put(json.loads(stream.read(int(header[1]))))
        self._arrivals.put(None)

    def write(self, data: bytes) -> None:
        assert self.process.stdin
        self.process.stdin.write(data)
        self.process.stdin.flush()

    def notify(self, method: str, params: Json | None = None, **fields: Any) -> None:
        message = {"jsonrpc": "2.0", "method": method, "params": params or {}, **fields}
        self.write(frame(json.dumps(message, ensure_ascii=False).encode(errors="surrogateescape")))

    def wait_for(self, is_wanted: Callable[[Json], bool]) -> Json:
        """Takes the earliest message that is wanted, and leaves the others in `unclaimed`."""
        while not (wanted := [message for message in self.unclaimed if is_wanted(message)]):
            message = self._arrivals.get(timeout=PATIENCE_SECONDS)
            assert message is not None, "the server's output has ended"
            self.unclaimed.append(message)
        self.unclaimed.remove(wanted[0])
        return wanted[0]

    def ask(self, method: str, params: Json | None = None) -> int:
        self._last_id += 1
        self.notify(method, params, id=self._last_id)
        return self._last_id

    def response(self, request: int | None) -> Json:
        return self.wait_for(lambda message: "method" not in message and message["id"] == request)

    def request(self, method: str, params: Json | None = None) -> Any:
        return self.response(self.ask(method, params))["result"]

    def initialize(self, capabilities: Json | None = None) -> Any:
        result = self.request("initialize", {"processId": None, "capabilities": capabilities or {}})
        self.notify("initialized")
        return result

    def open(self, uri: str, text: str, language: str = "cuda") -> None:
        self.versions[uri] = 1
        item = {"uri": uri, "languageId": language, "version": 1, "text": text}
        self.notify("textDocument/didOpen", {"textDocument": item})

    def change(self, uri: str, text: str) -> None:
        self.versions[uri] += 1
        item = {"uri": uri, "version": self.versions[uri]}
        self.notify("textDocument/didChange", {"textDocument": item, "contentChanges": [{"text": text}]})

    def diagnostics(self, uri: str) -> list[Json]:
        """The next ones for the document's present version."""
        wanted = {"uri": uri, "version": self.versions[uri]}
        message = self.wait_for(lambda message: wanted.items() <= message.get("params", {}).items())
        diagnostics: list[Json] = message["params"]["diagnostics"]
        return diagnostics

    def children(self) -> list[int]:
        found = []
        for status in Path("/proc").glob("[0-9]*/status"):
            with suppress(OSError):
                if f"\nPPid:\t{self.process.pid}\n" in status.read_text(errors="replace"):
                    found.append(int(status.parent.name))
        return found

    def hang_up(self) -> int:
        """Closes the server's input, and returns its exit status."""
        assert self.process.stdin
        with suppress(BrokenPipeError):
            self.process.stdin.close()
        try:
            return self.process.wait(PATIENCE_SECONDS)
        finally:
            self.process.kill()
            self._reader.join()

    def shut_down(self) -> int:
        self.request("shutdown")
        self.notify("exit")
        return self.hang_up()
