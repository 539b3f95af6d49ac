"""Copies a home's files into a backup, while the service writes them, and out again.

No lock is taken. A file that Stoker keeps is never changed in place, and is complete before anything names it. So it is
enough to copy what names before what is named, and to list each folder only when its turn comes.
"""

import os
import stat
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from activities.workspace.store import is_draft
from activities.workspace.workspaces import Workspaces
from domain.errors import NotFound
from store.backups import records
from store.backups.records import ATTACHMENTS, CHECKPOINTS, LEDGER, File, Folder, Link

# Refs name objects, and a repack moves loose objects into a pack.
_LATER = {"objects": 1, "pack": 1, "lfs": 2, "submodules": 2}
_MADE_AGAIN = ("caches", "parts")


class Copier:
    def __init__(self, root: Path) -> None:
        self._root, self._workspaces = root, Workspaces(root / "git")
        self._first_names: dict[tuple[int, ...], str] = {}

    def ledger(self) -> Iterator[bytes]:
        for folder in (self._root / LEDGER).glob("*"):
            yield from self._folder(f"{LEDGER}/{folder.name}")

    @contextmanager
    def at_hand(self, stores: Sequence[str]) -> Iterator[None]:
        """In a home they always are."""
        yield

    def store(self, name: str) -> Iterator[bytes]:
        return self._folder(f"{CHECKPOINTS}/{name}")

    def has(self, store: str, checkpoint: str) -> bool:
        with suppress(NotFound):
            self._workspaces.store(store).require(checkpoint)
            return True
        return False

    def attachment(self, blob: str) -> Iterator[bytes]:
        """If it is not there, this raises FileNotFoundError before it yields anything."""
        return self._file(f"{ATTACHMENTS}/{blob}")

    def _folder(self, path: str) -> Iterator[bytes]:
        """Nothing, if it is not there."""
        try:
            with os.scandir(self._root / path) as found:
                entries = [(each.name, each.is_dir()) for each in found if _is_wanted(Path(each))]
        except FileNotFoundError:
            return
        yield from records.write(Folder(path=path))
        for name, is_folder in sorted(entries, key=lambda entry: _LATER.get(entry[0], 0)):
            with suppress(FileNotFoundError):
                yield from (self._folder if is_folder else self._file)(f"{path}/{name}")

    def _file(self, path: str) -> Iterator[bytes]:
        with (self._root / path).open("rb", buffering=0) as file:
            status = os.fstat(file.fileno())
            # The number of a deleted file is given to another.
            identity = (status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns)
            if first := self._first_names.get(identity):
                yield from records.write(Link(path=path, to=first))
                return
            if status.st_nlink > 1:
                self._first_names[identity] = path
            frames = iter(partial(file.read, records.FRAME_BYTES), b"")
            yield from records.write(File(path=path, mode=stat.S_IMODE(status.st_mode) & 0o777), frames)


def _is_wanted(path: Path) -> bool:
    return path.name not in _MADE_AGAIN and not is_draft(path)


def place(root: Path, record: Folder | File | Link, frames: Iterator[bytes]) -> None:
    path = root / record.path
    try:
        match record:
            case Folder():
                path.mkdir(parents=True, exist_ok=True)
            case Link():
                os.link(root / record.to, path)
            case File():
                with path.open("xb") as file:
                    file.writelines(frames)
                    os.fchmod(file.fileno(), record.mode)
    except (FileExistsError, FileNotFoundError, NotADirectoryError):
        raise records.malformed(f"{record.path!r} comes twice, or before what it needs") from None
