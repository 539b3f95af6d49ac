"""Wakes whoever waits on a topic, in this process and in the others on the same home.

A ring carries no data and may be missed, so a listener reads the database when woken, and now and then anyway.
"""

import asyncio
import errno
import os
import secrets
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

# Every write rings the first. All but those that only store what an agent has printed ring the second too.
ACTIVITY, CHANGE = "activity", "change"


class Doorbell:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._listeners: dict[str, set[asyncio.Event]] = {}
        self._loop = asyncio.get_running_loop()
        self._name = secrets.token_hex(8)
        # A pipe with no reader is taken for a leftover, so it gets its name only once it is open.
        draft = folder / f".{self._name}"
        os.mkfifo(draft, 0o600)
        self._pipe = os.open(draft, os.O_RDWR | os.O_NONBLOCK)
        draft.rename(folder / self._name)
        self._loop.add_reader(self._pipe, self._hear_others)

    def close(self) -> None:
        self._loop.remove_reader(self._pipe)
        (self._folder / self._name).unlink(missing_ok=True)
        os.close(self._pipe)

    @contextmanager
    def listen(self, topic: str) -> Iterator[asyncio.Event]:
        bell = asyncio.Event()
        self._listeners.setdefault(topic, set()).add(bell)
        try:
            yield bell
        finally:
            self._listeners[topic].remove(bell)
            if not self._listeners[topic]:
                del self._listeners[topic]

    def ring(self, topics: Collection[str]) -> None:
        self._wake(topics)
        for entry in os.scandir(self._folder):
            if entry.name != self._name and not entry.name.startswith("."):
                _tell(Path(entry), topics)

    def ring_all_here(self) -> None:
        self._wake(self._listeners)

    def _wake(self, topics: Collection[str]) -> None:
        for topic in topics:
            for bell in self._listeners.get(topic, ()):
                bell.set()

    def _hear_others(self) -> None:
        self._wake(os.read(self._pipe, 1 << 20).decode().split())


def _tell(pipe: Path, topics: Collection[str]) -> None:
    try:
        with os.fdopen(os.open(pipe, os.O_WRONLY | os.O_NONBLOCK), "wb", buffering=0) as stream:
            stream.write("".join(f"{topic} " for topic in topics).encode())
    except OSError as error:
        if error.errno == errno.ENXIO:
            pipe.unlink(missing_ok=True)


async def rung(bell: asyncio.Event, timeout: float) -> bool:
    """Wait for a ring, and make the bell ready for the next."""
    with suppress(TimeoutError):
        async with asyncio.timeout(timeout):
            await bell.wait()
    was_rung = bell.is_set()
    bell.clear()
    return was_rung
