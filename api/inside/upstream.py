"""Carries a request or a WebSocket to an app server, and its answer back."""

import asyncio
import socket
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import httpcore2
from starlette.requests import ClientDisconnect, Request
from starlette.types import Receive, Scope, Send
from starlette.websockets import WebSocket, WebSocketDisconnect
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, WebSocketException
from websockets.frames import EXTERNAL_CLOSE_CODES

from activities.inside import ports
from activities.inside.racing import race
from activities.machine import Machine
from api.inside import forwarding
from domain.errors import Unavailable
from domain.limits import MIB
from domain.projects import SandboxKind

_NO_ANSWER = "The app server did not answer properly. See its log."
# Under the five seconds after which Node's and Uvicorn's servers hang up.
_KEEP_SECONDS = 4


@dataclass(frozen=True)
class Target:
    task_id: int
    sandbox: SandboxKind
    port: int
    # The preview's, as the browser knows it.
    origin: str


class Upstream(httpcore2.AsyncNetworkBackend):
    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._pool = httpcore2.AsyncConnectionPool(
            max_connections=None, keepalive_expiry=_KEEP_SECONDS, network_backend=self
        )

    async def connect_tcp(self, host: str, port: int, *_: Any, **__: Any) -> httpcore2.AsyncNetworkStream:
        """The pool knows a sandbox by a name that is never looked up."""
        kind, task_id = host.split("-")
        return _Stream(*await asyncio.open_connection(sock=await self._connect(int(task_id), SandboxKind(kind), port)))

    async def request(self, target: Target, scope: Scope, receive: Receive, send: Send) -> None:
        request, sent = Request(scope, receive), asyncio.Event()
        headers = [
            (b"host", b"localhost:%d" % target.port),
            *forwarding.inward(scope["headers"], target.origin, target.port),
        ]
        if "transfer-encoding" in request.headers:
            headers.append((b"transfer-encoding", b"chunked"))
        has_body = "transfer-encoding" in request.headers or "content-length" in request.headers
        url = httpcore2.URL(
            scheme="http", host=f"{target.sandbox}-{target.task_id}", port=target.port, target=_path(scope)
        )

        async def body() -> AsyncIterator[bytes]:
            async for chunk in request.stream():
                yield chunk
            sent.set()

        async def exchange() -> None:
            async with self._pool.stream(
                scope["method"], url, headers=headers, content=body() if has_body else None
            ) as answer:
                sent.set()
                passed = forwarding.outward(answer.headers, target.origin, target.port)
                await send({"type": "http.response.start", "status": answer.status, "headers": passed})
                async for chunk in answer.aiter_stream():
                    await send({"type": "http.response.body", "body": chunk, "more_body": True})
            await send({"type": "http.response.body"})

        async def browser_left() -> None:
            if has_body:
                await sent.wait()
            while (await receive())["type"] != "http.disconnect":
                pass

        try:
            await race(exchange(), browser_left())
        except ClientDisconnect:
            pass
        except (httpcore2.ProtocolError, httpcore2.NetworkError):
            raise Unavailable(_NO_ANSWER) from None

    async def websocket(self, target: Target, scope: Scope, receive: Receive, send: Send) -> None:
        headers = forwarding.inward(scope["headers"], target.origin, target.port)
        try:
            app = await connect(
                f"ws://localhost:{target.port}{_path(scope).decode('latin-1')}",
                sock=await self._connect(target.task_id, target.sandbox, target.port),
                additional_headers=[(name.decode("latin-1"), value.decode("latin-1")) for name, value in headers],
                subprotocols=scope["subprotocols"] or None,
                user_agent_header=None,
                compression=None,
                proxy=None,
                ping_interval=None,
                close_timeout=1,
                max_size=16 * MIB,
            )
        except (WebSocketException, OSError, ValueError):
            raise Unavailable(_NO_ANSWER) from None
        browser = WebSocket(scope, receive, send)
        async with app:
            await browser.accept(app.subprotocol)
            with suppress(ConnectionClosed, WebSocketDisconnect):
                await race(_to_app(browser, app), _to_browser(app, browser))

    async def _connect(self, task_id: int, kind: SandboxKind, port: int) -> socket.socket:
        return await ports.connect(self._machine.engine, self._machine.sandbox(task_id, kind), port)


class _Stream(httpcore2.AsyncNetworkStream):
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer = reader, writer

    async def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        try:
            return await self._reader.read(max_bytes)
        except OSError as error:
            raise httpcore2.ReadError(error) from None

    async def write(self, buffer: bytes, timeout: float | None = None) -> None:
        try:
            self._writer.write(buffer)
            await self._writer.drain()
        except (OSError, RuntimeError) as error:
            raise httpcore2.WriteError(error) from None

    async def aclose(self) -> None:
        self._writer.close()

    def get_extra_info(self, info: str) -> Any:
        """The pool drops an idle connection that is readable, as one that the server has closed."""
        return (self._reader.at_eof() or self._writer.is_closing()) if info == "is_readable" else None


async def _to_app(browser: WebSocket, app: ClientConnection) -> None:
    while (message := await browser.receive())["type"] == "websocket.receive":
        await app.send(message["bytes"] if message.get("text") is None else message["text"])


async def _to_browser(app: ClientConnection, browser: WebSocket) -> None:
    with suppress(ConnectionClosed):
        async for data in app:
            await (browser.send_text(data) if isinstance(data, str) else browser.send_bytes(data))
    code = app.close_code or 0
    await browser.close(code if code in EXTERNAL_CLOSE_CODES or code >= 3000 else 1001, app.close_reason)


def _path(scope: Scope) -> bytes:
    query: bytes = scope["query_string"]
    return b"/" + bytes(scope["raw_path"]).removeprefix(b"/") + (b"?" + query if query else b"")
