"""Gives a growing list as pages, or as a stream to a client that accepts text/event-stream."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Callable
from contextlib import aclosing
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import Header, Response
from fastapi.sse import EventSourceResponse
from pydantic_core import to_json
from starlette.types import Send

from api.calls import Call, plain_page
from domain.limits import MAX_PAGE
from store import access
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
    # For a list that withholds rows: its last position, so that a stream passes over those once only.
    end: Callable[[Tx], int] = lambda _: 0


async def page_or_stream(call: Call, source: Source, window: Window, last_event_id: str | None) -> Response:
    after = Window(window.limit, last_event_id or window.cursor).after(whole_number) or 0
    if STREAM in call.request.headers.get("accept", ""):
        return event_stream(call, _stream(call, source, after))
    found, more = await call.read(lambda tx: source.read(tx, after, window.limit))
    return plain_page(Page(found, str(getattr(found[-1], source.position)) if more else None).map(source.view))


def event_stream(call: Call, frames: AsyncGenerator[bytes]) -> Response:
    """It ends when the caller's access does."""
    headers = {"Cache-Control": "no-cache", "X-Accel-Buffering": "no"}
    return _GuardedStream(call, _while_allowed(call, frames), headers)


class _GuardedStream(EventSourceResponse):
    """Also closes a stream that is quiet, or whose client has stopped reading."""

    def __init__(self, call: Call, frames: AsyncIterator[bytes], headers: dict[str, str]) -> None:
        super().__init__(frames, headers=headers)
        self._call = call

    async def stream_response(self, send: Send) -> None:
        await send({"type": "http.response.start", "status": self.status_code, "headers": self.raw_headers})
        async with asyncio.TaskGroup() as group:
            watching = group.create_task(self._call.access_ended())
            sending = group.create_task(self._send_frames(send))
            watching.add_done_callback(lambda _: sending.cancel())
            sending.add_done_callback(lambda _: watching.cancel())
        await send({"type": "http.response.body"})

    async def _send_frames(self, send: Send) -> None:
        async for frame in self.body_iterator:
            await send({"type": "http.response.body", "body": frame, "more_body": True})


async def _while_allowed(call: Call, frames: AsyncGenerator[bytes]) -> AsyncIterator[bytes]:
    """Holds back what was read after a change of access, until the caller has been checked again."""
    yield b"retry: 500\n\n"
    async with aclosing(frames):
        with call.backend.database.doorbell.listen(access.TOPIC) as changed:
            async for frame in frames:
                if changed.is_set():
                    changed.clear()
                    if not await call.is_still_allowed():
                        return
                yield frame


async def _stream(call: Call, source: Source, after: int) -> AsyncGenerator[bytes]:
    def read(tx: Tx, position: int) -> tuple[list[Any], bool, int]:
        return *source.read(tx, position, MAX_PAGE), source.end(tx)

    database = call.backend.database
    with database.doorbell.listen(source.topic) as bell:
        while not call.backend.closing:
            found, more, end = await database.read(read, after)
            if found:
                yield b"".join(_frame(getattr(row, source.position), source.view(row)) for row in found)
                after = getattr(found[-1], source.position)
                if any(map(source.is_last, found)):
                    return
            after = after if more else max(after, end)
            if not more and not await rung(bell, _KEEP_ALIVE_SECONDS):
                yield b": keep-alive\n\n"


def _frame(position: int, item: object) -> bytes:
    # JSON has no raw line breaks, so no text can start a field of its own.
    return b"id: %d\ndata: %b\n\n" % (position, to_json(item))
