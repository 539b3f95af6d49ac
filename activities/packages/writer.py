"""Writes a package, a piece at a time."""

import os
import stat
import tempfile
import time
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from pydantic import BaseModel

from activities.packages.manifest import FILES, MANIFEST, RENAMED, FileRecord, Kind, LeftOut, Manifest, WorkspaceRecord
from domain.errors import TooLarge
from domain.package_paths import PortableNames
from domain.packages import MAX_PACKAGE_FILES
from domain.workspace import path_text, some_of

CHUNK_BYTES = 1 << 20
_SAMPLE_BYTES = 1 << 16
_MOST_RECORDED = 20_000


def as_text(path: str) -> str:
    return path_text(os.fsencode(path))


def chunks_of(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        yield from iter(lambda: file.read(CHUNK_BYTES), b"")


def leave_out(record: WorkspaceRecord, paths_and_reasons: Iterable[tuple[str, str]]) -> None:
    by_reason: dict[str, list[str]] = {}
    for path, reason in paths_and_reasons:
        by_reason.setdefault(reason, []).append(as_text(path))
    for reason, names in by_reason.items():
        record.left_out += [LeftOut(path=name, reason=reason) for name in names[:_MOST_RECORDED]]
        record.warnings.append(f"Not in the package ({reason}): {some_of(names)}.")


class Writer:
    """Links, modes and odd names are in the list of files, so nothing depends on what an unzipping tool keeps."""

    def __init__(self, archive: ZipFile, listing: IO[bytes]) -> None:
        self._archive, self._listing = archive, listing
        self._names = PortableNames()
        self._count = 0

    def add_file(self, path: str, kind: Kind, size: int, chunks: Iterable[bytes], *, ignored: bool = False) -> None:
        """`size` is what to expect. The list has what was read."""
        member = path if self._names.admit(path) else f"{RENAMED}/{self._count}"
        info = self._write(member, size, iter(chunks), executable=kind is Kind.EXECUTABLE)
        renamed = None if member == path else member
        self._list(FileRecord(path=as_text(path), kind=kind, size=info.file_size, member=renamed, ignored=ignored))

    def add_mention(self, path: str, kind: Kind, target: str = "", *, ignored: bool = False) -> None:
        """Of what has no content: a link, a submodule or a deletion."""
        self._list(FileRecord(path=as_text(path), kind=kind, target=as_text(target) or None, ignored=ignored))

    @contextmanager
    def lines(self, name: str) -> Iterator[Callable[[Iterable[BaseModel]], object]]:
        with self._archive.open(_info(name), "w", force_zip64=True) as member:
            yield lambda records: member.write(b"".join(map(_line, records)))

    def finish(self, manifest: Manifest) -> None:
        size = self._listing.tell()
        self._listing.seek(0)
        self._write(FILES, size, iter(lambda: self._listing.read(CHUNK_BYTES), b""))
        manifest.unpacked_bytes = sum(info.file_size for info in self._archive.infolist())
        self._archive.writestr(_info(MANIFEST), manifest.model_dump_json(indent=2) + "\n")

    def _list(self, record: FileRecord) -> None:
        self._count += 1
        if self._count > MAX_PACKAGE_FILES:
            raise TooLarge(f"A package holds at most {MAX_PACKAGE_FILES:,} files. Leave out the workspace's bulk.")
        self._listing.write(_line(record))

    def _write(self, name: str, size: int, chunks: Iterator[bytes], *, executable: bool = False) -> ZipInfo:
        first, info = next(chunks, b""), _info(name, executable)
        info.file_size = size
        # Deflating what is already compressed is slow, and gains nothing.
        if len(first) >= _SAMPLE_BYTES and len(zlib.compress(first[:_SAMPLE_BYTES], 1)) > 0.9 * _SAMPLE_BYTES:
            info.compress_type = ZIP_STORED
        with self._archive.open(info, "w") as member:
            for chunk in chain([first], chunks):
                member.write(chunk)
        return info


@contextmanager
def writing(target: IO[bytes]) -> Iterator[Writer]:
    with ZipFile(target, "w") as archive, tempfile.TemporaryFile() as listing:
        yield Writer(archive, listing)


def _info(name: str, executable: bool = False) -> ZipInfo:
    info = ZipInfo(name, time.localtime()[:6])
    info.compress_type, info.external_attr = ZIP_DEFLATED, (stat.S_IFREG | (0o755 if executable else 0o644)) << 16
    return info


def _line(record: BaseModel) -> bytes:
    return record.model_dump_json(exclude_defaults=True).encode() + b"\n"
