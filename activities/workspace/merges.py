"""Three-way merges in a task's store. They touch no work tree."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

from activities.workspace.git import GitFailed, isolated, lay_out
from activities.workspace.store import TaskStore
from domain.workspace import path_text

_OURS, _THEIRS = "this-task", "newer-work"
_MARKER = f"^(<<<<<<<+ {_OURS}|>>>>>>>+ {_THEIRS})"


@dataclass(frozen=True)
class Merged:
    tree: str
    """It holds conflict markers if there are conflicts. Where a file can hold none, it is the task's version."""
    conflicts: tuple[str, ...] = ()


def apply_change(store: TaskStore, since: str, tree: str, onto: str) -> Merged:
    """The tree `onto`, with the change from the tree `since` to `tree`."""
    if since in (onto, tree):
        return Merged(tree if since == onto else onto)
    # Git 2.39 cannot be told a merge's base, so the three trees get a little history of their own.
    root = store.commit_tree(since, None)
    return merge_commits(store, store.commit_tree(tree, root), store.commit_tree(onto, root))


def merge_commits(store: TaskStore, ours: str, theirs: str) -> Merged:
    # Git labels the markers with the names that it was given.
    with tempfile.TemporaryDirectory(prefix=".scratch-", dir=store.folder) as folder:
        lay_out(Path(folder), {f"refs/heads/{_OURS}": ours, f"refs/heads/{_THEIRS}": theirs}, store.shallow())
        git = isolated(Path(folder)).with_environment(GIT_OBJECT_DIRECTORY=store.objects)
        options = ("--write-tree", "--allow-unrelated-histories", "--no-messages", "--name-only", "-z")
        try:
            output = git.run("merge-tree", *options, _OURS, _THEIRS)
        except GitFailed as failure:
            if failure.status != 1 or not failure.output:
                raise
            paths = tuple(path_text(path) for path in failure.output.split(b"\0")[1:] if path)
            # Some conflicts, such as a folder renamed in two ways, belong to no one file.
            return Merged(failure.output[:40].decode(), paths or (".",))
    return Merged(output[:40].decode())


def files_with_markers(store: TaskStore, since: str, tree: str) -> list[str]:
    """Only the markers of these merges count, so a file that is about conflicts can land."""
    names = store.git.run("diff-tree", "-r", "-z", "--name-only", "--diff-filter=d", f"-G{_MARKER}", since, tree)
    return [path_text(name) for name in names.split(b"\0")[:-1]]
