"""Reads a package, and refuses a bad one before anything is unpacked."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from activities.packages import archive
from activities.packages.archive import NOT_OURS, Archive, quoted
from activities.packages.manifest import (
    ATTACHMENTS,
    EVENTS,
    FILES,
    FORMAT,
    LFS,
    MANIFEST,
    OUTPUT,
    TURNS,
    VERSION,
    WORKSPACE,
    FileRecord,
    Item,
    Kind,
    Manifest,
)
from activities.packages.writer import CHUNK_BYTES
from domain.errors import Invalid, TooLarge
from domain.limits import MAX_ATTACHMENT_BYTES, MAX_ATTACHMENTS, MIB
from domain.package_paths import clashes, links_leading_out, why_unsafe
from domain.packages import MAX_PACKAGE_FILES, WorkspaceMode, why_too_large

Record = TypeVar("Record", bound=BaseModel)

_LARGEST_RECORD = 32 * MIB
_LONGEST_FILE_LINE = 64 * 1024
_LONGEST_TARGET = 4095
# For what a system adds as it zips a folder.
_SLACK_BYTES = 16 * MIB
_SYSTEM_FILE = re.compile(r"(^|/)(\._[^/]*|\.DS_Store|Thumbs\.db|desktop\.ini)$", re.IGNORECASE)


class Package:
    def __init__(self, source: Archive, most_bytes: int | None) -> None:
        self._archive = source
        self.manifest = self._read_manifest()
        declared = self.manifest.unpacked_bytes
        if source.unpacked_bytes > declared + _SLACK_BYTES:
            raise TooLarge(
                f"The archive unpacks to {source.unpacked_bytes:,} bytes, far more than the {declared:,} that it "
                "declares. Export the task again."
            )
        if most_bytes is not None and source.unpacked_bytes > most_bytes:
            raise TooLarge(
                f"The package unpacks to {source.unpacked_bytes // MIB:,} MB, and {most_bytes // MIB:,} MB is the "
                "most. Export a delta, or have an administrator raise STOKER_IMPORT_LIMIT_MB."
            )
        # If it did not shrink in the ZIP, it will not in git.
        self.compresses = source.packed_bytes < 0.9 * source.unpacked_bytes
        self.items = self._read_items()
        _check_together(self.items, self.manifest.workspace.mode)

    def chunks(self, member: str) -> Iterator[bytes]:
        with self._archive.open(member) as opened:
            while chunk := opened.read(CHUNK_BYTES):
                yield chunk

    def records(self, name: str, kind: type[Record], longest: int = _LARGEST_RECORD) -> Iterator[Record]:
        for number, line in enumerate(self._lines(name, longest), 1):
            if len(line) > longest:
                raise TooLarge(f"The package is refused: line {number} of {name} is over {longest:,} bytes.")
            if line := line.removeprefix(b"\xef\xbb\xbf").strip():
                yield _parsed(kind, line, f"line {number} of {name}")

    def strays(self) -> list[str]:
        """What someone has put in the archive and not in its list."""
        unlisted = self._archive.members.keys() - {
            MANIFEST,
            FILES,
            TURNS,
            EVENTS,
            *(item.member for item in self.items),
        }
        return sorted(name for name in unlisted if not _SYSTEM_FILE.search(name))

    def _lines(self, name: str, longest: int) -> Iterator[bytes]:
        with self._archive.open(name) as opened:
            yield from iter(lambda: opened.readline(longest + 1), b"")

    def _read_manifest(self) -> Manifest:
        if self._archive.members[MANIFEST].file_size > _LARGEST_RECORD:
            raise TooLarge(f"The archive's {MANIFEST} is over {_LARGEST_RECORD // MIB} MB, which no package's is.")
        content = b"".join(self.chunks(MANIFEST))
        try:
            fields = json.loads(content)
        except (ValueError, RecursionError):
            raise Invalid(f"The archive's {MANIFEST} is not JSON, so it is damaged or not a Stoker package.") from None
        if not isinstance(fields, dict) or fields.get("format") != FORMAT:
            raise Invalid(NOT_OURS)
        if isinstance(version := fields.get("version"), int) and version > VERSION:
            raise Invalid(
                f"The package is of format version {version}, from a newer Stoker. This one reads version {VERSION}. "
                "Upgrade it."
            )
        if version != VERSION:
            raise Invalid(f"The package is damaged: its {MANIFEST} has no valid version. Export the task again.")
        return _parsed(Manifest, json.dumps(fields).encode(), MANIFEST)

    def _read_items(self) -> list[Item]:
        items: list[Item] = []
        unused = dict(self._archive.members)
        for record in self.records(FILES, FileRecord, _LONGEST_FILE_LINE):
            if len(items) == MAX_PACKAGE_FILES:
                raise TooLarge(f"The package lists more than {MAX_PACKAGE_FILES:,} files, which is the most.")
            items.append(item := Item(record))
            if fault := _fault_of(item, self.manifest.workspace.mode):
                raise Invalid(f"The package is refused: the path {quoted(record.path)} {fault}.")
            if not item.has_content:
                continue
            if (info := unused.pop(item.member, None)) is None:
                raise Invalid(f"The package is incomplete: {quoted(record.path)} is missing. Export the task again.")
            if info.file_size != item.size:
                raise Invalid(
                    f"The package has been altered: {quoted(record.path)} has {info.file_size:,} bytes, and "
                    f"declares {item.size:,}. Export the task again, or import a plain folder."
                )
        return items


@contextmanager
def reading(path: Path, most_bytes: int | None = None) -> Iterator[Package]:
    with archive.opened(path) as source:
        yield Package(source, most_bytes)


def _parsed(kind: type[Record], content: bytes, place: str) -> Record:
    try:
        return kind.model_validate_json(content)
    except ValidationError as error:
        raise damaged(place, error) from None


def damaged(place: str, error: ValidationError) -> Invalid:
    fault = error.errors(include_input=False)[0]
    field = "".join(f"{part}: " for part in [".".join(map(str, fault["loc"]))[:100]] if part)
    cause = fault["msg"].removeprefix("Value error, ").rstrip(".")
    return Invalid(f"The package is damaged in {place}: {field}{cause}. Export the task again.")


def _fault_of(item: Item, mode: WorkspaceMode) -> str | None:
    areas = (OUTPUT, ATTACHMENTS) if mode is WorkspaceMode.NONE else (WORKSPACE, LFS, OUTPUT, ATTACHMENTS)
    if item.area not in areas or item.area == item.path:
        return "leads out of the workspace"
    if item.area == LFS:
        return None if item.kind is Kind.FILE and re.fullmatch(f"{LFS}/[0-9a-f]{{64}}", item.path) else "is malformed"
    if item.area == ATTACHMENTS:
        is_sound = item.kind is Kind.FILE and item.size <= MAX_ATTACHMENT_BYTES and item.path.count("/") == 2
        return why_unsafe(item.path) if is_sound else "is no valid attachment"
    if item.kind is Kind.LINK and (not 0 < len(item.target) <= _LONGEST_TARGET or "\0" in item.target):
        return "is a malformed link"
    if item.kind is Kind.SUBMODULE and not re.fullmatch("(?!0{40})[0-9a-f]{40}", item.target):
        return "is a submodule with no commit"
    return why_unsafe(item.path)


def _check_together(items: list[Item], mode: WorkspaceMode) -> None:
    if len({item.path for item in items}) < len(items):
        raise Invalid(f"The package is damaged: {FILES} lists a path twice. Export the task again.")
    if outward := links_leading_out({item.path: item.target for item in items if item.kind is Kind.LINK}):
        raise Invalid(
            f"The package is refused: the link {quoted(outward[0])} leads out of the workspace. Remove the link and "
            "export again, or export the full workspace, which leaves it out."
        )
    present = [item.path for item in items if item.kind is not Kind.DELETED]
    leaves = (item.path for item in items if item.kind not in (Kind.DELETED, Kind.SUBMODULE))
    if both := clashes(leaves, present):
        raise Invalid(f"The package is refused: it has paths inside {quoted(both[0])}, which is a file or a link.")
    if sum(item.area == ATTACHMENTS for item in items) > MAX_ATTACHMENTS:
        raise TooLarge(f"The package has more than {MAX_ATTACHMENTS} attachments, which is the most that a task takes.")
    files = sum(item.area == WORKSPACE for item in items)
    size = sum(item.size for item in items if item.area in (WORKSPACE, LFS))
    if mode is WorkspaceMode.DELTA and (excess := why_too_large(files, size)):
        raise TooLarge(f"The package is refused. {excess}")
