"""Reads a patch as a stream: its secrets, and its lines by number."""

import asyncio
import re
from collections.abc import AsyncGenerator, AsyncIterator, Set

from domain.landing import Side
from domain.redaction import Redactor

_RENAME = rb"\n(?:(?:old mode|new mode|similarity index|rename from) .*\n)+rename to .*"
_FILE_HEADER = re.compile(rb"^diff --git (.*(?:%b)?)\n" % _RENAME, re.MULTILINE)
_FILE_START = re.compile(rb"^(?=diff --git )", re.MULTILINE)
_REMOVED_LINE = re.compile(rb"^-.*\n", re.MULTILINE)
_HUNK = re.compile(rb"@@ -(\d+)\S* \+(\d+)")
# Git repeats an earlier line after a hunk's numbers, and cuts it at 80 bytes, perhaps through a secret.
_CUT_HEADING = re.compile(rb"(@@ -(?<![^\n]@@ -)[\d,]+ \+[\d,]+ @@) .{72,}")
_SIDES: dict[bytes, tuple[Side, ...]] = {b" ": ("old", "new"), b"-": ("old",), b"+": ("new",)}


async def redacted(patch: AsyncIterator[bytes], redactor: Redactor) -> AsyncGenerator[bytes]:
    async for piece in _pieces(patch, redactor):
        yield await asyncio.to_thread(redactor.redact_bytes, _CUT_HEADING.sub(rb"\1", piece))


async def by_file(patch: AsyncIterator[bytes], room: int) -> tuple[dict[str, str], int]:
    """The diffs that fit whole in so many bytes, by path, and the room that is left."""
    read = bytearray()
    async for chunk in patch:
        read += chunk
        if len(read) > room:
            break
    *sections, last = _FILE_START.split(read[:room])
    found: dict[str, str] = {}
    for section in sections if len(read) > room else (*sections, last):
        if header := _FILE_HEADER.match(section):
            path = _path_in(header[1])
            found[path] = found.get(path, "") + section.decode(errors="replace")
    return found, max(0, room - len(read))


async def files_gaining_secrets(patch: AsyncIterator[bytes], redactor: Redactor) -> list[str]:
    """The patch must have no context lines, and show binary files as text."""
    found: dict[str, None] = {}
    header = b""
    async for piece in _pieces(patch, redactor):
        rest, *sections = _FILE_HEADER.split(piece)
        for header, lines in [(header, rest), *zip(sections[::2], sections[1::2], strict=True)]:  # noqa: B020
            if redactor.holds_known_secret(_REMOVED_LINE.sub(b"", lines)):
                found[_path_in(header)] = None
    return list(found)


async def lines_at(patch: AsyncIterator[bytes], wanted: Set[tuple[Side, int]]) -> dict[tuple[Side, int], str]:
    """Those of the wanted lines that the patch of one file shows."""
    found = {}
    numbers: dict[Side, int] = {}
    pending = bytearray()
    async for chunk in patch:
        pending += chunk
        if b"\n" not in chunk:
            continue
        *lines, pending = pending.split(b"\n")
        for line in map(bytes, lines):
            if hunk := _HUNK.match(line):
                numbers = {"old": int(hunk[1]), "new": int(hunk[2])}
            elif line.startswith(b"diff "):
                numbers = {}
            elif numbers:
                for side in _SIDES.get(line[:1], ()):
                    if (side, numbers[side]) in wanted:
                        found[side, numbers[side]] = line[1:].decode(errors="replace").removesuffix("\r")
                    numbers[side] += 1
    return found


def _path_in(header: bytes) -> str:
    """A name may hold " b/" too. But the line's halves are alike, unless a line of its own gives a new name."""
    _, renamed, path = header.partition(b"\nrename to ")
    path = path.strip(b'"') if renamed else header[len(header) // 2 + 1 :].strip(b'"').removeprefix(b"b/")
    return path.decode(errors="replace")


async def _pieces(patch: AsyncIterator[bytes], redactor: Redactor) -> AsyncIterator[bytes]:
    """Cut only where no secret can be cut."""
    pending = bytearray()
    async for chunk in patch:
        pending += chunk
        if b"\n" in chunk:
            piece = bytes(pending[: redactor.settled(bytes(pending[: pending.rfind(b"\n") + 1]))])
            del pending[: len(piece)]
            yield piece
    yield bytes(pending)
