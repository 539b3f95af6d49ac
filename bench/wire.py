"""A light HTTP client, since it shares the cores with what it measures."""

import json
import time
from collections.abc import Iterator
from http.client import HTTPConnection
from typing import Any, NamedTuple

from bench.figures import WrongResult, require

PATIENCE_SECONDS = 300
# The server drops a connection that has been idle for 5 s.
_REUSE_SECONDS = 3


class Connection:
    def __init__(self, port: int, token: str) -> None:
        self._http = HTTPConnection("127.0.0.1", port, timeout=PATIENCE_SECONDS)
        self._headers = {"Authorization": f"Bearer {token}", "Accept": "application/json, */*"}
        self._http.connect()
        self._used_at = time.monotonic()

    def get(self, path: str) -> bytes:
        return self.exchange("GET", f"/api/v1{path}", None)

    def pages(self, path: str) -> Iterator[bytes]:
        """The path has a query already."""
        yield (page := self.get(path))
        while cursor := json.loads(page)["next"]:
            yield (page := self.get(f"{path}&cursor={cursor}"))

    def post(self, path: str, **body: Any) -> Any:
        return json.loads(self.exchange("POST", f"/api/v1{path}", json.dumps(body).encode() if body else None))

    def close(self) -> None:
        self._http.close()

    def exchange(self, method: str, path: str, body: bytes | None, kind: str = "application/json") -> bytes:
        if time.monotonic() - self._used_at > _REUSE_SECONDS:
            self._http.close()
        self._http.request(method, path, body, self._headers | {"Content-Type": kind})
        response = self._http.getresponse()
        content = response.read()
        self._used_at = time.monotonic()
        require(response.status < 300, f"{method} {path} gave {response.status}: {content[:300]!r}")
        return content


class Arrival(NamedTuple):
    task: str
    seq: int
    type: str
    text: str
    state: str | None
    at: float
    """When the subscriber read it, by the wall clock, which agents can read too."""


class Subscriber(Connection):
    def __init__(self, port: int, token: str, path: str) -> None:
        super().__init__(port, token)
        self._http.request("GET", f"/api/v1{path}", headers=self._headers | {"Accept": "text/event-stream"})
        self.socket = self._http.sock
        self._response = self._http.getresponse()
        require(self._response.status == 200, f"GET {path} gave {self._response.status}")

    def __iter__(self) -> Iterator[Arrival]:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < deadline:
            line = self._response.readline()
            require(line, "The event stream ended.")
            if line.startswith(b"data: "):
                at, event = time.time(), json.loads(line.removeprefix(b"data: "))
                require(event["type"] != "error", f"{event['task']} failed: {event['text']}")
                state = (event["data"] or {}).get("state")
                yield Arrival(event["task"], event["seq"], event["type"], event["text"] or "", state, at)
        raise WrongResult(f"The awaited event did not come in {PATIENCE_SECONDS} s.")

    def next(self, kind: str) -> Arrival:
        return next(event for event in self if event.type == kind)

    def rest_of_turn(self, kind: str) -> list[Arrival]:
        """The events of one type, up to the task's report."""
        found = []
        for event in self:
            if event.type == "report":
                break
            if event.type == kind:
                found.append(event)
        return found
