"""Puts the work of a task's prerequisites under its own.

In a repository, each prerequisite's change that the branch lacks is a layer: one commit on top of the branch's tip.
Everything is copied to the task's own store, which therefore needs no other.
"""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace

from activities.workspace.areas import loose_tree, repository_area
from activities.workspace.ledger import Entry, Ledger, branch_of
from activities.workspace.merges import apply_change, merge_commits
from activities.workspace.mirrors import Snapshot
from activities.workspace.remainder import Remainder, after_family, after_landing
from activities.workspace.store import TaskStore
from domain.errors import SetupFailed
from domain.workspace import Base, Layer, Prerequisite, some_of

_MOST_COMMITS_TRIED = 50

Sources = Sequence[tuple[Prerequisite, TaskStore]]


class LayerConflict(SetupFailed):
    def __init__(self, task: str, others: Sequence[str], paths: Sequence[str]) -> None:
        super().__init__(
            f"The work of {task} conflicts with {' or '.join(others)} in: {some_of(paths)}. "
            f"Land the prerequisites and resolve the conflict there, have the agent of {task} change those files, "
            "or change depends_on. Then start this task again."
        )


class Stack:
    """The layers of one repository. `base` names the branch, and its commit is the branch's tip."""

    def __init__(self, store: TaskStore, ledger: Ledger, base: Base) -> None:
        self._store, self._ledger, self._base = store, ledger, base

    def gather(self, sources: Sources) -> list[Layer]:
        """Each task once, at its newest, and after those that it started from."""
        layers: dict[str, Layer] = {}
        for prerequisite, source in sources:
            for base in prerequisite.bases:
                if base.repository == self._base.repository:
                    for layer in self._fetch(prerequisite, source, base):
                        if layer.task not in layers or layer.turns >= layers[layer.task].turns:
                            layers[layer.task] = layer
        return list(layers.values())

    def build(self, layers: Iterable[Layer], snapshot: Snapshot) -> Base:
        """Returns the base to work from, which is kept in the store."""
        store, base = self._store, self._base
        for layer in layers:
            if self.has(layer):
                continue
            below = store.tree_of(base.commit)
            merged = apply_change(store, layer.since, layer.tree, below)
            if merged.conflicts:
                raise self._conflict(layer.task, base.layers, merged.conflicts)
            if merged.tree != below:
                commit = store.commit_tree(merged.tree, base.commit, message=f"{layer.task}: {layer.message}")
                base = replace(base, commit=commit, upstream=self._base.commit, layers=(*base.layers, layer))
        if base.layers and base.commit:
            snapshot = replace(snapshot, packs=[*snapshot.packs, *store.copy_from(store, [base.commit], base.upstream)])
        store.keep_base(base, snapshot)
        return base

    def has(self, layer: Layer) -> bool:
        """Whether the layer has reached the branch, whatever became of its lines afterwards."""
        entries = [entry for entry in self._entries(layer.task) if layer.checkpoint in entry.checkpoints]
        if any(self._store.contains(self._base.commit, entry.commit) for entry in entries):
            return True
        return bool(entries) and self._was_rewritten(layer)

    def _was_rewritten(self, layer: Layer) -> bool:
        """After a squash or a rebase, the branch has a commit to which the layer adds nothing."""
        store, tip = self._store, self._base.commit
        if not tip:
            return False
        paths = store.git.records("diff-tree", "-r", "-z", "--name-only", layer.since, layer.tree)
        before = [f"^{layer.upstream}"] if layer.upstream else []
        lines = [tip, *before, "--", *(f":(literal){path}" for path in paths if path.isprintable()), ""]
        listed = store.git.text("rev-list", "--reverse", "--ignore-missing", "--stdin", stdin="\n".join(lines).encode())
        for tree in map(store.tree_of, listed.split()[:_MOST_COMMITS_TRIED]):
            merged = apply_change(store, layer.since, layer.tree, tree)
            if merged.tree == tree and not merged.conflicts:
                return True
        return False

    def _entries(self, task: str) -> list[Entry]:
        branches = filter(None, (self._base.branch, branch_of(task)))
        found = (self._ledger.landed(self._store, task, branch, self._base.commit) for branch in branches)
        return [entry for entry in found if entry]

    def _fetch(self, prerequisite: Prerequisite, source: TaskStore, base: Base) -> list[Layer]:
        store = self._store
        source.require_bases([base])
        snapshot = source.snapshot_of(base)
        for name in snapshot.packs:
            if not (store.packs / name).exists():
                os.link(source.packs / name, store.packs / name)
        store.keep_history(snapshot)
        start, area = source.tree_of(base.commit), repository_area(base).path
        tree = source.subtree(prerequisite.checkpoint, area)
        entries = [each for each in self._entries(prerequisite.task) if store.contains(self._base.commit, each.commit)]
        trees = [each for layer in base.layers for each in (layer.since, layer.tree)]
        store.copy_from(source, [*trees, tree, *(each.tree for each in entries)], start)
        remainder = self._remainder(prerequisite, source, base, entries)
        since = remainder.since
        if remainder.replaces:
            since = store.tree_of(self._base.commit)
            merged = remainder.apply(store, tree, since)
            if merged.conflicts:
                raise self._conflict(prerequisite.task, (), merged.conflicts)
            tree = merged.tree
        if since not in (start, *(each.tree for each in entries)):
            store.copy_from(store, [since, tree], start)
        own = Layer(
            task=prerequisite.task,
            turns=prerequisite.turns,
            checkpoint=prerequisite.checkpoint,
            message=prerequisite.message,
            base=base.commit,
            upstream=base.origin,
            since=since,
            tree=tree,
        )
        return [*base.layers, own]

    def _remainder(self, prerequisite: Prerequisite, source: TaskStore, base: Base, entries: list[Entry]) -> Remainder:
        store, branch, tip = self._store, self._base.branch, self._base.commit
        if entries:
            return after_landing(store, base.commit, entries[-1], tip)
        if not branch:
            return Remainder(store.tree_of(base.commit))

        def files_at(checkpoint: str) -> str:
            tree = source.subtree(checkpoint, repository_area(base).path)
            store.copy_from(source, [tree], source.tree_of(base.commit))
            return tree

        checkpoints = source.git.text("rev-list", prerequisite.checkpoint).split()
        return after_family(store, self._ledger, base.commit, branch, tip, checkpoints, files_at)

    def _conflict(self, task: str, below: Sequence[Layer], paths: Sequence[str]) -> LayerConflict:
        others = [*(f"that of {each.task}" for each in below), f"newer work on {self._base.branch or 'HEAD'}"]
        return LayerConflict(task, others, [f"{self._base.repository}/{path}" for path in paths])


def inherit_loose_files(store: TaskStore, sources: Sources) -> str | None:
    """Merge the files that no repository owns, as a commit. Its history makes a shared prerequisite count once."""
    inherited, merged_so_far = None, list[str]()
    for prerequisite, source in sources:
        tree = loose_tree(source.git, source.tree_of(prerequisite.checkpoint, "workspace"), prerequisite.bases)
        commit = source.inherited()
        if tree != source.tree_of(commit):
            commit = source.commit_tree(tree, commit)
        if commit is None:
            continue
        store.copy_from(source, [commit], None)
        if inherited:
            merged = merge_commits(store, inherited, commit)
            if merged.conflicts:
                raise SetupFailed(
                    f"The work of {prerequisite.task} conflicts with that of {some_of(merged_so_far)} in: "
                    f"{some_of(merged.conflicts)}. Have one of them change those files, or take it out of depends_on. "
                    "Then start this task again."
                )
            commit = store.commit_tree(merged.tree, inherited, commit)
            store.copy_from(store, [commit], inherited)
        inherited = commit
        merged_so_far.append(prerequisite.task)
    store.keep_inherited(inherited)
    return inherited
