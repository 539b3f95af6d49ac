"""Locks, durable writes and scratch space in folders that only Stoker writes."""

import fcntl
import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path

from activities.workspace.jobs import stop_if_cancelled

# How the name of a folder begins that has been moved aside to be deleted.
DOOMED = ".removed-"


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keep other threads and processes out of `folder`. The kernel drops the lock when its holder dies."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        while True:
            stop_if_cancelled()
            with suppress(BlockingIOError):
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            time.sleep(0.01)
        yield
    finally:
        os.close(descriptor)


@contextmanager
def scratch(parent: Path) -> Iterator[Path]:
    """A private folder, for the holder of the lock that covers `parent`.

    Git takes its own locks only in here. So neither what a crash left behind, nor a git process that outlived its
    parent, can get in the way of the next attempt.
    """
    for leftover in parent.glob(".scratch-*"):
        discard(leftover)
    folder = Path(tempfile.mkdtemp(prefix=".scratch-", dir=parent))
    try:
        yield folder
    finally:
        discard(folder)


def discard(folder: Path) -> None:
    with suppress(RecursionError):
        shutil.rmtree(folder, ignore_errors=True)
        if folder.is_dir() and not folder.is_symlink():
            # Some tools, Go among them, leave folders that even their owner may not change.
            inside = (Path(parent, name) for parent, names, _ in os.walk(folder) for name in names)
            for inner in chain([folder], inside):
                with suppress(OSError):
                    if not inner.is_symlink():
                        inner.chmod(0o700)
            shutil.rmtree(folder, ignore_errors=True)


def delete(path: Path) -> None:
    """A folder, a file or a link, if there is any."""
    if path.is_dir() and not path.is_symlink():
        discard(path)
    else:
        path.unlink(missing_ok=True)


def write_atomically(path: Path, text: str, *, durable: bool = True) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(".draft")
    draft.write_text(text)
    if durable:
        sync(draft)
    draft.replace(path)
    if durable:
        sync(path.parent)


def sync(*paths: Path) -> None:
    for path in paths:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
