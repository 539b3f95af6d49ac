"""Copies a store of checkpoints, and makes checkpoints out of the parts of others."""

import os
from collections.abc import Mapping
from pathlib import Path

from activities.workspace.areas import PLAIN, make_tree
from activities.workspace.files import locked, sync
from activities.workspace.git import nul_joined
from activities.workspace.store import TaskStore, is_draft

_COPIED = ("objects", "bases", "refs", "shallow", "inherited", "kept-out", "lfs", "submodules", "original")


def copy_store(source: TaskStore, target: TaskStore) -> None:
    """By hard links, since a store's files are replaced and never changed. Neither store needs the other afterwards."""
    with locked(source.folder), target.writing():
        folders: list[Path] = []
        for name in _COPIED:
            _link(source.folder / name, target.folder / name, folders)
        sync(*folders, target.folder)


def with_subtrees(store: TaskStore, tree: str, subtrees: dict[str, str]) -> str:
    records = store.git.records("ls-tree", "-z", tree)
    return make_tree(store.git, subtrees, [each for each in records if each.partition("\t")[2] not in subtrees])


def tree_of_files(store: TaskStore, files: Mapping[str, Path]) -> str:
    blobs = store.git.text("hash-object", "-w", "--no-filters", "--", *map(str, files.values())).split()
    records = (f"{PLAIN} blob {blob}\t{name}" for name, blob in zip(files, blobs, strict=True))
    return store.git.text("mktree", "-z", stdin=nul_joined(records))


def _link(source: Path, target: Path, folders: list[Path]) -> None:
    if source.is_dir():
        target.mkdir(exist_ok=True)
        folders.append(target)
        for entry in source.iterdir():
            if not is_draft(entry):
                _link(entry, target / entry.name, folders)
    elif source.exists():
        os.link(source, target)
