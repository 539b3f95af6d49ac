"""Secrets in a patch that is read as a stream."""

import asyncio
import re
from collections.abc import AsyncGenerator, AsyncIterator

from domain.redaction import Redactor

_FILE_HEADER = re.compile(rb'^diff --git .* "?b/(.*?)"?\n', re.MULTILINE)
_REMOVED_LINE = re.compile(rb"^-.*\n", re.MULTILINE)


async def redacted(patch: AsyncIterator[bytes], redactor: Redactor) -> AsyncGenerator[bytes]:
    async for piece in _pieces(patch, redactor):
        yield await asyncio.to_thread(redactor.redact_bytes, piece)


async def files_gaining_secrets(patch: AsyncIterator[bytes], redactor: Redactor) -> list[str]:
    """The patch must have no context lines, and show binary files as text."""
    found: dict[bytes, None] = {}
    name = b""
    async for piece in _pieces(patch, redactor):
        rest, *sections = _FILE_HEADER.split(piece)
        for name, lines in [(name, rest), *zip(sections[::2], sections[1::2], strict=True)]:  # noqa: B020
            if redactor.holds_known_secret(_REMOVED_LINE.sub(b"", lines)):
                found[name] = None
    return [name.decode(errors="replace") for name in found]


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
