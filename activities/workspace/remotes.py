"""Reaches the user's repositories with the user's own git settings and credentials, and never prompts."""

import os
import re
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import unquote, urlsplit

from activities.workspace import credentials
from activities.workspace.git import Git, GitFailed
from domain.errors import SetupFailed
from domain.workspace import TRANSPORTS, Repository, check_branch, check_url, is_local, some_of

STALL_SECONDS = 120.0

# Any other GIT_ variable could point git at another repository, or trace a credential.
_KEPT = ("GIT_SSH", "GIT_SSL_", "GIT_CONFIG_", "GIT_PROXY_", "GIT_HTTP_", "GIT_AUTHOR_", "GIT_COMMITTER_", "GIT_EXEC_")
_NEVER_PROMPT = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
}
_TOKEN_HELPER = (
    '!f() { test "$1" != get || printf "username=%s\\npassword=%s\\n" "$STOKER_GIT_USER" "$STOKER_GIT_TOKEN"; }; f'
)


@dataclass(frozen=True)
class Listing:
    """What a repository offers: its branches, tags and HEAD, and the branch that HEAD names."""

    refs: dict[str, str]
    default_branch: str | None


def as_user(repository: Repository, token: str | None = None, stall_seconds: float = STALL_SECONDS) -> Git:
    check_url(repository.url)
    if repository.branch is not None:
        check_branch(repository.branch)
    inherited = {k: v for k, v in os.environ.items() if not k.startswith("GIT_") or k.startswith(_KEPT)}
    git = Git(inherited | _NEVER_PROMPT | {"GIT_ALLOW_PROTOCOL": ":".join(TRANSPORTS)}, stall_seconds=stall_seconds)
    if not token or not repository.url.startswith(("https://", "http://")):
        return git
    url = urlsplit(repository.url)
    # The empty helper drops the user's own, which would store the token. Ours answers for this one host.
    origin = f"{url.scheme}://{url.netloc.rpartition('@')[2]}"
    git = git.with_settings({"credential.helper": "", f"credential.{origin}.helper": _TOKEN_HELPER})
    return git.with_environment(STOKER_GIT_USER=url.username or "x-access-token", STOKER_GIT_TOKEN=token.strip())


def list_refs(git: Git, repository: Repository) -> Listing:
    try:
        return _list_refs(git, repository)
    except GitFailed as failure:
        raise unreachable(git, repository, failure) from None


def _list_refs(git: Git, repository: Repository) -> Listing:
    lines = git.text("ls-remote", "--symref", "--", repository.url, "HEAD", "refs/heads/*", "refs/tags/*")
    refs, default_branch = {}, None
    for line in filter(None, lines.split("\n")):
        value, name = line.split("\t")
        if value.startswith("ref: "):
            if name == "HEAD" and value.startswith("ref: refs/heads/"):
                default_branch = value.removeprefix("ref: refs/heads/")
        elif len(value) != 40:
            raise SetupFailed(f"{repository.url} uses SHA-256 object names, which Stoker cannot read. Use a SHA-1 one.")
        elif (name == "HEAD" or name.startswith(("refs/heads/", "refs/tags/"))) and not name.endswith("^{}"):
            refs[name] = value
    if not refs and is_local(repository.url):  # ls-remote does not name a branch that has no commit yet.
        default_branch = inside(git, repository).text("symbolic-ref", "--short", "HEAD")
    return Listing(refs, default_branch)


def inside(git: Git, repository: Repository) -> Git:
    """Git at work in a local repository itself."""
    url = repository.url
    return replace(git, cwd=Path(url if url.startswith("/") else unquote(url.removeprefix("file://"))))


def starting_point(repository: Repository, listing: Listing) -> tuple[str | None, str | None]:
    """The branch and commit that a task starts from."""
    branch = repository.branch or listing.default_branch
    if commit := listing.refs.get(f"refs/heads/{branch}" if branch else "HEAD"):
        return branch, commit
    branches = [name.removeprefix("refs/heads/") for name in listing.refs if name.startswith("refs/heads/")]
    if not branches:
        return branch or "main", None
    missing = f"no branch named {branch}" if branch else "no default branch"
    choices = some_of(branches)
    raise SetupFailed(f"{repository.url} has {missing}. Give the task or the repository one that exists: {choices}.")


def unreachable(git: Git, repository: Repository, failure: GitFailed, action: str = "read") -> SetupFailed:
    if is_local(repository.url):
        fix = "Check that the path is the top folder of a git repository that the service may use."
    else:
        fix = credentials.advice(git, repository.url)
    reason = re.sub(r"://[^/\s]*@", "://", failure.reason)  # The user's insteadOf rules can add a credential.
    if token := git.environment.get("STOKER_GIT_TOKEN"):
        reason = reason.replace(token, "[token]")
    return SetupFailed(f"Cannot {action} the repository {repository.url} ({reason}). {fix}")
