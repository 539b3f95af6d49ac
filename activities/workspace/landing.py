"""Lands one repository's checkpointed work as a single commit, made under the user's git identity.

The work is merged three ways in Stoker's own store, so a conflict touches nothing of the user's. What remains is a
fast-forward: of the base branch in a local repository, or of stoker/<task>.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from time import strftime, time

from activities.workspace import destinations, lfs
from activities.workspace.areas import repository_area
from activities.workspace.files import locked
from activities.workspace.git import Git
from activities.workspace.jobs import in_thread
from activities.workspace.ledger import Entry, branch_of
from activities.workspace.merges import Merged, files_with_markers, merge_commits
from activities.workspace.remainder import Remainder, after_family, after_landing
from activities.workspace.remotes import as_user
from activities.workspace.stacks import Stack
from activities.workspace.workspaces import Workspaces
from domain.errors import Conflict, Invalid
from domain.projects import LandingMode
from domain.workspace import Base, Layer, Repository, is_local, some_of


class MergeConflict(Conflict):
    def __init__(self, task: str, branch: str | None, paths: Sequence[str]) -> None:
        super().__init__(
            f"The task's changes conflict with newer work on {branch} in: {some_of(paths)}. Nothing was changed. "
            f"Hand the conflict to the agent with `stoker land {task} --resolve`."
        )
        self.paths = list(paths)


@dataclass(frozen=True)
class Landed:
    branch: str
    commit: str | None
    """None if the branch needed no change."""


async def land(
    workspaces: Workspaces,
    task: str,
    checkpoint: str,
    base: Base,
    repository: Repository,
    message: str,
    token: str | None = None,
    mode: LandingMode = LandingMode.AUTO,
) -> Landed:
    """Land what has not landed yet. Repeating it, also after a crash, adds no second commit. Refuses with Conflict."""
    if not message.strip() or "\0" in message:
        raise Invalid("The commit message is empty or holds a NUL character. Give a message of plain text.")
    store = workspaces.store(task)

    def work() -> Landed:
        store.require(checkpoint)
        lock = workspaces.mirror(repository, token).folder / "landing"
        with workspaces.landing_lease(repository), store.writing() as scratch, locked(lock):
            target = Target(workspaces, task, checkpoint, base, repository, token, mode)
            return _Landing(target, as_user(repository, token), scratch).run(checkpoint, message)

    return await in_thread(work)


class Target:
    """The branch that a task's work goes to, as a fresh fetch finds it."""

    def __init__(
        self,
        workspaces: Workspaces,
        task: str,
        checkpoint: str,
        base: Base,
        repository: Repository,
        token: str | None,
        mode: LandingMode,
    ) -> None:
        self.store, self.ledger = workspaces.store(task), workspaces.ledger(repository)
        self.base, self.repository = base, repository
        self.base_branch = base.branch or repository.branch
        self.merges = mode is LandingMode.AUTO and is_local(repository.url)
        if self.merges and not self.base_branch:
            raise Conflict(
                f"{repository.url} was on no branch when the task began. Set the repository's branch, and land again."
            )
        self.branch = self.base_branch if self.merges and self.base_branch else branch_of(task)
        self.snapshot = workspaces.mirror(repository, token).fetch_into(self.store.packs)
        self.store.keep_history(self.snapshot)
        self.tip = self.tip_of(self.branch)
        self.landed = self.ledger.landed(self.store, task, self.branch, self.tip)
        self.checkpoints = tuple(self.store.git.text("rev-list", checkpoint).split())
        self.remainder, self.base_to_merge = self._remainder(), None
        if (landed := self.landed) and landed.base != base.commit and base.left_behind:
            # The task was brought up to date, and its branch may have yet to get that.
            self.base_to_merge = None if self.store.contains(self.onto(), base.commit) else base.commit
            if not landed.commit or self.store.contains(base.left_behind, landed.commit):
                self.remainder = Remainder(self.store.tree_of(base.left_behind))
            elif self.base_to_merge:
                self.remainder = Remainder(landed.tree)
        # Its first landing took them along.
        self.layers = () if landed else base.layers

    def _remainder(self) -> Remainder:
        store, base = self.store, self.base.commit
        if self.landed:
            return after_landing(store, base, self.landed, self.tip)
        if not self.merges:
            return Remainder(store.tree_of(base))
        return after_family(store, self.ledger, base, self.branch, self.tip, self.checkpoints, self.files_at)

    def files_at(self, checkpoint: str) -> str:
        return self.store.subtree(checkpoint, repository_area(self.base).path)

    def tip_of(self, branch: str | None) -> str | None:
        return self.snapshot.refs.get(f"refs/heads/{branch}")

    def onto(self) -> str | None:
        """The commit to build on."""
        if self.merges:
            if not self.tip and self.base.origin:
                raise Conflict(f"{self.repository.url} no longer has the branch {self.branch}. Create it again.")
            return self.tip
        if self.landed and self.landed.commit:  # If the task's branch is gone, it was merged and deleted.
            return self.tip or self.tip_of(self.base_branch) or self.landed.commit
        if self.tip:
            raise Conflict(
                f"{self.repository.url} already has a branch {self.branch}, with other work. Rename or delete it."
            )
        # Prerequisites may have been merged since, and must not be proposed again.
        return (self.base.layers and self.tip_of(self.base_branch)) or self.base.origin

    def stack(self, tip: str | None) -> Stack:
        return Stack(self.store, self.ledger, Base(self.base.repository, self.base_branch, tip))


class _Landing:
    def __init__(self, target: Target, user: Git, scratch: Path) -> None:
        self._target, self._store, self._user, self._scratch = target, target.store, user, scratch
        self._head: str | None = None
        self._date = f"@{int(time())} {strftime('%z')}"
        self._entries: dict[str, Entry] = {}

    def run(self, checkpoint: str, message: str) -> Landed:
        target, store = self._target, self._store
        tree = target.files_at(checkpoint)
        if marked := files_with_markers(store, store.tree_of(target.base.commit), tree):
            raise Conflict(f"Conflict markers remain in: {some_of(marked)}. Have the agent resolve them.")
        commits = target.landed.commits if target.landed else ()
        if target.remainder != Remainder(tree) or target.layers or target.base_to_merge:
            onto = self._head = target.onto()
            self._repeat_date(onto)
            for layer in target.layers:
                self._add_layer(layer)
            if target.base_to_merge:
                merged = self._clean(target.remainder.apply(store, tree, store.tree_of(self._head)))
                self._commit(
                    merged, f"Merge {target.base_branch} into {target.branch}\n\n{message}", target.base_to_merge
                )
                commits = ()
            else:
                self._add(target.remainder, tree, message)
            if self._head and self._head != onto:
                commits = (*commits, self._head)
        else:
            onto = None
        commit = commits[-1] if commits else None
        self._entries[store.task] = Entry(target.base.commit, tree, commit, target.checkpoints, commits[:-1])
        if self._head and self._head != onto:
            # Whichever machine tries next must find the commits that the ledger names.
            store.publish()
            for task, entry in self._entries.items():
                target.ledger.save(task, target.branch, target.ledger.landed(store, task, target.branch, onto), entry)
            if target.merges:
                target.ledger.join_family(store.task, target.checkpoints[-1], target.branch)
            self._deliver(self._head, onto)
        for task, entry in self._entries.items():
            target.ledger.save(task, target.branch, entry)
        return Landed(target.branch, commit)

    def _repeat_date(self, onto: str | None) -> None:
        """A push may outlive the process that began it. With the same date, both attempts push the same commits."""
        store = self._store
        attempted = self._target.ledger.attempted_commit(store.task, self._target.branch)
        if attempted and store.contains(attempted, onto or attempted):
            self._date = "@" + store.git.text("log", "-1", "--format=%cd", "--date=raw", attempted)

    def _add_layer(self, layer: Layer) -> None:
        """A prerequisite that is on a branch of its own comes along as those very commits."""
        target, store = self._target, self._store
        if target.stack(self._head).has(layer):
            return
        branch = branch_of(layer.task)
        entry = target.ledger.landed(store, layer.task, branch, tip := target.tip_of(branch))
        commit = entry.commit if entry and layer.checkpoint in entry.checkpoints else None
        if commit and store.contains(tip, commit):
            if not self._head or store.contains(commit, self._head):
                self._head = commit
            else:
                self._commit(self._clean(merge_commits(store, self._head, commit)), f"Merge branch '{branch}'", commit)
        elif self._add(Remainder(layer.since), layer.tree, layer.message):
            self._entries[layer.task] = Entry(layer.base, layer.tree, self._head, (layer.checkpoint,))

    def _add(self, remainder: Remainder, tree: str, message: str) -> bool:
        below = self._store.tree_of(self._head)
        merged = self._clean(remainder.apply(self._store, tree, below))
        if merged != below:
            self._commit(merged, message)
        return merged != below

    def _clean(self, merged: Merged) -> str:
        if merged.conflicts:
            target = self._target
            raise MergeConflict(self._store.task, target.branch if target.tip else target.base_branch, merged.conflicts)
        return merged.tree

    def _commit(self, tree: str, message: str, merged_in: str | None = None) -> None:
        git = self._store.git.with_environment(**destinations.identity(self._user, self._target.repository))
        git = git.with_environment(GIT_AUTHOR_DATE=self._date, GIT_COMMITTER_DATE=self._date)
        parents = [word for parent in (self._head, merged_in) if parent for word in ("-p", parent)]
        self._head = git.text("commit-tree", *parents, tree, stdin=f"{message.strip()}\n".encode(errors="replace"))

    def _deliver(self, commit: str, onto: str | None) -> None:
        repository, branch = self._target.repository, self._target.branch
        source = self._scratch / "source.git"
        self._store.lend(source, commit)
        lfs.push(self._store, self._user, repository, self._target.base, commit, onto, self._scratch / "lfs.git")
        if is_local(repository.url):
            destinations.fast_forward(self._user, repository, branch, source, onto, commit)
        else:
            destinations.push(self._user, repository, branch, source, commit)
