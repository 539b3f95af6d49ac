"""Tells the work that a task has yet to land from what a branch has of it already."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from activities.workspace.ledger import Entry, Ledger
from activities.workspace.merges import Merged, apply_change
from activities.workspace.store import TaskStore


@dataclass(frozen=True)
class Remainder:
    """The change from the tree `since` to the task's files, in place of the commits in `replaces`."""

    since: str
    replaces: tuple[str, ...] = ()

    def apply(self, store: TaskStore, tree: str, onto: str) -> Merged:
        conflicts = list[str]()
        steps = [_change_of(store, commit)[::-1] for commit in reversed(self.replaces)]
        for before, after in (*steps, (self.since, tree)):
            merged = apply_change(store, before, after, onto)
            onto = merged.tree
            conflicts += merged.conflicts
        return Merged(onto, tuple(dict.fromkeys(conflicts)))


def after_landing(store: TaskStore, base: str | None, landed: Entry, tip: str | None) -> Remainder:
    """The task may be on another base by now: a newer one has its landed work, and one it was rewound to lacks it."""
    if landed.base == base:
        return Remainder(landed.tree)
    start = since = store.tree_of(base)
    if store.contains(base, landed.commit) or not (
        store.contains(tip, landed.commit) or store.contains(landed.base, base)
    ):
        return Remainder(start)
    commits = tuple(commit for commit in landed.commits if not store.contains(base, commit))
    for commit in commits:
        replayed = apply_change(store, *_change_of(store, commit), since)
        if replayed.conflicts:
            # It builds on newer work, so it cannot be told as a change to this base.
            return Remainder(start, commits)
        since = replayed.tree
    return Remainder(since)


def after_family(
    store: TaskStore,
    ledger: Ledger,
    base: str | None,
    branch: str,
    tip: str | None,
    checkpoints: Sequence[str],
    files_at: Callable[[str], str],
) -> Remainder:
    """From the newest files that the task has in common with a source or a fork whose landing took them along."""
    entries = [
        entry
        for task in ledger.family(checkpoints[-1], branch)
        if (entry := ledger.landed(store, task, branch, tip))
        and store.contains(tip, entry.commit)
        and not store.contains(base, entry.commit)
    ]
    shared = ((checkpoint, each) for checkpoint in checkpoints for each in entries if checkpoint in each.checkpoints)
    for checkpoint, entry in shared:
        tree = files_at(checkpoint)
        if (entry.base, entry.tree) == (base, tree):
            return Remainder(tree)
        # The other went on before it landed, and may have taken that work back.
        delivered = store.tree_of(entry.commit)
        if apply_change(store, store.tree_of(base), tree, delivered) == Merged(delivered):
            return Remainder(tree)
    return Remainder(store.tree_of(base))


def _change_of(store: TaskStore, commit: str) -> tuple[str, str]:
    """Of a merge, all that it has over the base that was merged in."""
    parents = store.git.text("rev-parse", f"{commit}^@").split()
    return store.tree_of(parents[-1] if parents else None), store.tree_of(commit)
