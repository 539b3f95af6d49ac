"""Connects to a port of a sandbox, and never to anything else that listens on this machine."""

import asyncio
import socket
from contextlib import closing, suppress

import psutil

from activities.inside.execs import attach
from activities.inside.racing import race
from activities.sandbox.base import Sandbox
from activities.sandbox.census import Census
from activities.sandbox.engine import OWN_PROCESS, Engine, EngineRefused
from activities.sandbox.host import HostSandbox
from domain.errors import Conflict

# From inside, it also reaches a server on loopback, in a container with no network, or under Docker Desktop.
_RELAY = """read -r go
command -v bash >/dev/null || { printf B; exit; }
exec bash -c 'exec 3<>"/dev/tcp/localhost/$1" 4<&0 || exit; printf +
cat <&4 >&3 & up=$!; cat <&3 & down=$!; wait -n; kill $up $down' bash "$1"
"""
_CONNECTED, _NO_BASH = b"+", b"B"
_FRAME_HEAD_BYTES = 8
_CONNECT_SECONDS = 15

_census = Census()
_relays: set[asyncio.Task[object]] = set()


class NotListening(Conflict):
    def __init__(self, port: int) -> None:
        super().__init__(f"Nothing listens on port {port} yet. The app is told its port in $PORT.")


async def connect(engine: Engine, sandbox: Sandbox, port: int) -> socket.socket:
    try:
        async with asyncio.timeout(_CONNECT_SECONDS):
            if isinstance(sandbox, HostSandbox):
                return await asyncio.to_thread(_on_host, sandbox, port)
            return await _in_container(engine, sandbox, port)
    except (OSError, EOFError, EngineRefused):
        raise NotListening(port) from None


def _on_host(sandbox: Sandbox, port: int) -> socket.socket:
    for pid in _census.members(sandbox.name):
        with suppress(psutil.Error):
            for held in psutil.Process(pid).net_connections("tcp"):
                if held.status == psutil.CONN_LISTEN and held.laddr and held.laddr.port == port:
                    address = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(held.laddr.ip, held.laddr.ip)
                    return socket.create_connection((address, port), _CONNECT_SECONDS)
    raise ConnectionRefusedError


async def _in_container(engine: Engine, sandbox: Sandbox, port: int) -> socket.socket:
    _, attached = await attach(engine, sandbox.name, ["/bin/sh", "-c", _RELAY, "sh", str(port)], OWN_PROCESS, tty=False)
    reader, writer = await asyncio.open_connection(sock=attached)
    try:
        writer.write(b"\n")
        first = await _frame(reader)
        if first == _NO_BASH:
            raise Conflict("A preview needs bash in the sandbox's image. Add it there.")
    except BaseException:
        writer.close()
        raise
    ours, theirs = socket.socketpair()
    relay = asyncio.create_task(_relay(reader, writer, ours, first.removeprefix(_CONNECTED)))
    _relays.add(relay)
    relay.add_done_callback(_relays.discard)
    return theirs


async def _relay(frames: asyncio.StreamReader, inward: asyncio.StreamWriter, ours: socket.socket, early: bytes) -> None:
    requests, outward = await asyncio.open_connection(sock=ours)

    async def carry_in() -> None:
        while data := await requests.read(1 << 16):
            inward.write(data)
            await inward.drain()

    async def carry_out() -> None:
        outward.write(early)
        while True:
            outward.write(await _frame(frames))
            await outward.drain()

    with closing(inward), closing(outward), suppress(OSError, EOFError, RuntimeError):
        await race(carry_in(), carry_out())


async def _frame(reader: asyncio.StreamReader) -> bytes:
    head = await reader.readexactly(_FRAME_HEAD_BYTES)
    return await reader.readexactly(int.from_bytes(head[4:]))
