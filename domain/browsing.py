"""The paths of the file browser, and what it shows of each."""

import posixpath
from dataclasses import dataclass, field
from enum import StrEnum

from domain.errors import Invalid, NotFound
from domain.limits import MIB

ROOTS = ("workspace", "task-output")
MAX_ENTRIES = 2000
MAX_SHOWN_BYTES = MIB // 2
MAX_DOWNLOAD_BYTES = 50 * MIB


class FileKind(StrEnum):
    FOLDER = "folder"
    FILE = "file"
    LINK = "link"
    # A pipe, a socket or a device.
    OTHER = "other"


@dataclass(frozen=True, slots=True)
class Entry:
    name: str
    kind: FileKind
    size: int


@dataclass(frozen=True, slots=True)
class Found:
    path: str
    kind: FileKind
    size: int = 0
    entries: list[Entry] = field(default_factory=list)
    # A text file's content, or where a link points.
    text: str | None = None
    # Whether the entries or the text go on.
    cut: bool = False
    # Why there is no content.
    note: str | None = None


def locate(given: str, start: str, host_folder: str) -> str:
    """A path as a person or an agent wrote it, from the sandbox's folder. The top is the empty path."""
    if "\0" in given:
        raise Invalid("path: it holds a NUL character.")
    if given.startswith(f"{host_folder}/"):
        given = given.removeprefix(host_folder)
    path = posixpath.normpath(posixpath.join(start, given)).lstrip("/")
    if path and path.partition("/")[0] not in ROOTS:
        raise NotFound("The file browser shows only what is in /workspace and /task-output.")
    return path
