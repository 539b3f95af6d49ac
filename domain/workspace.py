"""What a task works on, what it changed there, and which repository addresses are safe to give to git."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal
from urllib.parse import urlsplit

from domain.errors import Invalid

Status = Literal["added", "modified", "deleted", "renamed"]

TRANSPORTS = ("https", "http", "ssh", "git", "file")
_CONTROL = re.compile(r"[\x00-\x1f\x7f\ud800-\udfff]")
_SCP_STYLE = re.compile(r"(\w[\w.+-]*@)?(\w[\w.-]*|\[[0-9a-fA-F:]+\]):[^-:].*")
_LOOKS_LIKE_TOKEN = re.compile(r"(gh[pousr]_|github_pat_|glpat-).*|(?=.*\d)[\w=%-]{32,}")
_MALFORMED_REF = re.compile(r"[ ~^:?*\[\\]|\.\.|@\{|//|^[-/]|[/.]$|(^|/)\.|\.lock(/|$)|^(@|HEAD|)$")
_ESCAPED_PATH = re.compile(r'".*\\[0-3][0-7]{2}.*"', re.DOTALL)
_CREDENTIAL_IN_URL = "The repository URL holds a password or token. Remove it, and store it as the repository's token."


@dataclass(frozen=True)
class Repository:
    name: str
    url: str
    branch: str | None = None


@dataclass(frozen=True)
class Layer:
    """A prerequisite's work on one repository: the change from the tree `since` to `tree`."""

    task: str
    turns: int
    checkpoint: str
    message: str
    base: str | None
    upstream: str | None
    since: str
    tree: str


@dataclass(frozen=True)
class Base:
    """Where a task's work on one repository began. An empty repository has no commit, a detached one no branch."""

    repository: str
    branch: str | None
    commit: str | None
    # Work of prerequisites that the branch lacked. With any, `commit` is made of them, on top of `upstream`.
    layers: tuple[Layer, ...] = ()
    upstream: str | None = None
    # The tip that the task's own pushed branch had, when its work was moved from there onto `commit`.
    left_behind: str | None = None

    @property
    def origin(self) -> str | None:
        """The newest commit that came from the repository itself."""
        return self.upstream if self.layers else self.commit


@dataclass(frozen=True)
class Prerequisite:
    """A finished task whose work another starts from."""

    task: str
    turns: int
    checkpoint: str
    message: str
    bases: Sequence[Base]


@dataclass(frozen=True)
class Change:
    """One changed file. A binary file has no line counts, and a file that no repository owns has repository ""."""

    repository: str
    path: str
    status: Status
    additions: int | None
    deletions: int | None
    old_path: str | None = None

    def redacted(self, redact: Callable[[str], str]) -> "Change":
        return replace(self, path=redact(self.path), old_path=self.old_path and redact(self.old_path))


def repository_names(urls: Sequence[str]) -> list[str]:
    """A folder name for each URL or path, distinct even on a file system that ignores case."""
    names: dict[str, str] = {}
    for url in urls:
        last = re.split(r"[/:]", url.rstrip("/").removesuffix(".git").rstrip("/"))[-1]
        name = stem = re.sub(r"[^\w.-]+", "-", last)[:60].strip(".-") or "repository"
        number = 1
        while name.casefold() in names:
            number += 1
            name = f"{stem}-{number}"
        names[name.casefold()] = name
    return list(names.values())


def is_local(url: str) -> bool:
    return url.startswith(("/", "file://"))


def check_url(url: str) -> None:
    """Refuse what git would take for an option or a program, and what would leak a credential. Never echoes the URL."""
    if not url or url != url.strip() or _CONTROL.search(url):
        raise Invalid("The repository URL is empty, or has a control character or a space at one end. Type it again.")
    if url.startswith("/"):
        return
    if url.startswith("-"):
        raise Invalid("A repository URL cannot start with a dash. Give a full URL or an absolute path.")
    if re.match(r"[\w+.-]*::", url):
        raise Invalid("Git remote helpers such as ext:: are not allowed. Use an https or ssh URL, or an absolute path.")
    if "://" in url:
        _check_full_url(url)
    elif re.match(r"[^/@:]+:[^/@]+@[^/]+[:/]", url):
        raise Invalid(_CREDENTIAL_IN_URL)
    elif not _SCP_STYLE.fullmatch(url):
        raise Invalid("The repository is neither a URL nor an absolute path. For a folder, give its path from /.")


def _check_full_url(url: str) -> None:
    if url.partition("://")[0] not in TRANSPORTS:
        raise Invalid(f"The repository URL's scheme is not supported. Use one of: {', '.join(TRANSPORTS)}.")
    if url.startswith("file:///"):
        return
    try:
        parts = urlsplit(url)
        _ = parts.port
    except ValueError:
        raise Invalid("The repository URL's host or port is malformed. Copy the URL that git clone takes.") from None
    if parts.password is not None or (parts.scheme != "ssh" and _LOOKS_LIKE_TOKEN.fullmatch(parts.username or "")):
        raise Invalid(_CREDENTIAL_IN_URL)
    if parts.query or parts.fragment:
        raise Invalid("A repository URL has no ? or # part. Remove it; store a token as the repository's token.")
    if parts.scheme == "file" or not parts.hostname or "-" in (parts.hostname[0], parts.netloc[0]):
        raise Invalid("The repository URL's host is missing or malformed. Write https://host/path or file:///path.")


def check_branch(name: str) -> None:
    """The rules of git-check-ref-format(1) for a branch."""
    if _CONTROL.search(name) or _MALFORMED_REF.search(name):
        raise Invalid(f"{name!r} is not a valid branch name. Give a name as git branch lists it, such as main.")


def path_text(raw: bytes) -> str:
    """A file's name as valid Unicode, different for every name.

    A name that is not UTF-8 is put in quotes with octal escapes, as git does; so is one that already looks that way.
    """
    text = raw.decode(errors="surrogateescape")
    if text == raw.decode(errors="replace") and not _ESCAPED_PATH.fullmatch(text):
        return text
    return '"' + re.sub(r"[\\\udc80-\udcff]", lambda found: f"\\{ord(found[0]) & 0xFF:03o}", text) + '"'


def path_bytes(text: str) -> bytes:
    """The inverse of `path_text`."""
    raw = text.encode(errors="surrogateescape")
    if not _ESCAPED_PATH.fullmatch(text):
        return raw
    return re.sub(rb"\\([0-3][0-7]{2})", lambda found: bytes([int(found[1], 8)]), raw[1:-1])


def some_of(names: Sequence[str], most: int = 10) -> str:
    """A list of names that is short enough for a message."""
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")
