"""Refuses requests that a web page could have forged, and bodies past their limit, before any route sees them."""

import re
from collections.abc import Collection

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from api.problems import problem
from api.relay import RELAYED
from domain.limits import MAX_ATTACHMENT_BYTES, MAX_BODY_BYTES, MIB

LOOPBACK_NAMES = ("localhost", "127.0.0.1", "[::1]")
# A probe or a scrape calls a process by its address. Only a name can be rebound.
_BY_ADDRESS = ("/livez", "/readyz", "/healthz", "/metrics")
_ADDRESS = re.compile(r"\d+(\.\d+){3}|\[[0-9a-f:.]+\]")


class Guard:
    def __init__(self, app: ASGIApp, hosts: Collection[str], public_url: str | None = None) -> None:
        self._app = app
        self._hosts = {_name_in(host) for host in (*LOOPBACK_NAMES, *hosts)}
        self._public_url = public_url
        if public_url:
            self._hosts.add(_name_in(public_url.partition("://")[2]))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        uploads = scope["path"].endswith("/attachments")
        limit = MAX_ATTACHMENT_BYTES if uploads else MAX_BODY_BYTES
        too_large = f"{'An attachment' if uploads else 'A request body'} may be {limit // MIB} MiB at most"
        name = _name_in(host)
        if (
            name not in self._hosts
            and RELAYED not in scope
            and not (scope["path"] in _BY_ADDRESS and _ADDRESS.fullmatch(name))
        ):
            refusal = problem(403, "This Host is not one of the service's names. Add it to STOKER_ALLOWED_HOSTS.")
        elif origin is not None and origin != self._public_url and origin.lower().partition("://")[2] != host:
            refusal = problem(403, "Requests from another web origin are refused.")
        elif scope["path"].endswith("/v1/imports") and scope.get("method") == "POST":
            # The route applies a limit of its own, once it knows who is asking.
            await self._app(scope, receive, send)
            return
        elif int(headers.get("content-length", 0)) > limit:
            refusal = problem(413, f"{too_large}.")
        else:
            await self._app(scope, _limited(receive, limit, too_large), send)
            return
        await refusal(scope, receive, send)


def _name_in(host: str) -> str:
    name, colon, port = host.lower().rpartition(":")
    return name if colon and port.isdigit() else host.lower()


def _limited(receive: Receive, limit: int, refusal: str) -> Receive:
    """A chunked body declares no length."""
    received = 0

    async def counting() -> Message:
        nonlocal received
        message = await receive()
        received += len(message.get("body", b""))
        if received > limit:
            raise HTTPException(413, refusal)
        return message

    return counting
