"""Where agents reach Stoker's tools: one port, on loopback and on the engine's bridge, kept across restarts."""

import errno
import socket
from collections.abc import Callable
from contextlib import suppress
from ipaddress import ip_address, ip_network
from pathlib import Path

import structlog

from store.home import create_once

LOOPBACK, CONTAINER_HOST, PATH = "127.0.0.1", "host.docker.internal", "/mcp"

log = structlog.get_logger()


class AgentListener:
    def __init__(self) -> None:
        self._port: int | None = None
        self._addresses: set[str] = set()
        self._subnet: str | None = None

    def open(self, folder: Path, spare_port: Callable[[], int], serve: Callable[[socket.socket], object]) -> None:
        """Listens where it did before, since agents that have outlived the service know no other address."""
        self._serve, self._bridge_file, port_file = serve, folder / "agent-bridge", folder / "agent-port"
        if not port_file.exists():
            create_once(port_file, str(spare_port()))
        try:
            self._port = int(port_file.read_text())
            self._listen(LOOPBACK)
        except (OSError, ValueError, OverflowError) as error:
            log.warning("agents that are already running cannot reach Stoker's tools", cause=str(error))
            self._port = spare_port()
            self._listen(LOOPBACK)
            port_file.write_text(str(self._port))
        with suppress(FileNotFoundError, ValueError):
            gateway, subnet = self._bridge_file.read_text().split()
            self._join(gateway, subnet)

    def url(self, host: str) -> str | None:
        return f"http://{host}:{self._port}{PATH}" if self._port else None

    def join_bridge(self, gateway: str, subnet: str) -> None:
        """`gateway` is what containers know as the host, and `subnet` holds their own addresses."""
        if self._port and (gateway not in self._addresses or subnet != self._subnet):
            self._bridge_file.write_text(f"{gateway} {subnet}")
            self._join(gateway, subnet)

    def is_sandbox(self, peer: str) -> bool:
        """Linux answers for any of its addresses on any interface, so a neighbour could route to the bridge's."""
        address = ip_address(peer)
        return address.is_loopback or bool(self._subnet and address in ip_network(self._subnet))

    def _join(self, gateway: str, subnet: str) -> None:
        self._subnet = subnet
        try:
            self._listen(gateway)
        except OSError as error:
            # An engine in a virtual machine has its bridge in there, and forwards to loopback instead.
            if error.errno != errno.EADDRNOTAVAIL:
                log.warning("containers cannot reach Stoker's tools", address=gateway, cause=str(error))

    def _listen(self, address: str) -> None:
        if address not in self._addresses:
            # A home's workers share the port.
            self._serve(socket.create_server((address, self._port), backlog=1024, reuse_port=True))
            self._addresses.add(address)


# A process has one, which the service opens if it runs a worker.
agent_listener = AgentListener()
