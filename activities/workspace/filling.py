"""Clones, and fills in what a checkout leaves out: Git LFS files, and submodules at any depth."""

from pathlib import Path

from activities.workspace import clones, gitmodules, lfs, submodules
from activities.workspace.areas import Entries, read_entries
from activities.workspace.mirrors import Mirror
from activities.workspace.store import TaskStore
from domain.errors import Invalid, SetupFailed
from domain.workspace import Base

_DEEPEST = 8


def clone(
    store: TaskStore, mirror: Mirror | None, base: Base, built: Path, tree: str | None, entries: Entries
) -> list[str]:
    """Like `clones.clone`, whose files are `entries`. What cannot be had is left as it is, and warned of.

    There is no mirror for a repository that has left the project."""
    clones.clone(store, mirror.repository.url if mirror else "", base, built, tree)
    return _fill(store, mirror, base, built, entries, 0) if mirror else []


def _fill(store: TaskStore, mirror: Mirror, base: Base, built: Path, entries: Entries, depth: int) -> list[str]:
    built = built.resolve()
    warnings = lfs.fill(store, mirror, base.origin, built) if lfs.is_used(built, entries) else []
    pinned = submodules.pins(entries)
    # From the repository's own commit, since an agent may have written the newer ones.
    urls = gitmodules.urls_at(store.git, base.origin) if pinned else {}
    for path, commit in pinned.items():
        if urls.get(path) == "":
            continue
        try:
            if path not in urls or depth == _DEEPEST or (built / path).resolve() != built / path:
                raise SetupFailed("It is not listed in .gitmodules, or is nested too deeply.")
            source, inner = submodules.source_of(mirror, path, urls[path]), submodules.store_of(store, path)
            pin = Base(submodules.NAME, None, commit)
            submodules.fetch(inner, source, pin)
            clones.clone(inner, source.repository.url, pin, built / path)
            clones.activate_submodules(built)
            warnings += _fill(inner, source, pin, built / path, read_entries(inner.git, commit), depth + 1)
        except (SetupFailed, Invalid) as cause:
            warnings.append(f"The submodule {path} of {mirror.repository.name} is not checked out. {cause}")
    return warnings
