"""The embedded Temporal server's ports, kept in a file so that its addresses survive a restart."""

import random
import socket
import time
from pathlib import Path

from worker.temporal_options import LOOPBACK, Ports

# Below the range that Linux and macOS give to outgoing connections, one of which could take a port during a restart.
CANDIDATES = range(20_000, 32_000)
RELEASE_SECONDS = 0.5


def read_ports(file: Path) -> Ports:
    grpc, ui, http = map(int, file.read_text().split())
    return Ports(grpc, ui, http)


def choose_ports(file: Path) -> Ports:
    """Keep each recorded port that is still free, replace the others, and record the result."""
    try:
        recorded = list(read_ports(file))
    except (FileNotFoundError, ValueError):
        recorded = []

    # A server that was killed a moment ago may not have closed its sockets yet.
    deadline = time.monotonic() + RELEASE_SECONDS
    while not all(map(is_free, recorded)) and time.monotonic() < deadline:
        time.sleep(0.01)

    spare = (port for port in random.sample(CANDIDATES, 500) if port not in recorded and is_free(port))
    chosen = [port if is_free(port) else next(spare) for port in recorded] or [next(spare) for _ in Ports._fields]
    if chosen != recorded:
        draft = file.with_suffix(".new")
        draft.write_text(" ".join(map(str, chosen)))
        draft.replace(file)
    return Ports(*chosen)


def is_free(port: int) -> bool:
    try:
        socket.create_server((LOOPBACK, port)).close()
    except OSError:
        return False
    return True
