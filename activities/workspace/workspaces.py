"""Makes a task's workspace, checkpoints it, shows what changed, and rebuilds it."""

import os
from collections.abc import AsyncIterator, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, aclosing, nullcontext
from dataclasses import dataclass
from pathlib import Path

from activities.blobs.lease import leased
from activities.packages import original
from activities.workspace import clones, diffs, filling, submodules, switch
from activities.workspace.areas import (
    MOUNTS,
    WORKSPACE,
    Area,
    all_areas,
    loose_tree,
    make_tree,
    read_entries,
    repository_area,
)
from activities.workspace.capture import Capture
from activities.workspace.files import scratch
from activities.workspace.git import EMPTY_TREE
from activities.workspace.jobs import in_thread
from activities.workspace.ledger import Ledger
from activities.workspace.mirrors import Mirror
from activities.workspace.remotes import STALL_SECONDS, as_user, list_refs, starting_point
from activities.workspace.stacks import Sources, Stack, inherit_loose_files
from activities.workspace.store import TaskStore
from domain.errors import Invalid, NotFound, SetupFailed
from domain.workspace import Base, Change, Prerequisite, Repository, is_local
from store.bucket import Bucket


@dataclass(frozen=True)
class Created:
    bases: list[Base]
    warnings: list[str]


@dataclass(frozen=True)
class Checkpoint:
    id: str | None
    changes: list[Change]
    warnings: list[str]


class Workspaces:
    """Every operation may be cancelled or killed at any point, and then repeated."""

    def __init__(self, root: Path, stall_seconds: float = STALL_SECONDS, bucket: Bucket | None = None) -> None:
        self._bucket = bucket
        self._root = root.absolute()
        self._stall_seconds = stall_seconds

    def store(self, task: str) -> TaskStore:
        return TaskStore(self._root / "checkpoints", task, self._bucket)

    def mirror(self, repository: Repository, token: str | None) -> Mirror:
        return Mirror(self._root / "mirrors", repository, token, self._stall_seconds)

    def mirrors(self, repositories: Iterable[Repository], tokens: Mapping[str, str]) -> dict[str, Mirror]:
        return {each.name: self.mirror(each, tokens.get(each.name)) for each in repositories}

    def ledger(self, repository: Repository) -> Ledger:
        return Ledger(self._root, self.mirror(repository, None).folder.name, self._bucket)

    def landing_lease(self, repository: Repository) -> AbstractContextManager[None]:
        """Keeps other machines from landing on the repository."""
        mirror = self.mirror(repository, None).folder
        return leased(self._bucket, f"leases/{mirror.name}", mirror / "lease") if self._bucket else nullcontext()

    async def verify(self, repository: Repository) -> None:
        """Raise Invalid unless a task could start from this repository. A remote one is not contacted."""
        git = as_user(repository, stall_seconds=self._stall_seconds)
        if is_local(repository.url):
            try:
                starting_point(repository, await in_thread(lambda: list_refs(git, repository)))
            except SetupFailed as failure:
                raise Invalid(str(failure)) from None

    async def create(
        self,
        task: str,
        folder: Path,
        repositories: Sequence[Repository],
        tokens: Mapping[str, str],
        prerequisites: Sequence[Prerequisite] = (),
    ) -> Created:
        """Clone each repository afresh, replacing any earlier clone. Earlier checkpoints are kept."""
        if not repositories and not prerequisites:
            return Created([], [])
        sources = [(each, self.store(each.task)) for each in prerequisites]
        return await in_thread(lambda: self._create(self.store(task), folder.absolute(), repositories, tokens, sources))

    async def checkpoint(
        self, task: str, folder: Path, bases: Sequence[Base], previous: str | None, *, listed: bool = True
    ) -> Checkpoint:
        """`previous` is the one that the task's record names. Unless `listed`, its changes are not worked out."""
        began_empty = not bases and previous is None and not self.store(task).inherited()
        if began_empty and all(_is_empty(folder / mount) for mount in MOUNTS):
            return Checkpoint(None, [], [])
        await self.finish_switch(task, folder, previous)
        return await in_thread(lambda: _checkpoint(self.store(task), folder, bases, previous, listed))

    async def finish_switch(self, task: str, folder: Path, checkpoint: str | None) -> None:
        """If a rewind has made this the task's checkpoint, and the folder does not hold it yet."""
        if checkpoint and switch.is_pending(folder, checkpoint):
            await in_thread(lambda: switch.finish(self.store(task), folder.absolute(), checkpoint))

    async def diff(
        self,
        task: str,
        checkpoint: str,
        bases: Sequence[Base],
        repository: str | None = None,
        path: str | None = None,
        *,
        binary: bool = True,
    ) -> AsyncIterator[bytes]:
        """A patch for git apply. `path` is that of a Change; one that did not change gives nothing."""
        store = self.store(task)
        for part in await in_thread(lambda: diffs.select(store, checkpoint, bases, repository, path)):
            async with aclosing(store.git.stream(*part.command("--binary" if binary else "--patch"))) as chunks:
                async for chunk in chunks:
                    yield chunk

    async def restore(
        self,
        task: str,
        folder: Path,
        checkpoint: str,
        repositories: Sequence[Repository],
        bases: Sequence[Base],
        tokens: Mapping[str, str] | None = None,
    ) -> list[str]:
        """Make the folder hold the checkpoint and nothing else. The agent's commits come back as uncommitted work.

        Returns warnings."""
        mirrors = self.mirrors(repositories, tokens or {})
        return await in_thread(lambda: _restore(self.store(task), folder.absolute(), checkpoint, mirrors, bases))

    async def remove(self, task: str) -> None:
        """Delete the task's checkpoints. The sandbox's folder is not touched."""
        store = self.store(task)
        if self._bucket or store.folder.exists():
            await in_thread(store.remove)

    def _create(
        self,
        store: TaskStore,
        folder: Path,
        repositories: Sequence[Repository],
        tokens: Mapping[str, str],
        sources: Sources,
    ) -> Created:
        created = Created([], [])
        for prerequisite, source in sources:
            try:
                source.require(prerequisite.checkpoint)
            except NotFound as missing:
                raise SetupFailed(f"{missing} Restore it from a backup, or take it out of depends_on.") from None
        with store.writing(), scratch(folder) as work:
            if inherited := inherit_loose_files(store, sources):
                built = work / "inherited"
                clones.check_out(Area(WORKSPACE).private_git(work / "inherited.git", store.objects), inherited, built)
                clones.hand_over(built, folder / WORKSPACE)
                clones.replace_contents(folder / WORKSPACE, built, work)
            for repository in repositories:
                mirror = self.mirror(repository, tokens.get(repository.name))
                snapshot = mirror.fetch_into(store.packs)
                store.keep_history(snapshot)
                tip = Base(repository.name, *starting_point(repository, snapshot.listing))
                stack = Stack(store, self.ledger(repository), tip)
                base = stack.build(stack.gather(sources), snapshot)
                area = repository_area(base)
                built = work / area.path
                entries = read_entries(store.git, area.base_tree)
                created.warnings.extend(filling.clone(store, mirror, base, built, None, entries))
                clones.hand_over(built, folder / WORKSPACE)
                clones.remember(store, area, entries, built)
                clones.set_aside(folder / area.path, work)
                built.rename(folder / area.path)
                created.bases.append(base)
        return created


def _is_empty(folder: Path) -> bool:
    try:
        with os.scandir(folder) as entries:
            return next(entries, None) is None
    except OSError:
        return False


def _checkpoint(
    store: TaskStore, folder: Path, bases: Sequence[Base], previous: str | None, listed: bool
) -> Checkpoint:
    store.require_bases(bases)
    with store.writing() as work:
        captures = {
            area.path: Capture(store, folder, area, work / str(number)) for number, area in enumerate(all_areas(bases))
        }
        trees = {path: capture.write_tree() for path, capture in captures.items()}
        if bases:
            loose = store.git.records("ls-tree", "-z", trees[WORKSPACE]) if trees[WORKSPACE] != EMPTY_TREE else []
            owned = {base.repository: trees[repository_area(base).path] for base in bases}
            trees[WORKSPACE] = make_tree(store.git, owned, loose)
        commit = store.commit(make_tree(store.git, {mount: trees[mount] for mount in MOUNTS}), previous)
        for capture in captures.values():
            capture.remember()
        warnings = [warning for capture in captures.values() for warning in capture.warnings()]
        warnings += submodules.warn_of_edits(store, folder, list(captures.values()), work)
    return Checkpoint(commit, diffs.list_changes(store, commit, bases) if listed else [], warnings)


def _restore(
    store: TaskStore, folder: Path, checkpoint: str, mirrors: Mapping[str, Mirror], bases: Sequence[Base]
) -> list[str]:
    store.require_all(checkpoint, bases)
    for mount in MOUNTS:
        (folder / mount).mkdir(parents=True, exist_ok=True)
    with store.writing(), scratch(folder) as work:
        files, warnings = {}, []
        for area in all_areas(bases):
            tree = store.subtree(checkpoint, area.path)
            if area.leaves_out:
                tree = loose_tree(store.git, tree, bases)
            files[area] = read_entries(store.git, tree)
            if area.base:
                mirror = mirrors.get(area.base.repository)
                warnings += filling.clone(store, mirror, area.base, work / area.path, tree, files[area])
            else:
                clones.check_out(area.private_git(work / f"{area.path}.git", store.objects), tree, work / area.path)
        original.restore_extras(store, work)
        for mount in MOUNTS:
            clones.hand_over(work / mount, folder / mount)
        for area, entries in files.items():
            clones.remember(store, area, entries, work / area.path)
        for mount in MOUNTS:
            clones.replace_contents(folder / mount, work / mount, work)
        switch.forget(folder, checkpoint)
    return warnings
