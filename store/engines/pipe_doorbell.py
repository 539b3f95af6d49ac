"""Rings the other processes on the same home, each through a named pipe of its own."""

import asyncio
import errno
import os
import secrets
from collections.abc import Collection
from pathlib import Path

from store.doorbell import Doorbell


class PipeDoorbell(Doorbell):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        self._folder = folder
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

    def _tell_others(self, topics: Collection[str]) -> None:
        for entry in os.scandir(self._folder):
            if entry.name != self._name and not entry.name.startswith("."):
                _tell(Path(entry), topics)

    def _hear_others(self) -> None:
        self._wake(os.read(self._pipe, 1 << 20).decode().split())


def _tell(pipe: Path, topics: Collection[str]) -> None:
    try:
        with os.fdopen(os.open(pipe, os.O_WRONLY | os.O_NONBLOCK), "wb", buffering=0) as stream:
            stream.write("".join(f"{topic} " for topic in topics).encode())
    except OSError as error:
        if error.errno == errno.ENXIO:
            pipe.unlink(missing_ok=True)
