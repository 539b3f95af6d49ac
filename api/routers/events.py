"""A task's or a project's events: as pages, or as a stream for a client that accepts text/event-stream."""

from collections.abc import Collection
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response

from api.calls import Call, MayView, Paging, plain_page
from api.schemas.common import Items
from api.schemas.events import EventView, event_view
from api.streams import STREAM, LastEventId, Source, page_or_stream
from domain.errors import Invalid
from domain.events import LOGS, THREAD, EventType
from store import events, tasks, veils
from store.database import Tx
from store.events import StoredEvent
from store.rows import Page, Window, find, whole_number
from store.tables import Project

router = APIRouter(tags=["events"], responses={200: {"model": Items[EventView], "content": {STREAM: {}}}})

Types = Annotated[list[EventType], Query(alias="type", default_factory=list, description="Only these types.")]
Order = Annotated[Literal["oldest", "newest"], Query(description="`newest` reads backwards from the end, as pages.")]


@router.get("/tasks/{key}/events", summary="Read or follow a task's events")
async def task_events(
    call: MayView, key: str, window: Paging, types: Types, order: Order = "oldest", last_event_id: LastEventId = None
) -> Response:
    return await _of_task(call, key, types, window, order, last_event_id)


@router.get("/tasks/{key}/thread", summary="Read or follow a task's thread: reports, notes and controls")
async def task_thread(
    call: MayView, key: str, window: Paging, order: Order = "oldest", last_event_id: LastEventId = None
) -> Response:
    return await _of_task(call, key, THREAD, window, order, last_event_id)


@router.get("/tasks/{key}/logs", summary="Read or follow a task's logs: output, tool calls and set-up")
async def task_logs(
    call: MayView, key: str, window: Paging, order: Order = "oldest", last_event_id: LastEventId = None
) -> Response:
    return await _of_task(call, key, LOGS, window, order, last_event_id)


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
        lambda tx, after, limit: _veiled(tx, call, events.of_project(tx, call.person, project_id, after, limit, types)),
        "id",
        event_view,
        end=lambda tx: 0 if call.person.administrator and not types else events.last_of_project(tx, project_id),
    )
    return await page_or_stream(call, source, window, last_event_id)


async def _of_task(
    call: Call, key: str, types: Collection[EventType], window: Window, order: Order, last_event_id: str | None
) -> Response:
    if order == "newest":
        return await _backwards(call, key, types, window)
    task_id = await call.read(lambda tx: tasks.get(tx, key).id)
    source = Source(
        events.task_topic(task_id),
        lambda tx, after, limit: _veiled(tx, call, events.of_task(tx, task_id, after, limit, types)),
        "seq",
        event_view,
        lambda event: event.type is EventType.DELETED,
        end=lambda tx: events.last_of_task(tx, task_id) if types else 0,
    )
    return await page_or_stream(call, source, window, last_event_id)


async def _backwards(call: Call, key: str, types: Collection[EventType], window: Window) -> Response:
    if STREAM in call.request.headers.get("accept", ""):
        raise Invalid("order: a stream runs forwards. Read a page with order=newest, then follow from its first `seq`.")
    before = window.after(whole_number)
    found, more = await call.read(
        lambda tx: _veiled(tx, call, events.of_task_backwards(tx, tasks.get(tx, key), before, window.limit, types))
    )
    return plain_page(Page(found, str(found[-1].seq) if more else None).map(event_view))


def _veiled(tx: Tx, call: Call, page: tuple[list[StoredEvent], bool]) -> tuple[list[StoredEvent], bool]:
    found, more = page
    return veils.over(tx, call.person, found), more
