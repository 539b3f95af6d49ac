"""Compares a checkpoint with the bases, as a list of changes or as a patch."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace

from activities.workspace.areas import WORKSPACE, make_tree, repository_area
from activities.workspace.store import TaskStore
from domain.errors import NotFound
from domain.workspace import Base, Change, Status, path_bytes, path_text

_STATUSES: dict[str, Status] = {"A": "added", "D": "deleted", "R": "renamed"}


@dataclass(frozen=True)
class Comparison:
    repository: str
    old: str
    new: str
    pathspecs: tuple[str, ...] = ()

    def command(self, *options: str) -> tuple[str, ...]:
        return ("diff-tree", "-r", "--find-renames", *options, self.old, self.new, "--", *self.pathspecs)


def list_changes(store: TaskStore, checkpoint: str, bases: Sequence[Base]) -> list[Change]:
    return [change for part in _parts(store, checkpoint, bases) for change in _changes(store, part)]


def select(
    store: TaskStore, checkpoint: str, bases: Sequence[Base], repository: str | None, path: str | None
) -> list[Comparison]:
    """The comparisons whose patches, one after another, make up the diff that was asked for."""
    store.require(checkpoint)
    parts = [part for part in _parts(store, checkpoint, bases) if repository in (None, part.repository)]
    if not parts:
        names = ", ".join(base.repository for base in bases) or "none"
        raise NotFound(f"{store.task} has no repository named {repository!r}. It has: {names}.")
    if path is not None:
        return [_only(part, change) for part in parts for change in _changes(store, part) if change.path == path]
    if len(bases) > 1 and repository is None:
        return [_under_its_name(store, part) if part.repository else part for part in parts]
    return parts


def _parts(store: TaskStore, checkpoint: str, bases: Sequence[Base]) -> list[Comparison]:
    parts = []
    for base in bases:
        area = repository_area(base)
        parts.append(Comparison(base.repository, area.base_tree, store.subtree(checkpoint, area.path)))
    owned = tuple(f":(exclude,literal){base.repository}" for base in bases)
    return [*parts, Comparison("", store.tree_of(store.inherited()), store.subtree(checkpoint, WORKSPACE), owned)]


def _only(part: Comparison, change: Change) -> Comparison:
    paths = [os.fsdecode(path_bytes(path)) for path in (change.path, change.old_path) if path]
    # A file's name also matches a folder that took its place.
    beneath = () if change.old_path else (f":(exclude,literal){paths[0]}/",)
    return replace(part, pathspecs=(*(f":(literal){path}" for path in paths), *beneath))


def _under_its_name(store: TaskStore, part: Comparison) -> Comparison:
    """Wrap both trees in a folder: --src-prefix would leave the "rename from" lines without it."""
    old, new = (make_tree(store.git, {part.repository: store.subtree(side, "")}) for side in (part.old, part.new))
    return replace(part, old=old, new=new)


def _changes(store: TaskStore, part: Comparison) -> list[Change]:
    if part.old == part.new:
        return []
    # First come ":MODES OBJECTS STATUS" and the paths for every file, then "ADDED\tDELETED\tPATH" for every file.
    fields = iter(store.git.run(*part.command("--raw", "--numstat", "-z")).split(b"\0")[:-1])
    changes: list[Change] = []
    counted = 0
    for field in fields:
        if field.startswith(b":"):
            status = _STATUSES.get(field.split()[-1][:1].decode(), "modified")
            old_path = path_text(next(fields)) if status == "renamed" else None
            changes.append(Change(part.repository, path_text(next(fields)), status, None, None, old_path))
            continue
        added, deleted, path = field.split(b"\t", 2)
        if not path:  # A rename's two paths follow as fields of their own.
            next(fields), next(fields)
        if added != b"-":
            changes[counted] = replace(changes[counted], additions=int(added), deletions=int(deleted))
        counted += 1
    return changes
