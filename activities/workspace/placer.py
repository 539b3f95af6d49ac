"""Changes a folder that an agent can write, perhaps at this very moment. No step of a path follows a link."""

import os
import stat
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from activities.workspace import clones
from activities.workspace.jobs import stop_if_cancelled

_FOLDER = os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW


class Placer:
    def __init__(self, trusted: Path, inside: str, scratch: Path) -> None:
        self._trusted, self._inside, self._scratch = trusted, inside.split("/"), scratch
        self._mount = trusted / self._inside[0]

    def take(self, built: Path, paths: Sequence[str]) -> None:
        """Move these from `built` to the same paths here, in place of whatever is there or in the way."""
        clones.hand_over(built, self._mount)
        for path in paths:
            *folders, name = path.split("/")
            with self._open(folders, make=True) as parent:
                self._set_aside(parent, name)
                os.rename(built / path, name, dst_dir_fd=parent)

    def remove(self, path: str, *, prune: bool = True) -> None:
        """Delete a file, and the folders that this leaves empty."""
        *folders, name = path.split("/")
        with suppress(FileNotFoundError, NotADirectoryError), self._open(folders) as parent:
            if not stat.S_ISDIR(os.lstat(name, dir_fd=parent).st_mode):
                os.unlink(name, dir_fd=parent)
        with suppress(OSError):
            while prune and folders:
                name = folders.pop()
                with self._open(folders) as parent:
                    os.rmdir(name, dir_fd=parent)

    def discard(self, path: str) -> None:
        """Delete whatever is there, a folder too."""
        *folders, name = path.split("/")
        with suppress(FileNotFoundError, NotADirectoryError), self._open(folders) as parent:
            self._set_aside(parent, name)

    def has_folder(self, path: str) -> bool:
        with suppress(FileNotFoundError, NotADirectoryError), self._open(path.split("/")):
            return True
        return False

    @contextmanager
    def _open(self, folders: Sequence[str], *, make: bool = False) -> Iterator[int]:
        stop_if_cancelled()
        descriptor = os.open(self._trusted, os.O_RDONLY)
        try:
            for name in (*self._inside, *folders):
                if not _is_folder(descriptor, name):
                    if not make:
                        raise NotADirectoryError(name)
                    self._make_folder(descriptor, name)
                parent, descriptor = descriptor, os.open(name, _FOLDER, dir_fd=descriptor)
                os.close(parent)
                if (mode := os.fstat(descriptor).st_mode) & stat.S_IRWXU != stat.S_IRWXU:
                    os.fchmod(descriptor, stat.S_IMODE(mode) | stat.S_IRWXU)
            yield descriptor
        finally:
            os.close(descriptor)

    def _make_folder(self, parent: int, name: str) -> None:
        folder = Path(tempfile.mkdtemp(dir=self._scratch))
        folder.chmod(0o755)
        clones.hand_over(folder, self._mount)
        self._set_aside(parent, name)
        os.rename(folder, name, dst_dir_fd=parent)

    def _set_aside(self, parent: int, name: str) -> None:
        if _is_folder(parent, name):
            os.rename(name, Path(tempfile.mkdtemp(dir=self._scratch), "old"), src_dir_fd=parent)
        else:
            with suppress(FileNotFoundError):
                os.unlink(name, dir_fd=parent)


def _is_folder(parent: int, name: str) -> bool:
    try:
        return stat.S_ISDIR(os.lstat(name, dir_fd=parent).st_mode)
    except FileNotFoundError:
        return False
