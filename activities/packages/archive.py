"""Opens a ZIP that anybody may have made, or remade, and reads its members without trusting their names or sizes."""

import io
import stat
import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from activities.packages.manifest import MANIFEST
from domain.errors import Invalid, TooLarge
from domain.limits import MIB, cut
from domain.package_paths import member_leads_out

_LARGEST_DIRECTORY = 64 * MIB
_ENCRYPTED = 0x1
_DAMAGE = (BadZipFile, zlib.error, EOFError, struct.error, ValueError, NotImplementedError, OverflowError)
# The folder that Windows or macOS puts around it, perhaps twice.
_MOST_WRAPPERS = 3

NOT_OURS = f"This ZIP is not a Stoker package: it has no {MANIFEST} of one. To import a plain folder, unzip it first."


def quoted(name: str) -> str:
    return repr(cut(name, 200))


class _Bounded(io.BufferedReader):
    """zipfile reads an archive's whole directory at once, and seeks wherever that says."""

    def read(self, size: int | None = -1, /) -> bytes:
        if size and size > _LARGEST_DIRECTORY:
            raise TooLarge("The archive lists more files than a package may hold.")
        return super().read(size)


class Archive:
    def __init__(self, zipped: ZipFile) -> None:
        self._zipped = zipped
        named: dict[str, ZipInfo] = {}
        for info in zipped.infolist():
            name = _checked_name(info)
            is_content = not name.endswith("/") and "__MACOSX" not in name.split("/")
            if is_content and named.setdefault(name, info) is not info:
                raise Invalid(f"The archive holds {quoted(name)} twice. Export the task again.")
        manifests = (name for name in named if name.rpartition("/")[2] == MANIFEST)
        top = min(manifests, key=lambda name: name.count("/"), default=None)
        if top is None or top.count("/") > _MOST_WRAPPERS:
            raise Invalid(NOT_OURS)
        root = top.removesuffix(MANIFEST)
        self.members = {name.removeprefix(root): info for name, info in named.items() if name.startswith(root)}
        self.packed_bytes = sum(info.compress_size for info in named.values())
        self.unpacked_bytes = sum(info.file_size for name, info in named.items() if name != top)

    @contextmanager
    def open(self, name: str) -> Iterator[IO[bytes]]:
        """zipfile gives no more than the size that the member declares, and then checks the checksum."""
        if name not in self.members:
            raise Invalid(f"The package is incomplete: {quoted(name)} is missing. Export the task again.")
        try:
            with self._zipped.open(self.members[name]) as member:
                yield member
        except _DAMAGE:
            raise Invalid(
                f"The package is damaged: {quoted(name)} is cut short, altered, or larger than it declares. "
                "Copy or export it again."
            ) from None


@contextmanager
def opened(path: Path) -> Iterator[Archive]:
    with _Bounded(io.FileIO(path)) as file:
        opening = file.read(2)
        try:
            zipped = ZipFile(file)
        except (*_DAMAGE, OSError):
            if opening == b"PK":
                raise Invalid("The ZIP is truncated or damaged: its end is missing. Copy or export it again.") from None
            what = "not a ZIP" if opening else "empty"
            raise Invalid(f"The file is {what}. Give the ZIP that `stoker export` wrote.") from None
        with zipped:
            yield Archive(zipped)


def _checked_name(info: ZipInfo) -> str:
    name = info.orig_filename.replace("\\", "/").removeprefix("./")
    if member_leads_out(name):
        raise Invalid(f"The archive is refused: the path {quoted(name)} leads out of the workspace.")
    if stat.S_ISLNK(info.external_attr >> 16):
        raise Invalid(f"The archive is refused: {quoted(name)} is a link, which could lead out of the workspace.")
    if info.header_offset < 0:
        raise Invalid("The ZIP is truncated or damaged: its start is missing. Copy or export it again.")
    if info.flag_bits & _ENCRYPTED:
        raise Invalid("The ZIP is protected by a password. Unzip it, and zip it again with none.")
    if info.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise Invalid(f"{quoted(name)} is compressed by another method than Deflate. Zip it again with Deflate.")
    return name
