"""Brings a task's work onto the present tip of the branch that it lands on, with markers where the two conflict."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from activities.workspace import clones, diffs, filling, submodules
from activities.workspace.areas import WORKSPACE, read_entries, repository_area
from activities.workspace.copies import with_subtrees
from activities.workspace.files import scratch
from activities.workspace.landing import Target
from activities.workspace.merges import Merged, apply_change
from activities.workspace.mirrors import Mirror
from activities.workspace.placer import Placer
from activities.workspace.remainder import Remainder
from activities.workspace.stacks import LayerConflict
from activities.workspace.store import TaskStore
from activities.workspace.workspaces import Workspaces
from domain.errors import Conflict, SetupFailed
from domain.projects import LandingMode
from domain.workspace import Base, Change, Repository


@dataclass(frozen=True)
class CaughtUp:
    bases: list[Base]
    checkpoint: str
    changes: list[Change]
    conflicts: list[str]


def merge(
    workspaces: Workspaces,
    task: str,
    checkpoint: str,
    bases: Sequence[Base],
    repositories: Mapping[str, Repository],
    tokens: Mapping[str, str],
    mode: LandingMode,
    *,
    to_base: bool = False,
) -> CaughtUp:
    """Makes a new checkpoint, in which `repositories` have moved. The sandbox's folder is not touched."""
    store = workspaces.store(task)
    moved, trees, conflicts = {}, {}, list[str]()
    with store.writing():
        for base in bases:
            if repository := repositories.get(name := base.repository):
                target = Target(workspaces, task, checkpoint, base, repository, tokens.get(name), mode)
                move = _move_to_base if to_base or target.base_to_merge else _move
                moved[name], merged = move(target, store.subtree(checkpoint, repository_area(base).path))
                trees[name] = merged.tree
                conflicts += (f"{name}/{path}" for path in merged.conflicts)
        workspace = with_subtrees(store, store.subtree(checkpoint, WORKSPACE), trees)
        new = store.commit(with_subtrees(store, checkpoint, {WORKSPACE: workspace}), checkpoint)
    bases = [moved.get(base.repository, base) for base in bases]
    return CaughtUp(bases, new, diffs.list_changes(store, new, bases), conflicts)


def update_folder(store: TaskStore, folder: Path, before: str, after: CaughtUp, mirrors: Mapping[str, Mirror]) -> None:
    """Change only the files that differ, so that ignored ones stay. No process of the sandbox may be alive."""
    with store.writing(), scratch(folder) as work:
        for base in after.bases:
            if base.repository not in mirrors:
                continue
            area = repository_area(base)
            clone, built = folder / area.path, work / area.path
            if clone.is_symlink() or clone.parent.is_symlink():
                raise SetupFailed(f"{clone} has become a link. Start the task again, which rebuilds its workspace.")
            clone.mkdir(exist_ok=True)
            old, new = (store.subtree(checkpoint, area.path) for checkpoint in (before, after.checkpoint))
            entries = read_entries(store.git, new)
            filling.clone(store, mirrors[base.repository], base, built, new, entries)
            git = area.private_git(work / f"{area.path}.git", store.objects).in_work_tree(clone)
            placer = Placer(folder, area.path, work)
            pins, old_pins = submodules.pins(entries), submodules.pins(read_entries(store.git, old))
            # Git leaves the files of a submodule that is gone, and they would turn up as the task's work.
            for path in old_pins.keys() - pins.keys():
                placer.discard(path)
            git.run("read-tree", old)
            replace(git, stall_seconds=600).run("read-tree", "--reset", "-u", old, new)
            placer.take(built, [path for path, _ in pins.items() - old_pins.items()])
            clones.set_aside(clone / ".git", work)
            (built / ".git").rename(clone / ".git")
            clones.hand_over(clone, folder / WORKSPACE)


def _move_to_base(target: Target, tree: str) -> tuple[Base, Merged]:
    """A pushed branch is never rewritten, so the next landing joins the two with a merge commit."""
    store, newest = target.store, target.tip_of(target.base_branch)
    if not newest:
        raise Conflict(f"{target.repository.url} has no branch {target.base_branch} to bring the task up to.")
    if target.merges or not (target.tip and target.landed):
        return _move(target, tree, newest)
    # Others may have pushed to the task's branch too.
    whole = target.remainder.apply(store, tree, store.tree_of(target.tip))
    shared = store.git.answer("merge-base", newest, target.tip, *filter(None, [target.base.origin]))
    merged = apply_change(store, store.tree_of(shared), whole.tree, store.tree_of(newest))
    base = replace(target.stack(newest).build((), target.snapshot), left_behind=target.tip)
    return base, replace(merged, conflicts=tuple(dict.fromkeys((*whole.conflicts, *merged.conflicts))))


def _move(target: Target, tree: str, onto: str | None = None) -> tuple[Base, Merged]:
    store, stack, remainder = target.store, target.stack(onto or target.onto()), target.remainder
    try:
        base = stack.build(target.layers, target.snapshot)
    except LayerConflict:
        # The conflict is in a prerequisite's work, which the agent can resolve only as part of its own.
        base, remainder = stack.build((), target.snapshot), Remainder(store.tree_of(target.base.origin))
    return base, remainder.apply(store, tree, store.tree_of(base.commit))
