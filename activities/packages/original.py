"""The package that a store began from. It is kept whole, since no checkpoint holds its ignored files or its bases."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from pydantic import BaseModel

from activities.packages.loose import unpack
from activities.packages.manifest import WORKSPACE, Item
from activities.packages.objects import entries_at
from activities.packages.reader import Package, reading
from activities.workspace.files import sync, write_atomically
from activities.workspace.store import TaskStore
from domain.packages import WorkspaceMode

FOLDER = "original"


class Original(BaseModel):
    mode: WorkspaceMode
    # What it came to.
    checkpoint: str
    # Where its folders went, since this project may name its repositories otherwise.
    moves: dict[str, str]


def moved(path: str, moves: Mapping[str, str]) -> str:
    for folder in (WORKSPACE, "/".join(path.split("/", 2)[:2])):
        if folder in moves and path.startswith(f"{folder}/"):
            return moves[folder] + path.removeprefix(folder)
    return path


def keep(store: TaskStore, package: Path, original: Original) -> None:
    with store.writing():
        (store.folder / FOLDER).mkdir()
        os.link(package, store.folder / FOLDER / "package.zip")
        write_atomically(store.folder / FOLDER / "record.json", original.model_dump_json())
        sync(store.folder)


def of(store: TaskStore) -> Original | None:
    record = store.folder / FOLDER / "record.json"
    return Original.model_validate_json(record.read_bytes()) if record.exists() else None


@contextmanager
def package_of(store: TaskStore) -> Iterator[Package]:
    with reading(store.folder / FOLDER / "package.zip") as package:
        yield package


@contextmanager
def extras(store: TaskStore) -> Iterator[tuple[Package, list[Item]] | None]:
    """What a full package has beyond its checkpoint, at the paths that it has here."""
    if (original := of(store)) is None or original.mode is not WorkspaceMode.FULL:
        yield None
        return
    held = entries_at(store, original.checkpoint, WORKSPACE, WORKSPACE)
    with package_of(store) as package:
        for item in package.items:
            item.path = moved(item.path, original.moves)
        yield package, [item for item in package.items if item.area == WORKSPACE and item.path not in held]


def restore_extras(store: TaskStore, folder: Path) -> None:
    """Into a folder that has just been built from a checkpoint, and that no agent can reach yet."""
    with extras(store) as found:
        if found:
            unpack(*found, folder)
