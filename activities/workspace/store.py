"""A task's checkpoints: a bare git repository that needs no other, and that the agent cannot write."""

import hashlib
import json
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path

from activities.blobs.history import History
from activities.blobs.replica import Replica
from activities.workspace.areas import Area, folder_name
from activities.workspace.files import discard, locked, scratch, sync, write_atomically
from activities.workspace.git import AUTHOR, AUTHOR_EMAIL, EMPTY_TREE, GitFailed, isolated, lay_out
from activities.workspace.mirrors import Snapshot
from domain.errors import NotFound, SetupFailed
from domain.workspace import Base
from store.bucket import Bucket

PACK_EVERY = 32

# With a fixed date, repeating a checkpoint gives the same id.
_SIGNATURE = {"NAME": AUTHOR, "EMAIL": AUTHOR_EMAIL, "DATE": "@0 +0000"}
_SIGNED = {f"GIT_{role}_{key}": value for role in ("AUTHOR", "COMMITTER") for key, value in _SIGNATURE.items()}


class TaskStore:
    """With a bucket the folder is a cache. Readers begin with `require`, and all that is `writing` goes up."""

    def __init__(self, root: Path, task: str, bucket: Bucket | None = None) -> None:
        self.task = task
        self.folder = root / folder_name(task)
        self.objects = self.folder / "objects"
        self.packs = self.objects / "pack"
        self.lfs = self.folder / "lfs"
        self.git = isolated(self.folder)
        self._replica = Replica(bucket, History(bucket, root.parent), self.folder) if bucket else None

    @contextmanager
    def writing(self) -> Iterator[Path]:
        """Lock the store, making it if need be, and give a scratch folder."""
        with self._up_to_date() as work:
            yield work
            self.publish()

    def publish(self) -> None:
        """Put in the bucket what has been written so far. Call while `writing`."""
        if self._replica:
            self._replica.push()

    def refresh(self) -> None:
        """Take from the bucket what other machines have added. Never call while `writing`."""
        if self._replica and self._replica.is_behind():
            with self._up_to_date():
                pass

    def remove(self) -> None:
        if self.folder.exists():
            with locked(self.folder):
                discard(self.folder)
        if self._replica:
            self._replica.remove()

    @contextmanager
    def _up_to_date(self) -> Iterator[Path]:
        with locked(self.folder), scratch(self.folder) as work:
            if not (self.folder / "HEAD").exists():
                self.packs.mkdir(parents=True, exist_ok=True)
                (self.folder / "refs").mkdir(exist_ok=True)
                write_atomically(self.folder / "HEAD", "ref: refs/heads/main\n")
                sync(self.folder.parent)
            if self._replica:
                self._replica.pull(work)
            yield work

    def keep_base(self, base: Base, snapshot: Snapshot) -> None:
        self.keep_history(snapshot)
        snapshot.save(self._snapshot_file(base))

    def keep_history(self, snapshot: Snapshot) -> None:
        """Call once the snapshot's packs are linked here."""
        sync(self.packs)
        if cut_off := set(snapshot.shallow.split()) - set(self.shallow().split()):
            write_atomically(self.folder / "shallow", self.shallow() + "".join(f"{oid}\n" for oid in cut_off))

    def snapshot_of(self, base: Base) -> Snapshot:
        return Snapshot.load(self._snapshot_file(base))

    def shallow(self) -> str:
        path = self.folder / "shallow"
        return path.read_text() if path.exists() else ""

    def lend(self, git_dir: Path, head: str | None) -> None:
        """Write a git directory that has these objects, and none of the refs."""
        lay_out(git_dir, {"refs/heads/main": head} if head else {}, self.shallow())
        (git_dir / "objects/info").mkdir()
        (git_dir / "objects/info/alternates").write_bytes(os.fsencode(self.objects))

    def cache_of(self, area: Area) -> Path:
        return self.folder / "caches" / hashlib.sha256(area.path.encode()).hexdigest()[:32]

    def commit(self, tree: str, previous: str | None) -> str:
        """Record `tree` durably, unless `previous` already holds it."""
        parent = previous if previous and self._has(previous) else None
        if parent and self.subtree(parent, "") == tree:
            return parent
        commit = self.commit_tree(tree, parent)
        # Git syncs each object's bytes, but not the folder entry that names it.
        since = self._ref(parent).stat().st_mtime_ns if parent else 0
        sync(*(path for path in (*self.objects.iterdir(), self.objects) if path.stat().st_mtime_ns >= since))
        sync(*(path for path in self.lfs.rglob("*") if path.stat().st_mtime_ns >= since))
        write_atomically(self._ref(commit), f"{commit}\n")
        if sum(1 for _ in (self.folder / "refs").iterdir()) % PACK_EVERY == 0:
            self._pack()
        return commit

    def commit_tree(self, tree: str, *parents: str | None, message: str = "Checkpoint") -> str:
        options = [word for parent in parents if parent for word in ("-p", parent)]
        text = f"{message}\n".encode(errors="replace")
        return self.git.with_environment(**_SIGNED).text("commit-tree", *options, tree, stdin=text)

    def copy_from(self, source: "TaskStore", wanted: Sequence[str], known: str | None) -> list[str]:
        """Pack here, durably, what `wanted` reaches and `known` does not. Returns the names of the pack's files."""
        lines = "".join(f"{name}\n" for name in (*wanted, *([f"^{known}"] if known else ())))
        name = source.git.text("pack-objects", "--quiet", "--revs", str(self.packs / "pack"), stdin=lines.encode())
        sync(self.packs)
        for large in source.lfs.glob("objects/*/*/*"):
            (copy := self.lfs / large.relative_to(source.lfs)).parent.mkdir(parents=True, exist_ok=True)
            with suppress(FileExistsError):
                os.link(large, copy)
        return [f"pack-{name}.pack", f"pack-{name}.idx"]

    def inherited(self) -> str | None:
        """The commit of the files outside any repository that the task started with."""
        path = self.folder / "inherited"
        return (path.exists() and path.read_text()) or None

    def keep_inherited(self, commit: str | None) -> None:
        if commit != self.inherited():
            write_atomically(self.folder / "inherited", commit or "")

    def kept_out(self) -> set[str]:
        """The paths, from the sandbox's folder, that no checkpoint takes."""
        path = self.folder / "kept-out"
        return set(json.loads(path.read_text())) if path.exists() else set()

    def keep_out(self, paths: Iterable[str]) -> None:
        if new := set(paths) - (known := self.kept_out()):
            write_atomically(self.folder / "kept-out", json.dumps(sorted(known | new)))

    def contains(self, tip: str | None, commit: str | None) -> bool:
        if not tip or not commit or not self.git.resolve(f"{commit}^{{commit}}"):
            return False
        return self.git.answer("merge-base", "--is-ancestor", commit, tip) is not None

    def tree_of(self, commit: str | None, path: str = "") -> str:
        return self.subtree(commit, path) if commit else EMPTY_TREE

    def _pack(self) -> None:
        """Store the many versions of a growing transcript as deltas. This only saves space, so it may fail."""
        with suppress(GitFailed, OSError):
            self.git.run("repack", "-n", "--window-memory=64m", "--threads=1", "--no-write-bitmap-index")
            sync(self.packs)
            self.git.run("prune-packed")

    def require_bases(self, bases: Sequence[Base]) -> None:
        if not all(self._snapshot_file(base).exists() for base in bases):
            self.refresh()
        for base in bases:
            if not self._snapshot_file(base).exists():
                raise SetupFailed(
                    f"The history of {base.repository} that {self.task} began from is missing from {self.folder}. "
                    "Restore that folder from a backup, or make a new task."
                )

    def require(self, checkpoint: str) -> None:
        # Even if the checkpoint is here: the task may have moved to a base that is not.
        self.refresh()
        if not self._has(checkpoint):
            place = "in the bucket" if self._replica else "on this machine"
            raise NotFound(f"The checkpoint {checkpoint[:12]!r} of {self.task} is not {place}.")

    def require_all(self, checkpoint: str | None, bases: Sequence[Base]) -> None:
        if checkpoint:
            self.require(checkpoint)
        self.require_bases(bases)

    def subtree(self, checkpoint: str, path: str) -> str:
        if self._has(checkpoint):
            return _subtree_of_checkpoint(self.folder, checkpoint, path)
        return self.git.resolve(f"{checkpoint}:{path}") or EMPTY_TREE

    def _has(self, checkpoint: str) -> bool:
        return bool(re.fullmatch("[0-9a-f]{40}", checkpoint)) and self._ref(checkpoint).exists()

    def _ref(self, checkpoint: str) -> Path:
        return self.folder / "refs" / f"checkpoint-{checkpoint}"

    def _snapshot_file(self, base: Base) -> Path:
        return self.folder / "bases" / f"{folder_name(base.repository)}-{base.commit}.json"


def is_draft(path: Path) -> bool:
    """Of what a store's folder holds. Git's drafts begin with tmp_, and so may the repository that names a base."""
    return path.name.startswith(".") or (path.name.startswith("tmp_") and path.parent.name != "bases")


@lru_cache(maxsize=1024)
def _subtree_of_checkpoint(store: Path, checkpoint: str, path: str) -> str:
    """A checkpoint never changes, and each question costs a process."""
    return isolated(store).resolve(f"{checkpoint}:{path}") or EMPTY_TREE
