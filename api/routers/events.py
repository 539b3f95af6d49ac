"""A task's or a project's events: as pages, or as a stream for a client that accepts text/event-stream."""

import time
from collections.abc import AsyncIterator, Callable, Collection
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import APIRouter, Header, Query, Response
from fastapi.sse import EventSourceResponse
from pydantic_core import to_json

from api.calls import Call, MayView, Paging, plain_page
from api.schemas.common import Items
from api.schemas.events import EventView, event_view
from domain.errors import Unauthenticated
from domain.events import LOGS, THREAD, EventType
from domain.limits import MAX_PAGE
from store import events, people, tasks
from store.database import Tx
from store.doorbell import rung
from store.events import StoredEvent
from store.rows import Page, Window, find, whole_number
from store.tables import Project

_KEEP_ALIVE_SECONDS = 15
_STREAM = "text/event-stream"

router = APIRouter(tags=["events"], responses={200: {"model": Items[EventView], "content": {_STREAM: {}}}})

Types = Annotated[list[EventType], Query(alias="type", default_factory=list, description="Only these types.")]
LastEventId = Annotated[str | None, Header(description="The `id` of the last event that the stream gave.")]


@dataclass(frozen=True)
class Source:
    topic: str
    read: Callable[[Tx, int, int], tuple[list[StoredEvent], bool]]
    # The column that orders it, which is also a page's cursor and a stream's id.
    position: str


@router.get("/tasks/{key}/events", summary="Read or follow a task's events")
async def task_events(
    call: MayView, key: str, window: Paging, types: Types, last_event_id: LastEventId = None
) -> Response:
    return await _answer(call, await _of_task(call, key, types), window, last_event_id)


@router.get("/tasks/{key}/thread", summary="Read or follow a task's thread: reports, notes and controls")
async def task_thread(call: MayView, key: str, window: Paging, last_event_id: LastEventId = None) -> Response:
    return await _answer(call, await _of_task(call, key, THREAD), window, last_event_id)


@router.get("/tasks/{key}/logs", summary="Read or follow a task's logs: output, tool calls and set-up")
async def task_logs(call: MayView, key: str, window: Paging, last_event_id: LastEventId = None) -> Response:
    return await _answer(call, await _of_task(call, key, LOGS), window, last_event_id)


@router.get("/projects/{project_id}/events", summary="Read or follow the events of all of a project's tasks")
async def project_events(
    call: MayView, project_id: str, window: Paging, types: Types, last_event_id: LastEventId = None
) -> Response:
    """The cursor `now` skips everything that has already happened."""
    await call.read(lambda tx: find(tx, Project, project_id))
    if window.cursor == "now":
        window = Window(window.limit, str(await call.read(lambda tx: events.last_of_project(tx, project_id))))
    source = Source(
        events.project_topic(project_id),
        lambda tx, after, limit: events.of_project(tx, project_id, after, limit, types),
        "id",
    )
    return await _answer(call, source, window, last_event_id)


async def _of_task(call: Call, key: str, types: Collection[EventType]) -> Source:
    task_id = await call.read(lambda tx: tasks.get(tx, key).id)
    return Source(
        events.task_topic(task_id), lambda tx, after, limit: events.of_task(tx, task_id, after, limit, types), "seq"
    )


async def _answer(call: Call, source: Source, window: Window, last_event_id: str | None) -> Response:
    after = Window(window.limit, last_event_id or window.cursor).after(whole_number) or 0
    if _STREAM in call.request.headers.get("accept", ""):
        headers = {"Cache-Control": "no-cache", "X-Accel-Buffering": "no"}
        return EventSourceResponse(_stream(call, source, after), headers=headers)
    found, more = await call.read(lambda tx: source.read(tx, after, window.limit))
    return plain_page(Page(found, str(getattr(found[-1], source.position)) if more else None).map(event_view))


async def _stream(call: Call, source: Source, after: int) -> AsyncIterator[bytes]:
    database = call.backend.database
    yield b"retry: 500\n\n"
    checked_at = time.monotonic()
    with database.doorbell.listen(source.topic) as bell:
        while not call.backend.closing:
            found, more = await database.read(source.read, after, MAX_PAGE)
            if found:
                yield b"".join(_frame(getattr(event, source.position), event_view(event)) for event in found)
                after = getattr(found[-1], source.position)
                if source.position == "seq" and found[-1].type is EventType.DELETED:
                    return
            if not more and not await rung(bell, _KEEP_ALIVE_SECONDS):
                yield b": keep-alive\n\n"
            if time.monotonic() - checked_at > _KEEP_ALIVE_SECONDS:
                try:
                    await database.read(people.authenticate, call.token)
                except Unauthenticated:
                    return
                checked_at = time.monotonic()


def _frame(position: int, event: Any) -> bytes:
    # JSON has no raw line breaks, so no text can start a field of its own.
    return b"id: %d\ndata: %b\n\n" % (position, to_json(event))
