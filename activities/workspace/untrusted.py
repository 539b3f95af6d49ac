"""Reads a folder that an agent can write, perhaps at this very moment.

Each step of a path is opened relative to the last and refuses a link, so no swap can lead a read out of the folder.
"""

import errno
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from activities.workspace.jobs import stop_if_cancelled

LARGEST_FILE = 512 << 20
_NO_LINK = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK | os.O_NOCTTY


class Unreadable(Exception):
    """The agent's side failed. A failure on Stoker's side, such as a full disk, stays an OSError."""


class UntrustedFolder:
    def __init__(self, trusted: Path, inside: str) -> None:
        self._trusted = trusted
        self._inside = inside

    def entries(self, directory: str) -> dict[str, os.stat_result]:
        found = {}
        with self._open(directory) as descriptor, os.scandir(descriptor) as listing:
            for entry in listing:
                try:
                    found[entry.name] = entry.stat(follow_symlinks=False)
                except FileNotFoundError:
                    continue
        return found

    def link_target(self, path: str) -> bytes:
        directory, _, name = path.rpartition("/")
        with self._open(directory) as parent:
            return os.readlink(os.fsencode(name), dir_fd=parent)

    def chunks(self, path: str, *, capped: bool = True) -> Iterator[bytes]:
        """The bytes of a regular file, up to the length it had when opened."""
        with self._open(path, kind=0) as descriptor:
            status = os.fstat(descriptor)
            if not stat.S_ISREG(status.st_mode):
                raise Unreadable("not a regular file")
            if (left := status.st_size) > LARGEST_FILE and capped:
                raise Unreadable(f"larger than {LARGEST_FILE >> 20} MB")
            while left and (chunk := os.read(descriptor, min(left, 1 << 20))):
                left -= len(chunk)
                yield chunk

    def copy(self, path: str, target: Path) -> None:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with target.open("wb") as file:
                file.writelines(self.chunks(path))
        except Unreadable:
            target.unlink()
            raise

    @contextmanager
    def _open(self, path: str, kind: int = os.O_DIRECTORY) -> Iterator[int]:
        stop_if_cancelled()
        names = f"{self._inside}/{path}".rstrip("/").split("/")
        descriptor = os.open(self._trusted, os.O_RDONLY)
        try:
            for depth, name in enumerate(names, 1):
                flags = _NO_LINK | (kind if depth == len(names) else os.O_DIRECTORY)
                parent, descriptor = descriptor, os.open(name, flags, dir_fd=descriptor)
                os.close(parent)
            yield descriptor
        except OSError as error:
            if error.errno in (errno.EMFILE, errno.ENFILE, errno.ENOMEM):
                raise
            raise Unreadable(error.strerror) from error
        finally:
            os.close(descriptor)
