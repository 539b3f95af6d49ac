"""Pairs a package's repositories with a project's, and says how their bases differ."""

from collections.abc import Callable, Sequence

from activities.packages.manifest import WORKSPACE, RepositoryRecord
from activities.packages.reader import Package
from domain.limits import cut
from domain.package_paths import without_credentials
from domain.prompts import one_line
from domain.workspace import Base, Repository

Pairs = dict[str, Repository]
"""By the name in the package."""


def pair(recorded: Sequence[RepositoryRecord], repositories: Sequence[Repository]) -> Pairs:
    """By remote, then by name. If each side has just one, those two are a pair."""
    pairs: Pairs = {}
    rules: tuple[Callable[[RepositoryRecord, Repository], bool], ...] = (
        lambda theirs, ours: _same_remote(theirs, ours) and theirs.name == ours.name,
        _same_remote,
        lambda theirs, ours: theirs.name == ours.name,
        lambda *_: len(recorded) == len(repositories) == 1,
    )
    for rule in rules:
        for theirs in recorded:
            for ours in repositories:
                if theirs.name not in pairs and ours not in pairs.values() and rule(theirs, ours):
                    pairs[theirs.name] = ours
    return pairs


def moves(package: Package, pairs: Pairs, repositories: Sequence[Repository]) -> dict[str, str]:
    manifest = package.manifest
    if manifest.kind == "folder" and not manifest.workspace.repositories and len(repositories) == 1:
        # A folder that does not hold the project's one repository is that repository.
        place = f"{WORKSPACE}/{repositories[0].name}"
        if not any(item.path.startswith(f"{place}/") for item in package.items):
            return {WORKSPACE: place}
    return {f"{WORKSPACE}/{name}": f"{WORKSPACE}/{ours.name}" for name, ours in pairs.items() if name != ours.name}


def differences(recorded: Sequence[RepositoryRecord], pairs: Pairs, bases: Sequence[Base]) -> list[str]:
    """A sentence for each repository that differs in anything that the package records."""
    by_name, found = {base.repository: base for base in bases}, []
    for theirs in recorded:
        if (ours := pairs.get(theirs.name)) is None:
            found.append(f"{_shown(theirs.name)}: the project has no such repository.")
            continue
        base, unlike = by_name[ours.name], []
        if theirs.commit and theirs.commit != base.origin:
            here = base.origin[:12] if base.origin else "no commit"
            unlike.append(f"exported at {_shown(theirs.commit[:12])}, and here at {here}")
        if theirs.branch and theirs.branch != base.branch:
            unlike.append(f"exported on {_shown(theirs.branch)}, and here on {base.branch or 'no branch'}")
        if theirs.remote and not _same_remote(theirs, ours):
            unlike.append(f"exported from {_shown(theirs.remote)}, and here from {without_credentials(ours.url)}")
        if unlike:
            found.append(f"{ours.name}: {'; '.join(unlike)}.")
    return found


def _same_remote(theirs: RepositoryRecord, ours: Repository) -> bool:
    one, other = (url.rstrip("/").removesuffix(".git") for url in (theirs.remote or "", without_credentials(ours.url)))
    return one == other


def _shown(text: str) -> str:
    return cut(one_line(text), 300)
