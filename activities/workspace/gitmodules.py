"""Reads .gitmodules, which tells a submodule that was removed from one whose folder is only empty."""

from pathlib import Path

from activities.workspace.git import Git, GitFailed
from activities.workspace.untrusted import Unreadable, UntrustedFolder

FILE = ".gitmodules"


def urls_at(git: Git, commit: str | None) -> dict[str, str]:
    """By path. Empty if the file is missing or damaged. One that is marked `update = none` has no URL."""
    try:
        return _urls(git, f"--blob={commit}:{FILE}")
    except GitFailed:
        return {}


def listed_in(folder: UntrustedFolder, git: Git, scratch: Path) -> set[str] | None:
    """The paths that a work tree lists. None if that cannot be told, as in a conflict."""
    try:
        if FILE not in folder.entries(""):
            return set()
        folder.copy(FILE, copy := scratch / FILE)
        return set(_urls(git, f"--file={copy}"))
    except (Unreadable, GitFailed):
        return None


def _urls(git: Git, source: str) -> dict[str, str]:
    records = git.records("config", "-z", "--no-includes", source, "--list")
    settings = dict(record.partition("\n")[::2] for record in records)
    sections = {key.removesuffix(".path"): path for key, path in settings.items() if key.endswith(".path")}
    return {
        path.rstrip("/"): "" if settings.get(f"{name}.update") == "none" else settings.get(f"{name}.url", "")
        for name, path in sections.items()
    }
