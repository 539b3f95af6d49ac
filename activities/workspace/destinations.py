"""The last step of a landing, and the only code that writes to a user's repository. No hook runs."""

import os
import re
from dataclasses import replace
from pathlib import Path

from activities.workspace.git import Git, GitFailed
from activities.workspace.jobs import uninterrupted
from activities.workspace.remotes import inside, unreachable
from domain.errors import Conflict
from domain.workspace import Repository, is_local, path_text, some_of

_FETCH = ("fetch", "--quiet", "--no-tags", "--no-prune", "--no-write-fetch-head", "--no-recurse-submodules")
_MERGE = ("merge", "--quiet", "--ff-only", "--no-squash", "--no-autostash", "--no-overwrite-ignore")


def identity(user: Git, repository: Repository) -> dict[str, str]:
    """The variables that make a commit the user's. Git is not allowed to guess from the host's name."""
    git = (inside(user, repository) if is_local(repository.url) else user).with_settings({"user.useConfigOnly": "true"})
    variables: dict[str, str] = {}
    for role in ("AUTHOR", "COMMITTER"):
        try:
            name, email, _ = re.split(" <|> ", git.text("var", f"GIT_{role}_IDENT"))
        except GitFailed:
            raise Conflict(
                "Git does not know whose commit this is. As the user who runs Stoker, set user.name and user.email "
                "with git config --global, and land again."
            ) from None
        variables |= {f"GIT_{role}_NAME": name, f"GIT_{role}_EMAIL": email}
    return variables


def fast_forward(user: Git, repository: Repository, branch: str, source: Path, old: str | None, new: str) -> None:
    """Move `branch` to `new`, which is main in `source`, and update its files if it is checked out."""
    # Killing git half-way would leave the user a lock file and half of the change.
    git = replace(inside(user, repository), stall_seconds=None).with_settings({"core.fsync": "all"})
    try:
        checkout = _checkout_of(git, branch)
        if not checkout:
            with uninterrupted():
                git.run(*_FETCH, str(source), f"refs/heads/main:refs/heads/{branch}")
            return
        git = replace(git, cwd=checkout)
        git.run(*_FETCH, str(source), "refs/heads/main")
        if old:
            _spare_deletions(git, old, new)
        with uninterrupted():
            git.run(*_MERGE, new)
    except GitFailed as failure:
        raise Conflict(
            f"Git would not move {branch} in {repository.url} ({failure.reason}). Put that right, and land again."
        ) from None


def push(user: Git, repository: Repository, branch: str, source: Path, commit: str) -> None:
    options = ("--progress", "--no-follow-tags", "--no-recurse-submodules")
    try:
        git = user.with_environment(GIT_DIR=source)
        git.run("push", *options, "--", repository.url, f"{commit}:refs/heads/{branch}")
    except GitFailed as failure:
        raise unreachable(user, repository, failure, "push to") from None


def _checkout_of(git: Git, branch: str) -> Path | None:
    folder = None
    for record in git.records("worktree", "list", "--porcelain", "-z"):
        if record.startswith("worktree "):
            folder = Path(record.removeprefix("worktree "))
        elif record == f"branch refs/heads/{branch}":
            return folder
    return None


def _spare_deletions(git: Git, old: str, new: str) -> None:
    """Git refuses to overwrite every kind of uncommitted work but this one."""
    deleted = set(git.records("diff-files", "--name-only", "-z", "--diff-filter=D"))
    modified = git.records("diff-tree", "-r", "--name-only", "-z", "--diff-filter=MT", old, new)
    if paths := [path_text(os.fsencode(path)) for path in modified if path in deleted]:
        raise Conflict(
            f"The task changes files that are deleted in {git.cwd}, but not committed: {some_of(paths)}. "
            "Commit or restore them, and land again."
        )
