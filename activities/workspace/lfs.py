"""Git LFS. Checkpoints hold pointers, and the task's store holds what they point to. git-lfs itself only transfers."""

import os
import re
import shutil
import stat
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from activities.workspace.areas import LFS_FILTER, Entries
from activities.workspace.files import locked, scratch, sync
from activities.workspace.git import Git, GitFailed, isolated
from activities.workspace.mirrors import Mirror
from activities.workspace.remotes import unreachable
from activities.workspace.store import TaskStore
from domain.errors import Conflict
from domain.workspace import Base, Repository, some_of

_POINTER = re.compile(rb"version https://git-lfs\.github\.com/spec/v1\r?\noid sha256:([0-9a-f]{64})\r?\nsize \d+")
LONGEST_POINTER = 1024
_GET_IT = "Install git-lfs on the service's machine."
# Where an image has git-lfs, its own filter goes before this one, and finds the same objects.
_CLONE_CONFIG = """\
[filter "lfs"]
\tclean = "at=$(git rev-parse --git-common-dir)/lfs; sh \\"$at/filter.sh\\" clean \\"$at\\""
\tsmudge = "at=$(git rev-parse --git-common-dir)/lfs; sh \\"$at/filter.sh\\" smudge \\"$at\\""
"""


def is_used(built: Path, entries: Entries) -> bool:
    attributes = (path for path in entries if path.endswith(".gitattributes") and entries[path].startswith("100"))
    return any(b"filter=lfs" in (built / path).read_bytes() for path in attributes)


def fill(store: TaskStore, mirror: Mirror, commit: str | None, built: Path) -> list[str]:
    """Put content in place of each pointer in a clone that no agent has seen yet. Returns warnings."""
    git, own = isolated(built / ".git").in_work_tree(built), built / ".git/lfs"
    paths = git.records("ls-files", "-z", "--cached", "--others", ":(attr:filter=lfs)")
    pointers = {path: oid for path in paths if (oid := _pointer_in(built / path))}
    wanted = {oid for oid in pointers.values() if not object_in(store.lfs, oid).exists()}
    cause = _fetch(store, mirror, commit, wanted) if wanted and commit else None
    filled = [path for path, oid in pointers.items() if object_in(store.lfs, oid).exists()]
    for path in filled:
        source, copy = object_in(store.lfs, pointers[path]), object_in(own, pointers[path])
        copy.parent.mkdir(parents=True, exist_ok=True)
        for target in (copy, built / path):
            shutil.copyfile(source, target)
    own.mkdir(exist_ok=True)
    shutil.copyfile(LFS_FILTER, own / "filter.sh")
    with (built / ".git/config").open("a") as config:
        config.write(_CLONE_CONFIG)
    # The index must forget the pointers' sizes, or git would call the files modified without a look.
    git.run("update-index", "-z", "--index-info", stdin=git.run("ls-files", "-z", "--stage", ":(attr:filter=lfs)"))
    if missing := sorted(pointers.keys() - set(filled)):
        why = cause or "Their content is not in the repository's LFS storage."
        return [f"These Git LFS files of {mirror.repository.name} are only pointers: {some_of(missing)}. {why}"]
    return []


def push(
    store: TaskStore, user: Git, repository: Repository, base: Base, commit: str, onto: str | None, git_dir: Path
) -> None:
    """Upload what the commits after `onto` point to. `git_dir` is a place to work in."""
    if not store.lfs.exists():
        return
    if not (oids := [oid for oid in pointed_to(store.git, commit, onto) if object_in(store.lfs, oid).exists()]):
        return
    if not shutil.which("git-lfs"):
        raise Conflict(f"The task changes Git LFS files. {_GET_IT}")
    # git-lfs goes to the server that HEAD's .lfsconfig names, so HEAD is not a commit that an agent wrote.
    store.lend(git_dir, base.origin)
    git = _transferring(user, repository, git_dir, store.lfs)
    try:
        for first in range(0, len(oids), 1000):
            git.run("lfs", "push", "--object-id", "origin", *oids[first : first + 1000])
    except GitFailed as failure:
        raise unreachable(user, repository, failure, "upload Git LFS files to") from None


def pointed_to(git: Git, commit: str, after: str | None) -> list[str]:
    """The objects that the pointers which came between these two commits name."""
    small = ("--objects", "--no-object-names", f"--filter=blob:limit={LONGEST_POINTER}")
    objects = git.run("rev-list", *small, commit, *([f"^{after}"] if after else ()))
    return sorted({oid.decode() for oid in _POINTER.findall(git.run("cat-file", "--batch", stdin=objects))})


def _fetch(store: TaskStore, mirror: Mirror, commit: str, wanted: Iterable[str]) -> str | None:
    """Through a storage that the repository's tasks share. Returns the cause if that fails."""
    shared, cause = mirror.folder / "lfs", None
    with locked(shared), scratch(shared) as git_dir:
        if not all(object_in(shared, oid).exists() for oid in wanted):
            store.lend(git_dir, commit)
            git = _transferring(mirror.git, mirror.repository, git_dir, shared)
            try:
                git.run("lfs", "fetch", "origin", commit)
            except GitFailed as failure:
                refusal = unreachable(mirror.git, mirror.repository, failure, "fetch them from")
                cause = str(refusal) if shutil.which("git-lfs") else _GET_IT
        for oid in wanted:
            object_in(store.lfs, oid).parent.mkdir(parents=True, exist_ok=True)
            with suppress(FileNotFoundError):
                sync(object_in(shared, oid))
                os.link(object_in(shared, oid), object_in(store.lfs, oid))
    return cause


def _transferring(user: Git, repository: Repository, git_dir: Path, storage: Path) -> Git:
    url = Path(repository.url).as_uri() if repository.url.startswith("/") else repository.url
    # Not the setting lfs.storage, which git-lfs would apply to a local remote as well.
    (git_dir / "lfs").symlink_to(storage)
    settings = {"remote.origin.url": url, "core.bare": "true", "lfs.locksverify": "false"}
    # Progress is what shows that a long transfer has not stalled.
    return user.with_environment(GIT_DIR=git_dir, GIT_LFS_FORCE_PROGRESS="1").with_settings(settings)


def _pointer_in(file: Path) -> str | None:
    with suppress(FileNotFoundError, NotADirectoryError):
        status = file.lstat()
        # A tracked path may lead through a link that has taken its folder's place.
        if stat.S_ISREG(status.st_mode) and status.st_size < LONGEST_POINTER and file.resolve() == file:
            return named_by(file.read_bytes())
    return None


def named_by(pointer: bytes) -> str | None:
    return found[1].decode() if (found := _POINTER.match(pointer)) else None


def object_in(storage: Path, oid: str) -> Path:
    return storage / "objects" / oid[:2] / oid[2:4] / oid
