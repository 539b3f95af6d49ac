"""Files as they lie in a folder: reading them into a package, and writing them out of one."""

import os
import stat
from collections.abc import Container, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from activities.packages.manifest import Item, Kind
from activities.packages.reader import Package
from activities.workspace.jobs import stop_if_cancelled
from activities.workspace.untrusted import Unreadable, UntrustedFolder
from domain.package_paths import parents, why_unsafe

OUTWARD = "a link that leads out of the workspace"


class Listing:
    """Everything in a folder but git's own data. No link is followed."""

    def __init__(self, source: UntrustedFolder, under: str, known: Container[str] = ()) -> None:
        """Paths are given beneath `under`, and those that are `known` are passed over."""
        self._source, self._under = source, under
        self.files: dict[str, tuple[Kind, int]] = {}
        self.links: dict[str, str] = {}
        # Each with the reason.
        self.left_out: list[tuple[str, str]] = []
        folders = [under]
        while folders:
            folder = folders.pop()
            try:
                for name, status in sorted(source.entries(self._inside(folder)).items()):
                    if name != ".git" and (path := f"{folder}/{name}") not in known:
                        self._take(path, status, folders)
            except Unreadable as reason:
                self.left_out.append((folder, str(reason)))

    def chunks(self, path: str) -> Iterator[bytes]:
        return self._source.chunks(self._inside(path), capped=False)

    def _take(self, path: str, status: os.stat_result, folders: list[str]) -> None:
        if fault := why_unsafe(path):
            self.left_out.append((path, f"its path {fault}"))
        elif stat.S_ISDIR(status.st_mode):
            folders.append(path)
        elif stat.S_ISLNK(status.st_mode):
            self.links[path] = os.fsdecode(self._source.link_target(self._inside(path)))
        elif stat.S_ISREG(status.st_mode):
            self.files[path] = (Kind.EXECUTABLE if status.st_mode & stat.S_IXUSR else Kind.FILE, status.st_size)
        else:
            self.left_out.append((path, "not a regular file"))

    def _inside(self, path: str) -> str:
        return path.removeprefix(self._under).removeprefix("/")


def unpack(package: Package, items: Iterable[Item], folder: Path) -> None:
    """Into a folder that nothing else is writing. What is there already stays, and no link is written through."""
    real = {""}
    for item in items:
        stop_if_cancelled()
        if not _make_parents(folder, item.path, real):
            continue
        with suppress(FileExistsError):
            if item.kind is Kind.LINK:
                (folder / item.path).symlink_to(item.target)
            elif item.has_content:
                with (folder / item.path).open("xb") as file:
                    os.fchmod(file.fileno(), 0o755 if item.kind is Kind.EXECUTABLE else 0o644)
                    file.writelines(package.chunks(item.member))


def _make_parents(folder: Path, path: str, real: set[str]) -> bool:
    for parent in reversed([*parents(path)]):
        if parent not in real:
            with suppress(FileExistsError):
                (folder / parent).mkdir()
            if not stat.S_ISDIR((folder / parent).lstat().st_mode):
                return False
            real.add(parent)
    return True
