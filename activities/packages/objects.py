"""Moves the content of files into and out of a task's store, a piece at a time."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from subprocess import Popen

from activities.packages.manifest import Kind
from activities.packages.writer import CHUNK_BYTES
from activities.workspace.areas import EXECUTABLE, LINK, PLAIN, SUBMODULE, Area, Entries, read_entries
from activities.workspace.files import sync
from activities.workspace.git import EMPTY_TREE, GitFailed, nul_joined
from activities.workspace.jobs import stop_if_cancelled
from activities.workspace.store import TaskStore
from domain.errors import Invalid
from domain.workspace import path_text

KINDS = {PLAIN: Kind.FILE, EXECUTABLE: Kind.EXECUTABLE, LINK: Kind.LINK, SUBMODULE: Kind.SUBMODULE}
MODES = {kind: mode for mode, kind in KINDS.items()}

# Git would otherwise map whole packs, and hold whole files.
SMALL_WINDOWS = {"core.packedGitWindowSize": "4m", "core.packedGitLimit": "16m", "core.deltaBaseCacheLimit": "16m"}
_FRUGAL = SMALL_WINDOWS | {"core.bigFileThreshold": "1m", "fastimport.unpackLimit": "0"}


def entries_at(store: TaskStore, commit: str | None, inside: str = "", under: str = "") -> Entries:
    """The files `inside` a commit, by their paths beneath `under`."""
    found = read_entries(store.git, store.tree_of(commit, inside))
    return {f"{under}/{path}": entry for path, entry in found.items()}


def sizes_of(store: TaskStore, entries: Entries) -> dict[str, int]:
    if not (paths := [path for path, entry in entries.items() if not entry.startswith(SUBMODULE)]):
        return {}
    names = "".join(f"{entries[path][-40:]}\n" for path in paths).encode()
    if b"missing" in (sizes := store.git.run("cat-file", "--batch-check=%(objectsize)", stdin=names)):
        raise GitFailed("cat-file", "an object is missing from the checkpoint")
    return dict(zip(paths, map(int, sizes.split()), strict=True))


class Blobs:
    def __init__(self, child: Popen[bytes]) -> None:
        assert child.stdin and child.stdout
        self._asking, self._answers = child.stdin, child.stdout

    def read(self, entry: str) -> tuple[int, Iterator[bytes]]:
        """Its size, and its bytes, which must be read to the end before the next."""
        self._asking.write(f"{entry[-40:]}\n".encode())
        self._asking.flush()
        if not (header := self._answers.readline().strip()).isdigit():
            raise GitFailed("cat-file", f"the object {entry[-40:]} is missing from the checkpoint")
        return int(header), self._chunks(int(header))

    def _chunks(self, left: int) -> Iterator[bytes]:
        while left:
            stop_if_cancelled()
            if not (chunk := self._answers.read(min(left, CHUNK_BYTES))):
                raise GitFailed("cat-file", "an object of the checkpoint is cut short")
            left -= len(chunk)
            yield chunk
        self._answers.read(1)


@contextmanager
def blobs_of(store: TaskStore) -> Iterator[Blobs]:
    with store.git.with_settings(_FRUGAL).piped("cat-file", "--batch=%(objectsize)") as child:
        yield Blobs(child)


def write_blobs(
    store: TaskStore, work: Path, contents: Iterable[tuple[int, Iterable[bytes]]], *, compress: bool = True
) -> Sequence[str]:
    """Each is a size and its bytes. They go into one pack, durably. Returns their ids, in order."""
    marks = work / "marks"
    git = store.git.with_settings(_FRUGAL | {"pack.compression": "1" if compress else "0"})
    # If git has ended, its own words say why.
    with (
        git.piped("fast-import", "--quiet", "--depth=0", f"--export-marks={marks}") as child,
        suppress(BrokenPipeError),
    ):
        assert child.stdin
        for number, (size, chunks) in enumerate(contents, 1):
            child.stdin.write(b"blob\nmark :%d\ndata %d\n" % (number, size))
            for chunk in chunks:
                stop_if_cancelled()
                size -= child.stdin.write(chunk)
            if size:
                raise Invalid("The package is damaged: a file is shorter than it declares. Export the task again.")
    sync(store.packs)
    by_number = {int(mark[1:]): blob for mark, blob in map(str.split, marks.read_text().splitlines())}
    return [by_number[number] for number in sorted(by_number)]


def write_tree(store: TaskStore, work: Path, entries: Entries) -> str:
    if not entries:
        return EMPTY_TREE
    git = Area("").private_git(work / "git", store.objects)
    lines = (f"{entries[path]}\t{path}" for path in sorted(entries, key=os.fsencode))
    git.run("update-index", "-z", "--index-info", stdin=nul_joined(lines))
    # It passes over a name that it does not allow, and says nothing.
    if refused := entries.keys() - set(git.records("ls-files", "-z")):
        raise Invalid(f"The package is refused: git does not allow the path {path_text(os.fsencode(min(refused)))!r}.")
    return git.text("write-tree", "--missing-ok")
