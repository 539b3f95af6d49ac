"""Takes a checkpoint between turns, and finds the work that it cannot hold."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from activities.workspace.areas import OUTPUT, WORKSPACE, repository_area
from activities.workspace.jobs import in_thread
from activities.workspace.store import TaskStore
from activities.workspace.untrusted import Unreadable, UntrustedFolder
from activities.workspace.workspaces import Checkpoint, Workspaces
from domain.workspace import Base, some_of

# How a checkpoint's warning names sockets and pipes, which hold nothing.
_NO_CONTENT = "(not a regular file)"


async def fresh_checkpoint(
    workspaces: Workspaces, task: str, folder: Path, bases: Sequence[Base], previous: str | None
) -> Checkpoint:
    """It is `previous` unless a file of the workspace or the output has changed. Its warnings are of lost content."""
    saved, store = await workspaces.checkpoint(task, folder, bases, previous), workspaces.store(task)

    def differs() -> bool:
        return any(store.tree_of(saved.id, at) != store.tree_of(previous, at) for at in (WORKSPACE, OUTPUT))

    warnings = [warning for warning in saved.warnings if _NO_CONTENT not in warning]
    return replace(
        saved, id=saved.id if saved.id != previous and await in_thread(differs) else previous, warnings=warnings
    )


def side_work(store: TaskStore, folder: Path, bases: Sequence[Base]) -> list[str]:
    """A sentence for each repository with a stash, or with commits on a branch that is not checked out."""
    found = []
    for base in bases:
        git_dir = UntrustedFolder(folder, f"{repository_area(base).path}/.git")
        refs = dict(_refs(git_dir))
        head = _text(git_dir, "HEAD").removeprefix("ref: ")
        known = {base.commit, refs.get(head, head), *store.snapshot_of(base).refs.values()}
        if names := [name.removeprefix("refs/").removeprefix("heads/") for name in refs if refs[name] not in known]:
            found.append(f"Not in the checkpoint (commits that {base.repository} has aside): {some_of(names)}.")
    return found


def _refs(git_dir: UntrustedFolder) -> Iterator[tuple[str, str]]:
    """Branches and the stash. A ref's own file comes last, and so goes over its packed line."""
    for line in _text(git_dir, "packed-refs").split("\n"):
        commit, _, name = line.partition(" ")
        if name.startswith(("refs/heads/", "refs/stash")):
            yield name, commit
    names = ["refs/stash", "refs/heads"]
    while names:
        if commit := _text(git_dir, name := names.pop()):
            yield name, commit
        else:
            with suppress(Unreadable):
                names += [f"{name}/{entry}" for entry in git_dir.entries(name)]


def _text(git_dir: UntrustedFolder, path: str) -> str:
    try:
        return next(git_dir.chunks(path), b"").decode(errors="replace").strip()
    except Unreadable:
        return ""
