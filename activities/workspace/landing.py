"""Lands one repository's checkpointed work as a single commit, made under the user's git identity.

The work is merged three ways in Stoker's own store, so a conflict touches nothing of the user's. What remains is a
fast-forward: of the base branch in a local repository, or of stoker/<task> in a remote one.
"""

import json
import os
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from activities.workspace import destinations
from activities.workspace.areas import repository_area
from activities.workspace.files import locked, write_atomically
from activities.workspace.git import EMPTY_TREE, Git, GitFailed, lay_out
from activities.workspace.jobs import in_thread
from activities.workspace.mirrors import Mirror
from activities.workspace.remotes import as_user
from activities.workspace.store import TaskStore
from activities.workspace.workspaces import Workspaces
from domain.errors import Conflict, Invalid
from domain.workspace import Base, Repository, is_local, path_text, some_of


class MergeConflict(Conflict):
    def __init__(self, branch: str, paths: list[str]) -> None:
        super().__init__(
            f"The task's changes conflict with newer work on {branch} in: {some_of(paths)}. Nothing was changed. "
            "Resolve the conflict, or run the task again from the branch as it is now."
        )
        self.paths = paths


@dataclass(frozen=True)
class Landed:
    branch: str
    commit: str | None
    """None if the branch needed no change."""


@dataclass(frozen=True)
class _Record:
    """What has landed, and the attempt whose outcome is not yet known."""

    tree: str
    commit: str | None = None
    attempted_tree: str | None = None
    attempted_commit: str | None = None


async def land(
    workspaces: Workspaces,
    task: str,
    checkpoint: str,
    base: Base,
    repository: Repository,
    message: str,
    token: str | None = None,
) -> Landed:
    """Land what has not landed yet. Repeating it, also after a crash, adds no second commit. Refuses with Conflict."""
    if not message.strip() or "\0" in message:
        raise Invalid("The commit message is empty or holds a NUL character. Give a message of plain text.")
    store, mirror = workspaces.store(task), workspaces.mirror(repository, token)

    def work() -> Landed:
        store.require(checkpoint)
        with store.writing() as scratch, locked(mirror.folder / "landing"):
            tree = store.subtree(checkpoint, repository_area(base).path)
            return _Landing(store, base, repository, as_user(repository, token), scratch).run(mirror, tree, message)

    return await in_thread(work)


class _Landing:
    def __init__(self, store: TaskStore, base: Base, repository: Repository, user: Git, scratch: Path) -> None:
        self._store, self._base, self._repository, self._user, self._scratch = store, base, repository, user, scratch
        self._file = store.folder / "landings" / f"{base.repository}-{base.commit}.json"
        self._local = is_local(repository.url)
        self._base_branch = base.branch or repository.branch
        if self._local and not self._base_branch:
            raise Conflict(
                f"{repository.url} was on no branch when the task began. Set the repository's branch, and land again."
            )
        self._branch = self._base_branch if self._local and self._base_branch else f"stoker/{store.task}"

    def run(self, mirror: Mirror, tree: str, message: str) -> Landed:
        snapshot = mirror.fetch_into(self._store.packs)
        self._store.keep_history(snapshot)
        record = self._settled_record(snapshot.refs.get(f"refs/heads/{self._branch}"))
        if record.tree == tree:
            return Landed(self._branch, record.commit)
        onto = self._onto(record, snapshot.refs)
        onto_tree = self._tree_of(onto)
        merged = self._merge(record.tree, onto_tree, tree)
        if merged == onto_tree:
            self._save(_Record(tree, record.commit))
            return Landed(self._branch, record.commit)
        commit = self._commit(merged, onto, message)
        self._save(replace(record, attempted_tree=tree, attempted_commit=commit))
        self._deliver(commit, onto)
        self._save(_Record(tree, commit))
        return Landed(self._branch, commit)

    def _settled_record(self, tip: str | None) -> _Record:
        if not self._file.exists():
            return _Record(self._tree_of(self._base.commit))
        record = _Record(**json.loads(self._file.read_text()))
        tree, commit = record.attempted_tree, record.attempted_commit
        if tip and tree and commit and self._contains(tip, commit):
            record = _Record(tree, commit)
            self._save(record)
        return record

    def _contains(self, tip: str, commit: str) -> bool:
        git = self._store.git
        return bool(git.resolve(f"{commit}^{{commit}}")) and git.answer("merge-base", commit, tip) == commit

    def _onto(self, record: _Record, refs: dict[str, str]) -> str | None:
        """The commit to build on."""
        tip = refs.get(f"refs/heads/{self._branch}")
        if self._local:
            if not tip and self._base.commit:
                raise Conflict(f"{self._repository.url} no longer has the branch {self._branch}. Create it again.")
            return tip
        if record.commit:  # If the task's branch is gone, it was merged and deleted.
            return tip or refs.get(f"refs/heads/{self._base_branch}") or record.commit
        if tip:
            raise Conflict(
                f"{self._repository.url} already has a branch {self._branch}, with other work. Rename or delete it."
            )
        return self._base.commit

    def _merge(self, since: str, ours: str, theirs: str) -> str:
        if since == ours:
            return theirs
        # Git 2.39 cannot be told a merge's base, so the three trees get a little history of their own.
        root = self._store.commit_tree(since, None)
        sides = [self._store.commit_tree(tree, root) for tree in (ours, theirs)]
        try:
            return self._store.git.text("merge-tree", "--write-tree", "--no-messages", "--name-only", "-z", *sides)[:40]
        except GitFailed as failure:
            if failure.status != 1:
                raise
            raise MergeConflict(self._branch, [path_text(p) for p in failure.output.split(b"\0")[1:] if p]) from None

    def _commit(self, tree: str, parent: str | None, message: str) -> str:
        git = self._store.git.with_environment(**destinations.identity(self._user, self._repository))
        text = f"{message.strip()}\n".encode(errors="replace")
        return git.text("commit-tree", *(("-p", parent) if parent else ()), tree, stdin=text)

    def _deliver(self, commit: str, onto: str | None) -> None:
        source = self._scratch / "source.git"
        lay_out(source, {"refs/heads/main": commit}, self._store.shallow())
        (source / "objects/info").mkdir()
        (source / "objects/info/alternates").write_bytes(os.fsencode(self._store.objects))
        if self._local:
            destinations.fast_forward(self._user, self._repository, self._branch, source, onto, commit)
        else:
            destinations.push(self._user, self._repository, self._branch, source, commit)

    def _tree_of(self, commit: str | None) -> str:
        return self._store.subtree(commit, "") if commit else EMPTY_TREE

    def _save(self, record: _Record) -> None:
        write_atomically(self._file, json.dumps(asdict(record)))
