"""Makes a checkpoint of a package's files and a project's repositories. It merges trees: all applies, or none."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from activities.packages import large_files
from activities.packages.loose import unpack
from activities.packages.manifest import OUTPUT, WORKSPACE, Item, Kind
from activities.packages.objects import MODES, entries_at, write_blobs, write_tree
from activities.packages.original import moved
from activities.packages.reader import Package
from activities.packages.writer import as_text
from activities.workspace import clones
from activities.workspace.areas import MOUNTS, SUBMODULE, Entries, repository_area
from activities.workspace.files import scratch
from activities.workspace.store import TaskStore
from domain.errors import Invalid
from domain.package_paths import clashes, links_leading_out, parents
from domain.packages import WorkspaceMode
from domain.workspace import Base, path_bytes, some_of


class DoesNotApply(Exception):
    """The package is sound, and cannot be laid over these repositories."""


def relocate(package: Package, moves: Mapping[str, str], bases: Sequence[Base]) -> None:
    for item in package.items:
        item.path = moved(item.path, moves)
    paths = {item.path for item in package.items}
    if len(paths) < len(package.items):
        raise DoesNotApply("Two of its folders would take the place of one repository.")
    if taken := sorted(paths & {repository_area(base).path for base in bases}):
        raise DoesNotApply(f"It has a file where the project has a repository: {some_of(taken)}.")
    if outward := links_leading_out({item.path: item.target for item in package.items if item.kind is Kind.LINK}):
        raise Invalid(f"The package is refused: the link {as_text(outward[0])!r} leads out of the workspace.")


def replace_files(package: Package, folder: Path, bases: Sequence[Base]) -> None:
    """Lay a plain folder's files out in place of fresh clones' own, so that git's rules sort them as in a sandbox."""
    for mount in MOUNTS:
        (folder / mount).mkdir(exist_ok=True)
    with scratch(folder) as work:
        for base in bases:
            for old in list((folder / repository_area(base).path).iterdir()):
                if old.name != ".git":
                    clones.set_aside(old, work)
    unpack(package, (item for item in package.items if item.area == WORKSPACE), folder)


def merge(
    store: TaskStore, package: Package, bases: Sequence[Base], moves: Mapping[str, str], sorted_out: str | None
) -> str:
    """`sorted_out` is the checkpoint that `replace_files` led to, for a plain folder."""
    with store.writing() as work:
        entries = Entries()
        for base in bases:
            entries |= entries_at(store, base.commit, under=repository_area(base).path)
        if package.manifest.kind == "folder":
            carried = entries_at(store, sorted_out, WORKSPACE, WORKSPACE)
        else:
            carried = _stored(store, work, package)
            large_files.keep(store, package, work)
        if package.manifest.workspace.mode is WorkspaceMode.FULL:
            left_out = {
                moved(os.fsdecode(path_bytes(each.path)), moves) for each in package.manifest.workspace.left_out
            }
            entries = _untouched(entries, carried, left_out)
        else:
            _delete(entries, (item.path for item in package.items if item.kind is Kind.DELETED))
            if both := clashes(carried, entries) + clashes(entries, carried):
                raise DoesNotApply(f"These are a file on one side and a folder on the other: {_named(both)}.")
        return store.commit(write_tree(store, work, entries | carried), None)


def _stored(store: TaskStore, work: Path, package: Package) -> Entries:
    """Ignored files stay in the package, and are only read through, to find any damage now."""
    kept: list[Item] = []
    for item in package.items:
        if item.ignored and item.has_content:
            sum(map(len, package.chunks(item.member)))
        elif not item.ignored and item.area in (WORKSPACE, OUTPUT) and item.kind is not Kind.DELETED:
            kept.append(item)
    pointers = {item.path: f"{SUBMODULE} {item.target}" for item in kept if item.kind is Kind.SUBMODULE}
    kept = [item for item in kept if item.path not in pointers]

    def content(item: Item) -> tuple[int, Iterable[bytes]]:
        target = os.fsencode(item.target)
        return (item.size, package.chunks(item.member)) if item.has_content else (len(target), [target])

    blobs = write_blobs(store, work, map(content, kept), compress=package.compresses) if kept else []
    return pointers | {item.path: f"{MODES[item.kind]} {blob}" for item, blob in zip(kept, blobs, strict=True)}


def _untouched(base: Entries, carried: Entries, left_out: set[str]) -> Entries:
    """A full workspace replaces everything, but what it could not carry has not been deleted."""
    kept = {path: entry for path, entry in base.items() if left_out and not left_out.isdisjoint((path, *parents(path)))}
    in_the_way, files = set(clashes(kept, carried)), set(clashes(carried, kept))
    return {path: entry for path, entry in kept.items() if path not in in_the_way and files.isdisjoint(parents(path))}


def _delete(entries: Entries, paths: Iterable[str]) -> None:
    deleted = set(paths)
    for path in deleted:
        entries.pop(path, None)
    if folders := clashes(deleted, entries):
        raise DoesNotApply(f"It deletes as a file what is a folder here: {_named(folders)}.")


def _named(paths: Sequence[str]) -> str:
    return some_of([*map(as_text, paths)])
