"""The HTTP client. It rides out a restart of the service, and never has a request carried out twice."""

import json
import os
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, urlencode

from cli.address import BRIEF_PATIENCE, LONG_PATIENCE, Down, Locator
from cli.exits import Failed
from cli.terminal import Styled, say
from domain import errors
from domain.limits import MAX_PAGE
from domain.network import is_loopback

if TYPE_CHECKING:
    from http.client import HTTPMessage, HTTPResponse

    from cli.transfers import Upload

Json = dict[str, Any]

_RETRY_SECONDS = 0.1
# Checking a remote repository is the slowest request. A stream is never silent for more than 15 s.
_ANSWER_SECONDS, _SILENCE_SECONDS = 300, 45
# What a proxy answers while the service behind it restarts.
_GATEWAY_TROUBLE = (502, 503, 504)
ERRORS: dict[int, type[errors.StokerError]] = {
    400: errors.Invalid,
    401: errors.Unauthenticated,
    403: errors.Forbidden,
    404: errors.NotFound,
    409: errors.Conflict,
    412: errors.Outdated,
    413: errors.TooLarge,
    422: errors.Invalid,
    429: errors.Throttled,
    503: errors.Unavailable,
}


class CutOff(Down):
    """The request left, and may have been carried out."""


def segment(text: str) -> str:
    """A user's text as one part of a path."""
    if not text:
        raise errors.Invalid("An argument is empty. Give a key or a name.")
    # The service decodes a path before it routes it, and a proxy resolves dots, so these would reach another route.
    if "/" in text or text in (".", ".."):
        raise errors.NotFound(f"Nothing has the key, id or name {text}. None has a slash, or is only dots.")
    return quote(text, errors="replace")


class Client:
    def __init__(self, locator: Locator | None = None, *, patient: bool = True) -> None:
        self.locator = locator or Locator.from_environment()
        self._patient = patient
        self._has_answered = False

    @classmethod
    def of(cls, home: Path | None) -> "Client":
        return cls(Locator.from_environment(home))

    def get(self, path: str, /, **query: Any) -> Json:
        return self.call("GET", path, **query)

    def post(self, path: str, body: Json | None = None) -> Json:
        return self.call("POST", path, body)

    def items(self, path: str, /, limit: int = MAX_PAGE, **query: Any) -> Iterator[Json]:
        """A whole list, fetched `limit` at a time as it is read."""
        while True:
            page = self.get(path, limit=min(limit, MAX_PAGE), **query)
            yield from page["items"]
            if page["next"] is None:
                return
            query["cursor"] = page["next"]

    def first(self, path: str, limit: int, /, **query: Any) -> list[Json]:
        """The start of a list, or with a limit of 0 all of it."""
        return [*islice(self.items(path, limit or MAX_PAGE, **query), limit or None)]

    def call(self, method: str, path: str, body: "Json | bytes | Upload | None" = None, /, **query: Any) -> Json:
        headers = {"Idempotency-Key": os.urandom(16).hex()} if method == "POST" else {}
        if body is not None:
            headers["Content-Type"] = "application/octet-stream" if isinstance(body, bytes) else "application/json"
        if body is not None and not isinstance(body, bytes | dict):
            headers |= {"Content-Type": "application/zip", "Content-Length": str(body.size)}
        if isinstance(body, dict):
            body = json.dumps(body).encode()
        began, perhaps_done, told = None, False, False
        while True:
            try:
                with self._open(method, path, query, headers, body) as response:
                    return _parsed(response.read() or b"{}")
            except errors.NotFound:
                if method == "DELETE" and perhaps_done:
                    return {}
                raise
            except Down as down:
                perhaps_done |= isinstance(down, CutOff)
                # Moving a card again could start a task that has finished meanwhile.
                if method == "PATCH" and perhaps_done:
                    raise errors.Unavailable(f"{down} The edit may have been made: look, then repeat it.") from None
                began = began or time.monotonic()
                waited = time.monotonic() - began
                patience = LONG_PATIENCE if self._has_answered or perhaps_done else down.patience
                if not self._patient or waited >= patience:
                    raise
                if waited > 1 and not told:
                    told = True
                    say(Styled("Waiting for the service to answer.", "yellow"))
                time.sleep(_RETRY_SECONDS)

    def download(
        self, path: str, begun: Callable[["HTTPMessage"], None] = lambda _: None, /, **query: Any
    ) -> Iterator[bytes]:
        with self._open("GET", path, query, {}) as response:
            begun(response.headers)
            while chunk := response.read1(1 << 16):
                yield chunk
            # Unlike `read`, `read1` takes an early end for the real one.
            if response.length:
                raise CutOff("The download broke off. Run this again.", 0)

    def stream(self, path: str, after: int = 0) -> Iterator[Json]:
        """Every event past `after`, once and in order, however often the service goes away."""
        lost = False
        while True:
            headers = {"Accept": "text/event-stream", "Last-Event-ID": str(after)}
            try:
                with self._open("GET", path, {}, headers, timeout=_SILENCE_SECONDS) as response:
                    if lost:
                        lost = False
                        say(Styled("The service is back.", "green"))
                    position = after
                    for line in response:
                        if line.startswith(b"id: "):
                            position = int(line[4:] or after)
                        elif line.startswith(b"data: ") and line.endswith(b"\n"):
                            after = position
                            yield _parsed(line[6:])
            except Down:
                if not lost:
                    lost = True
                    say(Styled("The service went away. The agent is unharmed; this goes on once it is back.", "yellow"))
            time.sleep(_RETRY_SECONDS)

    @contextmanager
    def _open(
        self,
        method: str,
        path: str,
        query: Json,
        headers: dict[str, str],
        body: Iterable[bytes] | bytes | None = None,
        timeout: float = _ANSWER_SECONDS,
    ) -> Iterator["HTTPResponse"]:
        from http.client import HTTPException
        from urllib import request
        from urllib.error import URLError

        url, token = self.locator.locate()
        # No handler for redirects, which would carry the token along.
        opener = request.OpenerDirector()
        opener.add_handler(request.HTTPHandler())
        if url.startswith("https") or not is_loopback(url):
            opener.add_handler(request.HTTPSHandler())
        if not is_loopback(url):
            opener.add_handler(request.ProxyHandler())
            # It refuses a kind of proxy that urllib does not speak, such as SOCKS.
            opener.add_handler(request.UnknownHandler())
        search = urlencode({name: value for name, value in query.items() if value is not None}, errors="replace")
        headers = {**headers, "Authorization": f"Bearer {token}"}
        asked = request.Request(f"{url}/api/v1{path}?{search}".removesuffix("?"), body, headers, method=method)
        try:
            with opener.open(asked, timeout=timeout if self._patient else BRIEF_PATIENCE) as response:
                self._has_answered = True
                if response.status >= 300:
                    raise _refusal(url, response)
                yield response
        except URLError as error:
            advice = "Check STOKER_URL, and that the service runs." if self.locator.url else "Run `stoker doctor`."
            raise Down(f"Cannot reach Stoker at {url}: {error.reason}. {advice}", BRIEF_PATIENCE) from None
        except (OSError, HTTPException):
            raise CutOff(f"The connection to {url} broke off.", LONG_PATIENCE) from None


def _parsed(content: bytes) -> Json:
    try:
        if isinstance(found := json.loads(content), dict):
            return found
    except ValueError:
        pass
    raise errors.Unavailable("The answer does not come from Stoker. Check STOKER_URL.")


def _refusal(url: str, response: "HTTPResponse") -> errors.StokerError:
    if response.headers.get_content_type() == "application/problem+json":
        return ERRORS.get(response.status, Failed)(_parsed(response.read()).get("detail"))
    message = f"{url} answered {response.status} {response.reason}, and not as Stoker does. Check STOKER_URL."
    return CutOff(message, LONG_PATIENCE) if response.status in _GATEWAY_TROUBLE else errors.Unavailable(message)
