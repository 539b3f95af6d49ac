"""What is inside a backup's envelope: records, each a line of JSON and then any content in frames."""

import zlib
from collections.abc import Iterable, Iterator
from typing import IO, Annotated, Literal

from pydantic import AfterValidator, AwareDatetime, BaseModel, Field, TypeAdapter, ValidationError
from pydantic_core import from_json, to_json

from domain.errors import Invalid
from store.backups.tables import Row

FRAME_BYTES = 1 << 20
ATTACHMENTS, CHECKPOINTS, LEDGER = "blobs", "git/checkpoints", "git/landings"
_LONGEST_LINE = 64 << 20


def _inside(path: str) -> str:
    in_place = path.startswith((f"{ATTACHMENTS}/", f"{CHECKPOINTS}/", f"{LEDGER}/"))
    if not in_place or not path.isprintable() or any(part[:1] in ("", ".") for part in path.split("/")):
        raise ValueError(f"{path!r} is outside the folders that a backup fills")
    return path


InsidePath = Annotated[str, AfterValidator(_inside)]


class Manifest(BaseModel):
    record: Literal["manifest"] = "manifest"
    revision: str
    taken_at: AwareDatetime
    installation: str = Field(pattern=r"^[0-9a-z]+$")
    key: str = Field(pattern=r"^[0-9a-f]{64}$", repr=False)
    token: str | None = Field(repr=False)


class TableHead(BaseModel):
    record: Literal["table"] = "table"
    name: str
    columns: list[str]
    last_id: int | None


class Folder(BaseModel):
    record: Literal["folder"] = "folder"
    path: InsidePath


class File(BaseModel):
    record: Literal["file"] = "file"
    path: InsidePath
    mode: int = Field(ge=0, le=0o777)


class Link(BaseModel):
    """Another name of an earlier file."""

    record: Literal["link"] = "link"
    path: InsidePath
    to: InsidePath


class Deleted(BaseModel):
    """The last record: what the rows have, but was deleted before its files were safely copied."""

    record: Literal["deleted"] = "deleted"
    tasks: list[int] = []
    objectives: list[str] = []
    blobs: list[str] = []


Record = Manifest | TableHead | Folder | File | Link | Deleted
_RECORD: TypeAdapter[Record] = TypeAdapter(Annotated[Record, Field(discriminator="record")])


def write(record: Record, frames: Iterable[bytes] = ()) -> Iterator[bytes]:
    yield to_json(record) + b"\n"
    for frame in filter(None, frames):
        yield b"%d\n" % len(frame)
        yield frame
    yield b"0\n"


def read(stream: IO[bytes]) -> Iterator[tuple[Record, Iterator[bytes]]]:
    """A record's frames can be read until the next record is."""
    while line := stream.readline(_LONGEST_LINE):
        try:
            record = _RECORD.validate_json(line)
        except ValidationError as error:
            raise malformed(error.errors()[0]["msg"].removeprefix("Value error, ")) from None
        frames = _frames(stream)
        yield record, frames
        for _ in frames:
            pass


def pack(rows: Iterable[Row]) -> Iterator[bytes]:
    lines = bytearray()
    for row in rows:
        lines += to_json(row) + b"\n"
        if len(lines) >= FRAME_BYTES:
            yield zlib.compress(lines, 1)
            lines.clear()
    if lines:
        yield zlib.compress(lines, 1)


def unpack(frames: Iterable[bytes]) -> Iterator[Row]:
    for frame in frames:
        try:
            yield from map(from_json, zlib.decompress(frame).splitlines())
        except (zlib.error, ValueError):
            raise malformed("a table's rows cannot be read") from None


def malformed(cause: str) -> Invalid:
    return Invalid(f"The backup is not as Stoker writes one: {cause}. Use another.")


def _frames(stream: IO[bytes]) -> Iterator[bytes]:
    while (length := stream.readline(11).strip()) != b"0":
        if not length.isdigit() or len(frame := stream.read(int(length))) != int(length):
            raise malformed("a record ends too soon")
        yield frame
