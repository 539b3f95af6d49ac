"""Which Stoker processes are alive on a home. Each holds a lock on a file of its own, which ends when it does."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from cli.paths import whole_path


class Presence(NamedTuple):
    file: Path
    pid: int
    # Empty for a worker.
    url: str
    alive: bool


def find_home(named: Path | None = None) -> Path:
    if chosen := named or os.environ.get("STOKER_HOME"):
        return whole_path(chosen)
    from platformdirs import user_data_path

    return user_data_path("stoker").resolve()


def recorded(home: Path) -> list[Presence]:
    """The live processes, and those that crashed since the last start."""
    found = []
    for file in (home / "processes").glob("*.live"):
        with suppress(FileNotFoundError), file.open() as record:
            try:
                fcntl.flock(record, fcntl.LOCK_SH | fcntl.LOCK_NB)
                alive = False
            except BlockingIOError:
                alive = True
            found.append(Presence(file, int(file.name.partition("-")[0]), record.read(), alive))
    return found


def living(home: Path) -> list[Presence]:
    return [each for each in recorded(home) if each.alive]


def forget_crashed(home: Path) -> None:
    for each in recorded(home):
        if not each.alive:
            each.file.unlink(missing_ok=True)


@contextmanager
def present(home: Path, url: str) -> Iterator[None]:
    # Containers that share a home can have the same process id.
    draft = home / "processes" / f"{os.getpid()}-{os.urandom(4).hex()}"
    file = draft.with_suffix(".live")
    draft.parent.mkdir(mode=0o700, exist_ok=True)
    with draft.open("wb", buffering=0) as record:
        fcntl.flock(record, fcntl.LOCK_EX)
        record.write(url.encode())
        draft.rename(file)
        forget_crashed(home)
        try:
            yield
        finally:
            file.unlink(missing_ok=True)


@contextmanager
def one_at_a_time(folder: Path) -> Iterator[None]:
    """Keeps commands that run side by side from each making the same thing."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)
