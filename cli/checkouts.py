"""Puts a task's checkpoint on a branch of the user's repository. Their index and uncommitted work are left alone."""

import asyncio
import os
import shutil
import subprocess
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from activities.workspace import lfs
from activities.workspace.git import AUTHOR, AUTHOR_EMAIL, isolated
from activities.workspace.jobs import in_thread
from cli.client import Client, Json
from cli.repository import git
from domain.errors import Conflict, Invalid, NotFound
from domain.workspace import some_of

_SIGNED = {
    f"GIT_{role}_{part}": value
    for role in ("AUTHOR", "COMMITTER")
    for part, value in (("NAME", AUTHOR), ("EMAIL", AUTHOR_EMAIL))
}


@dataclass(frozen=True)
class CheckedOut:
    repository: str
    branch: str
    commit: str
    changed: bool
    # Where the branch is checked out.
    folder: str | None


def check_out(client: Client, task: Json, folder: Path, repository: str | None, branch: str) -> CheckedOut:
    base = _base_for(task, folder, repository)
    if not git(folder, "check-ref-format", "--branch", branch):
        raise Invalid(f"{branch} cannot be the name of a git branch. Give another with --branch.")
    ref = f"refs/heads/{branch}"
    tip = git(folder, "rev-parse", "--quiet", "--verify", ref)
    if tip and not git(folder, "log", "-1", "--format=%ce %B", tip).startswith(f"{AUTHOR_EMAIL} {task['key']}: "):
        raise Conflict(f"The branch {branch} has other work on it, and is left alone. Name another with --branch.")
    fetched = _fetch(client, task["key"], base, folder)
    tree, worktree = git(folder, "rev-parse", f"{fetched}^{{tree}}"), _where_checked_out(folder, ref)
    if tip and git(folder, "rev-parse", f"{tip}^{{tree}}") == tree:
        return CheckedOut(base["repository"], branch, tip, False, worktree)
    _fetch_large_files(client, task["key"], folder, fetched, _origin(base))
    # Each checkpoint follows the last, so that a branch that is checked out only moves forward.
    is_new_base = base["commit"] and (not tip or git(folder, "merge-base", tip, base["commit"]) != base["commit"])
    parents = [word for parent in (tip, is_new_base and base["commit"]) if parent for word in ("-p", parent)]
    message = f"{task['key']}: {task['title']}"
    commit = _run(folder, "commit-tree", "--no-gpg-sign", *parents, "-m", message, tree, stdin=None, **_SIGNED)
    if worktree:
        _run(Path(worktree), "merge", "--quiet", "--ff-only", "--no-autostash", "--no-overwrite-ignore", commit)
    else:
        _run(folder, "update-ref", ref, commit, tip)
    return CheckedOut(base["repository"], branch, commit, True, worktree)


def _has(folder: Path, commit: str | None) -> bool:
    return bool(commit and git(folder, "rev-parse", "--quiet", "--verify", f"{commit}^{{commit}}"))


def _origin(base: Json) -> str | None:
    origin: str | None = base["upstream"] or base["commit"]
    return origin


def _base_for(task: Json, folder: Path, repository: str | None) -> Json:
    bases: list[Json] = task["bases"] or []
    if not bases:
        raise Conflict(f"{task['key']} has no work in a repository yet. It has some once its first turn has ended.")
    fitting = [each for each in bases if repository in (None, each["repository"])]
    if len(fitting) > 1:
        fitting = [each for each in fitting if _has(folder, _origin(each))]
    if len(fitting) != 1:
        raise Invalid(f"Say with --repository which one this is: {some_of([each['repository'] for each in bases])}.")
    return fitting[0]


def _fetch(client: Client, key: str, base: Json, folder: Path) -> str:
    history = not _has(folder, _origin(base))
    with tempfile.NamedTemporaryFile(suffix=".bundle") as file:
        file.writelines(client.download(f"/tasks/{key}/bundle", repository=base["repository"], history=history))
        file.flush()
        return _run(folder, "bundle", "unbundle", file.name).split()[0]


def _fetch_large_files(client: Client, key: str, folder: Path, commit: str, origin: str | None) -> None:
    """Git LFS refuses to check out a pointer whose content is neither here nor on the remote."""
    if not shutil.which("git-lfs"):
        return
    git_dir = Path(git(folder, "rev-parse", "--path-format=absolute", "--git-common-dir"))
    for oid in asyncio.run(in_thread(lambda: lfs.pointed_to(isolated(git_dir), commit, origin))):
        if not lfs.object_in(git_dir / "lfs", oid).exists():
            with suppress(NotFound), tempfile.TemporaryFile() as file:
                file.writelines(client.download(f"/tasks/{key}/large-files/{oid}"))
                file.seek(0)
                _run(folder, "lfs", "clean", stdin=file)


def _where_checked_out(folder: Path, ref: str) -> str | None:
    return git(folder, "for-each-ref", "--format=%(worktreepath)", ref) or None


def _run(folder: Path, *arguments: str, stdin: IO[bytes] | None = None, **variables: str) -> str:
    done = subprocess.run(
        ["git", "-C", folder, *arguments], stdin=stdin, env=os.environ | variables, capture_output=True
    )
    if done.returncode:
        raise Conflict(f"Git refused, and nothing of yours was changed: {os.fsdecode(done.stderr).strip()}")
    return os.fsdecode(done.stdout).strip()
