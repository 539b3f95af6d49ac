"""Ports that stay free between being chosen and being listened on, and while a test has their server down."""

import random
import socket
from contextlib import suppress
from functools import cache
from itertools import cycle

from worker.temporal_options import LOOPBACK, Ports
from worker.temporal_ports import CANDIDATES, is_free

_BLOCK = 200
# Above the last port that Chromium refuses, and below those that Stoker and the kernel choose from.
_BLOCKS = range(11_000, CANDIDATES.start, _BLOCK)


def spare_port():
    _, ports = _own_block()
    return next(filter(is_free, ports))


def give_ports(home):
    """For a new home. Services that start side by side could otherwise choose the same."""
    for folder in (home, home / "temporal"):
        folder.mkdir(mode=0o700, exist_ok=True)
    (home / "temporal" / "ports").write_text(" ".join(str(spare_port()) for _ in Ports._fields))
    (home / "agent-port").write_text(str(spare_port()))


@cache
def _own_block():
    """The process that listens on a block's first port has the rest."""
    for first in random.SystemRandom().sample(_BLOCKS, len(_BLOCKS)):
        with suppress(OSError):
            return socket.create_server((LOOPBACK, first)), cycle(range(first + 1, first + _BLOCK))
    raise AssertionError(f"No block of ports is left: the tests run in {len(_BLOCKS)} processes at most.")
