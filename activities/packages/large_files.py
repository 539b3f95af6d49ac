"""The content of Git LFS files, which a checkpoint only points to. A package carries it beside the pointers."""

import hashlib
from pathlib import Path

from activities.packages.manifest import LFS
from activities.packages.objects import blobs_of, sizes_of
from activities.packages.reader import Package
from activities.workspace import lfs
from activities.workspace.areas import Entries
from activities.workspace.files import sync
from activities.workspace.store import TaskStore
from domain.errors import Invalid


def behind(store: TaskStore, entries: Entries) -> dict[Path, str]:
    """The store's file for each pointer among these, with a path that points to it."""
    if not store.lfs.exists():
        return {}
    small = [path for path, size in sizes_of(store, entries).items() if size < lfs.LONGEST_POINTER]
    with blobs_of(store) as blobs:
        named = {lfs.named_by(b"".join(blobs.read(entries[path])[1])): path for path in small}
    return {file: path for oid, path in named.items() if oid and (file := lfs.object_in(store.lfs, oid)).exists()}


def keep(store: TaskStore, package: Package, work: Path) -> None:
    for item in package.items:
        if item.area != LFS:
            continue
        digest, oid = hashlib.sha256(), item.path.removeprefix(f"{LFS}/")
        with (draft := work / "large").open("wb") as file:
            for chunk in package.chunks(item.member):
                digest.update(chunk)
                file.write(chunk)
        if digest.hexdigest() != oid:
            raise Invalid(f"The package is damaged: {item.path} has been altered. Export the task again.")
        (target := lfs.object_in(store.lfs, oid)).parent.mkdir(parents=True, exist_ok=True)
        sync(draft)
        draft.replace(target)
        sync(*target.parents[:4])
