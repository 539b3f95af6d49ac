"""Submodules: each is checked out at its pinned commit, and keeps a store of its own inside the task's."""

import hashlib
import posixpath
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from urllib.parse import urlsplit

from activities.workspace.areas import SUBMODULE, Area, Entries
from activities.workspace.capture import Capture
from activities.workspace.git import EMPTY_TREE
from activities.workspace.mirrors import Mirror, Snapshot
from activities.workspace.store import TaskStore
from domain.errors import SetupFailed
from domain.workspace import Base, Repository, is_local, some_of

NAME = "submodule"


def source_of(parent: Mirror, path: str, url: str) -> Mirror:
    """A token goes only to its own host, and only a repository on this machine may name another one here."""
    above = parent.repository.url
    if above.startswith("/") and Path(above, path, ".git").exists():
        # The user's own checkout needs no network, and has the commits that were never pushed.
        url = str(Path(above, path))
    elif url.startswith(("./", "../")):
        url = _relative_to(above, url)
    if is_local(url) and not is_local(above):
        raise SetupFailed("Its URL is a path on the service's machine, which a remote repository may not name.")
    same_host = url.startswith("http") and urlsplit(url)[:2] == urlsplit(above)[:2]
    return parent.beside(Repository(path, url), with_token=same_host)


def store_of(store: TaskStore, path: str) -> TaskStore:
    return TaskStore(store.folder / "submodules", hashlib.sha256(path.encode(errors="replace")).hexdigest()[:32])


def fetch(store: TaskStore, mirror: Mirror, base: Base) -> None:
    """Keeps the pinned commit's history and no more: naming a repository must not reveal its other branches."""
    assert base.commit
    if store.snapshot_of(base).packs:
        return
    with store.writing() as work, (whole := TaskStore(work, "whole")).writing():
        snapshot = mirror.fetch_into(whole.packs)
        whole.keep_history(snapshot)
        if not whole.git.resolve(f"{base.commit}^{{commit}}"):
            raise SetupFailed(
                f"No branch or tag of {mirror.repository.url} has the commit {base.commit[:12]}. Push it."
            )
        store.keep_base(base, Snapshot(shallow=snapshot.shallow, packs=store.copy_from(whole, [base.commit], None)))


def warn_of_edits(store: TaskStore, folder: Path, captures: Sequence[Capture], work: Path) -> list[str]:
    if edited := [path for capture in captures for path in _edited(store, folder, capture, work)]:
        fix = "To work on one, add it to the project as a repository."
        return [f"Not in the checkpoint (changes inside a submodule): {some_of(edited)}. {fix}"]
    return []


def pins(entries: Entries) -> dict[str, str]:
    return {path: entry[-40:] for path, entry in entries.items() if entry.startswith(SUBMODULE)}


def _edited(store: TaskStore, folder: Path, parent: Capture, work: Path) -> Iterator[str]:
    for path, commit in parent.submodules.items():
        inner, area = store_of(store, path), Area(f"{parent.area.path}/{path}", Base(NAME, None, commit))
        if not area.base or not inner.snapshot_of(area.base).packs:
            yield area.path
            continue
        capture = Capture(inner, folder, area, work / inner.task)
        if capture.write_tree() not in (inner.tree_of(commit), EMPTY_TREE):
            yield area.path
        capture.remember()
        yield from _edited(inner, folder, capture, work / inner.task)


def _relative_to(above: str, url: str) -> str:
    host, path = re.split(r"(?<=:)(?!//)", above, maxsplit=1) if "://" not in above and above[0] != "/" else ("", above)
    if found := re.fullmatch(r"(\w+://[^/]*)(.*)", above):
        host, path = found[1], found[2] or "/"
    return host + posixpath.normpath(posixpath.join(path, url))
