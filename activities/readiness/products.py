"""What a set-up command has made in a sandbox's folder, and how that is laid into another. Both are at rest."""

import mmap
import os
import stat
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from activities.workspace.areas import WORKSPACE
from activities.workspace.jobs import stop_if_cancelled

HOME = "home"
_FOLDER = "folder"

Listing = dict[str, str]
"""By path, something that changes whenever the file does."""


@dataclass(frozen=True)
class Products:
    """Paths from the sandbox's folder. A new folder stands for all that is in it."""

    added: list[str]
    changed: list[str]
    deleted: list[str]
    # On the host: the folder that they were made in, and the files and links that spell it out.
    made_in: str = ""
    mentions: list[str] = field(default_factory=list)
    # A binary file is among those, which takes only a path of the same length.
    rigid: bool = False

    def fit(self, folder: Path) -> bool:
        return not self.rigid or len(_prefix(folder)) == len(os.fsencode(self.made_in))


def listing(folder: Path, known: Mapping[str, str] | None = None) -> Listing:
    """Enters no folder that is not `known`, and no repository's .git."""
    found, folders = {}, [WORKSPACE, HOME]
    while folders:
        stop_if_cancelled()
        parent = folders.pop()
        for entry in list(os.scandir(folder / parent)):
            path = f"{parent}/{entry.name}"
            if entry.name == ".git" and parent.count("/") and (known is None or path in known):
                found[path] = _FOLDER
            elif entry.is_dir(follow_symlinks=False):
                found[path] = _FOLDER
                folders += [path] if known is None or known.get(path) == _FOLDER else []
            else:
                status = entry.stat(follow_symlinks=False)
                found[path] = f"{status.st_ctime_ns} {status.st_size} {status.st_ino}"
    return found


def products_since(folder: Path, before: Listing, *, on_host: bool) -> Products:
    after = listing(folder, before)
    added = [path for path in after if path not in before]
    changed = [path for path in after if before.get(path, after[path]) != after[path]]
    deleted = [path for path in before if path not in after and after.get(path.rpartition("/")[0], "") == _FOLDER]
    deleted += [path for path in before if path not in after and path.count("/") == 1]
    if not on_host:
        return Products(added, changed, deleted)
    mentions = dict(_mentions(folder, [*added, *changed]))
    return Products(added, changed, deleted, os.fsdecode(_prefix(folder)), list(mentions), any(mentions.values()))


def lay(products: Products, unpacked: Path, folder: Path, *, overwrite: bool) -> None:
    """Without `overwrite`, whatever the folder has stays as it is."""
    for path in products.mentions:
        _relocate(unpacked / path, os.fsencode(products.made_in), _prefix(folder))
    top = folder.resolve()
    for number, path in enumerate([*products.deleted, *products.changed] if overwrite else ()):
        if _is_inside(top, path) and os.path.lexists(top / path):
            (top / path).rename(unpacked / f"old-{number}")
    for path in [*products.added, *(products.changed if overwrite else ())]:
        if _is_inside(top, path) and not os.path.lexists(top / path) and os.path.lexists(unpacked / path):
            (unpacked / path).rename(top / path)


def _is_inside(top: Path, path: str) -> bool:
    """Its folder is there, and no link leads to it."""
    parent = (top / path).parent
    return os.path.realpath(parent) == str(parent) and parent.is_dir()


def _prefix(folder: Path) -> bytes:
    return os.fsencode(folder) + b"/"


def _mentions(folder: Path, paths: Sequence[str]) -> Iterator[tuple[str, bool]]:
    """Each with whether it is binary. Python mends the paths in its own compiled files."""
    prefix, pending = _prefix(folder), list(paths)
    while pending:
        stop_if_cancelled()
        path = pending.pop()
        status = (file := folder / path).lstat()
        if stat.S_ISDIR(status.st_mode):
            pending += [f"{path}/{each.name}" for each in file.iterdir()]
        elif stat.S_ISLNK(status.st_mode) and prefix in os.fsencode(file.readlink()):
            yield path, False
        elif stat.S_ISREG(status.st_mode) and status.st_size and "/__pycache__/" not in path:
            with file.open("rb") as opened, mmap.mmap(opened.fileno(), 0, access=mmap.ACCESS_READ) as content:
                if content.find(prefix) >= 0:
                    yield path, content.find(b"\0") >= 0


def _relocate(file: Path, old: bytes, new: bytes) -> None:
    """Otherwise a virtual environment would run the code of the task that made it."""
    status = file.lstat()
    if stat.S_ISLNK(status.st_mode):
        target = os.fsencode(file.readlink()).replace(old, new)
        file.unlink()
        file.symlink_to(os.fsdecode(target))
        return
    file.chmod(0o600)
    file.write_bytes(file.read_bytes().replace(old, new))
    file.chmod(stat.S_IMODE(status.st_mode))
    os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))
