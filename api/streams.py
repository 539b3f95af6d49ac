"""Gives a growing list as pages, or as a stream to a client that accepts text/event-stream."""

import time
from collections.abc import AsyncGenerator, AsyncIterator, Callable
from contextlib import aclosing
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import Header, Response
from fastapi.sse import EventSourceResponse
from pydantic_core import to_json

from api.calls import Call, plain_page
from domain.errors import Unauthenticated
from domain.limits import MAX_PAGE
from store import people
from store.database import Tx
from store.doorbell import rung
from store.rows import Page, Window, whole_number

STREAM = "text/event-stream"
_KEEP_ALIVE_SECONDS = 15

LastEventId = Annotated[str | None, Header(description="The `id` of the last event that the stream gave.")]


@dataclass(frozen=True)
class Source:
    topic: str
    # Gives the rows after a position, and whether more follow.
    read: Callable[[Tx, int, int], tuple[list[Any], bool]]
    # The column that orders it, which is also a page's cursor and a stream's id.
    position: str
    view: Callable[[Any], object]
    is_last: Callable[[Any], bool] = lambda _: False


async def page_or_stream(call: Call, source: Source, window: Window, last_event_id: str | None) -> Response:
    after = Window(window.limit, last_event_id or window.cursor).after(whole_number) or 0
    if STREAM in call.request.headers.get("accept", ""):
        return event_stream(call, _stream(call, source, after))
    found, more = await call.read(lambda tx: source.read(tx, after, window.limit))
    return plain_page(Page(found, str(getattr(found[-1], source.position)) if more else None).map(source.view))


def event_stream(call: Call, frames: AsyncGenerator[bytes]) -> Response:
    """`frames` must give something at least every few seconds, since that is when the caller is checked again."""
    headers = {"Cache-Control": "no-cache", "X-Accel-Buffering": "no"}
    return EventSourceResponse(_while_signed_in(call, frames), headers=headers)


async def _while_signed_in(call: Call, frames: AsyncGenerator[bytes]) -> AsyncIterator[bytes]:
    yield b"retry: 500\n\n"
    checked_at = time.monotonic()
    async with aclosing(frames):
        async for frame in frames:
            if time.monotonic() - checked_at > _KEEP_ALIVE_SECONDS:
                try:
                    await call.backend.database.read(people.authenticate, call.token)
                except Unauthenticated:
                    return
                checked_at = time.monotonic()
            yield frame


async def _stream(call: Call, source: Source, after: int) -> AsyncGenerator[bytes]:
    database = call.backend.database
    with database.doorbell.listen(source.topic) as bell:
        while not call.backend.closing:
            found, more = await database.read(source.read, after, MAX_PAGE)
            if found:
                yield b"".join(_frame(getattr(row, source.position), source.view(row)) for row in found)
                after = getattr(found[-1], source.position)
                if any(map(source.is_last, found)):
                    return
            if not more and not await rung(bell, _KEEP_ALIVE_SECONDS):
                yield b": keep-alive\n\n"


def _frame(position: int, item: object) -> bytes:
    # JSON has no raw line breaks, so no text can start a field of its own.
    return b"id: %d\ndata: %b\n\n" % (position, to_json(item))
