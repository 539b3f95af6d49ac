"""Commands in a container whose input and output are a socket of ours."""

import socket
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from activities.sandbox.engine import Engine
from domain.errors import Unavailable

if TYPE_CHECKING:
    from docker import APIClient


async def attach(
    engine: Engine, container: str, argv: Sequence[str], environment: Mapping[str, str], *, tty: bool
) -> tuple[str, socket.socket]:
    """The exec's id, and its socket. The command must read a line before it writes, or the client may swallow that."""

    def start(api: "APIClient") -> tuple[str, socket.socket]:
        created = api.exec_create(container, list(argv), stdin=True, stderr=tty, tty=tty, environment=dict(environment))
        stream: Any = api.exec_start(created["Id"], tty=tty, socket=True)
        response = stream._response
        try:
            if not isinstance(stream, socket.SocketIO):
                raise Unavailable("Terminals and previews need Docker's own socket, and DOCKER_HOST has TLS or SSH.")
            own: socket.socket = stream._sock.dup()  # type: ignore[attr-defined]
        finally:
            response.close()
        own.setblocking(False)
        return created["Id"], own

    attached = await engine.call(start)
    assert attached
    return attached
