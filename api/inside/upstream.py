"""Reaches an app server in its sandbox."""

import asyncio
import socket
from dataclasses import dataclass
from typing import Any

import httpcore2
from starlette.types import Receive, Scope, Send

from activities.inside import ports
from activities.machine import Machine
from api.inside import forwarding
from api.inside.carrier import Carrier, Destination, NoAnswer
from domain.errors import Unavailable
from domain.projects import SandboxKind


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
        self._carrier = Carrier(self)

    async def connect_tcp(self, host: str, port: int, *_: Any, **__: Any) -> httpcore2.AsyncNetworkStream:
        """The pool knows a sandbox by a name that is never looked up."""
        kind, task_id = host.split("-")
        return _Stream(*await asyncio.open_connection(sock=await self._connect(int(task_id), SandboxKind(kind), port)))

    async def carry(self, target: Target, scope: Scope, receive: Receive, send: Send) -> None:
        destination = Destination(
            f"http://localhost:{target.port}",
            forwarding.inward(scope["headers"], target.origin, target.port),
            lambda headers: forwarding.outward(headers, target.origin, target.port),
            alias=f"{target.sandbox}-{target.task_id}",
            connect=lambda: self._connect(target.task_id, target.sandbox, target.port),
        )
        try:
            await self._carrier.carry(destination, scope, receive, send)
        except NoAnswer:
            raise Unavailable("The app server did not answer properly. See its log.") from None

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
