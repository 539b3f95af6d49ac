"""Measures the home's folders, and deletes those that belong to nothing."""

import fcntl
import os
import time
from collections.abc import Iterable, Iterator, Set
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from activities.blobs import tidying
from activities.readiness import caches
from activities.readiness.shelf import Shelf
from activities.workspace.files import DOOMED, discard
from activities.workspace.jobs import in_thread
from activities.workspace.meter import Meter
from activities.workspace.workspaces import Workspaces
from domain.keys import number_in
from store import attachments, imports, projects, storage
from store.database import Database
from store.home import Home

# A new task's folders are made just before its record.
_SETTLED_SECONDS = 24 * 3600


@dataclass(frozen=True)
class DiskUse:
    """In bytes. A file with several names counts once, under the first of these."""

    leftovers: int
    sandboxes: int
    repositories: int
    checkpoints: int
    attachments: int
    database: int
    other: int
    # Kept for reuse. Images are in the Docker engine, and share the layers of their base.
    setups: int
    images: int

    def __add__(self, other: "DiskUse") -> "DiskUse":
        return DiskUse(**{kind: size + getattr(other, kind) for kind, size in vars(self).items()})


def sandbox_folders(home: Home) -> dict[int, Path]:
    return {number: folder for folder in home.sandboxes.iterdir() if (number := number_in(folder.name))}


async def survey(database: Database, workspaces: Workspaces) -> tuple[DiskUse, dict[int, int]]:
    """The whole home, and each sandbox by its task."""
    home, unused = database.home, await leftovers(database, workspaces)
    images = await caches.image_bytes(database)

    def measure() -> tuple[DiskUse, dict[int, int]]:
        meter = Meter()
        repositories = meter.measure(*(set((home.git / "mirrors").glob("*")) - set(unused)))
        checkpoints = meter.measure(*(set((home.git / "checkpoints").glob("*")) - set(unused)), home.git / "history")
        left_over = meter.measure(*unused)
        each = {number: meter.measure(folder) for number, folder in sandbox_folders(home).items()}
        setups = meter.measure(*Shelf(home.root).root.glob("*/*"))
        stored = meter.measure(home.blobs), meter.measure(*home.root.glob(f"{home.database.name}*"))
        return DiskUse(
            left_over, sum(each.values()), repositories, checkpoints, *stored, meter.measure(home.root), setups, images
        ), each

    return await in_thread(measure)


async def leftovers(database: Database, workspaces: Workspaces) -> list[Path]:
    """What a crash left behind, and the copies of repositories that no project has."""
    home = database.home
    keys, known = await database.read(lambda tx: (storage.owners(tx), projects.everything(tx)))
    mirrors = {workspaces.mirror(each, None).folder.name for project in known for each in project.repositories}

    def find() -> list[Path]:
        return [
            *_strangers(home.git / "checkpoints", keys),
            *_strangers(home.git / "mirrors", mirrors),
            *_strangers(home.sandboxes, keys),
            *_strangers(Shelf(home.root).workshop, set()),
            *_debris(home),
        ]

    return await in_thread(find)


async def clear_debris(home: Home) -> None:
    """The service does this by itself. Whole folders with no task wait for a person: the database may be a backup."""

    def clear() -> None:
        for folder in _debris(home):
            discard(folder)

    await in_thread(clear)


async def sweep(database: Database, workspaces: Workspaces, *, bucket_too: bool) -> int:
    """Returns about how many bytes that has freed."""
    unused = await leftovers(database, workspaces)

    def delete() -> int:
        size = Meter().measure(*unused)
        for folder in unused:
            discard(folder)
        return size

    await database.write(attachments.collect_garbage, database.home)
    for task_id in filter(None, (number_in(folder.name) for folder in unused)):
        await database.write(imports.forget_events, task_id)
    freed = await in_thread(delete)
    if bucket := database.bucket:
        freed += await tidying.trim_caches(database, bucket, 0)
        freed += await tidying.collect(database, bucket, thorough=True) if bucket_too else 0
    return freed


def _debris(home: Home) -> list[Path]:
    return [*home.sandboxes.glob(f"{DOOMED}*"), *_not_in_use(home.transfers.glob("[!.]*"))]


def _strangers(parent: Path, names: Set[str]) -> Iterator[Path]:
    for folder in _not_in_use(each for each in parent.glob("[!.]*") if each.name not in names):
        with suppress(FileNotFoundError):
            if folder.stat().st_mtime < time.time() - _SETTLED_SECONDS:
                yield folder


def _not_in_use(folders: Iterable[Path]) -> Iterator[Path]:
    """Whoever works in one holds its lock."""
    for folder in folders:
        with suppress(BlockingIOError, FileNotFoundError):
            descriptor = os.open(folder, os.O_RDONLY)
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            finally:
                os.close(descriptor)
            yield folder
