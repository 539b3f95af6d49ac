"""A part is one object in the bucket: a tar archive of some of a store's files, with an index first."""

import io
import os
import re
import shutil
import tarfile
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import BaseModel

from activities.blobs.transfers import cancellable
from domain.errors import BucketUnavailable
from store.bucket import CHUNK_BYTES, Bucket, chunks_in

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

_INDEX = "index.json"
_SUBMODULE = r"(submodules/[0-9a-f]{32}/)"
_PACK = r"objects/pack/pack-[0-9a-f]{40}\.(pack|idx)"
_LFS = r"lfs/objects/[0-9a-f]{2}/[0-9a-f]{2}/[0-9a-f]{64}"
# These may be a repository's own.
HISTORIC = re.compile(rf"{_SUBMODULE}*({_PACK}|{_LFS})")
# These may be large, and go up once.
HEAVY = re.compile(rf"{HISTORIC.pattern}|original/package\.zip")
# A submodule's loose objects are left out: they come from files that no checkpoint takes.
LIGHT = re.compile(
    rf"objects/[0-9a-f]{{2}}/[0-9a-f]{{38}}|refs/checkpoint-[0-9a-f]{{40}}|original/record\.json"
    rf"|{_SUBMODULE}*bases/[^/.][^/]*\.json|{_SUBMODULE}+HEAD"
)
SHALLOW = re.compile(rf"{_SUBMODULE}*shallow")


class Index(BaseModel):
    """Paths are from the store's folder. Indexes add up to the same in any order."""

    files: set[str] = set()
    # These are not in the archive, but in the history that stores share.
    history: set[str] = set()
    shallow: dict[str, set[str]] = {}
    kept_out: set[str] = set()
    # When it was set, and the commit. The latest holds.
    inherited: tuple[int, str] = (0, "")

    def add(self, other: "Index") -> None:
        self.files |= other.files
        self.history |= other.history
        for path, commits in other.shallow.items():
            self.shallow[path] = self.shallow.get(path, set()) | commits
        self.kept_out |= other.kept_out
        self.inherited = max(self.inherited, other.inherited)

    def is_sound(self) -> bool:
        paths_fit = all(LIGHT.fullmatch(path) or HEAVY.fullmatch(path) for path in self.files | self.history)
        return paths_fit and all(map(SHALLOW.fullmatch, self.shallow))


def paths_in(folder: Path) -> Iterator[str]:
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith((".", "tmp"))]
        yield from (f"{parent}/{name}".removeprefix(f"{folder}/") for name in names)


def upload(bucket: Bucket, key: str, folder: Path, index: Index) -> None:
    text = index.model_dump_json().encode()
    sizes = {path: (folder / path).stat().st_size for path in sorted(index.files)}

    def archive() -> Iterator[bytes]:
        yield from _member(_INDEX, len(text), iter([text]))
        for path, size in sizes.items():
            yield from _member(path, size, chunks_in(folder / path))
        yield bytes(2 * tarfile.BLOCKSIZE)

    bucket.put(key, cancellable(archive()), len(text) + sum(size + 2 * tarfile.BLOCKSIZE for size in sizes.values()))


def download(bucket: Bucket, key: str, folder: Path) -> Index:
    """Unpacks it into a new folder."""
    try:
        with tarfile.open(fileobj=io.BufferedReader(_Stream(cancellable(bucket.chunks(key)))), mode="r|") as archive:
            contents = ((member.name, content) for member in archive if (content := archive.extractfile(member)))
            index = Index.model_validate_json(next(contents)[1].read())
            owed = set(index.files) if index.is_sound() else {_INDEX}
            for path, content in contents:
                owed.remove(path)
                (folder / path).parent.mkdir(parents=True, exist_ok=True)
                with (folder / path).open("wb") as file:
                    shutil.copyfileobj(content, file, CHUNK_BYTES)
            if not owed:
                return index
    except (tarfile.TarError, ValueError, KeyError, StopIteration):
        pass
    raise BucketUnavailable(f"{key} in the bucket {bucket.url} is damaged. Restore it from a backup.")


def _member(name: str, size: int, content: Iterator[bytes]) -> Iterator[bytes]:
    header = tarfile.TarInfo(name)
    header.size = size
    yield header.tobuf()
    yield from content
    yield bytes(-size % tarfile.BLOCKSIZE)


class _Stream(io.RawIOBase):
    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks, self._rest = chunks, memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: "WriteableBuffer") -> int:
        self._rest = self._rest or memoryview(next(self._chunks, b""))
        size = min(len(target := memoryview(buffer)), len(self._rest))
        target[:size], self._rest = self._rest[:size], self._rest[size:]
        return size
