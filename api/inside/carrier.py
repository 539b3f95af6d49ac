"""Carries a request or a WebSocket to another server, and its answer back."""

import asyncio
import socket
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass

import httpcore2
from starlette.requests import ClientDisconnect, Request
from starlette.types import Receive, Scope, Send
from starlette.websockets import WebSocket, WebSocketDisconnect
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, WebSocketException
from websockets.frames import EXTERNAL_CLOSE_CODES

from activities.inside.racing import race
from api.inside.forwarding import Header
from domain.limits import MIB

# Under the five seconds after which Node's and Uvicorn's servers hang up.
_KEEP_SECONDS = 4
_CONNECT_SECONDS = 10


class NoAnswer(Exception):
    pass


@dataclass(frozen=True)
class Destination:
    origin: str
    headers: list[Header]
    # Chooses what goes back of the answer's headers.
    passed_back: Callable[[Iterable[Header]], list[Header]]
    # For a server that the origin does not lead to: its name to the pool's backend, and how a WebSocket reaches it.
    alias: str | None = None
    connect: Callable[[], Awaitable[socket.socket]] | None = None


class Carrier:
    def __init__(self, backend: httpcore2.AsyncNetworkBackend | None = None) -> None:
        self._pool = httpcore2.AsyncConnectionPool(
            max_connections=None, keepalive_expiry=_KEEP_SECONDS, network_backend=backend
        )

    async def carry(self, to: Destination, scope: Scope, receive: Receive, send: Send) -> None:
        await (self._request if scope["type"] == "http" else _websocket)(to, scope, receive, send)

    async def _request(self, to: Destination, scope: Scope, receive: Receive, send: Send) -> None:
        request, sent, origin = Request(scope, receive), asyncio.Event(), httpcore2.URL(to.origin)
        headers = [(b"host", to.origin.partition("://")[2].encode()), *to.headers]
        if "transfer-encoding" in request.headers:
            headers.append((b"transfer-encoding", b"chunked"))
        has_body = "transfer-encoding" in request.headers or "content-length" in request.headers
        url = httpcore2.URL(scheme=origin.scheme, host=to.alias or origin.host, port=origin.port, target=_path(scope))

        async def body() -> AsyncIterator[bytes]:
            async for chunk in request.stream():
                yield chunk
            sent.set()

        async def exchange() -> None:
            async with self._pool.stream(
                scope["method"],
                url,
                headers=headers,
                content=body() if has_body else None,
                extensions={"timeout": {"connect": _CONNECT_SECONDS}},
            ) as answer:
                sent.set()
                passed = to.passed_back(answer.headers)
                await send({"type": "http.response.start", "status": answer.status, "headers": passed})
                async for chunk in answer.aiter_stream():
                    await send({"type": "http.response.body", "body": chunk, "more_body": True})
            await send({"type": "http.response.body"})

        async def caller_left() -> None:
            if has_body:
                await sent.wait()
            while (await receive())["type"] != "http.disconnect":
                pass

        try:
            await race(exchange(), caller_left())
        except ClientDisconnect:
            pass
        except (httpcore2.ProtocolError, httpcore2.NetworkError, httpcore2.TimeoutException):
            raise NoAnswer from None


async def _websocket(to: Destination, scope: Scope, receive: Receive, send: Send) -> None:
    try:
        server = await connect(
            f"ws{to.origin.removeprefix('http')}{_path(scope).decode('latin-1')}",
            sock=await to.connect() if to.connect else None,
            additional_headers=[(name.decode("latin-1"), value.decode("latin-1")) for name, value in to.headers],
            subprotocols=scope["subprotocols"] or None,
            user_agent_header=None,
            compression=None,
            proxy=None,
            ping_interval=None,
            close_timeout=1,
            max_size=16 * MIB,
        )
    except (WebSocketException, OSError, ValueError):
        raise NoAnswer from None
    caller = WebSocket(scope, receive, send)
    async with server:
        await caller.accept(server.subprotocol)
        with suppress(ConnectionClosed, WebSocketDisconnect):
            await race(_to_server(caller, server), _to_caller(server, caller))


async def _to_server(caller: WebSocket, server: ClientConnection) -> None:
    while (message := await caller.receive())["type"] == "websocket.receive":
        await server.send(message["bytes"] if message.get("text") is None else message["text"])


async def _to_caller(server: ClientConnection, caller: WebSocket) -> None:
    with suppress(ConnectionClosed):
        async for data in server:
            await (caller.send_text(data) if isinstance(data, str) else caller.send_bytes(data))
    code = server.close_code or 0
    await caller.close(code if code in EXTERNAL_CLOSE_CODES or code >= 3000 else 1001, server.close_reason)


def _path(scope: Scope) -> bytes:
    query: bytes = scope["query_string"]
    return b"/" + bytes(scope["raw_path"]).removeprefix(b"/") + (b"?" + query if query else b"")
