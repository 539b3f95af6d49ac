"""A local copy of a repository's objects, so that each new task fetches only what is new.

A mirror is a folder of packs and one record of its refs, replaced atomically. Packs never change, so a task's
checkpoints hold on to them by hard link, and nothing that later happens upstream or here can take them away.
"""

import hashlib
import json
import os
import uuid
from dataclasses import asdict, dataclass, field
from pathlib import Path

from activities.workspace.files import locked, scratch, sync, write_atomically
from activities.workspace.git import Git, GitFailed, isolated, lay_out
from activities.workspace.remotes import Listing, as_user, list_refs, unreachable
from domain import network
from domain.errors import SetupFailed
from domain.workspace import Repository

MOST_PACKS = 24
_HEAD = "refs/mirror/head"
_FETCH = ("fetch", "--update-head-ok", "--prune", "--no-tags", "--update-shallow", "--no-recurse-submodules")
_FETCH_SETTINGS = {"fetch.unpackLimit": "1", "transfer.unpackLimit": "1", "fetch.writeCommitGraph": "false"}


@dataclass(frozen=True)
class Snapshot:
    """A repository as one fetch found it."""

    refs: dict[str, str] = field(default_factory=dict)
    default_branch: str | None = None
    shallow: str = ""
    packs: list[str] = field(default_factory=list)

    @property
    def listing(self) -> Listing:
        return Listing(self.refs, self.default_branch)

    def save(self, path: Path) -> None:
        write_atomically(path, json.dumps(asdict(self)))

    @classmethod
    def load(cls, path: Path) -> "Snapshot":
        return cls(**json.loads(path.read_text())) if path.exists() else cls()


class Mirror:
    def __init__(self, root: Path, repository: Repository, token: str | None, stall_seconds: float) -> None:
        self.repository, self._token, self._stall_seconds = repository, token, stall_seconds
        self.git = as_user(repository, token, stall_seconds)
        self.folder = root / _digest(repository.url)
        self._packs = self.folder / "objects/pack"
        self._credential = _digest(token or "")

    def beside(self, repository: Repository, *, with_token: bool) -> "Mirror":
        return Mirror(self.folder.parent, repository, self._token if with_token else None, self._stall_seconds)

    def fetch_into(self, packs: Path) -> Snapshot:
        """Link into `packs` the result of a fetch that began after this call, and with the same credential."""
        too_early = self._mark("begun")
        with locked(self.folder):
            snapshot = Snapshot.load(self.folder / "snapshot.json")
            latest = self._mark("begun")
            if latest == too_early or self._mark("ended") != f"{latest} {self._credential}":
                latest = uuid.uuid4().hex
                write_atomically(self.folder / "begun", latest, durable=False)
                try:
                    snapshot = self._refresh(snapshot)
                except SetupFailed as error:
                    raise network.failure(str(error), reached_before=bool(snapshot.refs)) from None
                write_atomically(self.folder / "ended", f"{latest} {self._credential}", durable=False)
            for name in snapshot.packs:
                if not (packs / name).exists():
                    os.link(self._packs / name, packs / name)
        return snapshot

    def _mark(self, name: str) -> str:
        path = self.folder / name
        return path.read_text() if path.exists() else ""

    def _refresh(self, old: Snapshot) -> Snapshot:
        if not all((self._packs / name).exists() for name in old.packs):
            old = Snapshot()
        listing = list_refs(self.git, self.repository)
        if listing == old.listing:
            return old
        with scratch(self.folder) as git_dir:
            lay_out(git_dir, {_HEAD if name == "HEAD" else name: oid for name, oid in old.refs.items()}, old.shallow)
            for name in old.packs:
                os.link(self._packs / name, git_dir / "objects/pack" / name)
            new = self._fetch(self.git.with_environment(GIT_DIR=git_dir), git_dir, listing)
            self._packs.mkdir(parents=True, exist_ok=True)
            for name in new.packs:
                (git_dir / "objects/pack" / name).replace(self._packs / name)
        sync(self._packs)
        new.save(self.folder / "snapshot.json")
        for pack in self._packs.iterdir():
            if pack.name not in new.packs:
                pack.unlink()
        return new

    def _fetch(self, git: Git, git_dir: Path, listing: Listing) -> Snapshot:
        if not listing.refs:
            return Snapshot(default_branch=listing.default_branch)
        local = isolated(git_dir)
        refspecs = ["+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"]
        if "HEAD" in listing.refs:
            refspecs.append(f"+HEAD:{_HEAD}")
        else:
            local.run("update-ref", "-d", _HEAD)
        try:
            git.with_settings(_FETCH_SETTINGS).run(*_FETCH, "--progress", "--", self.repository.url, *refspecs)
        except GitFailed as failure:
            raise unreachable(git, self.repository, failure) from None
        if len(list(git_dir.glob("objects/pack/*.pack"))) > MOST_PACKS:
            local.run("repack", "-a", "-d", "-n", "--no-write-bitmap-index")
        lines = local.text("for-each-ref", "--format=%(refname) %(objectname)").split("\n")
        refs = {"HEAD" if name == _HEAD else name: oid for name, oid in (line.split(" ") for line in lines)}
        shallow = git_dir / "shallow"
        packs = [path.name for suffix in ("pack", "idx") for path in git_dir.glob(f"objects/pack/pack-*.{suffix}")]
        return Snapshot(refs, listing.default_branch, shallow.read_text() if shallow.exists() else "", packs)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]
